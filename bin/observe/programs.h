/* The table of a run's programs, which is a tree of rows of the kind STW_PROGRAMS. */
#ifndef STW_PROGRAMS_H
#define STW_PROGRAMS_H

#include "model/model.h"

#define PROGRAMS_EMPTY ((struct stw_tree){.kind = STW_PROGRAMS})

/* One process, from its start or an exec to its end or the next exec. */
struct program_run {
    int64_t length_ns;
    int64_t cpu_ns;        /* without its children's */
    int64_t max_rss_bytes; /* may be STW_ABSENT */
    const char *file;      /* the name of the file that it worked on, or NULL */
};

/* The row of this name, added if it is new. Past a limit, new names share one row. */
struct stw_row *programs_row(struct stw_tree *table, const char *name);

void programs_add_run(struct stw_row *program, const struct program_run *run);

/* Adds to the program's share of the wall time. */
void programs_add_time(struct stw_row *program, enum stw_part part, int64_t ns);

/* Replaces the counts, CPU times and memory in `table` by those of `exact`, which has every run of
 * every program, and divides the wall time of STW_BRIEF among those that it stood for. */
void programs_make_exact(struct stw_tree *table, const struct stw_tree *exact);

/* Makes the columns of the run's table add up to its wall time and CPU time, sorts the table, and
 * sums its activity into the run's. */
void programs_complete(struct stw_run *run);

#endif
