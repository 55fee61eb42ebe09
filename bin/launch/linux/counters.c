/* Hardware counters through perf_event_open(2). */
#include "config.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "launch/counters.h"

/* The counter stays disabled in this process. Each child inherits a copy that exec enables, and a
 * read gives the sum of all copies, whether their processes have ended or not. */
void counter_open(struct counter *counter, enum stw_counter which)
{
    static const uint64_t events[STW_COUNTERS] = {
        [STW_INSTRUCTIONS] = PERF_COUNT_HW_INSTRUCTIONS,
        [STW_CYCLES] = PERF_COUNT_HW_CPU_CYCLES,
        [STW_CACHE_REFERENCES] = PERF_COUNT_HW_CACHE_REFERENCES,
        [STW_CACHE_MISSES] = PERF_COUNT_HW_CACHE_MISSES,
        [STW_BRANCH_MISSES] = PERF_COUNT_HW_BRANCH_MISSES,
    };
    struct perf_event_attr event = {
        .type = PERF_TYPE_HARDWARE,
        .size = sizeof event,
        .config = events[which],
        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
        .disabled = 1,
        .inherit = 1,
        .enable_on_exec = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };

    counter->fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    counter->error = counter->fd < 0 ? errno : 0;
}

void counter_close(struct counter *counter)
{
    uint64_t values[3] = {0};

    if (read(counter->fd, values, sizeof values) < 0)
        counter->error = errno;
    counter->count = values[0];
    counter->enabled_ns = values[1];
    counter->running_ns = values[2];
    close(counter->fd);
}

const char *counter_explain(int error)
{
    switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "the processor offers no such counter, as in most virtual machines";
    case EACCES:
    case EPERM:
        return "not permitted; it takes kernel.perf_event_paranoid=2 or less, and in a container "
               "CAP_PERFMON";
    case ENOSYS:
        return "the kernel or the sandbox has no perf_event_open";
    default:
        return strerror(error);
    }
}
