/* The private directory where a run's processes keep their ledgers, and reading them back. */
#ifndef STW_COLLECT_H
#define STW_COLLECT_H

#include "report/model.h"

struct collector {
    char *directory; /* NULL if none could be made */
    int error;       /* why not */
    void *buffer;
    size_t capacity;
};

/* What the launcher knows of the run, on the system clock. */
struct lifetime {
    int64_t pid; /* of the command itself */
    uint64_t started_ns;
    uint64_t ended_ns;
    size_t most_events;
};

void collector_open(struct collector *collector);

/* Reads every ledger into the run, and removes it. */
void collector_finish(struct collector *collector, const struct lifetime *life,
                      struct stw_run *run);

void collector_close(struct collector *collector);

#endif
