/* Sampling the memory of all of a run's processes together, with shared pages counted once. */
#ifndef STW_MEMORY_H
#define STW_MEMORY_H

#include "observe/tree.h"

struct holder;

/* All zeros is a valid start. */
struct sampler {
    struct holder *holders; /* by pid */
    size_t count;
    int64_t last_level; /* bytes of all pages, shared or not, and of copies, at the last sample */
    int64_t weighed_level; /* and when they were last weighed */
    int64_t weighing_ns;   /* spent on that so far */
    int64_t peak;
    int64_t slot_ns; /* the series has the highest sample of each such span */
    bool several;    /* processes were seen at once */
};

/* Adds a sample to the run's series. Gives up its slow part as soon as `*ended` is set, and
 * returns the CPU time of that part, for which it keeps a budget of its own. */
int64_t sampler_take(struct sampler *sampler, const struct members *members, int64_t at_ns,
                     const _Atomic int *ended, struct stw_run *run);

/* Sets the run's tree memory, if there was a sample. Call it when the largest process is known. */
void sampler_store(const struct sampler *sampler, struct stw_run *run);

void sampler_clear(struct sampler *sampler);

/* The CPU time that this thread has used. */
int64_t thread_time_ns(void);

#endif
