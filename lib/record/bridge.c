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
        stepwatch_scope_end(node);
        range->start = 0;
        return;
    }

    struct stw_region_entry *entry = node->entry;
    uint64_t finished = entry->phase / 2;

    range->start = entry->start;
    entry->start = 0;
    entry->launched = (entry->launched > finished ? entry->launched : finished) + 1;
    entry->phase--;
    stw_leave(node);
}

void stw_range_end(const struct stw_range *range)
{
    struct stw_node *node = range->scope;

    stw_notice_fork();
    if (!range->set_aside) {
        stepwatch_scope_end(node);
    } else if (range->start && range->forks == stw_forks) {
        uint64_t length = stw_clock_ticks() - range->start;
        uint64_t reopened = node->entry->phase % 2;

        stw_node_park(node, node->entry->phase | 1, length);
        node->entry->phase += reopened;
        if (stw_tracing)
            stw_trace_add(node, range->start, length, 0);
    }
}

static void begin_span(struct stw_range *span, const char *name)
{
    struct stw_thread *thread = stw_thread();
    struct stw_node *node =
        thread ? stw_node_child(thread, stw_here.current, STW_KIND_SPAN, name) : NULL;

    if (node)
        node->entry->launched++;
    *span = (struct stw_range){.scope = node, .start = stw_system_clock_ns(), .forks = stw_forks};
}

static void end_span(const struct stw_range *span)
{
    stw_notice_fork();
    if (span->scope && span->forks == stw_forks)
        stw_node_add_span(span->scope, span->start, stw_system_clock_ns() - span->start, 0);
}

STW_HIDDEN __attribute__((used)) const struct stw_bridge stw_bridge = {
    .version = STW_BRIDGE_VERSION,
    .forks = &stw_forks,
    .begin = stepwatch_scope_begin,
    .begin_mpi = stw_begin_mpi,
    .end_scope = stepwatch_scope_end,
    .end_named = stepwatch_end,
    .set_aside = stw_range_set_aside,
    .end = stw_range_end,
    .begin_span = begin_span,
    .end_span = end_span,
    .commands = &stw_command_bridge,
};

const struct stw_bridge *stepwatch_bridge_(void)
{
    return &stw_bridge;
}

/* It must be in the object file that the recorder pulls in. */
STW_LEAVE_NOTE(STW_BRIDGE_NOTE, stw_bridge)
