/* Each stream has a backlog: its spans in the order of their ends, which is the order in which the
 * device finishes them. All of this is guarded by stw_gpu_lock(). */
#ifndef STW_GPU_BACKLOGS_H
#define STW_GPU_BACKLOGS_H

#include "base/hash_table.h"
#include "gpu/backend.h"

struct stw_backlog {
    struct stw_backlog *next; /* among the busy backlogs, or the idle ones */
    struct stw_backlog *previous;
    struct stw_hash_link link;
    const struct stw_backend *backend;
    void *stream;
    uintptr_t owner;
    struct stw_timestamp *first;
    struct stw_timestamp *last;
    uint32_t number; /* on a timeline */
    bool stuck;      /* a wait gave up on its first span */
    bool busy;       /* the back end holds its stream */
};

struct stw_backlog_list {
    struct stw_backlog *first;
    struct stw_backlog *last;
};

/* Empty when zeroed. */
struct stw_backlogs {
    struct stw_backlog_list busy;
    struct stw_backlog_list idle; /* the longest idle first */
    struct stw_hash_table table;
    uint32_t count;
};

/* The backlog of a timestamp's stream, made if need be. NULL if memory runs out. */
struct stw_backlog *stw_backlog_of(struct stw_backlogs *backlogs,
                                   const struct stw_timestamp *timestamp);

/* Moves a backlog to the busy or the idle ones, if it is not there. */
void stw_backlog_set_busy(struct stw_backlogs *backlogs, struct stw_backlog *backlog, bool busy);

#endif
