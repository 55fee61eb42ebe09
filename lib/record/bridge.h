/* How the module reaches the recorder that the program uses, which may be linked statically. */
#ifndef STW_BRIDGE_H
#define STW_BRIDGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/internal.h"
#include "stepwatch.h"

/* Raise it with any change to the structs below. */
#define STW_BRIDGE_VERSION 3
#define STW_BRIDGE_NOTE "stepwatch"

/* An open call that may outlast the region around it. */
struct stw_range {
    void *scope;    /* NULL if it is not recorded */
    uint64_t start; /* once it is set aside */
    unsigned forks; /* stw_forks when `start` was set */
    bool set_aside;
};

struct stw_bridge {
    uint32_t version;
    void *(*begin)(const char *name);
    void *(*begin_mpi)(const char *name);
    void (*end_scope)(void *scope);
    void (*work)(double amount, const char *unit);
    void (*end_named)(const char *name);
    void (*set_aside)(struct stw_range *range);
    void (*end)(const struct stw_range *range);
    /* A span that is known by a number, which is never 0. A wrong or spent one is ignored. */
    uint64_t (*start_range)(const char *name);
    void (*finish_range)(uint64_t id);
    const struct stw_command_bridge *commands;
};

/* The library's side. */

/* How many forks made this process. What was begun under another number is the parent's. */
STW_HIDDEN extern unsigned stw_forks;

/* Takes the thread's innermost call off its stack and leaves it running, so that an outer one can
 * end first. Does nothing to any other call. */
void stw_range_set_aside(struct stw_range *range);
void stw_range_end(const struct stw_range *range);

/* As stepwatch_scope_begin() and stepwatch_scope_end(), for a caller that ends its calls in order
 * or sets them aside. The scope is the call's node. */
STW_HIDDEN void *stw_begin_nested(const char *name);
STW_HIDDEN void stw_end_nested(void *scope);
STW_HIDDEN uint64_t stw_range_start(const char *name);
STW_HIDDEN void stw_range_finish(uint64_t id);
STW_HIDDEN void *stw_begin_mpi(const char *name);

STEPWATCH_API_ const struct stw_bridge *stepwatch_bridge_(void);

#endif
