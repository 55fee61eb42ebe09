/* Running a command on POSIX systems. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli.h"
#include "launch/collect.h"
#include "launch/launch.h"
#include "os/unix.h"

static const int stopping_signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};

struct launcher {
    struct collector collector;
    sigset_t awaited;
    sigset_t mask; /* as stepwatch found it */
    struct sigaction child_action;
    int interrupted;
};

struct launcher *launcher_open(void)
{
    struct launcher *launcher = calloc(1, sizeof *launcher);

    need(launcher);
    sigemptyset(&launcher->awaited);
    sigaddset(&launcher->awaited, SIGCHLD);
    for (size_t i = 0; i < STW_COUNT(stopping_signals); i++)
        sigaddset(&launcher->awaited, stopping_signals[i]);
    sigprocmask(SIG_BLOCK, &launcher->awaited, &launcher->mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &launcher->child_action);
    collector_open(&launcher->collector);
    if (launcher->collector.directory)
        need(setenv(STW_ENV_DIRECTORY, launcher->collector.directory, 1) == 0);
    return launcher;
}

_Noreturn static void become(const struct launcher *launcher, const struct job *job, int errors)
{
    char events[24];

    for (int fd = 0; fd < 3; fd++)
        if (job->streams[fd] != LAUNCH_INHERIT)
            dup2(job->streams[fd], fd);
    for (char *const *setting = job->environment; setting && *setting; setting++)
        putenv(*setting);
    if (job->most_events) {
        snprintf(events, sizeof events, "%zu", job->most_events);
        setenv(STW_ENV_TRACE, events, 1);
    }
    sigaction(SIGCHLD, &launcher->child_action, NULL);
    sigprocmask(SIG_SETMASK, &launcher->mask, NULL);
    execvp(job->command[0], job->command);

    int error = errno;

    (void)!write(errors, &error, sizeof error);
    _exit(EXIT_NOT_FOUND);
}

int launcher_run(struct launcher *launcher, const struct job *job, struct stw_run *run)
{
    struct lifetime life = {.most_events = job->most_events};
    struct rusage usage;
    int errors[2];
    int error = 0;
    int status;

    if (pipe2(errors, O_CLOEXEC) != 0)
        fail("cannot make a pipe: %s", strerror(errno));
    life.started_ns = stw_system_clock_ns();

    pid_t pid = fork();

    if (pid < 0)
        fail("cannot start a process: %s", strerror(errno));
    if (pid == 0)
        become(launcher, job, errors[1]);
    close(errors[1]);
    while (wait4(pid, &status, WNOHANG, &usage) != pid) {
        siginfo_t signal;

        if (sigwaitinfo(&launcher->awaited, &signal) <= 0 || signal.si_signo == SIGCHLD)
            continue;
        launcher->interrupted = signal.si_signo;
        /* The terminal sends its signals to the command too. */
        if (signal.si_code == SI_USER)
            kill(pid, signal.si_signo);
    }
    life.ended_ns = stw_system_clock_ns();
    life.pid = pid;
    (void)!read(errors[0], &error, sizeof error);
    close(errors[0]);

    run->pid = pid;
    run->wall_ns = (int64_t)(life.ended_ns - life.started_ns);
    stw_unix_store_usage(run, &usage);
    if (WIFSIGNALED(status)) {
        run->signal = WTERMSIG(status);
        run->core_dumped = WCOREDUMP(status);
    } else {
        run->exit_code = WEXITSTATUS(status);
    }
    collector_finish(&launcher->collector, &life, run);
    stw_run_finish(run);
    return error;
}

int launcher_interrupted(const struct launcher *launcher)
{
    return launcher->interrupted;
}

void launcher_close(struct launcher *launcher)
{
    collector_close(&launcher->collector);
    sigprocmask(SIG_SETMASK, &launcher->mask, NULL);
    free(launcher);
}

void launch_die_of(int signal)
{
    sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(signal);
    exit(EXIT_SIGNALLED + signal);
}
