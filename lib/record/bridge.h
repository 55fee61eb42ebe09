/* How the module reaches the recorder that the program uses, which may be linked statically. */
#ifndef STW_BRIDGE_H
#define STW_BRIDGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/internal.h"
#include "stepwatch.h"

/* Raise it with any change to the structs below. */
#define STW_BRIDGE_VERSION 2
#define STW_BRIDGE_NOTE "stepwatch"

/* An open call that may outlast the region around it. */
struct stw_range {
    void *scope;    /* NULL if it is not recorded */
    uint64_t start; /* once it is set aside, or of a span */
    unsigned forks; /* stw_forks when `start` was set */
    bool set_aside;
};

struct stw_bridge {
    uint32_t version;
    const unsigned *forks;
    void *(*begin)(const char *name);
    void *(*begin_mpi)(const char *name);
    void (*end_scope)(void *scope);
    void (*end_named)(const char *name);
    void (*set_aside)(struct stw_range *range);
    void (*end)(const struct stw_range *range);
    /* A span is on no thread's stack. Any thread may end it, but only one at a time. */
    void (*begin_span)(struct stw_range *span, const char *name);
    void (*end_span)(const struct stw_range *span);
    const struct stw_command_bridge *commands;
};

/* The library's side. */

/* How many forks made this process. What was begun under another number is the parent's. */
STW_HIDDEN extern unsigned stw_forks;

/* Takes the thread's innermost call off its stack and leaves it running, so that an outer one can
 * end first. Does nothing to any other call. */
void stw_range_set_aside(struct stw_range *range);
void stw_range_end(const struct stw_range *range);

STW_HIDDEN void *stw_begin_mpi(const char *name);

STEPWATCH_API_ const struct stw_bridge *stepwatch_bridge_(void);

#endif
