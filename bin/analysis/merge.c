#include "config.h"

#include "analysis/jobs.h"
#include "analysis/judge.h"
#include "analysis/merge.h"
#include "analysis/ranks.h"
#include "util/cli.h"

enum report_kind result_kind(const struct stw_result *result)
{
    if (result->run_count < 2)
        return KIND_RUN;
    return stw_run_is_rank(&result->runs[0]) ? KIND_RANKS : KIND_REPEATS;
}

enum report_kind report_kind(const struct stw_report *report)
{
    enum report_kind kind = report->comparison_count ? KIND_REPEATS : KIND_RUN;

    for (size_t i = 0; i < report->result_count; i++) {
        const struct stw_result *result = &report->results[i];
        enum report_kind own = result->side ? KIND_COMPARISON : result_kind(result);

        kind = own > kind ? own : kind;
    }
    return kind;
}

const char *run_host(const struct stw_report *report, const struct stw_run *run)
{
    const char *host = run->host ? run->host : report->host;

    return host && *host ? host : NULL;
}

const char *run_date(const struct stw_report *report, const struct stw_run *run)
{
    const char *date = run->date ? run->date : report->date;

    return date && *date ? date : NULL;
}

struct stw_run lone_rank_note(const struct stw_result *result)
{
    const struct stw_run *merged = result->run_count == 1 ? result->merged : NULL;

    if (merged && merged->note_count && merged->notes->kind == STW_NOTE_MISSING_RANKS)
        return (struct stw_run){.notes = merged->notes, .note_count = 1};
    return (struct stw_run){0};
}

/* A tie goes to the lower rank, so that the order of the files does not matter. */
static void widen(struct stw_spread *into, struct stw_spread from, const struct stw_result *result)
{
    if (!into->count || from.min_ns < into->min_ns)
        into->min_ns = from.min_ns;
    if (!into->count || from.max_ns > into->max_ns ||
        (from.max_ns == into->max_ns &&
         result->runs[from.slowest].rank < result->runs[into->slowest].rank)) {
        into->max_ns = from.max_ns;
        into->slowest = from.slowest;
    }
    into->count += from.count;
}

/* Adds a run's rows, which may themselves have been merged. `index` is the place in the result of
 * the run, or of the first that it stands for. */
static void add_rows(struct stw_run *merged, const struct stw_run *run,
                     const struct stw_result *result, size_t index)
{
    /* The first run or rank sets the order of siblings, and what only later ones have follows. */
    uint64_t order = (stw_run_is_rank(run) ? (uint64_t)run->rank : index) << 32;

    STW_EACH_KIND(kind) {
        const struct stw_tree *tree = &run->trees[kind];
        struct stw_tree *into = &merged->trees[kind];
        struct stw_row *twin = NULL;

        need(stw_tree_root(into) && (!tree->root || stw_row_merge(into->root, tree->root, false)));
        STW_EACH_ROW(row, tree) {
            struct stw_spread spread = row->spread;
            int64_t total_ns = stw_row_spread_total(row);

            twin = stw_tree_add_twin(into, twin, row, spread.count ? row->order : order++);
            need(twin && stw_row_merge(twin, row, false));
            if (!spread.count)
                spread = (struct stw_spread){1, total_ns, total_ns, 0};
            spread.slowest += (int64_t)index;
            widen(&twin->spread, spread, result);
        }
    }
}

static struct stw_run *new_run(void)
{
    struct stw_run *run = malloc(sizeof *run);

    need(run);
    stw_run_init(run);
    return run;
}

static struct stw_run *merged_run(struct stw_result *result)
{
    if (!result->merged)
        result->merged = new_run();
    return result->merged;
}

void result_absorb(struct stw_result *result, size_t index)
{
    struct stw_run *run = &result->runs[index];

    add_rows(merged_run(result), run, result, index);
    STW_EACH_KIND(kind)
        stw_tree_clear(&run->trees[kind]);
    free(run->events);
    run->events = NULL;
    run->event_count = 0;
}

