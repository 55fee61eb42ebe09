/* The PowerPC time base, read in one instruction. */
#ifndef STW_CLOCK_POWERPC64_H
#define STW_CLOCK_POWERPC64_H

#include <stdint.h>

#define STW_COUNTER_NAME "timebase"

static inline uint64_t stw_counter_read(void)
{
    uint64_t ticks;

    __asm__ volatile("mfspr %0, 268" : "=r"(ticks));
    return ticks;
}

static inline void stw_counter_fence(void)
{
    __asm__ volatile("isync" : : : "memory");
}

#endif
