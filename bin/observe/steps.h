/* Turning the calls of scripts into a run's regions. */
#ifndef STW_STEPS_H
#define STW_STEPS_H

#include "model/model.h"
#include "observe/journal.h"

struct scope;

/* Set the first five fields and zero the rest. */
struct steps {
    struct stw_run *run;
    uint64_t top; /* the number of the run's own scope */
    uint64_t origin_ns;
    size_t most_events;
    struct stw_run *mirror; /* if not NULL, it gets each finished call too */
    struct stw_hash_table scopes;
    struct scope *open; /* the latest first */
    int64_t width;      /* the most that went on at once; 0 until there is a region */
    bool at_top;        /* there is one at the top level */
};

/* Returns false for a call in a scope that is not of this run, which is passed over. */
bool steps_take(struct steps *steps, const struct call *call, const char *name);

/* Whether the scope is of this run, and if so the region that was open in it then, or NULL. */
bool steps_place(struct steps *steps, uint64_t scope, uint64_t at_ns, struct stw_row **region);

/* The innermost open call of the run's own scope, and when it began. NULL if there is none. */
const char *steps_innermost(const struct steps *steps, uint64_t *start_ns);

/* Visits each open call. `pid` is that of its scope's process, or 0 in the run's own scope. */
void steps_visit_open(const struct steps *steps,
                      void (*visit)(void *context, int pid, const struct stw_row *region,
                                    uint64_t start_ns),
                      void *context);

/* Notes which scopes still have their process. */
void steps_check_alive(struct steps *steps, uint64_t now_ns);

/* Adds what is open, as unfinished, to `run`: the run itself, or a copy of it so far. */
void steps_add_open(const struct steps *steps, struct stw_run *run, uint64_t now_ns);

/* Ends the run's scope, as `kind` says, and adds what is still open. */
void steps_finish(struct steps *steps, enum call_kind kind, uint64_t at_ns);

void steps_clear(struct steps *steps);

/* The region with the same path in this run, which is added if need be. NULL stays NULL. */
struct stw_row *twin_region(struct stw_run *run, const struct stw_row *region);

#endif
