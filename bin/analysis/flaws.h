/* Why a result's figures may not be those of work that was done. */
#ifndef STW_FLAWS_H
#define STW_FLAWS_H

#include "analysis/judge.h"

/* Its runs, or for ranks its jobs. */
size_t count_samples(const struct stw_result *result);

/* How many of those failed or did not end. Unless `out` is NULL it gets the reason: "exit status
 * 1", "report missing in rank 3". */
size_t count_failures(const struct stw_result *result, struct stw_buffer *out);

bool all_failed(const struct stw_result *result);

/* Some commands, such as diff, do all their work and then exit with 1. This tells whether every
 * run of both results ended with one such status. */
bool all_exit_alike(const struct stw_result *a, const struct stw_result *b);

/* The first note that says that data was dropped, or NULL. */
const struct stw_note *note_of_dropped_data(const struct stw_result *result);

/* The ways in which any run's figure for the metric is inexact, as stw_row_flags() gives them. */
unsigned metric_flags(const struct metric *metric, const struct stw_result *result);

#endif
