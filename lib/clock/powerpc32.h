/* The PowerPC time base, read a word at a time. */
#ifndef STW_CLOCK_POWERPC32_H
#define STW_CLOCK_POWERPC32_H

#include <stdint.h>

#define STW_COUNTER_NAME "timebase"

static inline uint64_t stw_counter_read(void)
{
    uint32_t high, low, high_again;

    /* If the high word moved, the low one rolled over between the reads. */
    do {
        __asm__ volatile("mftbu %0" : "=r"(high));
        __asm__ volatile("mftb %0" : "=r"(low));
        __asm__ volatile("mftbu %0" : "=r"(high_again));
    } while (high != high_again);
    return (uint64_t)high << 32 | low;
}

static inline void stw_counter_fence(void)
{
    __asm__ volatile("isync" : : : "memory");
}

#endif
