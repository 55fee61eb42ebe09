/* The order of the runs: in rounds, or in one block for each command. */
#ifndef STW_BENCH_SCHEDULE_H
#define STW_BENCH_SCHEDULE_H

#include "bench/trial.h"

/* Commands that take turns begin with this many runs each, one command after another in the given
 * order. So each finds what the ones before it left, and follows itself at least once. */
enum {
    OPENING_ROUNDS = 2
};

/* Runs the whole benchmark, or as much of it as it can. */
void schedule_run(struct bench *bench);

/* Any value of `*state` is a seed. */
size_t random_below(uint64_t *state, size_t limit);
void shuffle(uint64_t *state, size_t *items, size_t count);

/* Fills in the order of contenders 0 to count - 1 for a round after the opening. */
void order_round(uint64_t *state, int64_t round, size_t *turns, size_t count);

#endif
