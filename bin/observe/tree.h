/* The processes of a run, as far as the system tells. tree_linux.c or tree_generic.c gives this. */
#ifndef STW_TREE_H
#define STW_TREE_H

#include "model/model.h"

struct member {
    int pid;
    size_t parent; /* its index, or SIZE_MAX */
};

/* Parents come before their children. All zeros is an empty list. */
struct members {
    struct member *list;
    size_t count;
};

/* Bytes in memory. */
struct footprint {
    int64_t own;    /* anonymous pages */
    int64_t mapped; /* pages of files and of shared memory */
};

/* Whether tree_list() is cheap, and memory can be read. */
extern const bool tree_can_sample;

/* Whether a command must lead a process group for all of its tree to be found. */
bool tree_needs_group(void);

/* Replaces `members`, which is empty or the last list of this run, by the keeper's descendants. */
void tree_list(struct members *members, int keeper, int command);

/* False once it has ended, even if nobody has waited for it yet. */
bool tree_is_alive(int pid);

/* Adds what these processes have used so far to the run's figures. */
void tree_add_usage(const struct members *members, struct stw_run *run);

/* Gives the run a `still_running` note for each of them that is. */
void tree_name_living(const struct members *members, struct stw_run *run);

/* All of a process's pages. Quick. */
bool tree_resident(int pid, struct footprint *footprint);

/* Its pages, each divided by the number of processes that share it. Takes time for each page. */
bool tree_proportional(int pid, struct footprint *footprint);

/* A page's bytes for each of its own minor faults so far. Quick. */
int64_t tree_faulted(int pid);

/* Whether it has run no program of its own, and so may share its parent's pages. */
bool tree_is_fork(int pid);

#endif
