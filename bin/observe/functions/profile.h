/* The sum of a run's samples: its call tree and its table of functions. */
#ifndef STW_PROFILE_H
#define STW_PROFILE_H

#include "model/model.h"
#include "observe/functions/unwind.h"

/* Until they are stored, functions go by their symbols, and an error is one standard deviation. */
struct profile {
    struct stw_tree stacks;
    struct stw_tree functions;
    struct stw_hash_table calls; /* the self time that each function had under each caller */
    uint64_t samples;
    int64_t total_ns;
};

#define PROFILE_EMPTY ((struct profile){.stacks.kind = STW_STACKS, .functions.kind = STW_FUNCTIONS})

/* Adds a sample that stands for `ns` of CPU time. `region` is the innermost that its thread was in,
 * in any tree, or NULL. */
void profile_add(struct profile *profile, const struct stw_row *region,
                 const struct call_stack *stack, int64_t ns);

/* Gives its rows to a run whose CPU times are set. */
void profile_store(const struct profile *profile, struct stw_run *run);

void profile_clear(struct profile *profile);

#endif
