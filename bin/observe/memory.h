/* Sampling the memory of all of a run's processes together, with shared pages counted once. */
#ifndef STW_MEMORY_H
#define STW_MEMORY_H

#include "observe/tree.h"

/* Bytes in memory. */
struct footprint {
    int64_t anonymous;
    int64_t mapped; /* pages of files and of shared memory */
};

/* All that the sampler asks of the system. Each reading is false if it cannot be had. */
struct memory_reader {
    /* The resident set (RSS): all of a process's pages. Quick. */
    bool (*resident)(int id, struct footprint *footprint);
    /* The proportional set (PSS): each page divided by the number of processes that share it.
     * Takes time for each page. */
    bool (*proportional)(int id, struct footprint *footprint);
    int64_t (*cpu_time_ns)(void);
    int64_t page_size;
};

/* The real system's reader. It works only if tree_can_sample. */
struct memory_reader system_memory_reader(void);

struct process_memory;

/* Set the reader and zero the rest. */
struct sampler {
    struct memory_reader reader;
    struct process_memory *processes; /* at the last sample, sorted by id */
    size_t count;
    int64_t last_ceiling;   /* the most that the tree could have held at the last sample */
    int64_t pss_ceiling;    /* the highest such figure at which PSS has been read */
    int64_t unread_ceiling; /* and the highest at which it was needed, but could not be read */
    int64_t pss_spent_ns;   /* the CPU time spent on reading PSS so far */
    int64_t peak;
    int64_t slot_ns;  /* the series keeps the highest sample of each span of this length */
    bool saw_several; /* processes at once */
    bool saw_partial; /* a walk that missed processes */
};

/* Adds a sample to the run's series. Stops reading PSS as soon as `*ended` is set. Returns the CPU
 * time spent on PSS, for which the sampler keeps a budget of its own. */
int64_t sampler_take(struct sampler *sampler, const struct process_tree *tree, int64_t at_ns,
                     const _Atomic int *ended, struct stw_run *run);

/* Sets the run's tree memory, and whether it is only a lower bound, if there was a sample.
 * Call it when max_rss_bytes is known. */
void sampler_store(const struct sampler *sampler, struct stw_run *run);

void sampler_clear(struct sampler *sampler);

#endif
