/* Paying for ordered clock reads only where they are needed.
 *
 * A bare counter read does not wait for earlier instructions, so a cache miss that is still in
 * flight is charged to whatever is timed next. A fence before the read cures that, but costs half
 * as much again. So each begin and each end probes now and then: it reads, fences and reads again.
 * A gap between the two reads is work in flight, and buys a run of fenced reads in proportion.
 */
#ifndef STW_ORDERING_H
#define STW_ORDERING_H

#include "clock/clock.h"

/* The state of one place where the clock is read. All zeros is a valid start. */
struct stw_ordering {
    uint16_t reads_left;  /* before the next probe; it stays 0 on the system clock */
    uint16_t fences_left; /* as of the last probe */
    uint16_t interval;    /* from the last probe to the next */
    uint16_t age;         /* in reads, up to a limit */
};

/* The ticks that an ordered read adds to the interval that it ends. Not a whole number on a coarse
 * clock. Call it once before any function below. */
double stw_ordered_read_ticks(void);

/* An ordered read that also decides about the reads up to the next probe. */
uint64_t stw_ordering_probe(struct stw_ordering *ordering);

/* Makes the next read a probe, which stands for that read alone. */
static inline void stw_ordering_probe_next(struct stw_ordering *ordering)
{
    ordering->reads_left = 0;
    ordering->interval = 1;
}

/* Reads the counter when `reads_left` is not 0. */
STW_INLINE uint64_t stw_ordering_read_counter(struct stw_ordering *ordering)
{
    ordering->reads_left--;
    if (STW_LIKELY(ordering->fences_left))
        stw_counter_fence();
    return stw_counter_read();
}

/* Reads the chosen clock. */
STW_INLINE uint64_t stw_ordering_read(struct stw_ordering *ordering)
{
    return STW_LIKELY(ordering->reads_left) ? stw_ordering_read_counter(ordering)
                                            : stw_ordering_probe(ordering);
}

#endif
