/* When enough runs have been made. */
#ifndef STW_BENCH_STOP_H
#define STW_BENCH_STOP_H

#include "analysis/gate.h"

/* 0 is the default. */
struct limits {
    int64_t min_runs;
    int64_t max_runs;
    int64_t budget_ns;
    struct gate gate; /* rounds go on while one of its limits is undecided */
};

/* A series of rounds: of all results if they are compared in pairs, else of one. */
struct series {
    struct stw_report *report;
    const struct compare_options *compare;
    const struct limits *limits;
    size_t only; /* the index of that one result */
    int64_t rounds;
    int64_t elapsed_ns;
    int64_t fewest; /* this and the next are kept by series_is_done(), and start at 0 */
    int64_t next_check;
};

/* Ask after each round. */
bool series_is_done(struct series *series);

/* From 0 to 1, if no verdict comes first. */
double series_progress(const struct series *series);

/* The median of the one result, with its interval. */
struct stw_estimate series_median(const struct series *series);

/* The first comparison that needs more rounds, else the last. Returns whether there was none. */
bool series_is_settled(const struct series *series, struct stw_comparison *comparison);

#endif
