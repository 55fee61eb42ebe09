/* The system clock of POSIX. */
#include "config.h"

#include <time.h>

#include "clock/clock.h"

#ifndef CLOCK_MONOTONIC_COARSE
#define CLOCK_MONOTONIC_COARSE CLOCK_MONOTONIC
#endif

const char stw_system_clock_name[] = "posix";

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

uint64_t stw_system_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t stw_coarse_clock_ns(void)
{
    return read_clock(CLOCK_MONOTONIC_COARSE);
}
