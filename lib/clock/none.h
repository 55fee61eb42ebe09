/* A build with the system clock alone. */
#ifndef STW_CLOCK_NONE_H
#define STW_CLOCK_NONE_H

#include <stdint.h>

#define STW_COUNTER_NAME ""

static inline uint64_t stw_counter_read(void)
{
    return 0;
}

static inline void stw_counter_fence(void)
{
}

#endif
