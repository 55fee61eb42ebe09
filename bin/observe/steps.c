#include "config.h"

#include "base/hash.h"
#include "observe/steps.h"
#include "observe/tree.h"
#include "os/os.h"
#include "util/cli.h"

/* An open call. */
struct frame {
    struct stw_row *region;
    uint64_t start_ns;
    int64_t recursion; /* direct recursive calls that are open inside it */
    bool is_step;
};

/* From this moment on, this region was the innermost. */
struct turn {
    uint64_t at_ns;
    struct stw_row *region;
};

/* A scope outlasts its end, since a program may be found to have begun in it. */
struct scope {
    uint64_t id;
    struct scope *hash_next;
    struct scope *next_open;
    struct scope *outer;
    struct stw_row *base; /* what its frames are inside */
    struct frame *frames;
    size_t depth;
    size_t floor;   /* 1 if its first frame is that of `stepwatch region`, which no call ends */
    size_t dropped; /* open calls that have no frame */
    struct turn *turns;
    size_t turn_count;
    uint64_t now_ns;  /* of its last call */
    uint64_t seen_ns; /* its process was alive then */
    int64_t open_inside;
    int pid;          /* 0 for the run's own */
    bool pid_is_ours; /* and not one of another PID namespace */
    bool closed;
};

static struct scope **chain_of(const struct steps *steps, uint64_t id)
{
    return &steps->table[stw_mix(id) & (steps->table_size - 1)];
}

static void insert(struct steps *steps, struct scope *scope)
{
    scope->hash_next = *chain_of(steps, scope->id);
    *chain_of(steps, scope->id) = scope;
}

static void grow_table(struct steps *steps)
{
    struct scope **old = steps->table;
    size_t old_size = steps->table_size;

    steps->table_size = old_size ? 2 * old_size : 8;
    steps->table = calloc(steps->table_size, sizeof(struct scope *));
    need(steps->table);
    for (size_t i = 0; i < old_size; i++) {
        for (struct scope *scope = old[i], *next; scope; scope = next) {
            next = scope->hash_next;
            insert(steps, scope);
        }
    }
    free(old);
}

static struct scope *add_scope(struct steps *steps, uint64_t id)
{
    struct scope *scope = malloc(sizeof *scope);

    need(scope);
    *scope = (struct scope){.id = id, .next_open = steps->open, .now_ns = steps->origin_ns};
    if (steps->count++ == steps->table_size)
        grow_table(steps);
    insert(steps, scope);
    return steps->open = scope;
}

static struct scope *find_scope(struct steps *steps, uint64_t id)
{
    id = id ? id : steps->top;
    if (!steps->count)
        add_scope(steps, steps->top);

    struct scope *scope = *chain_of(steps, id);

    while (scope && scope->id != id)
        scope = scope->hash_next;
    return scope;
}

static struct stw_row *innermost(const struct scope *scope)
{
    return scope->depth ? scope->frames[scope->depth - 1].region : scope->base;
}

static void note(struct steps *steps, enum stw_note_kind kind, const char *subject)
{
    need(stw_run_note(steps->run, kind, subject, 1));
}

static void widen(struct steps *steps, int64_t width)
{
    steps->width = width > steps->width ? width : steps->width;
}

static bool push(struct steps *steps, struct scope *scope, const char *name, bool is_step)
{
    struct stw_tree *tree = &steps->run->trees[STW_REGIONS];
    struct stw_row *parent = innermost(scope);

    if (parent && parent->depth >= STW_MAX_DEPTH) {
        note(steps, STW_NOTE_TOO_DEEP, NULL);
        return false;
    }
    if (tree->count >= STW_MAX_THREAD_REGIONS && !stw_tree_find(tree, parent, name)) {
        note(steps, STW_NOTE_TOO_MANY_STEPS, NULL);
        return false;
    }

    struct stw_row *region = stw_tree_add(tree, parent, name, scope->now_ns);

    need(region && STW_APPEND(scope->frames, scope->depth));
    scope->frames[scope->depth - 1] = (struct frame){region, scope->now_ns, 0, is_step};
    region->threads += !region->threads;
    steps->at_top |= !parent;
    widen(steps, 1 + scope->open_inside);
    for (const struct scope *outer = scope->outer; outer; outer = outer->outer)
        widen(steps, outer->open_inside);
    return true;
}

