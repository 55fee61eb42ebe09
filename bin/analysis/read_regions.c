/* A run's regions, and the events that refer to them. */
#include "config.h"

#include "analysis/parse.h"
#include "util/cli.h"

/* The names of a set of calls' members. */
struct times_keys {
    const char *min, *p50, *p99, *max, *histogram;
};

static const struct times_keys host_keys = {"min_ns", "p50_ns", "p99_ns", "max_ns", "histogram"};
static const struct times_keys device_keys = {"device_min_ns", "device_p50_ns", "device_p99_ns",
                                              "device_max_ns", "device_histogram"};

static void check_order(const struct field *source, const char *lesser, int64_t less,
                        const char *greater, int64_t more)
{
    if (more != STW_ABSENT && less > more)
        field_fault(source, "is inconsistent: %s (%lld) is more than %s (%lld)", lesser,
                    (long long)less, greater, (long long)more);
}

static void read_histogram(const struct field *histogram, struct stw_times *times)
{
    for (size_t i = 0, count = field_length(histogram); i < count && field_ok(histogram); i++) {
        struct field row = field_item(histogram, i);

        if (field_length(&row) < 2)
            field_fault(&row, "should be a time and a count");

        int64_t ns = field_tally(field_required(ITEM(&row, 0)));

        need(stw_times_add_bucket(times, ns, field_tally(field_required(ITEM(&row, 1)))));
    }
}

static void read_times(const struct field *source, const struct times_keys *keys,
                       struct stw_times *times)
{
    times->min_ns = field_whole(MEMBER(source, keys->min));
    times->max_ns = field_whole(MEMBER(source, keys->max));
    times->p50_ns = field_whole(MEMBER(source, keys->p50));
    times->p99_ns = field_whole(MEMBER(source, keys->p99));
    read_histogram(MEMBER(source, keys->histogram), times);
    check_order(source, keys->min, times->min_ns, keys->max, times->max_ns);
    check_order(source, keys->min, times->min_ns, keys->p50, times->p50_ns);
    check_order(source, keys->p50, times->p50_ns, keys->p99, times->p99_ns);
    check_order(source, keys->p99, times->p99_ns, keys->max, times->max_ns);
    times->partial = !times->bucket_count && (times->count || times->p50_ns != STW_ABSENT);
    if (times->p50_ns == STW_ABSENT && times->p99_ns == STW_ABSENT)
        stw_times_finish(times);
}

static void read_amount(const struct field *work, struct stw_row *region)
{
    if (!field_object(work))
        return;

    /* A sum past the range of a double is written as null. */
    double amount = field_real(MEMBER(work, "amount"));
    char *unit = field_string(MEMBER(work, "unit"));

    need(stw_row_add_work(region, amount, unit ? unit : ""));
    free(unit);
}

static void read_work(const struct field *source, struct stw_row *region)
{
    struct field others = field_member(source, "other_work");

    read_amount(MEMBER(source, "work"), region);
    for (size_t i = 0, count = field_length(&others); i < count; i++)
        read_amount(field_required(ITEM(&others, i)), region);
}

static void read_device(const struct field *source, struct stw_row *region)
{
    int64_t count = field_whole(MEMBER(source, "device_count"));
    int64_t ns = field_whole(MEMBER(source, "device_ns"));

    region->device_lost = field_tally(MEMBER(source, "device_lost"));
    if (ns == STW_ABSENT || !count)
        return;
    region->device.count = count != STW_ABSENT ? count : region->count ? region->count : 1;
    region->device.total_ns = ns;
    read_times(source, &device_keys, &region->device);
}

