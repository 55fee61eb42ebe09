/* The runs by which saved results are judged. A job of ranks is one sample, and failed runs count
 * where there is no other, as the caveats then say. */
#ifndef STW_SAMPLES_H
#define STW_SAMPLES_H

#include "model/model.h"

/* A report with a result of samples for each of `report`'s, and no comparisons. It borrows from
 * `report`, which must stay as it is until samples_close(). */
struct stw_report samples_open(const struct stw_report *report);
void samples_close(struct stw_report *samples, const struct stw_report *report);

#endif