void result_join(struct stw_result *into, struct stw_result *from)
{
    size_t first = into->run_count;

    for (size_t i = 0; i < from->run_count; i++) {
        need(STW_APPEND(into->runs, into->run_count));
        into->runs[first + i] = from->runs[i];
    }
    from->run_count = 0;
    if (from->merged)
        add_rows(merged_run(into), from->merged, into, first);
}

/* Ranks always count: a job is all of them. */
static bool has_counted_run(const struct stw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        if (!stw_run_is_rank(&result->runs[i]) && run_counts(&result->runs[i]))
            return true;
    return false;
}

/* Self times stay as they were summed: rows below may have been filtered out. */
static void complete(struct stw_run *merged, const struct stw_result *result)
{
    bool skip_failed = has_counted_run(result);
    enum stw_merge_case part = STW_FIRST_PART;
    bool of_ranks = stw_result_has_ranks(result);

    for (struct stw_result job = {0}; of_ranks && jobs_next(result, &job);)
        note_odd_ranks(merged, &job);
    if (of_ranks)
        note_stopped_ranks(merged, result);
    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];

        if (skip_failed && !run_counts(run))
            continue;
        add_rows(merged, run, result, i);
        need(stw_fields_merge(stw_run_fields, merged, run, part));
        for (size_t j = 0; j < run->note_count; j++)
            if (!of_ranks || !tells_open_region(&run->notes[j]))
                need(stw_run_add_note(merged, &run->notes[j]));
        part = STW_NEXT_PART;
    }
    STW_EACH_KIND(kind) {
        if (stw_row_types[kind].is_sampled)
            stw_tree_sort_by_time(&merged->trees[kind]);
        else
            stw_tree_sort(&merged->trees[kind]);
        stw_tree_find_percentiles(&merged->trees[kind]);
    }
}

struct indexed_run {
    struct stw_run run;
    size_t index;
};

static int by_job_and_rank(const void *first, const void *second)
{
    const struct indexed_run *a = first;
    const struct indexed_run *b = second;

    if (a->run.job_index != b->run.job_index)
        return a->run.job_index < b->run.job_index ? -1 : 1;
    if (a->run.rank != b->run.rank)
        return a->run.rank < b->run.rank ? -1 : 1;
    if (a->run.wall_ns != b->run.wall_ns)
        return a->run.wall_ns < b->run.wall_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void sort_ranks(struct stw_result *result)
{
    struct indexed_run *sorted = calloc(result->run_count, sizeof *sorted);
    int64_t *moved_to = calloc(result->run_count, sizeof *moved_to);

    need(sorted && moved_to);
    jobs_tell_apart(result);
    for (size_t i = 0; i < result->run_count; i++)
        sorted[i] = (struct indexed_run){result->runs[i], i};
    qsort(sorted, result->run_count, sizeof *sorted, by_job_and_rank);
    for (size_t i = 0; i < result->run_count; i++) {
        result->runs[i] = sorted[i].run;
        moved_to[sorted[i].index] = (int64_t)i;
    }
    STW_EACH_KIND(kind)
        STW_EACH_ROW(row, &merged_run(result)->trees[kind])
            row->spread.slowest = moved_to[row->spread.slowest];
    free(sorted);
    free(moved_to);
}

void result_merge(struct stw_result *result)
{
    if (result_kind(result) == KIND_RANKS)
        sort_ranks(result);
    complete(merged_run(result), result);
}

struct merged merged_open(const struct stw_result *result)
{
    struct merged merged = {.run = result->run_count == 1 ? result->runs : result->merged};
    bool skip_failed = has_counted_run(result);

    if (result->run_count != 1 && !result->merged) {
        merged.run = merged.owned = new_run();
        complete(merged.owned, result);
    }
    for (size_t i = 0; i < result->run_count; i++) {
        int64_t ns = result->runs[i].wall_ns;

        if (skip_failed && !run_counts(&result->runs[i]))
            continue;
        merged.count++;
        if (merged.run->wall_ns != STW_ABSENT)
            widen(&merged.wall, (struct stw_spread){1, ns, ns, (int64_t)i}, result);
    }
    return merged;
}

void merged_close(struct merged *merged)
{
    if (merged->owned)
        stw_run_clear(merged->owned);
    free(merged->owned);
    *merged = (struct merged){0};
}
