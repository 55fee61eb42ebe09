/* A library to preload. It gives perf_event_open a software event for each hardware one, so that
 * counters can be tested on any machine: CPU time in nanoseconds for cycles, and page faults for
 * the rest. If COUNTER_ERROR is set, cache misses fail with that errno. If COUNTER_SHARE is,
 * counters seem to have been running for only that percentage of the time. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static bool is_counter[1024];

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
long syscall(long number, ...)
{
    long (*real)(long, ...);
    void *words[6];
    va_list rest;

    *(void **)&real = dlsym(RTLD_NEXT, "syscall");
    va_start(rest, number);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(rest, void *);
    va_end(rest);
    if (number != SYS_perf_event_open)
        return real(number, words[0], words[1], words[2], words[3], words[4], words[5]);

    struct perf_event_attr event = *(struct perf_event_attr *)words[0];
    const char *error = getenv("COUNTER_ERROR");

    if (error && event.config == PERF_COUNT_HW_CACHE_MISSES) {
        errno = (int)strtol(error, NULL, 10);
        return -1;
    }
    event.type = PERF_TYPE_SOFTWARE;
    event.config = event.config == PERF_COUNT_HW_CPU_CYCLES ? PERF_COUNT_SW_TASK_CLOCK
                                                            : PERF_COUNT_SW_PAGE_FAULTS;

    long fd = real(number, &event, words[1], words[2], words[3], words[4]);

    if (fd >= 0 && fd < (long)sizeof is_counter)
        is_counter[fd] = true;
    return fd;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
ssize_t read(int fd, void *buffer, size_t size)
{
    ssize_t got = readv(fd, &(struct iovec){buffer, size}, 1);
    const char *share = getenv("COUNTER_SHARE");
    uint64_t *values = buffer;

    if (got > 0 && fd < (int)sizeof is_counter && is_counter[fd]) {
        is_counter[fd] = false;
        if (share) {
            values[0] = values[0] * strtoul(share, NULL, 10) / 100;
            values[2] = values[2] * strtoul(share, NULL, 10) / 100;
        }
    }
    return got;
}