static void add_call(const struct steps *steps, struct stw_run *run, const struct scope *scope,
                     const struct frame *frame, uint64_t end_ns, bool finished)
{
    struct stw_row *region = run == steps->run ? frame->region : twin_region(run, frame->region);
    int64_t ns = end_ns > frame->start_ns ? (int64_t)(end_ns - frame->start_ns) : 0;

    need(stw_row_add_call(region, ns, finished));
    region->threads += !region->threads;
    region->unfinished += finished ? 0 : frame->recursion;
    if (!steps->most_events || run != steps->run)
        return;
    if (run->event_count >= steps->most_events) {
        need(stw_run_note(run, STW_NOTE_EVENTS_CUT, NULL, 1));
        return;
    }
    need(STW_APPEND(run->events, run->event_count));
    run->events[run->event_count - 1] = (struct stw_event){
        .region = region,
        .pid = run->pid,
        .thread = scope->pid,
        .start_ns = (int64_t)(frame->start_ns - steps->origin_ns),
        .length_ns = ns,
        .unfinished = !finished,
    };
}

static void pop(struct steps *steps, struct scope *scope, bool finished)
{
    add_call(steps, steps->run, scope, &scope->frames[--scope->depth], scope->now_ns, finished);
    if (steps->mirror)
        add_call(steps, steps->mirror, scope, &scope->frames[scope->depth], scope->now_ns,
                 finished);
}

/* Whether the innermost frame is one that calls may end, and of this kind. */
static bool is_in(const struct scope *scope, bool step)
{
    return scope->depth > scope->floor && scope->frames[scope->depth - 1].is_step == step;
}

static void begin(struct steps *steps, struct scope *scope, const char *name)
{
    if (is_in(scope, false) && !scope->dropped && strcmp(innermost(scope)->name, name) == 0) {
        struct frame *last = &scope->frames[scope->depth - 1];

        last->recursion++;
        last->region->recursive++;
        last->region->count++;
    } else {
        scope->dropped += !push(steps, scope, name, false);
    }
}

static void end(struct steps *steps, struct scope *scope, const char *name)
{
    size_t depth = scope->depth;

    if (scope->dropped) {
        scope->dropped--;
        return;
    }
    while (depth > scope->floor && name && strcmp(scope->frames[depth - 1].region->name, name) != 0)
        depth--;
    if (depth == scope->floor) {
        note(steps, STW_NOTE_END_WITHOUT_BEGIN, name);
        return;
    }
    while (scope->depth > depth) {
        struct frame *inner = &scope->frames[scope->depth - 1];

        inner->region->left_open += inner->is_step ? 0 : 1 + inner->recursion;
        pop(steps, scope, true);
    }
    if (scope->frames[depth - 1].recursion)
        scope->frames[depth - 1].recursion--;
    else
        pop(steps, scope, true);
}

static void step(struct steps *steps, struct scope *scope, const char *name)
{
    if (is_in(scope, true) && !scope->dropped)
        pop(steps, scope, true);
    if (name)
        push(steps, scope, name, true);
}

static void open_scope(struct steps *steps, const struct call *call, const char *name)
{
    struct scope *outer = find_scope(steps, call->outer);

    if (!outer || find_scope(steps, call->scope))
        return;

    struct scope *scope = add_scope(steps, call->scope);

    scope->outer = outer;
    scope->base = innermost(outer);
    scope->pid = call->pid;
    scope->pid_is_ours = call->pid_namespace == stw_os_pid_namespace();
    scope->now_ns = scope->seen_ns = call->at_ns > scope->now_ns ? call->at_ns : scope->now_ns;
    outer->open_inside++;
    if (!name || !push(steps, scope, name, false))
        return;

    /* Calls that overlap are summed, as those of threads are. */
    struct stw_row *region = scope->frames[0].region;
    int64_t overlapping = 0;

    scope->floor = 1;
    for (const struct scope *other = steps->open; other; other = other->next_open)
        overlapping += other->floor && other->frames[0].region == region;
    region->threads = overlapping > region->threads ? overlapping : region->threads;
}

/* A step needs no end of its own; a region did. */
static void close_scope(struct steps *steps, struct scope *scope, bool exited)
{
    struct scope **link = &steps->open;
    struct stw_row *own = scope->floor ? scope->frames[0].region : scope->base;

    while (scope->depth)
        pop(steps, scope, exited && !is_in(scope, false));
    free(scope->frames);
    scope->frames = NULL;
    scope->base = own;
    scope->closed = true;
    if (scope->outer)
        scope->outer->open_inside--;
    while (*link != scope)
        link = &(*link)->next_open;
    *link = scope->next_open;
}

