#include "config.h"

#include "analysis/judge.h"
#include "analysis/merge.h"
#include "analysis/ranks.h"
#include "util/cli.h"

/* Runs on their way into a merged one. */
struct intake {
    const struct stw_result *result;
    size_t first; /* the index in the result of the run, or of the first of those merged before */
};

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

const struct stw_run *spread_slowest(const struct stw_spread *spread,
                                     const struct stw_result *result)
{
    return spread->count ? &result->runs[spread->slowest] : NULL;
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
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

static void add_spread(struct stw_row *into, const struct stw_row *from, void *context)
{
    const struct intake *intake = context;
    struct stw_spread spread = from->spread;

    if (!spread.count)
        spread = (struct stw_spread){1, from->total_ns, from->total_ns, 0};
    spread.slowest += (int64_t)intake->first;
    widen(&into->spread, spread, intake->result);
    into->threads = larger(into->threads - from->threads, from->threads);
}

static void add_tree(struct stw_run *merged, const struct stw_tree *tree, struct intake intake)
{
    struct stw_row *root = stw_tree_root(&merged->trees[STW_REGIONS]);

    need(root);

    int64_t threads = larger(root->threads, tree->root ? tree->root->threads : 0);

    need(stw_tree_merge(&merged->trees[STW_REGIONS], tree, add_spread, &intake));
    root->threads = threads;
}

/* The first run or rank sets the order of siblings; what only later ones have follows. */
static void add_regions(struct stw_run *merged, const struct stw_result *result, size_t index)
{
    const struct stw_run *run = &result->runs[index];
    uint64_t place = (stw_run_is_rank(run) ? (uint64_t)run->rank : index) << 32;

    STW_EACH_ROW(region, &run->trees[STW_REGIONS])
        region->first_ns = place++;
    add_tree(merged, &run->trees[STW_REGIONS], (struct intake){result, index});
}

static struct stw_run *new_run(void)
{
    struct stw_run *run = malloc(sizeof *run);

    need(run);
    stw_run_init(run);
    return run;
}

void result_absorb(struct stw_result *result, size_t index)
{
    if (!result->merged)
        result->merged = new_run();
    add_regions(result->merged, result, index);
    stw_tree_clear(&result->runs[index].trees[STW_REGIONS]);
    free(result->runs[index].events);
    result->runs[index].events = NULL;
    result->runs[index].event_count = 0;
}

void result_join(struct stw_result *into, struct stw_result *from)
{
    size_t first = into->run_count;

    for (size_t i = 0; i < from->run_count; i++) {
        need(STW_APPEND(into->runs, into->run_count));
        into->runs[first + i] = from->runs[i];
    }
    from->run_count = 0;
    if (!from->merged)
        return;
    if (!into->merged)
        into->merged = new_run();
    add_tree(into->merged, &from->merged->trees[STW_REGIONS], (struct intake){into, first});
}

static bool is_spoilt(const struct stw_run *run)
{
    return !stw_run_is_rank(run) && !run_counts(run);
}

static bool has_sound_run(const struct stw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        if (!is_spoilt(&result->runs[i]))
            return true;
    return false;
}

/* A figure that one run lacks is unknown for all of them together. */
static void add_figures(struct stw_run *merged, const struct stw_run *run, bool first)
{
    static const struct stw_run_field summed[] = {
        {STW_RUN_FIELD(wall_ns)},
        {STW_RUN_FIELD(user_ns)},
        {STW_RUN_FIELD(system_ns)},
        {STW_RUN_FIELD(minor_faults)},
        {STW_RUN_FIELD(major_faults)},
        {STW_RUN_FIELD(voluntary_switches)},
        {STW_RUN_FIELD(involuntary_switches)},
        {STW_RUN_FIELD(blocks_in)},
        {STW_RUN_FIELD(blocks_out)},
        {STW_RUN_FIELD(outside_ns)},
    };

    for (size_t i = 0; i < STW_COUNT(summed); i++) {
        int64_t before = first ? 0 : stw_run_get(merged, &summed[i]);
        int64_t value = stw_run_get(run, &summed[i]);

        stw_run_set(merged, &summed[i],
                    before == STW_ABSENT || value == STW_ABSENT ? STW_ABSENT
                                                                : stw_sum(before, value));
    }
    merged->max_rss_bytes = larger(merged->max_rss_bytes, run->max_rss_bytes);
    merged->tree_memory_bytes = larger(merged->tree_memory_bytes, run->tree_memory_bytes);
    merged->ranks = larger(merged->ranks, run->ranks);
    merged->running |= run->running;
    for (size_t i = 0; i < run->note_count; i++) {
        const struct stw_note *note = &run->notes[i];

        need(stw_run_add_note(merged, note));
    }
}

/* Self times stay as they were summed: regions below may have been filtered out. */
static void complete(struct stw_run *merged, const struct stw_result *result)
{
    bool choosy = has_sound_run(result);
    bool first = true;

    if (result->run_count && stw_run_is_rank(&result->runs[0]))
        note_odd_ranks(merged, result);
    for (size_t i = 0; i < result->run_count; i++) {
        if (choosy && is_spoilt(&result->runs[i]))
            continue;
        add_regions(merged, result, i);
        add_figures(merged, &result->runs[i], first);
        first = false;
    }
    stw_tree_sort(&merged->trees[STW_REGIONS]);
    stw_tree_find_percentiles(&merged->trees[STW_REGIONS]);
}

struct seat {
    struct stw_run run;
    size_t index;
};

static int by_rank(const void *first, const void *second)
{
    const struct seat *a = first;
    const struct seat *b = second;

    if (a->run.rank != b->run.rank)
        return a->run.rank < b->run.rank ? -1 : 1;
    if (a->run.wall_ns != b->run.wall_ns)
        return a->run.wall_ns < b->run.wall_ns ? -1 : 1;
    return a->index < b->index ? -1 : 1;
}

static void sort_ranks(struct stw_result *result)
{
    struct seat *seats = calloc(result->run_count, sizeof *seats);
    int64_t *moved_to = calloc(result->run_count, sizeof *moved_to);

    need(seats && moved_to);
    for (size_t i = 0; i < result->run_count; i++)
        seats[i] = (struct seat){result->runs[i], i};
    qsort(seats, result->run_count, sizeof *seats, by_rank);
    for (size_t i = 0; i < result->run_count; i++) {
        result->runs[i] = seats[i].run;
        moved_to[seats[i].index] = (int64_t)i;
    }
    STW_EACH_ROW(region, &result->merged->trees[STW_REGIONS])
        region->spread.slowest = moved_to[region->spread.slowest];
    free(seats);
    free(moved_to);
}

void result_merge(struct stw_result *result)
{
    if (!result->merged)
        result->merged = new_run();
    if (result_kind(result) == KIND_RANKS)
        sort_ranks(result);
    complete(result->merged, result);
}

struct merged merged_open(const struct stw_result *result)
{
    struct merged merged = {.run = result->run_count == 1 ? result->runs : result->merged};
    bool choosy = has_sound_run(result);

    if (result->run_count != 1 && !result->merged) {
        merged.run = merged.owned = new_run();
        complete(merged.owned, result);
    }
    for (size_t i = 0; i < result->run_count; i++) {
        int64_t ns = result->runs[i].wall_ns;

        if (choosy && is_spoilt(&result->runs[i]))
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
