/* Which rows `stepwatch report` shows, and in what order. Figures stay as they were measured. */
#ifndef STW_FILTER_H
#define STW_FILTER_H

#include "model/model.h"

enum sort_key {
    SORT_FIRST, /* as they were first met */
    SORT_TOTAL,
    SORT_SELF,
    SORT_CALLS,
    SORT_MEAN,
    SORT_P99,
    SORT_IMBALANCE,
    SORT_NAME,
    SORT_KEYS
};

struct wanted_path {
    const char *text;
    bool found; /* in some run */
};

/* All zeros changes nothing. */
struct filter {
    struct wanted_path *paths;
    size_t path_count;
    unsigned depth; /* 0 for any */
    double least_percent;
    bool flat;
    enum sort_key sort;
    const char *sort_heading; /* with SORT_KEYS for `sort`: the heading of a stored figure */
};

/* Takes the argument of --sort, or fails. */
void filter_sort_by(struct filter *filter, const char *key);

/* What can be done to a report as it is read: paths, depth and flattening. */
void filter_runs(const struct filter *filter, struct stw_report *report);

bool filter_needs_all_runs(const struct filter *filter);

/* The rest, which goes by the runs of each result together, once they are merged. */
void filter_report(const struct filter *filter, struct stw_report *report);

#endif
