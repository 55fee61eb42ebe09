/* A thread's stack of open regions: first calls, recursion, mismatched ends and dropped calls. */
#include "config.h"

#include <string.h>

#include "record/recorder.h"

/* The scope of a dropped call. */
static char dropped_scope;

static uint32_t drop_hash(const char *name)
{
    return name ? stw_hash(0, name, strlen(name)) : 0;
}

/* Keeps track of a call that is not recorded, so that its end closes nothing else. */
static void *push_dropped(struct stw_thread *thread, enum stw_kind kind, const char *name)
{
    if (thread->drop_depth < STW_NAMED_DROPS)
        thread->dropped[thread->drop_depth] = drop_hash(name) << 1 | (kind == STW_KIND_STEP);
    thread->drop_depth++;
    stw_here.current->special |= STW_NODE_DROPPING;
    stw_here.guess = &stw_no_guess;
    return &dropped_scope;
}

static void set_drop_depth(struct stw_thread *thread, uint64_t depth)
{
    thread->drop_depth = depth;
    if (!depth) {
        stw_here.current->special &= (uint8_t)~STW_NODE_DROPPING;
        stw_here.guess = &stw_here.current->first;
    }
}

static bool in_dropped_step(const struct stw_thread *thread)
{
    uint64_t depth = thread->drop_depth;

    return depth && depth <= STW_NAMED_DROPS && thread->dropped[depth - 1] & 1;
}

/* Closes the nearest dropped call of this name, if there is one. */
static bool end_dropped(struct stw_thread *thread, const char *name)
{
    uint64_t depth = thread->drop_depth;

    if (name && depth && depth <= STW_NAMED_DROPS) {
        uint32_t wanted = drop_hash(name) << 1 | 1;

        while (depth && (thread->dropped[depth - 1] | 1) != wanted)
            depth--;
    }
    if (depth)
        set_drop_depth(thread, depth - 1);
    return depth != 0;
}

static void set_recursion(struct stw_node *node, uint64_t depth)
{
    node->recursion = depth;
    node->entry->open_depth = depth;
    node->special &= (uint8_t)~STW_NODE_RECURSING;
    if (depth)
        node->special |= STW_NODE_RECURSING;
}

/* The node for a call inside `parent`, or NULL if the call is dropped. */
static struct stw_node *find(struct stw_thread *thread, struct stw_node *parent, enum stw_kind kind,
                             const char *name)
{
    if (!thread->drop_depth)
        return stw_tree_child(thread, parent, kind, name);
    thread->entry->dropped[thread->drop_reason]++;
    return NULL;
}

void *stw_stack_begin(enum stw_kind kind, const char *name)
{
    struct stw_thread *thread = stw_thread();
    struct stw_node *parent = stw_here.current;

    if (!thread)
        return NULL;
    if (parent->kind == kind && name && parent->parent && !thread->drop_depth &&
        strcmp(parent->name, name) == 0) {
        parent->entry->recursive++;
        stw_ledger_order();
        set_recursion(parent, parent->recursion + 1);
        return parent;
    }

    struct stw_node *node = find(thread, parent, kind, name);

    if (!node)
        return push_dropped(thread, kind, name);
    *stw_recent(thread, parent, name) = node;
    *stw_here.guess = (struct stw_guess){node, name};
    stw_enter(node);
    if (kind == STW_KIND_SAMPLED)
        stw_sampled_open(node);
    else
        stw_node_open(node, stw_ordering_read(&node->at_begin));
    return node;
}

static void close_innermost(uint64_t now)
{
    struct stw_node *node = stw_here.current;

    stw_leave(node);
    if (node->kind == STW_KIND_SAMPLED)
        stw_sampled_close(node);
    else
        stw_node_close(node, now);
}

/* Closes all that is open inside `outer`. A step needs no end of its own; a region did. */
static void close_inside(const struct stw_node *outer, uint64_t now)
{
    if (stw_here.thread->drop_depth)
        set_drop_depth(stw_here.thread, 0);
    while (stw_here.current != outer) {
        struct stw_node *node = stw_here.current;

        if (node->kind != STW_KIND_STEP)
            node->entry->left_open += 1 + node->recursion;
        set_recursion(node, 0);
        close_innermost(now);
    }
}

static void end_node(struct stw_node *node)
{
    if (node == stw_here.current && node->recursion && !stw_here.thread->drop_depth) {
        set_recursion(node, node->recursion - 1);
        return;
    }

    uint64_t now = stw_clock_ticks();

    close_inside(node, now);
    if (node->recursion)
        set_recursion(node, node->recursion - 1);
    else
        close_innermost(now);
}

void stw_stack_end_all(void)
{
    close_inside(stw_here.thread->root, stw_clock_ticks());
}

/* The nearest open region from `node` outwards that is `scope`, or else has this name. */
static struct stw_node *nearest(struct stw_node *node, const void *scope, const char *name)
{
    for (; node && node->parent; node = node->parent)
        if (scope ? node == scope : !name || strcmp(node->name, name) == 0)
            return node;
    return NULL;
}

static void end_nearest(const void *scope, const char *name)
{
    struct stw_node *node = nearest(stw_here.current, scope, name);

    if (node) {
        end_node(node);
        return;
    }

    /* The parent process counts a call that was open at the fork. */
    node = nearest(stw_here.inherited, scope, name);
    if (node) {
        if (stw_here.thread)
            stw_stack_end_all();
        stw_here.inherited = node->recursion ? node : node->parent;
        node->recursion -= node->recursion != 0;
        return;
    }

    struct stw_thread *thread = stw_thread();

    node = thread ? stw_tree_child(thread, thread->root, STW_KIND_STRAY, name ? name : "") : NULL;
    if (node)
        node->entry->phase += 2;
}

void stw_stack_end(const char *name)
{
    if (!stw_thread_if_any() || !end_dropped(stw_here.thread, name))
        end_nearest(NULL, name);
}

void stw_stack_end_scope(void *scope)
{
    struct stw_thread *thread = stw_thread_if_any();

    if (scope != &dropped_scope) {
        if (scope)
            end_nearest(scope, ((const struct stw_node *)scope)->name);
    } else if (thread) {
        if (in_dropped_step(thread))
            end_dropped(thread, NULL);
        end_dropped(thread, NULL);
    }
}

void stw_stack_step(const char *name)
{
    struct stw_thread *thread = name ? stw_thread() : stw_thread_if_any();

    if (!thread)
        return;
    if (in_dropped_step(thread))
        end_dropped(thread, NULL);

    struct stw_node *last = stw_here.current;
    bool follows = last->kind == STW_KIND_STEP && !thread->drop_depth;
    struct stw_node *node =
        name ? find(thread, follows ? last->parent : last, STW_KIND_STEP, name) : NULL;
    uint64_t now = stw_clock_ticks();

    if (follows)
        close_innermost(now);
    if (node) {
        *stw_here.guess = (struct stw_guess){node, name};
        stw_enter(node);
        stw_node_open(node, now);
    } else if (name) {
        push_dropped(thread, STW_KIND_STEP, name);
    }
}
