/* Stopping a thread for a capture, where nobody else traces it.
 *
 * A thread is traced only from the request to its stop. One that has a core stops within
 * microseconds, and one that is waiting for a core stops when it gets it, so several requests may
 * be open at once. */
#ifndef STW_STOPS_H
#define STW_STOPS_H

#include <signal.h>

#include "observe/functions/capture.h"

struct stops {
    int events; /* readable when stops_next() may have something */
    struct stop_request *open;
    size_t count;
    /* Called while a thread that has been captured is still held. */
    void (*look)(void *context, pid_t pid, pid_t tid);
    void *context;
    sigset_t old_mask;
    struct sigaction old_action;
};

/* Set `look` and `context` first, and the rest to zero. It takes over SIGCHLD until stops_close().
 */
void stops_open(struct stops *stops);

bool stops_has(const struct stops *stops, pid_t tid);

/* False if the thread cannot be traced. `pid` is its process. */
bool stops_request(struct stops *stops, pid_t pid, pid_t tid);

/* Captures a thread that has stopped, lets it go and returns its id; or returns 0 if none has. */
pid_t stops_next(struct stops *stops, struct capture *capture);

/* Waits for the open requests, and lets those threads go. */
void stops_close(struct stops *stops);

#endif