static void read_figures(const struct field *source, struct stw_row *region)
{
    struct stw_times *times = &region->times;

    region->count = field_tally(field_required(MEMBER(source, "count")));
    region->total_ns = field_tally(field_required(MEMBER(source, "total_ns")));
    region->self_ns = field_whole(MEMBER(source, "self_ns"));
    region->unfinished = field_tally(MEMBER(source, "unfinished"));
    region->threads = field_tally(MEMBER(source, "threads"));
    region->recursive = field_tally(MEMBER(source, "recursive"));
    region->left_open = field_tally(MEMBER(source, "left_open"));
    region->estimated = field_flag(MEMBER(source, "estimated"));
    region->lower_bound = field_flag(MEMBER(source, "lower_bound"));
    times->count = field_whole(MEMBER(source, "timed_count"));
    if (times->count != STW_ABSENT) {
        times->total_ns = field_tally(field_required(MEMBER(source, "timed_ns")));
    } else {
        /* With unfinished calls in the total, the mean of the others cannot be told from it. */
        times->count = region->unfinished ? 0 : region->count;
        times->total_ns = region->unfinished ? 0 : region->total_ns;
    }
    check_order(source, "self_ns", region->self_ns, "total_ns", region->total_ns);
    check_order(source, "unfinished", region->unfinished, "count", region->count);
    check_order(source, "timed_count", times->count, "count", region->count);
    read_times(source, &host_keys, times);
    times->partial |= !times->bucket_count && region->count > region->unfinished;
    read_work(source, region);
    read_device(source, region);
}

/* Makes the regions on the way too, as an editor may have put a child before its parent. */
static struct stw_row *find_place(const struct field *path, struct stw_tree *tree, size_t index)
{
    struct stw_row *region = NULL;
    size_t depth = field_length(path);

    if (!depth)
        field_fault(path, "should have at least one name");
    for (size_t i = 0; i < depth && field_ok(path); i++) {
        char *name = field_string(field_required(ITEM(path, i)));

        if (name)
            need((region = stw_tree_add(tree, region, name, index)));
        free(name);
    }
    return field_ok(path) ? region : NULL;
}

static void read_events(const struct field *events, const struct region_list *list,
                        struct stw_run *run)
{
    for (size_t i = 0, length = field_length(events); i < length && field_ok(events); i++) {
        struct field row = field_item(events, i);
        int64_t cells[6];

        if (field_length(&row) < STW_COUNT(cells))
            field_fault(&row, "should be an array of six numbers");
        for (size_t j = 0; j < STW_COUNT(cells); j++)
            cells[j] = field_tally(field_required(ITEM(&row, j)));
        if ((uint64_t)cells[0] >= list->count) {
            field_fault(&row, "is of region %lld, but the run has %zu", (long long)cells[0],
                        list->count);
            return;
        }
        need(STW_APPEND(run->events, run->event_count));
        run->events[run->event_count - 1] = (struct stw_event){
            .region = list->items[cells[0]],
            .pid = cells[1],
            .thread = cells[2],
            .start_ns = cells[3],
            .length_ns = cells[4],
            .on_device = cells[5] & 1,
            .unfinished = cells[5] & 2,
        };
    }
}

/* A region's `index` is 0 until it is listed. */
void region_list_add(struct region_list *list, const struct field *item)
{
    if (!field_object(field_required(item)))
        return;

    struct stw_row *region =
        find_place(field_required(MEMBER(item, "path")), &list->tree, list->count);

    if (!region)
        return;
    if (region->index)
        field_fault(item, "has the same path as regions[%zu]", region->index - 1);
    need(STW_APPEND(list->items, list->count));
    list->items[list->count - 1] = region;
    region->index = list->count;
    read_figures(item, region);
}

void region_list_clear(struct region_list *list)
{
    stw_tree_clear(&list->tree);
    free((void *)list->items);
}

void read_regions(const struct field *source, struct stw_run *run)
{
    struct field array = field_member(source, "regions");
    struct region_list list = {0};

    if (!document_take_list(&array, &list))
        for (size_t i = 0; i < field_length(&array) && field_ok(source); i++)
            region_list_add(&list, ITEM(&array, i));
    run->trees[STW_REGIONS] = list.tree;

    struct stw_row *root = stw_tree_root(&run->trees[STW_REGIONS]);

    need(root);
    root->threads = field_tally(MEMBER(source, "threads"));
    read_work(source, root);
    for (size_t i = 0; i < list.count; i++) {
        struct stw_row *region = list.items[i];

        if (region->parent != root && !region->parent->index)
            field_fault(ITEM(&array, i), "is inside \"%.200s\", which is not among the regions",
                        region->parent->name);
        if (region->self_ns == STW_ABSENT)
            region->self_ns = stw_row_self_ns(region);
    }
    read_events(MEMBER(source, "events"), &list, run);
    free((void *)list.items);
}
