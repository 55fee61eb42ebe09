/* The region calls. Each handles a call that repeats the last one made at that place, and leaves
 * everything else to stack.c. */
#include "config.h"

#include <string.h>

#include "record/recorder.h"
#include "stepwatch.h"

STW_INLINE bool is_node(const struct stw_node *node, enum stw_kind kind, const char *name)
{
    return node && node->kind == kind && name && strcmp(node->name, name) == 0;
}

/* The node that last had its name at this address, for regions that come in no fixed order. */
STW_INLINE struct stw_node *recall(const char *name)
{
    const struct stw_thread *thread = stw_here.thread;

    if (!thread || thread->drop_depth)
        return NULL;

    struct stw_node *node = *stw_recent(thread, stw_here.current, name);

    if (!node || node->parent != stw_here.current || !node->address)
        return NULL;
    node->address = name;
    *stw_here.guess = node;
    return node;
}

STW_INLINE void *begin(const char *name)
{
    struct stw_node *node = *stw_here.guess;

    if (STW_UNLIKELY(!node || node->address != name))
        node = recall(name);
    if (STW_UNLIKELY(!is_node(node, STW_KIND_REGION, name)))
        return stw_stack_begin(STW_KIND_REGION, name);
    stw_enter(node);
    stw_node_open(node, stw_clock_ticks());
    return node;
}

STW_INLINE void end(struct stw_node *node)
{
    uint64_t now = stw_clock_ticks();

    stw_leave(node);
    stw_node_close(node, now);
}

void stepwatch_begin(const char *name)
{
    begin(name);
}

void stepwatch_end(const char *name)
{
    struct stw_node *node = stw_here.current;

    if (STW_LIKELY(!node->special && (!name || strcmp(node->name, name) == 0)))
        end(node);
    else
        stw_stack_end(name);
}

void *stepwatch_scope_begin(const char *name)
{
    return begin(name);
}

void stepwatch_scope_end(void *scope)
{
    struct stw_node *node = stw_here.current;

    if (STW_LIKELY(node == scope && !node->special))
        end(node);
    else
        stw_stack_end_scope(scope);
}

void stepwatch_step(const char *name)
{
    struct stw_node *last = stw_here.current;
    struct stw_node *node = last->next;

    if (STW_UNLIKELY(last->special || last->kind != STW_KIND_STEP ||
                     !is_node(node, STW_KIND_STEP, name))) {
        stw_stack_step(name);
        return;
    }

    uint64_t now = stw_clock_ticks();

    stw_enter(node);
    stw_node_close(last, now);
    stw_node_open(node, now);
}
