/* A run's regions: one tree, merged by path across threads and processes. */
#ifndef STW_REGIONS_H
#define STW_REGIONS_H

#include <math.h>

#include "model/times.h"

struct stw_work {
    double amount;
    char *unit;
};

/* A region's total in each of the ranks or runs that were merged. */
struct stw_spread {
    int64_t count; /* of those that have the region; 0 if nothing was merged */
    int64_t min_ns;
    int64_t max_ns;
    int64_t slowest; /* the index of that run in its result */
};

/* The mean of `total_ns` over those that have the region. */
static inline double spread_mean(const struct stw_spread *spread, int64_t total_ns)
{
    return (double)total_ns / (double)(spread->count ? spread->count : 1);
}

/* The longest over that mean: 1 is even. NaN with fewer than two, or no time. */
static inline double spread_imbalance(const struct stw_spread *spread, int64_t total_ns)
{
    if (spread->count < 2 || total_ns <= 0)
        return (double)NAN;
    return (double)spread->max_ns / spread_mean(spread, total_ns);
}

struct stw_region {
    struct stw_region *parent; /* NULL for the root, which stands for the whole run */
    struct stw_region *first_child;
    struct stw_region *last_child;
    struct stw_region *next;
    struct stw_region *hash_next;
    unsigned depth;    /* 1 at the top level */
    uint64_t first_ns; /* orders siblings */
    size_t index;      /* free for whoever is writing the tree out */

    int64_t count; /* all calls: finished, unfinished and recursive */
    int64_t total_ns;
    int64_t self_ns;
    int64_t unfinished;
    int64_t recursive;
    int64_t left_open;
    int64_t threads; /* how many threads' time is summed here; at the root, how many recorded */
    bool estimated;
    bool lower_bound;        /* total_ns is the least it can have been */
    struct stw_times times;  /* of the finished, outermost calls */
    struct stw_times device; /* of their spans on a GPU */
    int64_t device_lost;
    struct stw_work *work; /* one for each unit, in the units' order */
    size_t work_count;
    struct stw_spread spread;
    char name[];
};

/* All zeros is an empty tree. */
struct stw_tree {
    struct stw_region *root;
    struct stw_region **table;
    size_t table_size;
    size_t count; /* without the root */
};

/* Those that return a pointer or bool give NULL or false when memory runs out. */

struct stw_region *stw_tree_root(struct stw_tree *tree);

/* The child of this name, added if it is new. Children stand in order of `first_ns`, and else in
 * the order of adding, once the tree is sorted. A NULL parent is the root. */
struct stw_region *stw_tree_add(struct stw_tree *tree, struct stw_region *parent, const char *name,
                                uint64_t first_ns);

/* The child of this name, or NULL. A NULL parent is the root. */
struct stw_region *stw_tree_find(const struct stw_tree *tree, const struct stw_region *parent,
                                 const char *name);

/* The region with this path, its names joined by `/`, or NULL. A name may itself hold a `/`. */
struct stw_region *stw_tree_find_path(const struct stw_tree *tree, const char *path);

/* For a walk of another tree, parents first: the region of `tree` with the same path, added with no
 * figures if it is new. `last` is the one for the region before, or NULL. */
struct stw_region *stw_tree_add_twin(struct stw_tree *tree, struct stw_region *last,
                                     const struct stw_region *region);

/* Adds all of `from`. If `twins` is given, it is called with each region of `from` and the one that
 * it went into. */
bool stw_tree_merge(struct stw_tree *into, const struct stw_tree *from,
                    void (*twins)(struct stw_region *into, const struct stw_region *from, void *),
                    void *context);

void stw_tree_sort(struct stw_tree *tree);

void stw_tree_find_percentiles(struct stw_tree *tree);

/* Sorts the tree and works out self times and percentiles. It may be added to and finished again.
 */
void stw_tree_finish(struct stw_tree *tree);

/* Removes each region whose `index` is 0, with all below it. */
void stw_tree_prune(struct stw_tree *tree);

void stw_tree_clear(struct stw_tree *tree);

/* The region after this one with parents before children, within `top`. NULL at the end. */
struct stw_region *stw_region_next(const struct stw_region *region, const struct stw_region *top);

#define STW_EACH_REGION(region, tree)                                                              \
    for (struct stw_region *region = (tree)->root ? (tree)->root->first_child : NULL; region;      \
         (region) = stw_region_next(region, (tree)->root))

#define STW_EACH_CHILD(child, region)                                                              \
    for (struct stw_region *child = (region)->first_child; child; (child) = (child)->next)

/* Counts one call, finished or not. */
bool stw_region_add_call(struct stw_region *region, int64_t ns, bool finished);
bool stw_region_add_work(struct stw_region *region, double amount, const char *unit);
bool stw_region_merge(struct stw_region *into, const struct stw_region *from);
int64_t stw_region_children_ns(const struct stw_region *region);
/* What its children leave of its total. */
int64_t stw_region_self_ns(const struct stw_region *region);

/* Its total on the host or on the device, whichever is longer. */
int64_t stw_region_weight(const struct stw_region *region);

/* Work a second: against the device's time where there is one. NaN if there is no time. */
double stw_region_rate(const struct stw_region *region, const struct stw_work *work);

/* Puts the names on the way to the region with `put`, and `separator` between them. */
struct stw_buffer;
void stw_put_path(struct stw_buffer *out, const struct stw_region *region, const char *separator,
                  void (*put)(struct stw_buffer *, const char *));

#endif
