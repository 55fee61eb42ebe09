/* Running a command on Windows. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "launch/windows_job.h"
#include "launch/windows_start.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"
#include "launch/ending.h"
#include "observe/collect.h"
#include "observe/pattern.h"
#include "util/cli.h"

#define MS UINT64_C(1000000)
#define NEVER UINT64_MAX

enum {
    FOLDING_PARTS = 20 /* folding ledgers takes one in so many of the time */
};

struct launcher {
    struct collector collector;
};

struct child {
    PROCESS_INFORMATION process;
    uint64_t started_ns;
    _Atomic uint64_t ended_ns; /* 0 until then */
};

static atomic_bool interrupted;

struct pattern *pattern_new(const char *text)
{
    (void)text;
    fail("--step-on is not available on Windows; mark the steps with 'stepwatch step NAME'");
}

void pattern_free(struct pattern *pattern)
{
    (void)pattern;
}

static void refuse_what_is_missing(const struct job *job)
{
    if (job->live)
        fail("--live is not available on Windows");
    if (job->grace_ns)
        fail("--kill-after is not available on Windows, where a time-out uses force at once");
}

/* The command shares the console and hears the key itself. A handler is not inherited. */
static BOOL WINAPI hear_console(DWORD event)
{
    interrupted = true;
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

struct launcher *launcher_open(void)
{
    struct launcher *launcher = calloc(1, sizeof *launcher);

    need(launcher);
    SetConsoleCtrlHandler(hear_console, TRUE);
    collector_open(&launcher->collector);
    return launcher;
}

struct launcher *launcher_open_once(char *const *command)
{
    (void)command;
    return launcher_open();
}

/* In a thread of its own, so that no work on the ledgers makes the end late. */
static DWORD WINAPI await_end(void *argument)
{
    struct child *child = argument;

    WaitForSingleObject(child->process.hProcess, INFINITE);
    child->ended_ns = stw_system_clock_ns();
    return 0;
}

static uint64_t sooner(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Returns false if the time ran out first. */
static bool attend(struct launcher *launcher, struct child *child, HANDLE waiter, uint64_t limit_ns)
{
    for (uint64_t pause_ns = 10 * MS;;) {
        uint64_t now = stw_system_clock_ns();
        uint64_t wait_ns = sooner(pause_ns, limit_ns > now ? limit_ns - now : 0);

        if (WaitForSingleObject(waiter, (DWORD)((wait_ns + MS - 1) / MS)) != WAIT_TIMEOUT)
            return true;
        now = stw_system_clock_ns();
        if (now >= limit_ns)
            return WaitForSingleObject(child->process.hProcess, 0) != WAIT_TIMEOUT;
        pause_ns = collector_pass(&launcher->collector)
                       ? 20 * MS
                       : 50 * MS + (stw_system_clock_ns() - now) * FOLDING_PARTS;
    }
}

static void time_out(struct launcher *launcher, HANDLE tree, struct stw_run *run)
{
    struct stw_run so_far;

    stw_run_init(&so_far);
    collector_copy(&launcher->collector, &so_far, stw_system_clock_ns());
    job_end(tree);
    note_open_at_timeout(run, &so_far);
    stw_run_clear(&so_far);
    run->timed_out = true;
}

static void store_exit(const struct child *child, struct stw_run *run)
{
    DWORD code;

    /* After a time-out the code is ours, and not the command's. */
    if (!run->timed_out && GetExitCodeProcess(child->process.hProcess, &code))
        run->exit_code = code;
    CloseHandle(child->process.hThread);
    CloseHandle(child->process.hProcess);
}

static void watch(struct launcher *launcher, const struct job *job, struct child *child,
                  struct stw_run *run)
{
    uint64_t held_ns = stw_system_clock_ns();
    HANDLE tree = job_around(child->process.hProcess);
    HANDLE waiter = tree ? CreateThread(NULL, 0, await_end, child, 0, NULL) : NULL;
    FILETIME now;

    if (!waiter) {
        TerminateProcess(child->process.hProcess, EXIT_OWN_FAILURE);
        fail("cannot watch over %s: %s", job->command[0], strerror(tree ? ENOMEM : errno));
    }
    /* The time for which it was held back is ours. */
    child->started_ns += stw_system_clock_ns() - held_ns;
    launcher->collector.steps.origin_ns = child->started_ns;
    ResumeThread(child->process.hThread);
    GetSystemTimePreciseAsFileTime(&now);
    run->started_us =
        stw_windows_date_us(now) - (int64_t)(stw_system_clock_ns() - child->started_ns) / 1000;
    run->pid = child->process.dwProcessId;
    if (!attend(launcher, child, waiter,
                job->timeout_ns ? child->started_ns + (uint64_t)job->timeout_ns : NEVER))
        time_out(launcher, tree, run);
    WaitForSingleObject(waiter, INFINITE);
    job_store_usage(tree, child->process.hProcess, run);
    job_name_living(tree, run);
    store_exit(child, run);
    CloseHandle(waiter);
    CloseHandle(tree);
    /* Our handler gets a new thread, and the command may have died of the key before that runs. */
    for (int i = 0; run->exit_code == STATUS_CONTROL_C_EXIT && !interrupted && i < 20; i++)
        Sleep(10);
}

/* The system's own codes, of a crash or of Ctrl-C, begin with 0xC. */
static bool was_killed(const struct stw_run *run)
{
    return run->timed_out || run->exit_code >> 28 == 0xc;
}

int launcher_run(struct launcher *launcher, const struct job *job, struct stw_run *run)
{
    struct stw_buffer settings = {0};
    struct child child = {0};

    refuse_what_is_missing(job);
    collector_begin(&launcher->collector, run, job->most_events, &settings);

    int error = start_process(job, &settings, &child.process, &child.started_ns);

    if (error)
        child.ended_ns = stw_system_clock_ns();
    else
        watch(launcher, job, &child, run);
    run->wall_ns = (int64_t)(child.ended_ns - child.started_ns);
    collector_finish(&launcher->collector, was_killed(run) ? CALL_KILLED : CALL_CLOSE,
                     child.ended_ns);
    stw_run_finish(run);
    stw_buffer_clear(&settings);
    return error;
}

int launcher_interrupted(const struct launcher *launcher)
{
    (void)launcher;
    return interrupted ? SIGINT : 0;
}

void launcher_carry_on(struct launcher *launcher)
{
    (void)launcher;
    interrupted = false;
}

void launcher_close(struct launcher *launcher)
{
    /* Last, since a run inside this one cannot remove a file that both had open. */
    directory_sweep(&launcher->collector.directory);
    collector_close(&launcher->collector);
    SetConsoleCtrlHandler(hear_console, FALSE);
    free(launcher);
}

int launch_within(const struct job *job, struct stw_run *run)
{
    struct child child = {0};

    SetConsoleCtrlHandler(hear_console, TRUE);

    int error = start_process(job, &(struct stw_buffer){0}, &child.process, &child.started_ns);

    if (!error) {
        ResumeThread(child.process.hThread);
        await_end(&child);
        store_exit(&child, run);
    }
    SetConsoleCtrlHandler(hear_console, FALSE);
    return error;
}

/* No process can become another here, so this one waits and passes the exit code on. */
int launch_instead(char *const *command)
{
    struct job job = JOB_DEFAULTS;
    struct stw_run run;

    job.command = command;
    stw_run_init(&run);

    int error = launch_within(&job, &run);

    if (!error)
        exit(status_of_run(&run));
    return error;
}

void launch_die_of(int signal)
{
    exit(signal == SIGINT ? (int)STATUS_CONTROL_C_EXIT : EXIT_SIGNALLED + signal);
}
