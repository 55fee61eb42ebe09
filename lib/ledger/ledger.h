/* Space for the recorder: in this process's ledger, and in private memory. */
#ifndef STW_LEDGER_H
#define STW_LEDGER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "ledger/layout.h"

/* A stretch that one thread allocates from without a lock. All zeros is an empty one. */
struct stw_pool {
    char *next;
    size_t left;
    size_t refill;   /* grows with use, so that a thread of few regions takes little */
    uint32_t offset; /* of `next` in the ledger */
};

/* Opens the ledger if that has not been tried: a file under stepwatch(1), else plain memory. */
bool stw_ledger_open(void);
bool stw_ledger_is_open(void);

/* A zeroed entry with its size and parent set, or NULL if there is no room. The reader passes
 * over it until it is published. `offset` may be NULL. */
void *stw_ledger_add(struct stw_pool *pool, size_t size, uint32_t parent, uint32_t *offset);

/* Zeroed private memory on a cache line of its own, never freed. NULL if there is none. */
void *stw_private_add(struct stw_pool *pool, size_t size);

/* Puts a published entry on the list that stepwatch(1) looks at. */
void stw_ledger_list_sampling(struct stw_sampling_entry *entry, uint32_t offset);

void stw_ledger_count_untracked(void);
void stw_ledger_mark_exit(void);

/* A copy of the ledger to free, or NULL with `*size` 0 if there is none. */
void *stw_ledger_copy(size_t *size);

/* In a forked child: lets go of the parent's ledger, so that the next open makes another. */
void stw_ledger_forget(void);

/* Keeps the stores before it ahead of those after it, as a kill or a reader sees them. */
static inline void stw_ledger_order(void)
{
    atomic_signal_fence(memory_order_release);
}

static inline void stw_ledger_publish(struct stw_entry *entry, enum stw_tag tag)
{
    stw_ledger_order();
    entry->tag = tag;
}

#endif
