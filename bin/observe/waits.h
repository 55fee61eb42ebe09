/* What a thread that is not runnable is waiting for, on Linux. */
#ifndef STW_WAITS_H
#define STW_WAITS_H

#include "model/activity.h"

/* How well a wait explains why the command as a whole makes no progress, the worst first. */
enum wait_rank {
    WAITS_FOR_OWN,    /* a child, or a pipe that the command made: the reason lies there */
    WAITS_FOR_WORK,   /* as a parked thread or an idle server does */
    WAITS_WITH_TIMER, /* for work too, or else for the time-out: a sleep unless there is more */
    WAITS_FOR_PEER,   /* a local socket or a FIFO, whose other end may be the command's own */
    WAITS_PLAINLY,
};

struct wait {
    enum stw_part part;
    enum wait_rank rank;
    int child; /* the pid of the one child that it waits for, or 0 */
};

/* `state` is the thread's letter. */
struct wait wait_of_thread(int id, int thread, char state);

/* The same for one that waits to read from, or write to, a descriptor. */
struct wait wait_on_descriptor(int id, int fd, bool writes);

#endif
