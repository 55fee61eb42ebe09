/* Which ranks of a job are missing, repeated, from another time or failed. */
#ifndef STW_RANKS_H
#define STW_RANKS_H

#include "model/model.h"

/* Adds a note to `merged` for each of those kinds, and for each way of failing. The runs must be in
 * order of rank. */
void note_odd_ranks(struct stw_run *merged, const struct stw_result *result);

#endif
