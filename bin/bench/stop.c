#include "config.h"

#include <math.h>

#include "analysis/paired.h"
#include "bench/stop.h"

enum {
    DEFAULT_RUNS = 10
};

/* A little under the 3 s that hyperfine aims at. */
static const double default_budget_ns = 2.5e9;

/* The width of an interval that can be quoted, as the logarithm of high / low: ±2%. */
static const double quotable = 0.04;

/* The time allowed is for each command, and commands that take turns add theirs up. */
static double budget_ns(const struct series *series)
{
    double commands = (double)series->report->result_count;
    double each = series->limits->budget_ns ? (double)series->limits->budget_ns / commands
                                            : default_budget_ns;

    return series->compare->paired ? each * commands : each;
}

/* The fewest rounds that allow a verdict, unless the user has said. */
static int64_t fewest_rounds(const struct series *series)
{
    if (series->limits->min_runs)
        return series->limits->min_runs;
    return series->compare->paired ? (int64_t)paired_fewest(compare_alpha(series->compare))
                                   : DEFAULT_RUNS;
}

/* Whether there have been too few rounds for narrow intervals, on the regions too. */
static bool is_early(const struct series *series)
{
    double alpha = compare_alpha(series->compare) / fmax((double)count_rows(series->report), 1);

    return series->rounds < (int64_t)paired_fewest_narrow(alpha);
}

/* Whether more rounds would add little: nobody needs "3 times slower" to within 2%. The interval of
 * the first rounds is far wider than the error of the ratio, and more rounds would widen it. */
static bool is_precise(const struct series *series, const struct stw_comparison *comparison)
{
    bool wide = series->rounds < (int64_t)paired_fewest_narrow(compare_alpha(series->compare));
    double width = log(comparison->high / comparison->low);

    return comparison->verdict == STW_SAME ||
           !(width > fmax(quotable, fabs(log(comparison->ratio)) / (wide ? 1 : 8)));
}

/* Whether the budget has no room for another round. */
static bool is_out_of_time(const struct series *series)
{
    double elapsed = (double)series->elapsed_ns;

    return elapsed + elapsed / (double)series->rounds > budget_ns(series);
}

bool series_is_settled(const struct series *series, struct stw_comparison *comparison)
{
    for (size_t i = 1; i < series->report->result_count; i++) {
        *comparison = judge(series->report, 0, i, series->compare);
        if (comparison->verdict == STW_INCONCLUSIVE ||
            !(is_precise(series, comparison) || is_out_of_time(series)) ||
            gate_is_open(&series->limits->gate, series->report, i, series->compare))
            return false;
    }
    return true;
}

/* Whether a region seems to have moved by enough to matter, and that is not yet shown. */
static bool has_open_region(const struct series *series, size_t candidate)
{
    struct stw_report *report = series->report;
    size_t first = report->comparison_count;
    double wall = summarise(METRIC(METRIC_WALL), &report->results[0]).median;
    bool open = false;

    judge_add_rows(report, 0, candidate, series->compare);
    for (size_t i = first; i < report->comparison_count; i++) {
        const struct stw_comparison *row = &report->comparisons[i];

        open |= row->verdict == STW_INCONCLUSIVE && fabs(log(row->ratio)) > quotable &&
                fabs(row->candidate_value - row->baseline_value) > wall / 100;
    }
    judge_forget(report, first);
    return open;
}

struct stw_estimate series_median(const struct series *series)
{
    size_t count;
    double *values =
        metric_values(&series->compare->metric, &series->report->results[series->only], &count);
    struct stw_estimate median = stw_sign_interval(values, count, compare_alpha(series->compare));

    free(values);
    return median;
}

static bool is_known(const struct series *series)
{
    struct stw_comparison comparison;

    /* Two medians can be shown to be the same only if each is known to half the margin. */
    if (!series->compare->paired) {
        struct stw_estimate median = series_median(series);

        return median.high - median.low <= series->compare->margin * median.value;
    }
    if (!series_is_settled(series, &comparison))
        return false;
    for (size_t i = 1; i < series->report->result_count; i++)
        if (has_open_region(series, i))
            return false;
    return true;
}

bool series_is_done(struct series *series)
{
    if (!series->fewest)
        series->fewest = fewest_rounds(series);
    if (series->rounds == series->limits->max_runs)
        return true;
    if (series->rounds < series->fewest)
        return false;
    /* Past the budget, rounds go on only to reach a verdict that the first ones could not give. */
    if (is_out_of_time(series))
        return !series->compare->paired || series->limits->min_runs || !is_early(series) ||
               is_known(series);
    if (series->rounds < series->next_check)
        return false;
    /* A check sorts all runs, so checks get rarer as the runs add up. */
    series->next_check = series->rounds + 1 + series->rounds / 32;
    return is_known(series);
}

double series_progress(const struct series *series)
{
    double rounds = (double)series->rounds;
    double share = fmin((double)series->elapsed_ns / budget_ns(series),
                        rounds / fmax((double)series->fewest, 1));

    if (series->limits->max_runs)
        share = fmax(share, rounds / (double)series->limits->max_runs);
    return fmin(share, 1);
}
