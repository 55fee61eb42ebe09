#include "config.h"

#include "analysis/changes.h"
#include "analysis/gather.h"
#include "analysis/jobs.h"
#include "analysis/merge.h"
#include "util/cli.h"

struct pair {
    size_t baseline;
    size_t candidate;
};

struct named {
    const char *name;
    size_t index;
};

static int by_name(const void *first, const void *second)
{
    const struct named *a = first;
    const struct named *b = second;
    int order = strcmp(a->name, b->name);

    return order ? order : (a->index > b->index) - (a->index < b->index);
}

static int by_candidate(const void *first, const void *second)
{
    const struct pair *a = first;
    const struct pair *b = second;

    return (a->candidate > b->candidate) - (a->candidate < b->candidate);
}

/* By name; or, if no name is shared and both sides have as many results, by place. */
static size_t find_pairs(const struct stw_report *report, size_t olds, struct pair *pairs)
{
    size_t total = report->result_count;
    struct named *names = calloc(total + 1, sizeof *names);
    size_t count = 0;

    need(names);
    for (size_t i = 0; i < total; i++)
        names[i] = (struct named){report->results[i].name, i};
    qsort(names, olds, sizeof *names, by_name);
    qsort(names + olds, total - olds, sizeof *names, by_name);
    for (size_t i = 0, j = olds; i < olds && j < total;) {
        int order = strcmp(names[i].name, names[j].name);

        if (!order)
            pairs[count++] = (struct pair){names[i].index, names[j].index};
        i += order <= 0;
        j += order >= 0;
    }
    free(names);
    if (!count && total == 2 * olds)
        for (; count < olds; count++)
            pairs[count] = (struct pair){count, olds + count};
    qsort(pairs, count, sizeof *pairs, by_candidate);
    return count;
}

/* The runs to judge by. Unless they stand for ranks, they share what they point to with the
 * result's. Failed runs count if there is no other, as the caveats then say. */
static struct stw_result samples_of(const struct stw_result *result)
{
    if (result_kind(result) == KIND_RANKS)
        return jobs_as_samples(result);

    struct stw_result made = {.runs = calloc(result->run_count + 1, sizeof *made.runs)};
    bool any_counts = false;

    need(made.runs);
    for (size_t i = 0; i < result->run_count; i++)
        any_counts = any_counts || run_counts(&result->runs[i]);
    for (; made.run_count < result->run_count; made.run_count++) {
        struct stw_run *run = &made.runs[made.run_count];

        *run = result->runs[made.run_count];
        run->failure_ignored |= !any_counts;
        run->running &= any_counts;
    }
    return made;
}

/* A report of such results, to add comparisons to. */
static struct stw_report begin_judging(const struct stw_report *report)
{
    struct stw_report judged = {.results = calloc(report->result_count, sizeof *judged.results),
                                .result_count = report->result_count};

    need(judged.results);
    for (size_t i = 0; i < report->result_count; i++)
        judged.results[i] = samples_of(&report->results[i]);
    return judged;
}

/* Its comparisons replace the report's. */
static void end_judging(struct stw_report *report, struct stw_report *judged)
{
    judge_forget(report, 0);
    free(report->comparisons);
    report->comparisons = judged->comparisons;
    report->comparison_count = judged->comparison_count;
    for (size_t i = 0; i < report->result_count; i++) {
        if (result_kind(&report->results[i]) == KIND_RANKS)
            stw_result_clear(&judged->results[i]);
        else
            free(judged->results[i].runs);
    }
    free(judged->results);
}

static int by_change(const void *first, const void *second)
{
    const struct stw_comparison *a = first;
    const struct stw_comparison *b = second;
    double gap = fabs(difference_of(b)) - fabs(difference_of(a));

    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(a->metric, b->metric);
}

static void judge_rows(struct stw_report *judged, struct pair pair,
                       const struct compare_options *options)
{
    size_t first = judged->comparison_count;

    judge_add_rows(judged, pair.baseline, pair.candidate, options);
    qsort(judged->comparisons + first, judged->comparison_count - first,
          sizeof *judged->comparisons, by_change);
}

