/* Only Linux can follow processes. As tracer_refusal() says so, the rest is never called. */
#include "config.h"

#include <errno.h>

#include "launch/posix/tracer.h"

const char *tracer_refusal(void)
{
    return "only Linux can follow every process";
}

void tracer_leave_outer(void)
{
}

pid_t tracer_fork(struct tracer **tracer, int log)
{
    (void)tracer, (void)log;
    errno = ENOSYS;
    return -1;
}

pid_t tracer_wait(struct tracer *tracer, int *status, struct rusage *usage)
{
    (void)tracer, (void)status, (void)usage;
    return -1;
}

bool tracer_sleep(struct tracer *tracer, const sigset_t *signals, int *signal, int socket)
{
    (void)tracer, (void)signals, (void)signal, (void)socket;
    return true;
}

void tracer_close(struct tracer *tracer)
{
    (void)tracer;
}
