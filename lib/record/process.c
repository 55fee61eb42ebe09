/* The recorder's life in a process: whether it is on, and what happens at fork and at exit. */
#include "config.h"

#include <errno.h>

#include "record/bridge.h"
#include "record/own_report.h"
#include "record/recorder.h"
#include "stepwatch.h"

/* On until decided, so that a call from an earlier constructor reaches the library. */
int stepwatch_active_ = 1;

static stw_os_once_flag decided = STW_OS_ONCE_INIT;
static void (*_Atomic exit_action)(void);

static void set_active(bool active)
{
    __atomic_store_n(&stepwatch_active_, active, __ATOMIC_RELAXED);
}

static void start_child(void)
{
    int saved = errno;

    stw_forks++;
    stw_thread_forget_all();
    stw_ledger_forget();
    stw_trace_restart();
    stw_own_report_forked();
    errno = saved;
}

static void decide(void)
{
    int saved = errno;
    bool reports = stw_own_report_start();

    stw_trace_start();
    stw_os_at_fork(start_child);
    set_active(stw_ledger_locate() || reports);
    errno = saved;
}

bool stw_recording(void)
{
    stw_os_once(&decided, decide);
    return __atomic_load_n(&stepwatch_active_, __ATOMIC_RELAXED);
}

void stepwatch_enable(void)
{
    stw_os_once(&decided, decide);
    set_active(true);
}

void stw_at_exit(void (*action)(void))
{
    exit_action = action;
}

/* The priority puts these outside the program's own, also when it is linked statically. */
__attribute__((constructor(101))) static void start(void)
{
    stw_os_once(&decided, decide);
}

__attribute__((destructor(101))) static void finish(void)
{
    if (!stw_recording())
        return;

    void (*action)(void) = exit_action;

    stepwatch_step(NULL);
    if (action)
        action();
    stw_ledger_mark_exit();
    stw_own_report_finish();
    stw_os_forget_thread_exits();
}
