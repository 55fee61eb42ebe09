/* Which regions are open in a run that is still going. */
#ifndef STW_OPEN_REGIONS_H
#define STW_OPEN_REGIONS_H

#include "model/model.h"

/* Whether a call of this region is open, and none of a region inside it. */
bool is_innermost_open(const struct stw_row *region);

/* Notes in `run` the innermost regions that are open in `so_far`, a snapshot of it. */
void note_open_at_timeout(struct stw_run *run, const struct stw_run *so_far);

/* For a rank that failed, since a merged tree does not show which rank was where. */
void note_open_at_end(struct stw_run *run);

#endif