static void judge_totals(struct stw_report *judged, struct pair pair,
                         const struct compare_options *options)
{
    struct compare_options each = *options;

    for (enum metric_kind kind = METRIC_WALL; kind <= METRIC_MEMORY; kind++) {
        each.metric = (struct metric){.kind = kind};
        if (kind != options->metric.kind)
            judge_add(judged, pair.baseline, pair.candidate, &each);
    }
}

size_t changes_find(struct stw_report *report, struct stw_report *newer,
                    const struct metric *metric)
{
    size_t olds = report->result_count;

    origins_spell_out(newer);
    for (size_t i = 0; i < newer->result_count; i++) {
        need(STW_APPEND(report->results, report->result_count));
        report->results[olds + i] = newer->results[i];
    }
    newer->result_count = 0;
    origins_share(report);

    struct pair *pairs = calloc(olds, sizeof *pairs);
    struct stw_report judged = begin_judging(report);
    struct compare_options options = COMPARE_DEFAULTS;

    need(pairs);
    for (size_t i = 0; i < report->result_count; i++)
        report->results[i].side = i < olds ? STW_OLD : STW_NEW;

    size_t count = find_pairs(report, olds, pairs);

    options.metric = *metric;
    options.comparisons = count;
    for (size_t i = 0; i < count; i++)
        judge_add(&judged, pairs[i].baseline, pairs[i].candidate, &options);
    for (size_t i = 0; i < count; i++) {
        judge_totals(&judged, pairs[i], &options);
        judge_rows(&judged, pairs[i], &options);
    }
    end_judging(report, &judged);
    free(pairs);
    return count;
}

/* As far as the report tells it: the margin is not saved. */
static struct compare_options options_of(const struct stw_report *report,
                                         const struct stw_comparison *headline, size_t headlines,
                                         char *const *names)
{
    const struct stw_result *baseline = &report->results[headline->baseline];
    const char *name = names[names[headline->baseline] ? headline->baseline : headline->candidate];
    struct compare_options options = COMPARE_DEFAULTS;

    if (name) {
        metric_read(headline->metric, &options.metric);
        options.metric.path = options.metric.path ? name : NULL;
    }
    if (headline->confidence >= 0.5 && headline->confidence < 1)
        options.confidence = headline->confidence;
    options.comparisons = headlines;
    options.paired = !baseline->side && baseline->run_count && baseline->runs->round != STW_ABSENT;
    return options;
}

static bool is_same_value(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* The verdict stands, unless other rows of its name have added to it. */
static void renew_verdict(struct stw_report *judged, const struct stw_comparison *saved,
                          const struct compare_options *options)
{
    judge_add(judged, saved->baseline, saved->candidate, options);

    struct stw_comparison *made = &judged->comparisons[judged->comparison_count - 1];
    char *metric = made->metric;

    if (is_same_value(made->baseline_value, saved->baseline_value) &&
        is_same_value(made->candidate_value, saved->candidate_value))
        *made = *saved;
    made->metric = metric;
    made->headline = true;
}

void changes_renew_rows(struct stw_report *report, char *const *names)
{
    struct stw_report judged = begin_judging(report);
    size_t headlines = 0;

    for (size_t i = 0; i < report->comparison_count; i++)
        headlines += report->comparisons[i].headline;
    for (size_t i = 0; i < report->comparison_count; i++) {
        struct stw_comparison *saved = &report->comparisons[i];
        struct compare_options options = options_of(report, saved, headlines, names);

        if (saved->headline && options.metric.path) {
            renew_verdict(&judged, saved, &options);
        } else if (!is_about_row(saved)) {
            need(STW_APPEND(judged.comparisons, judged.comparison_count));
            judged.comparisons[judged.comparison_count - 1] = *saved;
            need((judged.comparisons[judged.comparison_count - 1].metric = strdup(saved->metric)));
        }
    }
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *saved = &report->comparisons[i];
        struct compare_options options = options_of(report, saved, headlines, names);

        if (saved->headline)
            judge_rows(&judged, (struct pair){saved->baseline, saved->candidate}, &options);
    }
    end_judging(report, &judged);
}
