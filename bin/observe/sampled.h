/* Looking at sampled regions from outside, which costs the program nothing. See record/sampled.c.
 */
#ifndef STW_OBSERVE_SAMPLED_H
#define STW_OBSERVE_SAMPLED_H

#include "observe/ledger_file.h"

struct sampled_region;

/* All zeros is a valid start. */
struct sampled_regions {
    struct sampled_region *list;
    size_t count;
    uint64_t first_ns;  /* when there first were any */
    uint64_t looked_ns; /* the last look */
    uint64_t due_ns;    /* the next, if there are any */
};

/* Empties the list. Do so before a ledger in it is discarded. */
void sampled_forget(struct sampled_regions *regions);

/* Adds those of a running process. Past a limit, the process is left to look for itself. */
void sampled_add(struct sampled_regions *regions, const struct ledger_file *file,
                 const struct ledger *ledger);

/* Notes in their ledgers which of them are open, and sets `due_ns`. */
void sampled_look(struct sampled_regions *regions);

#endif
