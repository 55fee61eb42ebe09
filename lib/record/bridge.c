/* The recorder as the module and the GPU regions use it: with calls that need not nest. */
#include "config.h"

#include "record/bridge.h"
#include "record/commands.h"
#include "record/recorder.h"

unsigned stw_forks;

void stw_range_set_aside(struct stw_range *range)
{
    stw_notice_fork();

    struct stw_node *node = stw_here.current;

    if (range->set_aside || range->scope != node || node->special & STW_NODE_DROPPING)
        return;
    range->set_aside = true;
    range->forks = stw_forks;
    if (node->recursion) {
        /* The call around it has the time. */
        stw_end_nested(node);
        range->start = 0;
        return;
    }

    struct stw_region_entry *entry = node->entry;
    uint64_t finished = entry->phase / 2;

    range->start = entry->start;
    entry->launched = (entry->launched > finished ? entry->launched : finished) + 1;
    stw_stack_cancel();
}

void stw_range_end(const struct stw_range *range)
{
    struct stw_node *node = range->scope;

    stw_notice_fork();
    if (!range->set_aside) {
        stw_end_nested(node);
    } else if (range->start && range->forks == stw_forks) {
        uint64_t length = stw_clock_ticks() - range->start;
        uint64_t reopened = node->entry->phase % 2;

        stw_node_park(node, node->entry->phase | 1, length);
        node->entry->phase += reopened;
        stw_node_cover(node, range->start, range->start + length);
        if (stw_tracing)
            stw_trace_add(node, range->start, length, 0);
    }
}

STW_HIDDEN __attribute__((used)) const struct stw_bridge stw_bridge = {
    .version = STW_BRIDGE_VERSION,
    .begin = stw_begin_nested,
    .begin_mpi = stw_begin_mpi,
    .end_scope = stw_end_nested,
    .work = stepwatch_work,
    .end_named = stepwatch_end,
    .set_aside = stw_range_set_aside,
    .end = stw_range_end,
    .start_range = stw_range_start,
    .finish_range = stw_range_finish,
    .commands = &stw_command_bridge,
};

const struct stw_bridge *stepwatch_bridge_(void)
{
    return &stw_bridge;
}

/* It must be in the object file that the recorder pulls in. */
STW_LEAVE_NOTE(STW_BRIDGE_NOTE, stw_bridge)
