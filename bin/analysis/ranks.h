/* Which ranks of a job are missing, repeated, from another time or failed. */
#ifndef STW_RANKS_H
#define STW_RANKS_H

#include "model/model.h"

/* Adds a note to `merged` for each of those kinds, and for each way of failing. The runs must be
 * one job's, in order of rank. */
void note_odd_ranks(struct stw_run *merged, const struct stw_result *result);

/* Whether a rank's note names a region that it was in when it failed or timed out. */
bool tells_open_region(const struct stw_note *note);

/* Adds a note for each such region, with the ranks that were in it. */
void note_stopped_ranks(struct stw_run *merged, const struct stw_result *result);

#endif
