#include "config.h"

#include "base/hash.h"
#include "clock/ordering.h"
#include "os/os.h"

enum {
    MEAN_INTERVAL = 64, /* reads from one probe to the next */
    RAMP = 32,          /* at first the interval is the age divided by this */
    LEAST_IN_FLIGHT_NS = 5,
    MOST_IN_FLIGHT_NS = 2000, /* a longer gap may be an interrupt, and counts for no more */
    FENCE_NS = 5,
};

static double read_ticks;
static uint64_t idle_gap; /* the longest that a probe finds with nothing in flight, in ticks */
static double ns_per_tick;

/* The least of a few rounds, since any one may be interrupted. */
static void measure_reads(void)
{
    enum {
        ROUNDS = 4,
        READS = 32
    };
    uint64_t least_total = UINT64_MAX;
    uint64_t least_gap = UINT64_MAX;

    ns_per_tick = stw_clock_calibration()->ns_per_tick;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t first = stw_clock_ticks();
        uint64_t last = first;
        uint64_t longest = 0;

        for (int i = 0; i < READS; i++) {
            uint64_t now = stw_clock_ticks();

            longest = now - last > longest ? now - last : longest;
            last = now;
        }
        least_total = last - first < least_total ? last - first : least_total;
        least_gap = longest < least_gap ? longest : least_gap;
    }
    read_ticks = (double)least_total / READS;
    idle_gap = least_gap + (uint64_t)(LEAST_IN_FLIGHT_NS / ns_per_tick + 0.5);
}

double stw_ordered_read_ticks(void)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;

    stw_os_once(&once, measure_reads);
    return read_ticks;
}

/* A probe stands for all the reads of its interval, and every few nanoseconds that they had in
 * flight buy one fence. So fences go on for as long as they recover more time than they cost, which
 * rare slow calls reach too. */
static void update_fences(struct stw_ordering *ordering, uint64_t gap)
{
    uint32_t interval = ordering->interval;
    uint32_t fences = ordering->fences_left > interval ? ordering->fences_left - interval : 0;

    if (STW_UNLIKELY(gap > idle_gap)) {
        double ns = ((double)gap - read_ticks) * ns_per_tick;

        fences += (uint32_t)(ns < MOST_IN_FLIGHT_NS ? ns : MOST_IN_FLIGHT_NS) * interval / FENCE_NS;
    }
    ordering->fences_left = (uint16_t)(fences < UINT16_MAX ? fences : UINT16_MAX);
}

uint64_t stw_ordering_probe(struct stw_ordering *ordering)
{
    if (!stw_clock_is_counter)
        return stw_system_clock_ns();

    uint64_t bare = stw_counter_read();

    stw_counter_fence();

    uint64_t now = stw_counter_read();

    update_fences(ordering, now - bare);

    if (ordering->age < RAMP * MEAN_INTERVAL)
        ordering->age += ordering->interval;

    /* There is no hurry to probe again while many fences are left. */
    uint64_t mean = (unsigned)ordering->age / RAMP + ordering->fences_left / 1024U;

    /* At random, so that no period in the program can hide from the probes. */
    ordering->reads_left = (uint16_t)((uint32_t)stw_mix(now) * (2 * mean) >> 32);
    ordering->interval = ordering->reads_left + 1;
    return now;
}
