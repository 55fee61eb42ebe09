/* Comparing rows whose times are estimated from samples. */
#ifndef STW_ANALYSIS_SAMPLING_H
#define STW_ANALYSIS_SAMPLING_H

#include "analysis/metric.h"

/* Whether a row has enough of the run's time to be compared unasked. If so, its parent has too. */
bool is_worth_comparing(const struct stw_run *run, const struct stw_row *row);

/* Withdraws the claim of a change that the samples' error could explain, and gives a function's
 * comparison the change of its self time. It leaves that of any other metric as it is. */
void allow_for_sampling(struct stw_comparison *change, const struct metric *metric,
                        const struct stw_result *before, const struct stw_result *after);

#endif
