/* Things for the launcher to watch. Each mode is described at its function. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

static volatile sig_atomic_t counts[NSIG];

static long number(const char *text)
{
    return strtol(text, NULL, 10);
}

static void nap(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static void touch(const char *path)
{
    close(open(path, O_WRONLY | O_CREAT, 0666));
}

/* Not for ever, in case the test has failed. */
static void await(const char *path)
{
    for (int i = 0; i < 6000 && access(path, F_OK) != 0; i++)
        nap(10);
}

static void count_signal(int signal)
{
    counts[signal]++;
}

/* count SIGNAL: makes the file "ready", and prints how often the signal came before SIGUSR2. */
static int count(char **words)
{
    struct sigaction action = {.sa_handler = count_signal};

    sigaction((int)number(words[0]), &action, NULL);
    sigaction(SIGUSR2, &action, NULL);
    touch("ready");
    puts("counting");
    fflush(stdout);
    for (int i = 0; i < 6000 && !counts[SIGUSR2]; i++)
        nap(10);
    printf("got %d\n", counts[number(words[0])]);
    return EXIT_SUCCESS;
}

/* lead COMMAND...: runs it in this process as a session of its own, with no signal ignored. */
static int lead(char **words)
{
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    setsid();
    execvp(words[0], words);
    return EXIT_FAILURE;
}

/* signals: prints those that are ignored or blocked. */
static int signals(char **words)
{
    sigset_t blocked;

    (void)words;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    for (int signal = 1; signal < 32; signal++) {
        struct sigaction action;

        if (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            printf("ignored %d\n", signal);
        if (sigismember(&blocked, signal))
            printf("blocked %d\n", signal);
    }
    return EXIT_SUCCESS;
}

/* odd COMMAND...: runs it with some signals ignored and some blocked. */
static int odd(char **words)
{
    sigset_t blocked;

    signal(SIGCHLD, SIG_IGN);
    signal(SIGINT, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigaddset(&blocked, SIGCHLD);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    execvp(words[0], words);
    return EXIT_FAILURE;
}

/* descriptors FILE: writes those that are open to the file. */
static int descriptors(char **words)
{
    char text[1024] = "";

    for (int fd = 0; fd < 100; fd++)
        if (fcntl(fd, F_GETFD) >= 0)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%d ", fd);

    FILE *file = fopen(words[0], "w");

    return !file || fputs(text, file) < 0 || fclose(file) != 0;
}

/* burn MS [DONE [FILE]]: uses so much CPU time, makes the file DONE, and waits for FILE. */
static int burn(char **words)
{
    while (clock() < number(words[0]) * (CLOCKS_PER_SEC / 1000))
        continue;
    if (words[1])
        touch(words[1]);
    if (words[1] && words[2])
        await(words[2]);
    return EXIT_SUCCESS;
}

static void fill(volatile char *memory, size_t size)
{
    if (!memory)
        abort();
    /* Not memset(), which the compiler may drop when nothing reads the memory. */
    for (size_t i = 0; i < size; i += 512)
        memory[i] = 1;
}

/* hold MB WORKERS own|shared|copied: so many workers hold that memory until the file "go" exists,
 * and each makes a file once it does. */
static int hold(char **words)
{
    size_t size = (size_t)number(words[0]) * 1000000;
    char *memory = malloc(size);

    if (strcmp(words[2], "own") != 0)
        fill(memory, size);
    for (long i = 0; i < number(words[1]); i++) {
        if (fork() == 0) {
            char name[32];

            if (strcmp(words[2], "shared") != 0)
                fill(memory, size);
            snprintf(name, sizeof name, "holds-%ld", i);
            touch(name);
            await("go");
            _exit(EXIT_SUCCESS);
        }
    }
    while (wait(NULL) > 0)
        continue;
    free(memory);
    return EXIT_SUCCESS;
}

/* hide STUBBORN: a parent and a child that hidepid hides, until the file "go" exists. Each adds its
 * pid to the file "pids". If STUBBORN is 1, they ignore SIGTERM. */
static int hide(char **words)
{
#ifdef __linux__
    prctl(PR_SET_DUMPABLE, 0);
#endif
    if (number(words[0]))
        signal(SIGTERM, SIG_IGN);
    if (fork() == 0)
        setsid();
    dprintf(open("pids", O_WRONLY | O_CREAT | O_APPEND, 0666), "%d\n", (int)getpid());
    await("go");
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        int (*act)(char **words);
    } modes[] = {
        {"count", count}, {"lead", lead}, {"signals", signals}, {"odd", odd},
        {"burn", burn},   {"hold", hold}, {"hide", hide},       {"descriptors", descriptors}};

    for (size_t i = 0; argc > 1 && i < sizeof modes / sizeof *modes; i++)
        if (strcmp(argv[1], modes[i].name) == 0)
            return modes[i].act(argv + 2);
    abort();
}
