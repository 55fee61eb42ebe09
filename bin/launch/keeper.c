#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/buffer.h"
#include "launch/descriptors.h"
#include "launch/keeper.h"
#include "launch/signals.h"
#include "observe/tree.h"
#include "util/cli.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): not all headers have it */

enum order {
    ORDER_START,
    ORDER_RECOUNT,
    ORDER_RELEASE,
};

enum {
    LINGER_NS = 100000,
    EXIT_RELEASED = 1 /* a keeper's status when another is to follow it */
};

/* A start is followed by `size` bytes: the words and then the settings, each ended by a NUL. */
struct request {
    enum order order;
    size_t words;
    size_t settings;
    size_t size;
    bool own_group;
    bool has_stream[3];
};

union stream_message {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(3 * sizeof(int))];
};

/* The keeper's own side. */
struct post {
    struct board *board;
    int socket;
    pid_t stepwatch;
    sigset_t mask;
    sigset_t awaited;
    struct sigaction child_action;
    struct request request;
    int streams[3];
    char *text;
    char **words; /* and after their NULL, the environment */
};

static void tell(const struct post *post, int news)
{
    (void)!write(post->socket, &(unsigned char){(unsigned char)news}, 1);
}

static bool receive_request(struct post *post)
{
    union stream_message control;
    struct iovec part = {&post->request, sizeof post->request};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};

    if (recvmsg(post->socket, &message, MSG_WAITALL) != sizeof post->request)
        return false;
    for (size_t i = 0, taken = 0; i < 3; i++) {
        post->streams[i] = LAUNCH_INHERIT;
        if (!post->request.has_stream[i])
            continue;
        if (message.msg_flags & MSG_CTRUNC)
            return false;
        memcpy(&post->streams[i], CMSG_DATA(&control.header) + taken++ * sizeof(int), sizeof(int));
    }
    return true;
}

static bool is_overridden(const char *setting, char *const *later, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (*later[i] == *setting && strncmp(setting, later[i], strcspn(later[i], "=") + 1) == 0)
            return true;
    return false;
}

static bool receive_job(struct post *post)
{
    const struct request *request = &post->request;
    size_t inherited = 0;

    while (environ && environ[inherited])
        inherited++;
    free(post->text);
    free(post->words);
    post->text = malloc(request->size);
    post->words = calloc(request->words + inherited + request->settings + 2, sizeof *post->words);
    if (!post->text || !post->words)
        return false;
    for (size_t size = 0; size < request->size;) {
        ssize_t got = read(post->socket, post->text + size, request->size - size);

        if (got <= 0)
            return false;
        size += (size_t)got;
    }

    char **all = post->words + request->words + 1;
    char **settings = all + inherited;
    char *text = post->text;
    size_t count = 0;

    for (size_t i = 0; i < request->words + request->settings; i++, text += strlen(text) + 1)
        *(i < request->words ? &post->words[i] : &settings[i - request->words]) = text;
    for (size_t i = 0; i < inherited; i++)
        if (!is_overridden(environ[i], settings, request->settings))
            all[count++] = environ[i];
    for (size_t i = 0; i < request->settings; i++)
        if (!is_overridden(settings[i], settings + i + 1, request->settings - i - 1))
            all[count++] = settings[i];
    all[count] = NULL;
    return true;
}

