/* The process tree as a timeline. A lane is a stack: a process lies under its parent where it fits
 * there, and otherwise at the top of a free lane. So a parallel build gets a lane for each job. */
#ifndef STW_PROCESS_LANES_H
#define STW_PROCESS_LANES_H

#include "model/model.h"

struct process_place {
    size_t parent; /* its index in the list, or SIZE_MAX */
    size_t lane;
    size_t depth;    /* within the lane, from 0 */
    int64_t free_ns; /* when the last process that was put under it ends */
};

/* A place for each process of the list, to free. */
struct process_place *process_lanes_place(const struct stw_processes *list, size_t *lane_count);

#endif
