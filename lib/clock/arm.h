/* The 64-bit Arm virtual counter. Its rate is measured: firmware can set CNTFRQ wrongly. */
#ifndef STW_CLOCK_ARM_H
#define STW_CLOCK_ARM_H

#include <stdint.h>

#define STW_COUNTER_NAME "cntvct"

static inline uint64_t stw_counter_read(void)
{
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

/* An ISB alone does not wait for loads. */
static inline void stw_counter_fence(void)
{
    __asm__ volatile("dsb ishld\n\tisb" : : : "memory");
}

#endif
