/* What changed between saved reports. */
#ifndef STW_CHANGES_H
#define STW_CHANGES_H

#include "analysis/gate.h"

/* Moves the results of the next report to the end of `report`, which may be all zeros at first. */
void changes_add(struct stw_report *report, struct stw_report *next, const char *file);

/* Arranges those results as series.h says, and compares the last point with what came before:
 * first the metric for each pair of results that belong together, then for each pair the other
 * totals and the rows. Applies the gate. Returns the number of pairs. */
size_t changes_find(struct stw_report *report, const struct metric *metric,
                    const struct gate *gate);

/* Compares the rows anew, once they have been flattened. `names` has for each result the name of
 * the row that its verdict is about, or NULL. */
void changes_renew_rows(struct stw_report *report, char *const *names);

#endif
