/* The length of the union of intervals that arrive out of order, in bounded memory.
 *
 * Recent intervals are kept as they are. Older ones are merged into stretches, each no longer than
 * 1/4096 of the whole, that remember how much of them was idle. The result is exact unless an
 * interval arrives so late that it begins or ends inside such a stretch.
 */
#ifndef STW_BUSY_H
#define STW_BUSY_H

#include <stddef.h>
#include <stdint.h>

struct stw_stretch {
    uint64_t start;
    uint64_t end;
    uint64_t idle;
};

/* All zeros is an empty union. */
struct stw_busy {
    uint64_t total; /* of the sorted stretches */
    size_t sorted;  /* So many stretches are in order and apart; the rest have just arrived. */
    size_t count;
    struct stw_stretch stretches[65536];
};

void stw_busy_add(struct stw_busy *busy, uint64_t start, uint64_t end);
uint64_t stw_busy_total(struct stw_busy *busy);

#endif
