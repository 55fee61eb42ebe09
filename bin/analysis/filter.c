#include "config.h"

#include "analysis/changes.h"
#include "analysis/filter.h"
#include "util/cli.h"

const char *const sort_key_names[SORT_KEYS] = {"first", "total", "self",      "calls",
                                               "mean",  "p99",   "imbalance", "name"};

/* A region's `index` while the filter works. */
enum {
    DROPPED,
    ON_THE_WAY,
    CHOSEN
};

/* Whether the first `length` bytes of `path` are the last names on the way to the region, or with a
 * leading slash all of them. */
static bool ends_with(const struct stw_row *region, const char *path, size_t length)
{
    for (; region->parent; region = region->parent) {
        size_t size = strlen(region->name);

        if (size > length || memcmp(path + length - size, region->name, size) != 0)
            return false;
        length -= size;
        if (!length)
            return true;
        if (path[--length] != '/')
            return false;
    }
    return !length;
}

static bool is_named(const struct filter *filter, const struct stw_row *region)
{
    bool named = !filter->path_count;

    for (size_t i = 0; i < filter->path_count; i++)
        if (ends_with(region, filter->paths[i].text, strlen(filter->paths[i].text)))
            named = filter->paths[i].found = true;
    return named;
}

static void choose(struct stw_row *region, bool chosen)
{
    region->index = chosen ? CHOSEN : DROPPED;
    for (region = region->parent; chosen && region->parent && !region->index;
         region = region->parent)
        region->index = ON_THE_WAY;
}

static void drop_events_below(struct stw_run *run, size_t least)
{
    size_t kept = 0;

    for (size_t i = 0; i < run->event_count; i++)
        if (run->events[i].region->index >= least)
            run->events[kept++] = run->events[i];
    run->event_count = kept;
}

static void note_filtered(struct stw_run *run)
{
    need(stw_run_note(run, STW_NOTE_FILTERED, NULL, 1));
}

static void prune(struct stw_run *run)
{
    size_t count = run->trees[STW_REGIONS].count;

    drop_events_below(run, ON_THE_WAY);
    stw_tree_prune(&run->trees[STW_REGIONS]);
    if (run->trees[STW_REGIONS].count < count)
        note_filtered(run);
}

static bool is_within_namesake(const struct stw_row *region, bool on_device)
{
    for (const struct stw_row *up = region->parent; up->parent; up = up->parent)
        if (up->index == CHOSEN && strcmp(up->name, region->name) == 0 &&
            (!on_device || up->device.count))
            return true;
    return false;
}

/* Time inside a region of the same name is in the total already. */
static void flatten(struct stw_run *run)
{
    struct stw_tree flat = {0};
    const struct stw_row *root = run->trees[STW_REGIONS].root;

    need(stw_tree_root(&flat) && stw_row_merge(flat.root, root));
    STW_EACH_ROW(region, &run->trees[STW_REGIONS]) {
        if (region->index != CHOSEN) {
            note_filtered(run);
            continue;
        }
        if (region->device.count && is_within_namesake(region, true))
            stw_times_clear(&region->device);

        struct stw_row *twin = stw_tree_add(&flat, NULL, region->name, flat.count);

        need(twin);

        int64_t total =
            stw_sum(twin->total_ns, is_within_namesake(region, false) ? 0 : region->total_ns);
        int64_t threads = twin->threads > region->threads ? twin->threads : region->threads;

        need(stw_row_merge(twin, region));
        twin->total_ns = total > twin->self_ns ? total : twin->self_ns;
        twin->threads = threads;
    }
    stw_tree_find_percentiles(&flat);
    drop_events_below(run, CHOSEN);
    for (size_t i = 0; i < run->event_count; i++)
        run->events[i].region = stw_tree_find(&flat, NULL, run->events[i].region->name);
    stw_tree_clear(&run->trees[STW_REGIONS]);
    run->trees[STW_REGIONS] = flat;
    need(stw_run_note(run, STW_NOTE_FLATTENED, NULL, 1));
}

/* The statistics beside a verdict come from the region that was judged, so that one stays. */
static void filter_run(const struct filter *filter, struct stw_run *run, struct stw_row *judged)
{
    STW_EACH_ROW(region, &run->trees[STW_REGIONS])
        choose(region, is_named(filter, region) || region->parent->index == CHOSEN);
    STW_EACH_ROW(region, &run->trees[STW_REGIONS])
        if (filter->depth && region->depth > filter->depth)
            region->index = DROPPED;
    if (judged)
        choose(judged, true);
    prune(run);
    if (filter->flat)
        flatten(run);
}

static struct stw_row *region_of(const struct stw_comparison *comparison, const struct stw_run *run)
{
    struct metric metric;

    metric_read(comparison->metric, &metric);
    return run && metric.path ? stw_tree_find_path(&run->trees[STW_REGIONS], metric.path) : NULL;
}

void filter_runs(const struct filter *filter, struct stw_report *report)
{
    if (!filter->path_count && !filter->depth && !filter->flat)
        return;

    const struct stw_comparison **verdicts =
        calloc(report->result_count, sizeof(struct stw_comparison *));
    char **names = calloc(report->result_count, sizeof *names);

    need(verdicts && names);
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *comparison = &report->comparisons[i];

        if (comparison->headline)
            verdicts[comparison->baseline] = verdicts[comparison->candidate] = comparison;
    }
    for (size_t i = 0; i < report->result_count; i++) {
        for (size_t j = 0; j < report->results[i].run_count; j++) {
            struct stw_run *run = &report->results[i].runs[j];
            struct stw_row *judged = verdicts[i] ? region_of(verdicts[i], run) : NULL;

            if (judged && !names[i])
                need((names[i] = strdup(judged->name)));
            if (run->trees[STW_REGIONS].count)
                filter_run(filter, run, judged);
        }
    }
    if (filter->flat && report->comparison_count)
        changes_renew_regions(report, names);
    for (size_t i = 0; i < report->result_count; i++)
        free(names[i]);
    free((void *)names);
    free((void *)verdicts);
}

