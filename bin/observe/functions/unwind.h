/* Turning a capture into the functions on its stack, by the code that its process has mapped. */
#ifndef STW_UNWIND_H
#define STW_UNWIND_H

#include <time.h>

#include "observe/functions/binary.h"
#include "observe/functions/capture.h"

enum {
    MOST_FRAMES = 512
};

/* The texts last until the address space is next used. */
struct frame {
    const char *symbol; /* NULL if the code has no name */
    const char *module; /* the name of its file; NULL for code that is in none */
};

struct call_stack {
    struct frame frames[MOST_FRAMES]; /* the innermost first */
    size_t count;                     /* at least 1 */
    bool is_whole;                    /* the outermost frame was reached */
};

/* Set the first three members, and the rest to zero. It is good until the process calls exec. */
struct address_space {
    int pid;
    struct binaries *binaries;
    time_t run_started;
    int tid;                  /* a thread that is alive; set it before each use */
    struct mapping *mappings; /* the executable ones, by address */
    size_t count;
    uint64_t read_ns; /* when they were read */
    uint64_t cost_ns; /* and how long that took */
    struct jit_map *jit;
};

void unwind(struct address_space *space, const struct capture *capture, struct call_stack *stack);

void address_space_clear(struct address_space *space);

#endif
