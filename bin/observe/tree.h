/* The process tree of a run, as far as the system shows it. One walk lists the processes, and all
 * that looks at them works from that list. tree_linux.c and leftovers_linux.c implement this, or
 * tree_generic.c does. */
#ifndef STW_TREE_H
#define STW_TREE_H

#include "model/model.h"

/* One process, as the walk found it. */
struct process {
    int id;         /* for /proc; it may not be the pid (see procfs.h) */
    size_t parent;  /* its index in the list, or SIZE_MAX for a child of the keeper */
    bool is_hidden; /* it exists, but nothing can be read of it */
    bool has_ended;
    bool is_busy; /* it is running, or waiting for a disk */
    bool is_fork; /* it has not called exec, and so may share its parent's pages */
    int64_t thread_count;
    int64_t minor_faults;
};

struct procfs_table;

/* All zeros is an empty tree. */
struct process_tree {
    struct process *processes; /* parents before their children */
    size_t count;
    bool is_partial; /* some processes are hidden, or may be missing from the list */
    /* What one walk keeps for the next. */
    int keeper_id;
    struct procfs_table *all;
};

/* Whether a walk is cheap and memory can be read. */
extern const bool tree_can_sample;

/* Whether a command must lead a process group for all of its tree to be found. */
bool tree_needs_group(void);

/* Lists the keeper's descendants anew. `tree` is empty, or holds the last walk of this run. */
void tree_walk(struct process_tree *tree, int keeper, int command);

void tree_clear(struct process_tree *tree);

/* Reads the process's fields again. Linux only. */
void tree_update_process(struct process *process);

/* The number by which it can be signalled, or 0 if that is not known. */
int tree_pid(const struct process *process);

/* False once it has ended, even if nobody has waited for it yet. */
bool tree_is_alive(int pid);

/* Adds what these processes have used so far to the run's figures. */
void tree_add_usage(const struct process_tree *tree, struct stw_run *run);

/* Gives the run a `still_running` note for each of them that has not ended. Call it only when the
 * keeper has leftovers. */
void tree_note_leftovers(const struct process_tree *tree, struct stw_run *run);

#endif
