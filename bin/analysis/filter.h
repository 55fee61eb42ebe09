/* Which rows `stepwatch report` shows, and in what order. Figures stay as they were measured. */
#ifndef STW_FILTER_H
#define STW_FILTER_H

#include "model/model.h"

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
    const char *sort; /* a column's heading, or "name"; NULL keeps the order they were met in */
};

/* Takes the argument of --sort, or fails. */
void filter_sort_by(struct filter *filter, const char *key);

/* What can be done to a report as it is read: paths, depth and flattening. */
void filter_runs(const struct filter *filter, struct stw_report *report);

bool filter_needs_all_runs(const struct filter *filter);

/* The rest, which goes by the runs of each result together, once they are merged. */
void filter_report(const struct filter *filter, struct stw_report *report);

#endif
