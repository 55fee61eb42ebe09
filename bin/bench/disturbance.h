/* Noticing commands that disturb each other when they take turns, as two builds in one directory
 * do. The timed runs only raise a suspicion; untimed runs then confirm it or not. */
#ifndef STW_BENCH_DISTURBANCE_H
#define STW_BENCH_DISTURBANCE_H

#include "bench/trial.h"

/* Both return whether the commands must be measured apart, and then set `bench->disturbance`.
 * `number` is that of the last round. */

/* Looks for a command whose time depends on whether it follows itself or another. */
bool find_changed_time(struct bench *bench, int64_t number);

/* Looks into a failed run: whether the command just needs those that were given before it. */
bool find_missing_state(struct bench *bench, size_t index, int64_t number,
                        const struct stw_run *failed);

#endif
