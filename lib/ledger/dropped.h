/* The open calls that were past a limit, and so were not recorded. They are tracked all the same,
 * so that their ends close nothing else. */
#ifndef STW_DROPPED_H
#define STW_DROPPED_H

#include <stdint.h>

/* Dropped calls nested deeper than this are only counted, and any end closes one. */
enum {
    STW_NAMED_DROPS = 128
};

struct stw_dropped {
    uint64_t depth;
    uint32_t calls[STW_NAMED_DROPS]; /* for each: its name's hash, and in bit 0 if it is a step */
};

#endif
