/* Sampled regions: every call is counted, and one call at random in each stretch is timed and
 * stands for the whole stretch. No period in the calls' cost can line up with that. */
#include "config.h"

#include "record/recorder.h"
#include "stepwatch.h"

enum {
    LONGEST_STRETCH = 1024,
    SAMPLES_PER_DOUBLING = 512, /* of the count, so that early calls are all timed */
    STRETCH_NS = 20000,         /* calls as slow as this are all timed */
};

/* What a reading adds to a timed call. The calls that it stands for do not pay it. */
static int64_t reading_ticks;

static void measure_reading(void)
{
    enum {
        ROUNDS = 4,
        READS = 32
    };
    uint64_t least = UINT64_MAX;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t first = stw_clock_ticks();
        uint64_t last = first;

        for (int i = 0; i < READS; i++)
            last = stw_clock_ticks();
        if (last - first < least)
            least = last - first;
    }
    reading_ticks = (int64_t)(least / READS);
}

static void plan_stretch(struct stw_node *node)
{
    struct stw_thread *thread = stw_here.thread;
    const struct stw_region_entry *entry = node->entry;
    double calls = (double)entry->sample.weight;
    double total_ns = (double)entry->sample.total * stw_clock_calibration()->ns_per_tick;
    double stretch = calls / SAMPLES_PER_DOUBLING;

    if (stretch * total_ns > STRETCH_NS * calls)
        stretch = STRETCH_NS * calls / total_ns;
    node->weight = stretch > LONGEST_STRETCH ? LONGEST_STRETCH
                   : stretch > 1             ? (uint32_t)stretch
                                             : 1;

    thread->random = thread->random * UINT64_C(6364136223846793005) + 1;

    uint32_t picked = (uint32_t)((thread->random >> 32) * node->weight >> 32);

    node->countdown = node->remainder + picked;
    node->remainder = node->weight - 1 - picked;
}

STW_NOINLINE static void *open_timed(struct stw_node *node)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;

    if (!node->weight) {
        stw_os_once(&once, measure_reading);
        node->weight = 1;
    }
    node->special |= STW_NODE_TIMED;
    stw_node_open(node, stw_clock_ticks());
    return node;
}

STW_NOINLINE static void close_timed(struct stw_node *node)
{
    uint64_t now = stw_clock_ticks();
    struct stw_region_entry *entry = node->entry;
    uint64_t start = entry->start;
    uint64_t jumped = entry->jumped;
    /* A coarse clock makes some of these negative, and the total is right only with them in it. */
    uint64_t length = now - start - (uint64_t)reading_ticks;

    stw_node_tally(node, now - start < (uint64_t)reading_ticks ? 0 : length, node->weight);
    if (entry->jumped == jumped) {
        entry->sample.total = (int64_t)((uint64_t)entry->sample.total + length * node->weight);
        entry->sample.weight += node->weight;
    }
    entry->phase++;
    stw_ledger_order();
    entry->start = 0;
    node->special &= (uint8_t)~STW_NODE_TIMED;
    if (stw_tracing)
        stw_trace_add(node, start, now - start, 0);
    plan_stretch(node);
}

STW_INLINE void *open_call(struct stw_node *node)
{
    if (STW_UNLIKELY(!node->countdown))
        return open_timed(node);
    node->countdown--;
    node->entry->phase++;
    return node;
}

void stw_sampled_open(struct stw_node *node)
{
    open_call(node);
}

void stw_sampled_close(struct stw_node *node)
{
    if (node->special & STW_NODE_TIMED)
        close_timed(node);
    else
        node->entry->phase++;
}

void *stepwatch_sampled_begin(const char *name, size_t length)
{
    struct stw_node *node = *stw_here.guess;

    if (STW_UNLIKELY(!node || !name || !stw_node_is(node, STW_KIND_SAMPLED, name, length)))
        return stw_stack_begin(STW_KIND_SAMPLED, name);
    stw_enter(node);
    return open_call(node);
}

void stepwatch_sampled_end(void *scope)
{
    struct stw_node *node = stw_here.current;

    if (STW_UNLIKELY(node != scope || (node->special & ~STW_NODE_TIMED) != STW_NODE_SAMPLED)) {
        stw_stack_end_scope(scope);
        return;
    }
    stw_leave(node);
    stw_sampled_close(node);
}
