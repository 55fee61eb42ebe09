/* A viewer draws the calls of one track as a stack, so calls that overlap without being nested
 * (parallel steps, spans on a GPU) need tracks of their own: lanes. */
#ifndef STW_LANES_H
#define STW_LANES_H

#include "model/model.h"

struct placed {
    const struct stw_event *event;
    size_t lane;          /* from 0, within its thread or stream */
    struct placed *outer; /* the call that encloses it, while they are being placed */
};

/* The run's events by process, thread, lane and start, outer calls first. The caller frees it. */
struct placed *lanes_place(const struct stw_run *run);

bool lanes_same(const struct placed *a, const struct placed *b);

#endif
