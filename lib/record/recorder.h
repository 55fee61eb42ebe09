/* The recorder's private side: each thread's tree of nodes, which point into the ledger. */
#ifndef STW_RECORDER_H
#define STW_RECORDER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/hash_table.h"
#include "clock/ordering.h"
#include "ledger/dropped.h"
#include "ledger/ledger.h"
#include "os/os.h"

/* Reasons why ending a node is more than closing its call. */
enum {
    STW_NODE_ROOT = 1,
    STW_NODE_RECURSING = 2,
    STW_NODE_DROPPING = 4, /* calls that were not recorded are open inside it */
    STW_NODE_SAMPLED = 8,
    STW_NODE_TIMED = 16,     /* the open call of a sampled region was picked */
    STW_NODE_UNWATCHED = 32, /* a sampled region that stepwatch(1) is not looking at */
};

/* The private state of a sampled region. See sampled.c. */
struct stw_sampler {
    struct stw_sampling_entry *entry;
    uint64_t next_timed;   /* the phase at which the next timed call begins */
    uint32_t weight;       /* how many calls that one stands for */
    uint32_t remainder;    /* how many of them come after it */
    uint32_t look_count;   /* stepwatch's, when it was last seen to change */
    uint64_t looked_ticks; /* and when that was */
    uint64_t began_ns;     /* the open call's start on the coarse clock */
    uint64_t streak_ns;    /* where that clock stood when it last moved during a call */
};

struct stw_work_link {
    struct stw_work_link *next;
    struct stw_work_entry *entry;
    char unit[];
};

/* The node that began at some point of the program last time. */
struct stw_guess {
    struct stw_node *node;
    const char *address; /* where its name was then; only compared, never read through */
};

/* A region at one place in one thread's tree. Nodes are never freed. */
struct stw_node {
    _Alignas(64) struct stw_hash_link link;
    struct stw_node *next_used; /* among those that the present thread has used */
    struct stw_work_link *work;
    struct stw_sampler *sampler;
    uint64_t recursion;
    uint64_t count_until;   /* sampled: calls before this phase are only counted */
    struct stw_guess first; /* the child that began first */
    uint32_t offset;
    uint32_t depth;
    uint32_t padding[4];

    /* The histogram's blocks, longest calls first. So a short call touches two cache lines: the
     * last three of these and all that follows. */
    uint64_t *blocks[STW_BLOCKS];
    struct stw_region_entry *entry;
    struct stw_node *parent;
    struct stw_guess next; /* the sibling that followed */
    uint64_t parked;       /* as in the ledger, but fewer loads away */
    struct stw_ordering at_begin;
    struct stw_ordering at_end;
    uint32_t low; /* lengths from low to low + span change neither min nor max */
    uint32_t span;
    uint16_t length;
    uint8_t kind;
    uint8_t special;
    bool used;
    char name[];
};

_Static_assert(sizeof(void *) != 8 || offsetof(struct stw_node, at_begin) % 64 == 0,
               "the fields of a short call fill two cache lines");

struct stw_thread {
    struct stw_node *root;
    struct stw_tree_entry *entry;
    struct stw_pool shared;
    struct stw_pool private;
    struct stw_hash_table table;
    struct stw_node **recent; /* as large, by the address of the name */
    struct stw_node *used;
    uint64_t age_ticks; /* no call can be longer, as of the last look at the system clock */
    uint64_t random;    /* picks sampled calls */
    enum stw_drop drop_reason;
    struct stw_ledger_event *event;
    struct stw_ledger_event *events_end;
    uint32_t event_refill;
    struct stw_thread *next_idle;
    uint64_t handovers;             /* how many threads have finished with this tree */
    struct stw_gpu_call *gpu_calls; /* the open ones, innermost first */
    struct stw_gpu_call *spare_calls;
    struct stw_timestamp *timestamps; /* unused GPU events, all of one pool */
    struct stw_dropped dropped;
};

