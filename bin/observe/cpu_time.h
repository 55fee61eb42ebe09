/* What observing costs, on POSIX systems. */
#ifndef STW_CPU_TIME_H
#define STW_CPU_TIME_H

#include <stdint.h>
#include <time.h>

/* The CPU time that this thread has used. */
static inline int64_t thread_time_ns(void)
{
    struct timespec used;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

#endif