_Noreturn static void become_command(const struct post *post)
{
    post->board->command = getpid();
    if (post->request.own_group)
        setpgid(0, 0);
    for (int fd = 0; fd < 3; fd++) {
        if (post->streams[fd] != LAUNCH_INHERIT) {
            dup2(post->streams[fd], fd);
            close(post->streams[fd]);
        }
    }
    if (post->child_action.sa_handler == SIG_IGN)
        sigaction(SIGCHLD, &post->child_action, NULL);
    sigprocmask(SIG_SETMASK, &post->mask, NULL);
    execvp(post->words[0], post->words);
    post->board->error = errno;
    _exit(errno == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* posix_spawn() would neither restore an ignored SIGCHLD nor run a script that has no #! line. */
STW_NOINLINE static pid_t spawn(const struct post *post)
{
    pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */

    if (pid == 0)
        become_command(post); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid;
}

static void add_time(struct timeval *sum, struct timeval more)
{
    sum->tv_sec += more.tv_sec + (sum->tv_usec + more.tv_usec) / 1000000;
    sum->tv_usec = (sum->tv_usec + more.tv_usec) % 1000000;
}

static void add_usage(struct rusage *sum, const struct rusage *more)
{
    add_time(&sum->ru_utime, more->ru_utime);
    add_time(&sum->ru_stime, more->ru_stime);
    sum->ru_maxrss = more->ru_maxrss > sum->ru_maxrss ? more->ru_maxrss : sum->ru_maxrss;
    sum->ru_minflt += more->ru_minflt;
    sum->ru_majflt += more->ru_majflt;
    sum->ru_nvcsw += more->ru_nvcsw;
    sum->ru_nivcsw += more->ru_nivcsw;
    sum->ru_inblock += more->ru_inblock;
    sum->ru_oublock += more->ru_oublock;
}

/* Again and again, since it may not have stopped yet. */
static void wake_stepwatch(const struct post *post)
{
    post->board->stopped_by = 0;
    while (post->board->parked && getppid() == post->stepwatch) {
        kill(post->stepwatch, SIGCONT);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

static void reap(const struct post *post)
{
    struct board *board = post->board;
    struct rusage usage;
    int status;
    pid_t pid;

    while ((pid = wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage)) > 0) {
        bool is_command = pid == board->command && !board->ended;

        if (WIFEXITED(status) || WIFSIGNALED(status)) {
            if (is_command) {
                board->ended_ns = stw_system_clock_ns();
                board->status = status;
                board->ended = true;
            }
            add_usage(&board->usage, &usage);
        }
        if (is_command && WIFSTOPPED(status)) {
            board->stopped_by = WSTOPSIG(status);
            board->suspended |= WSTOPSIG(status) == SIGTSTP;
            tell(post, NEWS_STOPPED);
        } else if (is_command) {
            wake_stepwatch(post);
        }
    }
    board->alone = pid < 0;
}

/* Takes a pending signal, or gives 0. Ignoring it discards it; sigwait() could wait for good on a
 * stop that a continue has just cancelled. */
static int take_pending(void)
{
    sigset_t pending;
    struct sigaction before;

    sigpending(&pending);
    for (size_t i = 0; i < passed_signal_count; i++) {
        if (sigismember(&pending, passed_signals[i])) {
            sigaction(passed_signals[i], &(struct sigaction){.sa_handler = SIG_IGN}, &before);
            sigaction(passed_signals[i], &before, NULL);
            return passed_signals[i];
        }
    }
    return 0;
}

static void keep_command(const struct post *post)
{
    struct board *board = post->board;
    char **own_environment = environ;

    /* These came too early for the command, so stepwatch must pass its own on. */
    while (take_pending())
        continue;
    environ = post->words + post->request.words + 1;
    board->started_ns = stw_system_clock_ns();
    if (spawn(post) < 0) {
        board->error = errno;
        board->ended_ns = board->started_ns;
        board->ended = board->alone = true;
    }
    environ = own_environment;
    for (int fd = 0; fd < 3; fd++)
        if (post->streams[fd] != LAUNCH_INHERIT)
            close(post->streams[fd]);
    while (!board->ended) {
        int signal = SIGCHLD;

        sigwait(&post->awaited, &signal);
        if (signal == SIGCHLD)
            reap(post);
        else
            tell(post, signal);
        if (atomic_exchange(&board->asked, false)) {
            while ((signal = take_pending()))
                tell(post, signal);
            tell(post, NEWS_ECHO);
        }
    }
    tell(post, NEWS_ENDED);
}

/* A benchmark's next run follows at once, and waking from sleep would take longer than this. */
static void linger(const struct post *post)
{
    struct pollfd next = {post->socket, POLLIN, 0};

    for (uint64_t start = stw_system_clock_ns();
         poll(&next, 1, 0) == 0 && stw_system_clock_ns() - start < LINGER_NS;)
        sched_yield();
}

_Noreturn static void serve(struct post *post, bool once)
{
    pid_t self = getpid();

    tree_adopt_orphans();
    while (receive_request(post)) {
        if (post->request.order == ORDER_RELEASE)
            _exit(EXIT_RELEASED);
        if (post->request.order == ORDER_RECOUNT) {
            reap(post);
            tell(post, NEWS_ENDED);
            continue;
        }
        if (!receive_job(post))
            break;
        post->board->keeper = self;
        keep_command(post);
        if (once && post->board->alone)
            break;
        linger(post);
    }
    _exit(EXIT_SUCCESS);
}

/* A keeper cannot give its children away but by ending, so each is replaced from this process,
 * which stays as small as it began. */
_Noreturn static void supply_keepers(struct post *post)
{
    for (;;) {
        pid_t pid = fork();
        int status;

        if (pid == 0)
            serve(post, false);
        if (pid < 0 || waitpid(pid, &status, 0) != pid || !WIFEXITED(status) ||
            WEXITSTATUS(status) != EXIT_RELEASED)
            _exit(EXIT_SUCCESS);
    }
}

/* Some systems discard a signal whose default is to be ignored, even while it is blocked. */
static void do_nothing(int signal)
{
    (void)signal;
}

void keeper_open(struct keeper *keeper, bool once, const sigset_t *mask)
{
    struct post post = {.mask = *mask, .stepwatch = getpid()};
    int ends[2];

    post.board =
        mmap(NULL, sizeof *post.board, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    need(post.board != MAP_FAILED);
    open_pair(PAIR_SOCKETS, ends);
    *keeper = (struct keeper){post.board, ends[0], fork()};
    if (keeper->child < 0)
        fail("cannot start a process: %s", strerror(errno));
    close(ends[keeper->child ? 1 : 0]);
    if (keeper->child)
        return;
    post.socket = ends[1];
    sigemptyset(&post.awaited);
    sigaddset(&post.awaited, SIGCHLD);
    for (size_t i = 0; i < passed_signal_count; i++)
        sigaddset(&post.awaited, passed_signals[i]);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = do_nothing}, &post.child_action);
    /* Ending every stepwatch by name must not pass for a signal to the whole group. */
    tree_name_self("stw-keep");
    if (once)
        serve(&post, true);
    supply_keepers(&post);
}

/* To a command, its parent is stepwatch: killing the one is killing the other. */
_Noreturn static void lost(const struct keeper *keeper)
{
    int status;

    if (waitpid(keeper->child, &status, 0) == keeper->child && WIFSIGNALED(status))
        launch_die_of(WTERMSIG(status));
    fail("the process that waited for the command was killed, and its figures are lost");
}

static void send_request(const struct keeper *keeper, const char *data, size_t size,
                         const int *streams, size_t count)
{
    union stream_message control = {.bytes = {0}};

    control.header.cmsg_len = (socklen_t)CMSG_LEN(count * sizeof *streams);
    control.header.cmsg_level = SOL_SOCKET;
    control.header.cmsg_type = SCM_RIGHTS;
    for (size_t done = 0; done < size; count = 0) {
        struct iovec part = {(char *)data + done, size - done};
        struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};

        if (count) {
            memcpy(CMSG_DATA(&control.header), streams, count * sizeof *streams);
            message.msg_control = &control;
            message.msg_controllen = (socklen_t)CMSG_SPACE(count * sizeof *streams);
        }

        ssize_t sent = sendmsg(keeper->socket, &message, MSG_NOSIGNAL);

        if (sent < 0)
            fail("cannot hand the command over to be started: %s", strerror(errno));
        done += (size_t)sent;
    }
}

static size_t put_list(struct stw_buffer *out, char *const *list)
{
    size_t count = 0;

    for (; list && list[count]; count++)
        stw_put_bytes(out, list[count], strlen(list[count]) + 1);
    return count;
}

void keeper_start(struct keeper *keeper, const struct job *job, const char *settings, size_t size)
{
    struct request request = {.own_group = job->timeout_ns && tree_needs_group()};
    struct stw_buffer message = {0};
    int streams[3];
    size_t count = 0;

    stw_put_spaces(&message, sizeof request);
    request.words = put_list(&message, job->command);
    stw_put_bytes(&message, settings, size);
    for (size_t i = 0; i < size; i++)
        request.settings += !settings[i];
    request.settings += put_list(&message, job->environment);
    request.size = message.size - sizeof request;
    for (size_t i = 0; i < 3; i++)
        if ((request.has_stream[i] = job->streams[i] != LAUNCH_INHERIT))
            streams[count++] = job->streams[i];
    need(!message.failed);
    memcpy(message.data, &request, sizeof request);
    memset(keeper->board, 0, sizeof *keeper->board);
    send_request(keeper, message.data, message.size, streams, count);
    stw_buffer_clear(&message);
}

int keeper_news(struct keeper *keeper)
{
    unsigned char news;

    if (read(keeper->socket, &news, 1) != 1)
        lost(keeper);
    return news;
}

void keeper_ask(struct keeper *keeper)
{
    keeper->board->asked = true;
    kill(keeper->board->keeper, SIGCHLD);
}

static void send_order(const struct keeper *keeper, enum order order)
{
    struct request request = {.order = order};

    send_request(keeper, (const char *)&request, sizeof request, NULL, 0);
}

void keeper_recount(struct keeper *keeper)
{
    send_order(keeper, ORDER_RECOUNT);
    keeper_news(keeper);
}

void keeper_release(struct keeper *keeper)
{
    send_order(keeper, ORDER_RELEASE);
}

void keeper_close(struct keeper *keeper)
{
    close(keeper->socket);
    /* Only so does the command's CPU time reach whatever is timing stepwatch. */
    waitpid(keeper->child, NULL, 0);
    munmap(keeper->board, sizeof *keeper->board);
}
