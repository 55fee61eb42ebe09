#include "config.h"

#include "observe/functions/functions.h"

const char *functions_refusal(void)
{
    return "this stepwatch was built without it; it needs Linux on x86-64, and elfutils' libdw";
}

struct function_sampler *functions_new(const struct function_sources *sources)
{
    (void)sources;
    return NULL;
}

uint64_t functions_due(const struct function_sampler *sampler)
{
    (void)sampler;
    return UINT64_MAX;
}

void functions_sample(struct function_sampler *sampler, const struct process_tree *tree)
{
    (void)sampler;
    (void)tree;
}

void functions_collect(struct function_sampler *sampler)
{
    (void)sampler;
}

int functions_events(const struct function_sampler *sampler)
{
    (void)sampler;
    return -1;
}

void functions_stop(struct function_sampler *sampler)
{
    (void)sampler;
}

void functions_store(const struct function_sampler *sampler, struct stw_run *run)
{
    (void)sampler;
    (void)run;
}

void functions_free(struct function_sampler *sampler)
{
    (void)sampler;
}
