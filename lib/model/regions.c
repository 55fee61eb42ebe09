#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/hash.h"
#include "base/list.h"
#include "model/regions.h"

static struct stw_region *new_region(const char *name)
{
    size_t size = strlen(name) + 1;
    struct stw_region *region = calloc(1, sizeof *region + size);

    if (region) {
        region->times = STW_NO_TIMES;
        region->device = STW_NO_TIMES;
        memcpy(region->name, name, size);
    }
    return region;
}

struct stw_region *stw_tree_root(struct stw_tree *tree)
{
    if (!tree->root)
        tree->root = new_region("");
    return tree->root;
}

static struct stw_region **chain(const struct stw_tree *tree, const struct stw_region *parent,
                                 const char *name, size_t length)
{
    return &tree->table[stw_hash((uintptr_t)parent, name, length) & (tree->table_size - 1)];
}

static void link_region(const struct stw_tree *tree, struct stw_region *region)
{
    struct stw_region **head = chain(tree, region->parent, region->name, strlen(region->name));

    region->hash_next = *head;
    *head = region;
}

static bool grow_table(struct stw_tree *tree)
{
    size_t size = tree->table_size ? 4 * tree->table_size : 4;
    struct stw_region **table = calloc(size, sizeof(struct stw_region *));

    if (!table)
        return false;
    free(tree->table);
    tree->table = table;
    tree->table_size = size;
    STW_EACH_REGION(region, tree)
        link_region(tree, region);
    return true;
}

static struct stw_region *find(const struct stw_tree *tree, const struct stw_region *parent,
                               const char *name, size_t length)
{
    struct stw_region *region = tree->table ? *chain(tree, parent, name, length) : NULL;

    while (region && (region->parent != parent || strncmp(region->name, name, length) != 0 ||
                      region->name[length]))
        region = region->hash_next;
    return region;
}

struct stw_region *stw_tree_find(const struct stw_tree *tree, const struct stw_region *parent,
                                 const char *name)
{
    return find(tree, parent ? parent : tree->root, name, strlen(name));
}

static struct stw_region *find_below(const struct stw_tree *tree, const struct stw_region *parent,
                                     const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        struct stw_region *region = find(tree, parent, path, (size_t)(slash - path));

        if (region && (region = find_below(tree, region, slash + 1)))
            return region;
    }
    return find(tree, parent, path, strlen(path));
}

struct stw_region *stw_tree_find_path(const struct stw_tree *tree, const char *path)
{
    return find_below(tree, tree->root, path);
}

struct stw_region *stw_tree_add(struct stw_tree *tree, struct stw_region *parent, const char *name,
                                uint64_t first_ns)
{
    if (!parent && !(parent = stw_tree_root(tree)))
        return NULL;

    struct stw_region *region = stw_tree_find(tree, parent, name);

    if (region) {
        region->first_ns = first_ns < region->first_ns ? first_ns : region->first_ns;
        return region;
    }
    if ((tree->count == tree->table_size && !grow_table(tree)) || !(region = new_region(name)))
        return NULL;
    region->parent = parent;
    region->depth = parent->depth + 1;
    region->first_ns = first_ns;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = region;
    parent->last_child = region;
    link_region(tree, region);
    tree->count++;
    return region;
}

struct stw_region *stw_region_next(const struct stw_region *region, const struct stw_region *top)
{
    if (region->first_child)
        return region->first_child;
    while (region != top && !region->next)
        region = region->parent;
    return region == top ? NULL : region->next;
}

bool stw_region_add_call(struct stw_region *region, int64_t ns, bool finished)
{
    region->count = stw_sum(region->count, 1);
    region->unfinished = stw_sum(region->unfinished, !finished);
    region->total_ns = stw_sum(region->total_ns, ns);
    return !finished || stw_times_add_call(&region->times, ns);
}

bool stw_region_add_work(struct stw_region *region, double amount, const char *unit)
{
    size_t at = 0;

    for (size_t end = region->work_count; at < end;) {
        size_t middle = at + (end - at) / 2;

        if (strcmp(region->work[middle].unit, unit) < 0)
            at = middle + 1;
        else
            end = middle;
    }
    if (at == region->work_count || strcmp(region->work[at].unit, unit) != 0) {
        char *copy = strdup(unit);

        if (!copy || !STW_APPEND(region->work, region->work_count)) {
            free(copy);
            return false;
        }
        memmove(region->work + at + 1, region->work + at,
                (region->work_count - at - 1) * sizeof *region->work);
        region->work[at] = (struct stw_work){0, copy};
    }
    region->work[at].amount += amount;
    return true;
}

bool stw_region_merge(struct stw_region *into, const struct stw_region *from)
{
    into->count = stw_sum(into->count, from->count);
    into->total_ns = stw_sum(into->total_ns, from->total_ns);
    into->self_ns = stw_sum(into->self_ns, from->self_ns);
    into->unfinished = stw_sum(into->unfinished, from->unfinished);
    into->recursive = stw_sum(into->recursive, from->recursive);
    into->left_open = stw_sum(into->left_open, from->left_open);
    into->threads = stw_sum(into->threads, from->threads);
    into->device_lost = stw_sum(into->device_lost, from->device_lost);
    into->estimated |= from->estimated;
    into->lower_bound |= from->lower_bound;
    for (size_t i = 0; i < from->work_count; i++)
        if (!stw_region_add_work(into, from->work[i].amount, from->work[i].unit))
            return false;
    return stw_times_merge(&into->times, &from->times) &&
           stw_times_merge(&into->device, &from->device);
}

