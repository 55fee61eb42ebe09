/* The system clock of POSIX. */
#include "config.h"

#include <time.h>

#include "clock/clock.h"

const char stw_system_clock_name[] = "posix";

uint64_t stw_system_clock_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}