bool steps_take(struct steps *steps, const struct call *call, const char *name)
{
    if (call->kind == CALL_OPEN) {
        open_scope(steps, call, name);
        return find_scope(steps, call->scope) != NULL;
    }

    struct scope *scope = find_scope(steps, call->scope);

    /* What a region left in the background belongs to the scope around it. */
    while (scope && scope->closed && call->kind < CALL_OPEN)
        scope = scope->outer;
    if (!scope || scope->closed)
        return false;
    scope->now_ns = call->at_ns > scope->now_ns ? call->at_ns : scope->now_ns;
    if (call->kind > CALL_OPEN) {
        close_scope(steps, scope, call->kind == CALL_CLOSE);
        return true;
    }
    if (call->kind == CALL_STEP)
        step(steps, scope, name);
    else if (call->kind == CALL_END)
        end(steps, scope, name);
    else if (name)
        begin(steps, scope, name);
    /* No program runs in the steps that lines of output make, and they may be millions. */
    if (call->pid) {
        need(STW_APPEND(scope->turns, scope->turn_count));
        scope->turns[scope->turn_count - 1] = (struct turn){scope->now_ns, innermost(scope)};
    }
    return true;
}

bool steps_place(struct steps *steps, uint64_t id, uint64_t at_ns, struct stw_row **region)
{
    const struct scope *scope = find_scope(steps, id);
    size_t low = 0;

    if (!scope)
        return false;
    for (size_t high = scope->turn_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (scope->turns[middle].at_ns <= at_ns)
            low = middle + 1;
        else
            high = middle;
    }
    if (low)
        *region = scope->turns[low - 1].region;
    else
        *region = scope->floor && !scope->closed ? scope->frames[0].region : scope->base;
    return true;
}

const char *steps_innermost(const struct steps *steps, uint64_t *start_ns)
{
    for (const struct scope *scope = steps->open; scope; scope = scope->next_open) {
        if (scope->id == steps->top && scope->depth) {
            *start_ns = scope->frames[scope->depth - 1].start_ns;
            return innermost(scope)->name;
        }
    }
    return NULL;
}

void steps_check_alive(struct steps *steps, uint64_t now_ns)
{
    for (struct scope *scope = steps->open; scope; scope = scope->next_open)
        if (scope->pid_is_ours && tree_is_alive(scope->pid))
            scope->seen_ns = now_ns;
}

struct stw_row *twin_region(struct stw_run *run, const struct stw_row *region)
{
    if (!region || !region->parent)
        return NULL;

    struct stw_row *twin = stw_tree_add(&run->trees[STW_REGIONS], twin_region(run, region->parent),
                                        region->name, region->order);

    need(twin);
    return twin;
}

void steps_add_open(const struct steps *steps, struct stw_run *run, uint64_t now_ns)
{
    for (const struct scope *scope = steps->open; scope; scope = scope->next_open) {
        bool lost = scope->pid && scope->seen_ns < now_ns;
        uint64_t last_ns = scope->seen_ns > scope->now_ns ? scope->seen_ns : scope->now_ns;

        for (size_t i = scope->depth; i-- > 0;) {
            add_call(steps, run, scope, &scope->frames[i], lost ? last_ns : now_ns, false);
            twin_region(run, scope->frames[i].region)->lower_bound |= lost;
        }
    }
    if (steps->width)
        run->trees[STW_REGIONS].root->threads += steps->width - !steps->at_top;
}

void steps_finish(struct steps *steps, enum call_kind kind, uint64_t at_ns)
{
    if (!steps->count)
        return;
    steps_take(steps, &(struct call){.kind = kind, .at_ns = at_ns}, NULL);
    steps_check_alive(steps, at_ns);
    steps_add_open(steps, steps->run, at_ns);
}

void steps_clear(struct steps *steps)
{
    for (size_t i = 0; i < steps->table_size; i++) {
        for (struct scope *scope = steps->table[i], *next; scope; scope = next) {
            next = scope->hash_next;
            free(scope->frames);
            free(scope->turns);
            free(scope);
        }
    }
    free(steps->table);
    *steps = (struct steps){0};
}
