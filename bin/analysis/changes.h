/* What changed between two reports. */
#ifndef STW_CHANGES_H
#define STW_CHANGES_H

#include "analysis/judge.h"

/* Moves the results of `newer` to the end of `report`, the older one, and replaces its comparisons:
 * first one of the metric for each pair of results that belong together, then for each pair the
 * other totals and the rows, the largest change first. Returns the number of pairs. */
size_t changes_find(struct stw_report *report, struct stw_report *newer,
                    const struct metric *metric);

/* Compares the rows anew, once they have been flattened. `names` has for each result the name of
 * the row that its verdict is about, or NULL. */
void changes_renew_rows(struct stw_report *report, char *const *names);

#endif
