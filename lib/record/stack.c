/* A thread's stack of open regions: first calls, recursion, mismatched ends and dropped calls. */
#include "config.h"

#include <string.h>

#include "record/openmp.h"

typedef struct stw_thread call_stack;
typedef struct stw_node open_call;

#include "ledger/nesting.h"

/* The scope of a dropped call. Like any node's address, it is even. */
static int dropped_scope;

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

void stw_stack_set_recursion(struct stw_node *node, uint64_t depth)
{
    set_recursion(node, depth);
}

/* Counts a call as dropped if it begins inside one that is. */
static bool is_dropped(struct stw_thread *thread)
{
    if (thread->dropped.depth)
        thread->entry->dropped[thread->drop_reason]++;
    return thread->dropped.depth != 0;
}

/* The node for a call inside `parent`, or NULL if the call is dropped. */
static struct stw_node *find(struct stw_thread *thread, struct stw_node *parent, enum stw_kind kind,
                             const char *name)
{
    if (is_dropped(thread))
        return NULL;
    return parent->parent ? stw_node_child(thread, parent, kind, name)
                          : stw_node_under(thread, parent, stw_openmp_target(), false, kind, name);
}

static void *open_node(struct stw_thread *thread, struct stw_node *node, enum stw_kind kind,
                       const char *name)
{
    if (!node) {
        nest_drop(thread, kind, name);
        return &dropped_scope;
    }
    stw_openmp_opened(node);
    stw_enter(node);
    if (kind == STW_KIND_SAMPLED)
        stw_sampled_open(node);
    else
        stw_node_open(node, stw_ordering_read(&node->at_begin));
    /* Each scope of such a node needs a stw_call, so the next begin must not be a plain one. */
    if (stw_was_cut(node))
        stw_ordering_probe_next(&node->at_begin);
    return node;
}

void *stw_stack_begin(enum stw_kind kind, const char *name)
{
    struct stw_thread *thread = stw_thread();

    if (!thread)
        return NULL;
    stw_notice_ends_elsewhere(thread);

    struct stw_node *parent = stw_here.current;

    if (nest_recurse(thread, kind, name))
        return parent;

    struct stw_node *node = find(thread, parent, kind, name);

    if (node) {
        *stw_recent(thread, parent, name) = node;
        *stw_here.guess = (struct stw_guess){node, name};
    }
    return open_node(thread, node, kind, name);
}

/* Whether a call under `target` would be in the same row as the innermost one. */
static bool is_same_row(struct stw_thread *thread, const struct stw_node *target, const char *name)
{
    const struct stw_node *inner = stw_here.current;

    if (!inner->parent || !name || strcmp(inner->name, name) != 0)
        return false;

    const struct stw_node *mirror = stw_node_mirror(thread, target);

    return mirror == stw_node_mirror(thread, stw_shown_parent(inner)) ||
           mirror == stw_node_mirror(thread, inner);
}

void *stw_stack_begin_under(struct stw_node *target, const char *name)
{
    struct stw_thread *thread = stw_thread();

    if (!thread)
        return NULL;
    stw_notice_ends_elsewhere(thread);

    struct stw_node *parent = stw_here.current;

    if (is_same_row(thread, target, name))
        return stw_stack_begin(STW_KIND_REGION, name);

    struct stw_node *node =
        is_dropped(thread) ? NULL
                           : stw_node_under(thread, parent, target, true, STW_KIND_REGION, name);

    if (node)
        *stw_recent_under(thread, parent, target, name) = node;
    return open_node(thread, node, STW_KIND_REGION, name);
}

void stw_stack_cancel(void)
{
    struct stw_node *node = stw_here.current;

    node->entry->was_cut = 1;
    node->entry->start = 0;
    node->entry->phase--;
    stw_leave(node);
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

void stw_stack_close_inside(struct stw_node *outer, uint64_t now)
{
    struct stw_thread *thread = stw_here.thread;

    if (thread->dropped.depth)
        set_dropped_depth(thread, 0);
    for (struct stw_node *node; (node = stw_here.current) != outer;)
        if (!node->scoped || !stw_scope_cut(now))
            nest_close_inside(thread, next_outward(thread, node), now);
}

void stw_stack_end_all(void)
{
    stw_stack_close_inside(stw_here.thread->root, stw_clock_ticks());
}

/* The nearest open region from `node` outward that is `scope`, or else has this name. */
static struct stw_node *nearest(struct stw_node *node, const void *scope, const char *name)
{
    while (scope && node && node != scope)
        node = node->parent;
    return node && node->parent ? nest_find(stw_here.thread, node, scope ? NULL : name) : NULL;
}

bool stw_stack_is_dropped(const void *scope)
{
    return scope == &dropped_scope;
}

bool stw_stack_holds(const struct stw_node *node)
{
    return nearest(stw_here.current, node, NULL) != NULL;
}

static void end_nearest(const void *scope, const char *name)
{
    if (stw_here.thread)
        stw_notice_ends_elsewhere(stw_here.thread);

    struct stw_node *node = nearest(stw_here.current, scope, name);

    if (node) {
        /* The end of a recursive call needs no time. */
        uint64_t now = node == stw_here.current && node->recursion ? 0 : stw_clock_ticks();

        stw_stack_close_inside(node, now);
        nest_end(stw_here.thread, node, now);
        node->scopes -= node->scopes > node->recursion;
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
    stw_notice_ends_elsewhere(thread);

    struct stw_node *last = stw_here.current;
    bool follows = nest_step_follows(thread);
    struct stw_node *node =
        name ? find(thread, follows ? last->parent : last, STW_KIND_STEP, name) : NULL;
    uint64_t now = stw_clock_ticks();

    if (follows)
        close_innermost(thread, now);
    if (node) {
        *stw_here.guess = (struct stw_guess){node, name};
        stw_openmp_opened(node);
        stw_enter(node);
        stw_node_open(node, now);
    } else if (name) {
        nest_drop(thread, STW_KIND_STEP, name);
    }
}
