/* Ending a run's process tree when its time is up, on POSIX systems: SIGTERM to every process, and
 * after a grace period SIGKILL until none is left. */
#ifndef STW_TIMEOUT_H
#define STW_TIMEOUT_H

#include "launch/posix/keeper.h"
#include "observe/tree.h"

/* All zeros is a valid start. */
struct timeout {
    uint64_t kill_ns;    /* when the grace period ends */
    bool has_survivors;  /* timeout_continue() must be called again */
    bool asked_keeper;   /* to signal the processes that no walk finds */
    bool keeper_had_any; /* the last time that it was asked */
    int *hidden_pids;    /* the hidden processes that have had SIGTERM; the caller frees this */
    size_t hidden_count;
};

/* Both take a fresh walk of the tree. */
void timeout_begin(struct timeout *timeout, const struct keeper *keeper,
                   const struct process_tree *tree, int64_t grace_ns);

/* `keeper_is_idle` once its KEEPER_DONE for the command has been read. */
void timeout_continue(struct timeout *timeout, struct keeper *keeper,
                      const struct process_tree *tree, bool keeper_is_idle);

#endif