/* The state of a process that a fork must not pass on. The kernel zeroes it in the child, even in
 * one that ran no fork handlers, as after _Fork() or a raw clone. */
struct stw_generation {
    uint64_t alive;       /* all ones, to be used as a mask */
    uint32_t alive_plain; /* the same, but 0 while tracing */
    stw_os_once_flag noticed;
};

/* Where the calling thread is. Until it records, `current` is a root and the guess is empty. */
struct stw_place {
    struct stw_node *current;
    struct stw_guess *guess;
    const struct stw_generation *generation; /* in which it got its tree; else all zeros */
    struct stw_thread *thread;
    struct stw_node *inherited; /* the innermost region open in the parent at fork */
};

STW_HIDDEN extern STW_THREAD_LOCAL struct stw_place stw_places;
#define stw_here STW_THIS_THREADS(stw_places)
STW_HIDDEN extern struct stw_guess stw_no_guess;
STW_HIDDEN extern bool stw_tracing;

/* process.c */

/* This process's generation, or NULL if regions are off. If a fork went unnoticed, this is where
 * the child lets go of its parent's ledger. */
const struct stw_generation *stw_generation(void);

/* Whether regions are on. The first call decides it from the environment. */
bool stw_recording(void);

/* Has `action` called at exit, before the report is written. */
void stw_at_exit(void (*action)(void));

/* thread.c */

void stw_thread_notice_fork(void);
struct stw_thread *stw_thread_take_tree(void);

/* Call this, or one of the next two, before relying on stw_here or on a node. */
STW_INLINE void stw_notice_fork(void)
{
    if (STW_UNLIKELY(!stw_here.generation->alive))
        stw_thread_notice_fork();
}

/* The calling thread's tree, or NULL if it has not recorded anything in this process. */
STW_INLINE struct stw_thread *stw_thread_if_any(void)
{
    stw_notice_fork();
    return stw_here.thread;
}

/* The same, made if need be. NULL if regions are off or there is no room. */
STW_INLINE struct stw_thread *stw_thread(void)
{
    return STW_LIKELY(stw_here.generation->alive) ? stw_here.thread : stw_thread_take_tree();
}

void stw_thread_forget_all(void);

/* tree.c */

bool stw_nodes_init(struct stw_thread *thread);

/* The child of this name and kind, made if need be. NULL if it cannot be, counted as dropped. */
struct stw_node *stw_node_child(struct stw_thread *thread, struct stw_node *parent,
                                enum stw_kind kind, const char *name);

/* Readies the tree for another thread. */
void stw_nodes_hand_over(struct stw_thread *thread);

/* stack.c: every case that the fast paths in region.c and sampled.c leave. */

/* Opens a call. Returns what stw_stack_end_scope() takes, or NULL if regions are off. */
void *stw_stack_begin(enum stw_kind kind, const char *name);
void stw_stack_end(const char *name);
void stw_stack_end_scope(void *scope);
void stw_stack_step(const char *name);
void stw_stack_end_all(void);

/* node.c */

/* Counts `weight` calls of this length into min, max and the histogram. Returns the length, or 0
 * if the clock must have jumped. */
uint64_t stw_node_tally(struct stw_node *node, uint64_t length, uint64_t weight);

/* Adds a finished span to a node of kind SPAN or DEVICE, whose entry counted it as launched. Any
 * thread may, but only one at a time. */
void stw_node_add_span(struct stw_node *node, uint64_t start_ns, uint64_t length_ns, uint32_t lane);

/* sampled.c */

/* False if there is no room. */
bool stw_sampled_prepare(struct stw_thread *thread, struct stw_node *node);
void stw_sampled_open(struct stw_node *node);
void stw_sampled_close(struct stw_node *node);

/* trace.c */

void stw_trace_start(void);
/* Gives a forked child the full allowance of events. */
void stw_trace_restart(void);
/* Gives back the room for events that a finished thread did not use. */
void stw_trace_hand_over(struct stw_thread *thread);
void stw_trace_add(const struct stw_node *node, uint64_t start, uint64_t length, uint32_t lane);

