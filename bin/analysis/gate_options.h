/* What --metric, --fail-if-slower and --ignore-below ask for, in `bench` and in `compare`. */
#ifndef STW_GATE_OPTIONS_H
#define STW_GATE_OPTIONS_H

#include "analysis/metric.h"

struct limit {
    char *pattern; /* a metric's name, in which `*` stands for any text */
    double percent;
};

/* All zeros is a valid start. */
struct gate {
    const char **metrics; /* they point into argv */
    size_t metric_count;
    struct limit *limits; /* none if there is no gate */
    size_t limit_count;
    int64_t ignore_below_ns;
};

/* Each takes its option's value, or fails. */
void gate_add_metric(struct gate *gate, const char *text);
void gate_add_limits(struct gate *gate, const char *text);

/* Call it after the last option. Returns the metric that the verdicts are about. */
struct metric gate_settle(struct gate *gate);

/* Whether a --metric or a limit is of this kind. */
bool gate_names(const struct gate *gate, enum metric_kind kind);

bool limit_matches(const struct limit *limit, const char *metric);

/* Of the limits that match, the last that names the metric in full, or else the last. Or NULL. */
const struct limit *gate_limit_for(const struct gate *gate, const char *metric);

void gate_clear(struct gate *gate);

#endif