struct stw_region *stw_tree_add_twin(struct stw_tree *tree, struct stw_region *last,
                                     const struct stw_region *region)
{
    while (last && last->depth >= region->depth)
        last = last->parent;
    return stw_tree_add(tree, last, region->name, region->first_ns);
}

bool stw_tree_merge(struct stw_tree *into, const struct stw_tree *from,
                    void (*twins)(struct stw_region *into, const struct stw_region *from, void *),
                    void *context)
{
    if (!from->root)
        return true;

    struct stw_region *top = stw_tree_root(into);
    struct stw_region *twin = NULL;

    if (!top)
        return false;
    top->threads = stw_sum(top->threads, from->root->threads);
    for (size_t i = 0; i < from->root->work_count; i++)
        if (!stw_region_add_work(top, from->root->work[i].amount, from->root->work[i].unit))
            return false;
    STW_EACH_REGION(region, from) {
        twin = stw_tree_add_twin(into, twin, region);
        if (!twin || !stw_region_merge(twin, region))
            return false;
        if (twins)
            twins(twin, region, context);
    }
    return true;
}

/* A stable merge sort of the first `count` regions at `*list`, which moves past them. */
static struct stw_region *sort_siblings(struct stw_region **list, size_t count)
{
    struct stw_region *head = *list;

    if (count == 1) {
        *list = head->next;
        head->next = NULL;
        return head;
    }

    struct stw_region *a = sort_siblings(list, count / 2);
    struct stw_region *b = sort_siblings(list, count - count / 2);
    struct stw_region **tail = &head;

    while (a && b) {
        struct stw_region **least = b->first_ns < a->first_ns ? &b : &a;

        *tail = *least;
        tail = &(*least)->next;
        *least = *tail;
    }
    *tail = a ? a : b;
    return head;
}

void stw_tree_sort(struct stw_tree *tree)
{
    for (struct stw_region *at = tree->root; at; at = stw_region_next(at, tree->root)) {
        struct stw_region *list = at->first_child;
        size_t count = 0;
        bool sorted = true;

        STW_EACH_CHILD(child, at) {
            sorted = sorted && (!child->next || child->first_ns <= child->next->first_ns);
            count++;
        }
        if (sorted)
            continue;
        at->first_child = sort_siblings(&list, count);
        STW_EACH_CHILD(child, at)
            at->last_child = child;
    }
}

static void find_percentiles(struct stw_region *region)
{
    stw_times_finish(&region->times);
    stw_times_finish(&region->device);
}

void stw_tree_find_percentiles(struct stw_tree *tree)
{
    STW_EACH_REGION(region, tree)
        find_percentiles(region);
}

void stw_tree_finish(struct stw_tree *tree)
{
    stw_tree_sort(tree);
    STW_EACH_REGION(region, tree) {
        region->self_ns = stw_region_self_ns(region);
        find_percentiles(region);
    }
}

int64_t stw_region_children_ns(const struct stw_region *region)
{
    int64_t total = 0;

    STW_EACH_CHILD(child, region)
        total = stw_sum(total, child->total_ns);
    return total;
}

int64_t stw_region_self_ns(const struct stw_region *region)
{
    int64_t inside = stw_region_children_ns(region);

    return region->total_ns > inside ? region->total_ns - inside : 0;
}

int64_t stw_region_weight(const struct stw_region *region)
{
    return region->total_ns > region->device.total_ns ? region->total_ns : region->device.total_ns;
}

/* Returns how many regions there were. */
static size_t free_regions(struct stw_region *top)
{
    const struct stw_region *end = top ? top->parent : NULL;
    size_t count = 0;

    for (struct stw_region *region = top; region != end;) {
        struct stw_region *child = region->first_child;
        struct stw_region *parent = region->parent;

        if (child) {
            region->first_child = child->next;
            region = child;
            continue;
        }
        for (size_t i = 0; i < region->work_count; i++)
            free(region->work[i].unit);
        free(region->work);
        stw_times_clear(&region->times);
        stw_times_clear(&region->device);
        free(region);
        region = parent;
        count++;
    }
    return count;
}

void stw_tree_prune(struct stw_tree *tree)
{
    if (!tree->count)
        return;
    memset((void *)tree->table, 0, tree->table_size * sizeof(struct stw_region *));
    for (struct stw_region *at = tree->root; at; at = stw_region_next(at, tree->root)) {
        at->last_child = NULL;
        for (struct stw_region **link = &at->first_child; *link;) {
            struct stw_region *child = *link;

            if (child->index) {
                link_region(tree, child);
                at->last_child = child;
                link = &child->next;
            } else {
                *link = child->next;
                tree->count -= free_regions(child);
            }
        }
    }
}

void stw_tree_clear(struct stw_tree *tree)
{
    free_regions(tree->root);
    free(tree->table);
    *tree = (struct stw_tree){0};
}

double stw_region_rate(const struct stw_region *region, const struct stw_work *work)
{
    int64_t ns = region->device.count ? region->device.total_ns : region->total_ns;

    /* Work whose time is missing in part would make the rate too high. */
    if (ns <= 0 || region->device_lost || region->lower_bound ||
        (region->device.count && region->device.count < region->count - region->recursive))
        return (double)NAN;
    return work->amount * 1e9 / (double)ns;
}

void stw_put_path(struct stw_buffer *out, const struct stw_region *region, const char *separator,
                  void (*put)(struct stw_buffer *, const char *))
{
    if (region->depth > 1) {
        stw_put_path(out, region->parent, separator, put);
        stw_put(out, separator);
    }
    put(out, region->name);
}
