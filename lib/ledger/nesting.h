/* The rules by which calls nest, for a thread of the library and a scope of a script alike.
 *
 * - A begin inside an open call of the same name and kind is a recursive call of that one.
 * - An end closes the nearest open call of its name, or the innermost if it has no name, and all
 *   that is open inside that. Regions closed so were "left open"; a step needs no end of its own.
 * - A step ends the step before it, if that is the innermost call.
 * - Whatever begins inside a dropped call is dropped too.
 *
 * The file that includes this first defines the types `call_stack` and `open_call`. An open_call
 * has the members `kind` and `recursion`. It then defines the functions that are declared here. */
#ifndef STW_NESTING_H
#define STW_NESTING_H

#include <string.h>

#include "base/hash.h"
#include "ledger/dropped.h"
#include "ledger/layout.h"

/* The call around this one, or the innermost for NULL. NULL if an end cannot reach one. */
static open_call *next_outward(call_stack *, open_call *);
static const char *name_of(const open_call *);
static void count_recursive(open_call *);
static void count_left_open(open_call *, uint64_t calls);
static void set_recursion(open_call *, uint64_t depth);
static void close_innermost(call_stack *, uint64_t now);
static struct stw_dropped *dropped_in(call_stack *);
static void set_dropped_depth(call_stack *, uint64_t depth);

static inline uint32_t dropped_key(const char *name, bool is_step)
{
    return (name ? stw_hash(0, name, strlen(name)) : 0) << 1 | is_step;
}

/* Takes a begin as a recursive call if it is one, and returns whether it is. */
static inline bool nest_recurse(call_stack *stack, enum stw_kind kind, const char *name)
{
    open_call *call = next_outward(stack, NULL);

    if (!call || call->kind != kind || !name || dropped_in(stack)->depth ||
        strcmp(name_of(call), name) != 0)
        return false;
    count_recursive(call);
    set_recursion(call, call->recursion + 1);
    return true;
}

/* Opens a call that cannot be recorded. */
static inline void nest_drop(call_stack *stack, enum stw_kind kind, const char *name)
{
    struct stw_dropped *dropped = dropped_in(stack);

    if (dropped->depth < STW_NAMED_DROPS)
        dropped->calls[dropped->depth] = dropped_key(name, kind == STW_KIND_STEP);
    set_dropped_depth(stack, dropped->depth + 1);
}

/* Closes the nearest dropped call of this name, and returns whether there was one. */
static inline bool nest_end_dropped(call_stack *stack, const char *name)
{
    const struct stw_dropped *dropped = dropped_in(stack);
    uint64_t depth = dropped->depth;

    if (name && depth && depth <= STW_NAMED_DROPS)
        for (uint32_t key = dropped_key(name, true);
             depth && (dropped->calls[depth - 1] | 1) != key;)
            depth--;
    if (depth)
        set_dropped_depth(stack, depth - 1);
    return depth != 0;
}

/* Closes the innermost dropped call if it is a step. */
static inline void nest_end_dropped_step(call_stack *stack)
{
    const struct stw_dropped *dropped = dropped_in(stack);

    if (dropped->depth && dropped->depth <= STW_NAMED_DROPS &&
        dropped->calls[dropped->depth - 1] & 1)
        set_dropped_depth(stack, dropped->depth - 1);
}

/* The nearest call from `call` outward that has this name, or any name if that is NULL. */
static inline open_call *nest_find(call_stack *stack, open_call *call, const char *name)
{
    while (call && name && strcmp(name_of(call), name) != 0)
        call = next_outward(stack, call);
    return call;
}

/* Closes all that is open inside `outer`, or all there is if that is NULL. */
static inline void nest_close_inside(call_stack *stack, const open_call *outer, uint64_t now)
{
    if (dropped_in(stack)->depth)
        set_dropped_depth(stack, 0);
    for (open_call *call; (call = next_outward(stack, NULL)) != outer;
         close_innermost(stack, now)) {
        if (call->kind != STW_KIND_STEP)
            count_left_open(call, 1 + call->recursion);
        set_recursion(call, 0);
    }
}

static inline void nest_end(call_stack *stack, open_call *call, uint64_t now)
{
    nest_close_inside(stack, call, now);
    if (call->recursion)
        set_recursion(call, call->recursion - 1);
    else
        close_innermost(stack, now);
}

/* Makes way for a step. Returns whether the innermost call is a step that the caller must close. */
static inline bool nest_step_follows(call_stack *stack)
{
    const open_call *call = next_outward(stack, NULL);

    nest_end_dropped_step(stack);
    return call && call->kind == STW_KIND_STEP && !dropped_in(stack)->depth;
}

#endif