/* credit.c */

/* Adds a result of stepwatch_measure() to the report, if regions are on. */
void stw_record_measurement(const char *name, const char *unit, const struct stw_measured *figures);

/* The hot path. */

STW_INLINE bool stw_node_is(const struct stw_node *node, enum stw_kind kind, const char *name,
                            size_t length)
{
    if (STW_UNLIKELY(node->kind != kind) || STW_UNLIKELY(node->length != length))
        return false;
    if (length < 8)
        return stw_load_short(node->name, length) == stw_load_short(name, length);
    if (STW_LIKELY(length <= 16))
        return !((stw_load64(node->name) ^ stw_load64(name)) |
                 (stw_load64(node->name + length - 8) ^ stw_load64(name + length - 8)));

    stw_two_words differs = {0, 0};

    stw_compare16(&differs, node->name, name);
    stw_compare16(&differs, node->name + length - 16, name + length - 16);
    for (size_t at = 16; at + 16 < length; at += 16)
        stw_compare16(&differs, node->name + at, name + at);
    return !(differs[0] | differs[1]);
}

STW_INLINE struct stw_node **stw_recent(const struct stw_thread *thread,
                                        const struct stw_node *parent, const char *name)
{
    uint64_t hash = ((uintptr_t)name + (uintptr_t)parent) * UINT64_C(0x9e3779b97f4a7c15) >> 32;

    return &thread->recent[hash * thread->table.size >> 32];
}

STW_INLINE void stw_enter(struct stw_node *node)
{
    stw_here.current = node;
    stw_here.guess = &node->first;
}

STW_INLINE void stw_leave(struct stw_node *node)
{
    stw_here.current = node->parent;
    stw_here.guess = &node->next;
}

STW_INLINE uint64_t **stw_node_block(struct stw_node *node, unsigned bucket)
{
    return &node->blocks[STW_BLOCKS - 1 - bucket / STW_BLOCK_BUCKETS];
}

STW_INLINE void stw_node_open(struct stw_node *node, uint64_t now)
{
    struct stw_region_entry *entry = node->entry;

    entry->start = now;
    stw_ledger_order();
    entry->phase++;
}

/* Counts the parked call if that takes no new extreme or block, and returns whether it did. */
STW_INLINE bool stw_node_tally_simply(struct stw_node *node)
{
    unsigned bucket = stw_bucket_of(node->parked);
    uint64_t *block = *stw_node_block(node, bucket);

    if (STW_UNLIKELY(node->parked - node->low > node->span || !block))
        return false;
    block[bucket % STW_BLOCK_BUCKETS]++;
    return true;
}

/* Adds `counted` to the total, parks this call in its place, and commits it. */
STW_INLINE void stw_node_commit(struct stw_node *node, uint64_t phase, uint64_t counted,
                                uint64_t length)
{
    struct stw_region_entry *entry = node->entry;
    struct stw_slot *new = &entry->slot[1 - phase / 2 % 2];

    new->before = entry->slot[phase / 2 % 2].before + counted;
    new->parked = length;
    node->parked = length;
    stw_ledger_order();
    entry->phase = phase + 1;
}

/* Folds in the parked call and parks this one. `phase` is the entry's with the call open. */
STW_INLINE void stw_node_park(struct stw_node *node, uint64_t phase, uint64_t length)
{
    uint64_t parked = node->parked;

    if (!stw_node_tally_simply(node) && phase > 1)
        parked = stw_node_tally(node, parked, 1);
    stw_node_commit(node, phase, parked, length);
}

STW_INLINE void stw_node_close(struct stw_node *node, uint64_t now)
{
    const struct stw_region_entry *entry = node->entry;

    stw_node_park(node, entry->phase, now - entry->start);
    if (STW_UNLIKELY(stw_tracing))
        stw_trace_add(node, entry->start, now - entry->start, 0);
}

#endif
