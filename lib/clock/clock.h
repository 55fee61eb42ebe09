/* The process's clock: the CPU's counter where it can be trusted, else the system clock. */
#ifndef STW_CLOCK_H
#define STW_CLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "base/internal.h"

/* A counter back end gives STW_COUNTER_NAME, stw_counter_read() and stw_counter_fence() in its
 * header, and stw_counter_doubt() in its source file. configure picks one. A read may run ahead of
 * earlier instructions, unless the fence comes between them. */
#include STW_COUNTER_HEADER

/* Why the counter cannot be trusted on this machine, or NULL if it can. */
const char *stw_counter_doubt(void);

/* A system back end (posix.c, windows.c) gives a monotonic clock that all processes share. */
extern const char stw_system_clock_name[];
uint64_t stw_system_clock_ns(void);

/* A clock that is cheaper to read because it moves only every few milliseconds, if there is one. */
uint64_t stw_coarse_clock_ns(void);

/* One moment on both clocks. */
struct stw_instant {
    uint64_t ticks;
    uint64_t ns;
};

/* How ticks become nanoseconds. Part of the ledger's layout. */
struct stw_calibration {
    struct stw_instant anchor;
    double ns_per_tick;
    double error; /* a bound on the relative error of ns_per_tick */
};

STW_HIDDEN extern bool stw_clock_is_counter;

/* Chooses the clock. Call it before any function below; later calls do nothing. */
void stw_clock_start(void);

/* The chosen clock's name, and why it was chosen. */
const char *stw_clock_name(void);
const char *stw_clock_reason(void);

/* Whether STEPWATCH_CLOCK may hold this value. */
bool stw_clock_is_choice(const char *value);

/* The chosen clock's calibration. The first call waits until 100 us have passed since
 * stw_clock_start(), so work done between the two is free. */
const struct stw_calibration *stw_clock_calibration(void);

/* Calibrates the counter whether or not it is the chosen clock. Waits 100 us. */
struct stw_calibration stw_counter_calibrate(void);

/* Measures the rate of the clock `name` anew, over all the time since the anchor. Changes nothing
 * if this build has no such counter or the counter has jumped. Needs no stw_clock_start(). */
void stw_calibration_refine(struct stw_calibration *calibration, const char *name);

struct stw_instant stw_clock_instant(void);

/* Reads the chosen clock once all earlier instructions have finished. */
STW_INLINE uint64_t stw_clock_ticks(void)
{
    if (STW_UNLIKELY(!stw_clock_is_counter))
        return stw_system_clock_ns();
    stw_counter_fence();
    return stw_counter_read();
}

#endif