static double figure_of(const struct stw_row *region, enum sort_key key)
{
    switch (key) {
    case SORT_TOTAL:
        return (double)stw_row_weight(region);
    case SORT_SELF:
        return (double)region->self_ns;
    case SORT_CALLS:
        return (double)region->count;
    case SORT_MEAN:
        return stw_times_mean(&region->times);
    case SORT_P99:
        return (double)region->times.p99_ns;
    case SORT_IMBALANCE:
        return spread_imbalance(&region->spread, region->total_ns);
    default:
        return 0;
    }
}

struct entry {
    struct stw_row *region;
    double figure;
};

static int by_figure_and_name(const void *first, const void *second)
{
    const struct entry *a = first;
    const struct entry *b = second;

    if (a->figure != b->figure)
        return a->figure > b->figure ? -1 : 1;
    return strcmp(a->region->name, b->region->name);
}

/* Sets each region's `first_ns` to its place. */
static void rank_regions(struct stw_tree *tree, enum sort_key key)
{
    struct entry *entries = calloc(tree->count, sizeof *entries);
    size_t count = 0;

    need(entries);
    STW_EACH_ROW(region, tree)
        entries[count++] = (struct entry){region, fmax(figure_of(region, key), -1)};
    if (key != SORT_FIRST)
        qsort(entries, count, sizeof *entries, by_figure_and_name);
    for (size_t i = 0; i < count; i++)
        entries[i].region->first_ns = i;
    free(entries);
}

/* Gives the regions below `parent` the choice and the place of their twins in the whole. */
static void follow(struct stw_row *parent, const struct stw_tree *whole, const struct stw_row *twin)
{
    STW_EACH_CHILD(child, parent) {
        const struct stw_row *found = twin ? stw_tree_find(whole, twin, child->name) : NULL;

        child->index = found ? found->index : parent->parent ? parent->index : CHOSEN;
        child->first_ns = found ? found->first_ns : UINT64_MAX;
        follow(child, whole, found);
    }
}

/* All of a result's runs as one; NULL if it has none. */
static struct stw_run *whole_of(const struct stw_result *result)
{
    return result->merged ? result->merged : result->runs;
}

static void choose_by_share(const struct filter *filter, const struct stw_run *whole)
{
    int64_t wall =
        whole->wall_ns > 0 ? whole->wall_ns : stw_row_children_ns(whole->trees[STW_REGIONS].root);

    STW_EACH_ROW(region, &whole->trees[STW_REGIONS])
        choose(region, (double)(filter->flat ? region->self_ns : stw_row_weight(region)) * 100 >=
                           filter->least_percent * (double)wall);
}

/* A region that stayed on one side only would seem to have appeared or vanished. */
static void choose_on_both_sides(const struct stw_report *report)
{
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *row = &report->comparisons[i];
        struct stw_row *before = region_of(row, whole_of(&report->results[row->baseline]));
        struct stw_row *after = region_of(row, whole_of(&report->results[row->candidate]));
        bool wanted = row->headline || (before && before->index) || (after && after->index);

        if (wanted && before)
            choose(before, true);
        if (wanted && after)
            choose(after, true);
    }
}

static void prune_and_sort(struct stw_result *result, enum sort_key key)
{
    struct stw_run *whole = whole_of(result);

    rank_regions(&whole->trees[STW_REGIONS], key);
    for (size_t i = 0; result->merged && i < result->run_count; i++) {
        struct stw_run *run = &result->runs[i];

        if (run->trees[STW_REGIONS].count)
            follow(run->trees[STW_REGIONS].root, &whole->trees[STW_REGIONS],
                   whole->trees[STW_REGIONS].root);
        prune(run);
        stw_tree_sort(&run->trees[STW_REGIONS]);
    }
    prune(whole);
    stw_tree_sort(&whole->trees[STW_REGIONS]);
}

static bool has_regions(const struct stw_result *result)
{
    return result->run_count && whole_of(result)->trees[STW_REGIONS].count;
}

/* Comparisons of regions that are no longer there go too. */
static void filter_comparisons(struct stw_report *report)
{
    size_t kept = 0;

    for (size_t i = 0; i < report->comparison_count; i++) {
        struct stw_comparison *row = &report->comparisons[i];

        if (!is_about_row(row) || region_of(row, whole_of(&report->results[row->baseline])) ||
            region_of(row, whole_of(&report->results[row->candidate])))
            report->comparisons[kept++] = *row;
        else
            free(row->metric);
    }
    report->comparison_count = kept;
}

bool filter_needs_all_runs(const struct filter *filter)
{
    return filter->least_percent > 0 || filter->sort != SORT_FIRST;
}

void filter_report(const struct filter *filter, struct stw_report *report)
{
    if (filter_needs_all_runs(filter)) {
        for (size_t i = 0; i < report->result_count; i++)
            if (has_regions(&report->results[i]))
                choose_by_share(filter, whole_of(&report->results[i]));
        /* Twice: a baseline passes on to each candidate what it got from another. */
        choose_on_both_sides(report);
        choose_on_both_sides(report);
        for (size_t i = 0; i < report->result_count; i++)
            if (has_regions(&report->results[i]))
                prune_and_sort(&report->results[i], filter->sort);
    }
    if (filter->path_count || filter->depth || filter->least_percent > 0)
        filter_comparisons(report);
}
