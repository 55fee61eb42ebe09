/* A thread's stack of open regions: first calls, recursion, mismatched ends and dropped calls. */
#include "config.h"

#include "record/recorder.h"

typedef struct stw_thread call_stack;
typedef struct stw_node open_call;

#include "ledger/nesting.h"

/* The scope of a dropped call. */
static char dropped_scope;

static struct stw_node *next_outward(struct stw_thread *thread, struct stw_node *node)
{
    (void)thread;
    node = node ? node->parent : stw_here.current;
    return node->parent ? node : NULL;
}

static const char *name_of(const struct stw_node *node)
{
    return node->name;
}

static void count_recursive(struct stw_node *node)
{
    node->entry->recursive++;
    stw_ledger_order();
}

static void count_left_open(struct stw_node *node, uint64_t calls)
{
    node->entry->left_open += calls;
}

static struct stw_dropped *dropped_in(struct stw_thread *thread)
{
    return &thread->dropped;
}

/* While a dropped call is open, every call must take the slow path. */
static void set_dropped_depth(struct stw_thread *thread, uint64_t depth)
{
    thread->dropped.depth = depth;
    stw_here.current->special &= (uint8_t)~STW_NODE_DROPPING;
    stw_here.current->special |= depth ? STW_NODE_DROPPING : 0;
    stw_here.guess = depth ? &stw_no_guess : &stw_here.current->first;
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
    if (!thread->dropped.depth)
        return stw_node_child(thread, parent, kind, name);
    thread->entry->dropped[thread->drop_reason]++;
    return NULL;
}

void *stw_stack_begin(enum stw_kind kind, const char *name)
{
    struct stw_thread *thread = stw_thread();
    struct stw_node *parent = stw_here.current;

    if (!thread)
        return NULL;
    if (nest_recurse(thread, kind, name))
        return parent;

    struct stw_node *node = find(thread, parent, kind, name);

    if (!node) {
        nest_drop(thread, kind, name);
        return &dropped_scope;
    }
    *stw_recent(thread, parent, name) = node;
    *stw_here.guess = (struct stw_guess){node, name};
    stw_enter(node);
    if (kind == STW_KIND_SAMPLED)
        stw_sampled_open(node);
    else
        stw_node_open(node, stw_ordering_read(&node->at_begin));
    return node;
}

static void close_innermost(struct stw_thread *thread, uint64_t now)
{
    struct stw_node *node = stw_here.current;

    (void)thread;
    stw_leave(node);
    if (node->kind == STW_KIND_SAMPLED)
        stw_sampled_close(node);
    else
        stw_node_close(node, now);
}

void stw_stack_end_all(void)
{
    nest_close_inside(stw_here.thread, NULL, stw_clock_ticks());
}

/* The nearest open region from `node` outward that is `scope`, or else has this name. */
static struct stw_node *nearest(struct stw_node *node, const void *scope, const char *name)
{
    while (scope && node && node != scope)
        node = node->parent;
    return node && node->parent ? nest_find(stw_here.thread, node, scope ? NULL : name) : NULL;
}

static void end_nearest(const void *scope, const char *name)
{
    struct stw_node *node = nearest(stw_here.current, scope, name);

    if (node) {
        /* The end of a recursive call needs no time. */
        nest_end(stw_here.thread, node,
                 node == stw_here.current && node->recursion ? 0 : stw_clock_ticks());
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

    node = thread ? stw_node_child(thread, thread->root, STW_KIND_STRAY, name ? name : "") : NULL;
    if (node)
        node->entry->phase += 2;
}

void stw_stack_end(const char *name)
{
    if (!stw_thread_if_any() || !nest_end_dropped(stw_here.thread, name))
        end_nearest(NULL, name);
}

void stw_stack_end_scope(void *scope)
{
    struct stw_thread *thread = stw_thread_if_any();

    if (scope != &dropped_scope) {
        if (scope)
            end_nearest(scope, ((const struct stw_node *)scope)->name);
    } else if (thread) {
        nest_end_dropped_step(thread);
        nest_end_dropped(thread, NULL);
    }
}

void stw_stack_step(const char *name)
{
    struct stw_thread *thread = name ? stw_thread() : stw_thread_if_any();

    if (!thread)
        return;

    struct stw_node *last = stw_here.current;
    bool follows = nest_step_follows(thread);
    struct stw_node *node =
        name ? find(thread, follows ? last->parent : last, STW_KIND_STEP, name) : NULL;
    uint64_t now = stw_clock_ticks();

    if (follows)
        close_innermost(thread, now);
    if (node) {
        *stw_here.guess = (struct stw_guess){node, name};
        stw_enter(node);
        stw_node_open(node, now);
    } else if (name) {
        nest_drop(thread, STW_KIND_STEP, name);
    }
}
