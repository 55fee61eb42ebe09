/* The ratio of two commands that ran in rounds. `alpha` is the chance that its interval ever
 * misses, however often it is looked at while the rounds come in. */
#ifndef STW_PAIRED_H
#define STW_PAIRED_H

#include <stdbool.h>

#include "model/stats.h"

/* The values of the rounds in which both commands gave one. */
struct rounds {
    const double *baseline;
    const double *candidate;
    size_t count;
};

/* The median of the rounds' ratios. For a row, which shares its confidence with many, the interval
 * of the sign test is given a few rounds sooner, at the price of holding for one look only. */
struct stw_estimate paired_interval(struct rounds rounds, double alpha, bool is_row);

/* The fewest rounds that give an interval. It is wide, and shows only a clear difference. */
size_t paired_fewest(double alpha);

/* The fewest that give the narrower interval of the sign test. */
size_t paired_fewest_narrow(double alpha);

#endif
