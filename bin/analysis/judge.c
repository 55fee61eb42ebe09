#include "config.h"

#include <math.h>

#include "analysis/judge.h"
#include "analysis/paired.h"
#include "util/cli.h"

bool is_benchmark(const struct stw_result *result)
{
    return !result->run_count || result->runs[0].order != STW_ABSENT;
}

bool run_counts(const struct stw_run *run)
{
    return !run->running && (run->failure_ignored || !stw_run_failed(run));
}

/* A value for every run; NaN for those that give none. */
static double *values_by_run(const struct metric *metric, const struct stw_result *result)
{
    double *values = calloc(result->run_count + 1, sizeof *values);
    bool any = false;

    need(values);
    for (size_t i = 0; i < result->run_count; i++) {
        values[i] =
            run_counts(&result->runs[i]) ? metric_value(metric, &result->runs[i]) : (double)NAN;
        any = any || !isnan(values[i]);
    }
    for (size_t i = 0; any && metric->kind == METRIC_ROW && i < result->run_count; i++)
        if (isnan(values[i]) && run_counts(&result->runs[i]))
            values[i] = 0;
    return values;
}

static size_t close_gaps(double *values, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    return kept;
}

double *metric_values(const struct metric *metric, const struct stw_result *result, size_t *count)
{
    double *values = values_by_run(metric, result);

    *count = close_gaps(values, result->run_count);
    return values;
}

struct summary summarise(const struct metric *metric, const struct stw_result *result)
{
    struct summary summary = {0};
    double *values = metric_values(metric, result, &summary.count);
    size_t count = summary.count;
    double squares = 0;

    for (size_t i = 0; i < result->run_count; i++)
        if (stw_run_failed(&result->runs[i]))
            ++*(result->runs[i].failure_ignored ? &summary.ignored : &summary.failed);
    stw_sort(values, count);
    summary.mean = stw_mean(values, count);
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - summary.mean) * (values[i] - summary.mean);
    summary.stddev = count > 1 ? sqrt(squares / (double)(count - 1)) : (double)NAN;
    summary.median = stw_median(values, count);
    summary.min = stw_quantile(values, count, 0);
    summary.max = stw_quantile(values, count, 1);
    summary.p5 = stw_quantile(values, count, 0.05);
    summary.p95 = stw_quantile(values, count, 0.95);
    summary.p99 = stw_quantile(values, count, 0.99);
    free(values);
    return summary;
}

const struct stw_run *median_run(const struct metric *metric, const struct stw_result *result)
{
    double median = summarise(metric, result).median;
    const struct stw_run *found = NULL;
    double nearest = INFINITY;

    for (size_t i = 0; i < result->run_count; i++) {
        double distance = fabs(metric_value(metric, &result->runs[i]) - median);

        if (run_counts(&result->runs[i]) && distance < nearest) {
            found = &result->runs[i];
            nearest = distance;
        }
    }
    return found;
}

double compare_alpha(const struct compare_options *options)
{
    return (1 - options->confidence) / (double)(options->comparisons ? options->comparisons : 1);
}

enum stw_verdict verdict_of(const struct stw_estimate *ratio, double margin, bool paired)
{
    /* The machine may drift between unpaired runs, so their difference must exceed the margin. */
    double drift = paired ? 0 : margin;

    if (ratio->low >= 1 - margin && ratio->high <= 1 + margin)
        return STW_SAME;
    if (ratio->low > 1 + drift)
        return STW_SLOWER;
    return ratio->high < 1 - drift ? STW_FASTER : STW_INCONCLUSIVE;
}

/* Over the rounds in which both gave a value. Runs stand in the order of their rounds. */
static struct stw_estimate paired_ratio(const struct stw_result *a, const double *a_values,
                                        const struct stw_result *b, const double *b_values,
                                        const struct compare_options *options)
{
    double *baseline = calloc(a->run_count + 1, sizeof *baseline);
    double *candidate = calloc(a->run_count + 1, sizeof *candidate);
    size_t count = 0;

    need(baseline && candidate);
    for (size_t i = 0, j = 0; i < a->run_count; i++) {
        int64_t round = a->runs[i].round;

        while (j < b->run_count && b->runs[j].round < round)
            j++;
        if (round != STW_ABSENT && j < b->run_count && b->runs[j].round == round &&
            !isnan(a_values[i]) && !isnan(b_values[j])) {
            baseline[count] = a_values[i];
            candidate[count++] = b_values[j];
        }
    }

    struct stw_estimate ratio =
        paired_interval((struct rounds){baseline, candidate, count}, compare_alpha(options),
                        options->metric.row != NULL);

    free(baseline);
    free(candidate);
    return ratio;
}

/* Whether half or more of its runs timed out, so that its median is a lower bound. */
static bool is_cut_short(const struct stw_result *result)
{
    size_t counted = 0, cut = 0;

    for (size_t i = 0; i < result->run_count; i++) {
        counted += run_counts(&result->runs[i]);
        cut += run_counts(&result->runs[i]) && result->runs[i].timed_out;
    }
    return cut && 2 * cut >= counted;
}

