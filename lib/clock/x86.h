/* The x86 time-stamp counter. */
#ifndef STW_CLOCK_X86_H
#define STW_CLOCK_X86_H

#include <stdint.h>

#define STW_COUNTER_NAME "rdtsc"

static inline uint64_t stw_counter_read(void)
{
    return __builtin_ia32_rdtsc();
}

static inline void stw_counter_fence(void)
{
    __asm__ volatile("lfence" : : : "memory");
}

#endif
