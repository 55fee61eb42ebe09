/* Many reports into one: ranks of a job, and runs of one command, come together in a result. */
#ifndef STW_GATHER_H
#define STW_GATHER_H

#include "analysis/filter.h"

struct json_t;

/* All zeros is a valid start. */
struct gathering {
    struct stw_report report;
    const struct filter *filter; /* or NULL */
    bool merged_only;            /* no rank's own regions are wanted in memory */
    FILE *shelf;                 /* then a temporary file to keep them in for JSON, or NULL */
    size_t taken;
    struct json_t *places; /* the index of each result that more runs may join, by its key */
};

/* A receiver's `take`, with a gathering as its context. */
void gather(void *context, struct stw_report *from);

/* Completes the report, which the caller then clears. */
void gather_finish(struct gathering *gathering);

#endif
