/* A result may hold the ranks of several jobs: the same command, launched again and again. */
#ifndef STW_JOBS_H
#define STW_JOBS_H

#include "model/model.h"

/* Sets each rank's `job_index`, counting jobs in the order in which they began. */
void jobs_tell_apart(struct stw_result *result);

/* The rest need the runs in order of job and rank. */

/* Steps `job`, which starts as all zeros, to the ranks of the result's next job. It borrows them.
 */
bool jobs_next(const struct stw_result *result, struct stw_result *job);

/* How many have no rank that is missing, repeated, stray or failed. */
size_t jobs_count_whole(const struct stw_result *result);

/* A run for each whole job, or for every job if none is whole. A job takes as long as its slowest
 * rank, in all and in each row. Clear the result afterwards. */
struct stw_result jobs_as_samples(const struct stw_result *result);

#endif
