/* Sampling the stacks of a run's threads, for --functions. sampler.c implements this with the other
 * files of this folder; where libdw or the platform is lacking, none.c refuses. */
#ifndef STW_FUNCTIONS_H
#define STW_FUNCTIONS_H

#include "observe/tree.h"

/* Why functions cannot be sampled here, or NULL. Call it before opening a launcher. */
const char *functions_refusal(void);

struct function_sources {
    const struct keeper_state *keeper;
    struct inside *inside;
    struct trace_log *log; /* if the keeper traces every thread; or NULL */
};

struct function_sampler;

struct function_sampler *functions_new(const struct function_sources *sources);

/* When to call functions_sample() next. */
uint64_t functions_due(const struct function_sampler *sampler);

/* Asks for a sample of one running thread, among those that the last walk found. */
void functions_sample(struct function_sampler *sampler, const struct process_tree *tree);

/* Takes the samples of threads that have stopped. They wait for this, so call it at once. */
void functions_collect(struct function_sampler *sampler);

/* The rest does nothing if `sampler` is NULL. */

/* A descriptor that becomes readable when functions_collect() is due, or -1. */
int functions_events(const struct function_sampler *sampler);

/* Lets go of all threads, once the command has ended. */
void functions_stop(struct function_sampler *sampler);

/* Gives its functions and stacks to a run, or to a copy of it so far, whose usage is set. */
void functions_store(const struct function_sampler *sampler, struct stw_run *run);

void functions_free(struct function_sampler *sampler);

#endif
