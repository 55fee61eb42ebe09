/* One figure along a line of a series: where it stepped, and whether its last value stands out. */
#ifndef STW_TREND_H
#define STW_TREND_H

#include "analysis/judge.h"

/* The median at each of these results, to free. NaN where one has no such figure, or failed
 * unlike the last. */
double *trend_values(const struct stw_report *samples, const size_t *members, size_t count,
                     const struct compare_options *options);

/* A lasting change of level. */
struct step {
    size_t at;     /* the index of the first value at the new level */
    double before; /* the medians of the two levels */
    double after;
};

/* To free. The last value may be a step by itself. */
struct step *trend_steps(const double *values, size_t count, size_t *step_count);

/* Replaces a comparison of the last point with the one before by a comparison with the spread of
 * those since the latest step, if there are several. */
void judge_by_history(const struct stw_report *samples, const struct compare_options *options,
                      struct stw_comparison *comparison);

#endif
