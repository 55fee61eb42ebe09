/* Saving what a benchmark has measured so far, so that a kill does not lose it. */
#ifndef STW_BENCH_CHECKPOINT_H
#define STW_BENCH_CHECKPOINT_H

#include "bench/trial.h"

/* Call these between runs. They save the report if that is due. */
void checkpoint_after_run(struct bench *bench);
void checkpoint_after_command(struct bench *bench);

/* Notes on the last run of each unfinished command that it is so. */
void mark_unfinished(const struct bench *bench);

#endif