struct stw_comparison judge(const struct stw_report *report, size_t baseline, size_t candidate,
                            const struct compare_options *options)
{
    const struct stw_result *a = &report->results[baseline];
    const struct stw_result *b = &report->results[candidate];
    struct metric metric = options->metric;

    /* A sum is compared only with a sum. */
    metric.summed = metric_is_summed(&metric, a) || metric_is_summed(&metric, b);

    double *a_values = values_by_run(&metric, a);
    double *b_values = values_by_run(&metric, b);
    double alpha = compare_alpha(options);
    struct stw_estimate ratio = {0};

    if (options->paired)
        ratio = paired_ratio(a, a_values, b, b_values, options);

    size_t a_count = close_gaps(a_values, a->run_count);
    size_t b_count = close_gaps(b_values, b->run_count);

    if (options->paired) {
        stw_sort(a_values, a_count);
        stw_sort(b_values, b_count);
    } else {
        ratio = stw_unpaired_interval(a_values, a_count, b_values, b_count, alpha);
    }

    if (!isnan(ratio.low)) {
        ratio.low = is_cut_short(a) ? 0 : ratio.low;
        ratio.high = is_cut_short(b) ? (double)INFINITY : ratio.high;
    }

    enum stw_method method = options->paired ? STW_PAIRED : STW_UNPAIRED;
    struct stw_comparison comparison = {
        .baseline = baseline,
        .candidate = candidate,
        .baseline_value = stw_median(a_values, a_count),
        .candidate_value = stw_median(b_values, b_count),
        .ratio = ratio.value,
        .low = ratio.low,
        .high = ratio.high,
        .confidence = options->confidence,
        .verdict = verdict_of(&ratio, options->margin, options->paired),
        .method = isnan(ratio.low) ? STW_SINGLE : method,
    };

    if (comparison.method == STW_SINGLE && !isnan(ratio.value))
        comparison.runs_needed =
            (int64_t)(options->paired ? paired_fewest(alpha) : stw_unpaired_fewest(alpha));
    /* Without an interval, the ratio is that of the two medians that are shown beside it. */
    if (comparison.method == STW_SINGLE && !isnan(ratio.value))
        comparison.ratio = stw_ratio(comparison.candidate_value, comparison.baseline_value);
    free(a_values);
    free(b_values);
    return comparison;
}

void judge_add(struct stw_report *report, size_t baseline, size_t candidate,
               const struct compare_options *options)
{
    struct stw_comparison *added = STW_APPEND(report->comparisons, report->comparison_count);

    need(added);
    *added = judge(report, baseline, candidate, options);
    added->metric = metric_name(&options->metric);
    added->headline =
        !options->metric.row && strcmp(added->metric, report->comparisons[0].metric) == 0;
}

/* `names` is a tree for each kind, with no figures. Returns how many rows those have then. */
static size_t add_row_names(struct stw_tree *names, const struct stw_result *result)
{
    size_t count = 0;

    STW_EACH_KIND(kind) {
        names[kind].kind = kind;
        for (size_t i = 0; i < result->run_count; i++) {
            struct stw_row *twin = NULL;

            if (run_counts(&result->runs[i]) && stw_run_rows_matter(&result->runs[i], kind))
                STW_EACH_ROW(row, &result->runs[i].trees[kind])
                    need((twin = stw_tree_add_twin(&names[kind], twin, row, 0)));
        }
        count += names[kind].count;
    }
    return count;
}

size_t count_rows(const struct stw_report *report)
{
    struct stw_tree names[STW_ROW_KINDS] = {0};
    size_t count = 0;

    for (size_t i = 0; i < report->result_count; i++)
        count = add_row_names(names, &report->results[i]);
    STW_EACH_KIND(kind)
        stw_tree_clear(&names[kind]);
    return count;
}

void judge_add_rows(struct stw_report *report, size_t baseline, size_t candidate,
                    const struct compare_options *options)
{
    struct stw_tree names[STW_ROW_KINDS] = {0};
    struct compare_options each = *options;
    const struct metric *metric = &options->metric;

    add_row_names(names, &report->results[baseline]);
    each.comparisons *= add_row_names(names, &report->results[candidate]);

    const struct stw_row *judged =
        metric->path ? stw_tree_find_path(&names[metric->row_kind], metric->path) : NULL;

    STW_EACH_KIND(kind) {
        STW_EACH_ROW(row, &names[kind]) {
            each.metric = (struct metric){METRIC_ROW, kind, .row = row};
            if (row != judged)
                judge_add(report, baseline, candidate, &each);
        }
    }
    STW_EACH_KIND(kind)
        stw_tree_clear(&names[kind]);
}

void judge_forget(struct stw_report *report, size_t first)
{
    while (report->comparison_count > first)
        free(report->comparisons[--report->comparison_count].metric);
}

struct metric judged_metric(const struct stw_report *report)
{
    struct metric metric = {0};

    if (report->comparison_count)
        metric_read(report->comparisons[0].metric, &metric);
    return metric;
}

bool is_about_row(const struct stw_comparison *comparison)
{
    struct metric metric;

    return !comparison->headline && metric_read(comparison->metric, &metric) && metric.path;
}

double difference_of(const struct stw_comparison *comparison)
{
    return fmax(comparison->candidate_value, 0) - fmax(comparison->baseline_value, 0);
}

bool is_shown_slower(const struct stw_comparison *comparison, double percent)
{
    return comparison->low > 1 + percent / 100;
}
