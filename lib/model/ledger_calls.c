/* Turning the region entries of a ledger into calls and times. */
#include "config.h"

#include "model/ledger_reader.h"

void stw_ledger_add_event(struct reader *reader, const struct node *node, uint64_t start_ns,
                          int64_t length_ns, int64_t thread, bool unfinished)
{
    struct stw_run *run = reader->run;
    uint64_t since = start_ns - reader->fate->origin_ns;

    if (run->event_count >= reader->fate->most_events) {
        size_t at = run->event_count;

        note_events_cut(reader, 1);
        /* Where a program hung or died matters more than one finished call, which makes way. */
        while (unfinished && at && run->event_count - at < 4096 && run->events[at - 1].unfinished)
            at--;
        if (!unfinished || !at)
            return;
        run->events[at - 1] = run->events[--run->event_count];
    }
    need(reader, STW_APPEND(run->events, run->event_count));
    if (!reader->failed)
        run->events[run->event_count - 1] = (struct stw_event){
            .region = node->region,
            .pid = reader->header->pid,
            .thread = thread,
            .start_ns = since < ABSURD ? (int64_t)since : 0,
            .length_ns = length_ns,
            .on_device = node->entry->head.detail == STW_KIND_DEVICE,
            .unfinished = unfinished,
        };
}

/* Open calls lasted at least until the last sign of life in any thread. */
static void find_end(struct reader *reader)
{
    uint64_t exited = reader->header->exited_ns;
    bool has_exited = exited && exited - reader->calibration.anchor.ns <= reader->age_ns;

    reader->end_is_exact = has_exited || reader->fate->exact;
    reader->end_ns = has_exited ? exited : reader->fate->until_ns;
    for (size_t i = 0; i < reader->node_count; i++) {
        const struct stw_region_entry *entry = reader->nodes[i].entry;

        if (!entry || is_span(entry) || !entry->start)
            continue;

        bool parked = entry->phase % 2 == 0 && entry->head.detail != STW_KIND_SAMPLED;
        uint64_t seen = moment_of(
            reader, entry->start + (parked ? entry->slot[entry->phase / 2 % 2].parked : 0));

        reader->end_ns = seen > reader->end_ns ? seen : reader->end_ns;
    }
}

static void note_jumps(struct reader *reader, const struct node *node, uint64_t calls)
{
    node->region->lower_bound |= calls > 0;
    note(reader, STW_NOTE_CLOCK_JUMP, node->region->name, calls);
}

/* Adds the finished calls to the region's times, and returns their total. */
static int64_t add_finished(struct reader *reader, const struct node *node)
{
    const struct stw_region_entry *entry = node->entry;
    struct stw_times *times = times_of(node);
    uint64_t calls = entry->phase / 2;
    uint64_t jumped = entry->jumped;
    int64_t total = 0;

    if (entry->min <= entry->max)
        stw_times_widen(times, to_ns(reader, entry, entry->min), to_ns(reader, entry, entry->max));
    times->partial |= entry->buckets_lost != 0;
    if (entry->head.detail == STW_KIND_SAMPLED) {
        total = node->total_ns;
        jumped = 0;
    } else if (calls) {
        struct stw_slot slot = entry->slot[calls % 2];
        uint64_t parked = stw_is_reordering(slot.parked) ? 0 : slot.parked;
        /* The process may have been half way through folding the parked call in. */
        bool folded = node->bucketed + jumped >= calls;

        if (is_plausible(reader, entry, parked)) {
            int64_t ns = to_ns(reader, entry, parked);

            stw_times_widen(times, ns, ns);
            need(reader, folded || stw_times_add_bucket(times, ns, 1));
            slot.before += parked;
        } else {
            jumped += !folded;
        }
        total = to_ns(reader, entry, slot.before);
    }
    jumped = jumped < calls ? jumped : calls;
    note_jumps(reader, node, jumped);
    times->count = stw_sum(times->count, (int64_t)(calls - jumped));
    times->total_ns = stw_sum(times->total_ns, total);
    return total;
}

/* The time of the open call so far. */
static int64_t add_open(struct reader *reader, const struct node *node)
{
    uint64_t start = node->entry->start ? moment_of(reader, node->entry->start) : 0;
    int64_t ns = start && reader->end_ns - start < ABSURD ? (int64_t)(reader->end_ns - start) : 0;

    node->region->lower_bound |= !start || !reader->end_is_exact;
    if (start && reader->fate->most_events)
        stw_ledger_add_event(reader, node, start, ns, reader->nodes[node->tree].thread_id, true);
    return ns;
}

static void add_calls(struct reader *reader, struct node *node)
{
    const struct stw_region_entry *entry = node->entry;
    struct stw_row *region = node->region;
    uint64_t finished = entry->phase / 2;
    uint64_t pending = entry->launched > finished ? entry->launched - finished : 0;
    uint64_t open = entry->phase % 2;
    int64_t total = add_finished(reader, node);

    if (entry->head.detail == STW_KIND_DEVICE) {
        region->device_lost = stw_sum(region->device_lost, (int64_t)pending);
        return;
    }
    if (open)
        total = stw_sum(total, add_open(reader, node));
    /* Slow calls that the sample missed show in the regions inside them, and belong in the mean. */
    if (!open && entry->head.detail == STW_KIND_SAMPLED && total < node->children_ns)
        region->times.total_ns = stw_sum(region->times.total_ns, node->children_ns - total);
    /* Where part of its time is unknown, a region lasted at least as long as those inside it. */
    if ((region->lower_bound || entry->head.detail == STW_KIND_SAMPLED) &&
        total < node->children_ns)
        total = node->children_ns;
    region->count = stw_sum(region->count, (int64_t)(finished + open + pending + entry->recursive));
    region->unfinished =
        stw_sum(region->unfinished, (int64_t)(open + open * entry->open_depth + pending));
    region->recursive = stw_sum(region->recursive, (int64_t)entry->recursive);
    region->left_open = stw_sum(region->left_open, (int64_t)entry->left_open);
    region->total_ns = stw_sum(region->total_ns, total);
    region->lower_bound |= pending > 0;
    region->estimated |= entry->head.detail == STW_KIND_SAMPLED;
    node->total_ns = total;
}

/* The time of all finished calls of a sampled region, from those that were timed. */
static int64_t estimate(const struct reader *reader, const struct stw_region_entry *entry)
{
    uint64_t calls = entry->phase / 2;

    if (entry->sample.total <= 0 || !entry->sample.weight)
        return 0;

    double ticks = (double)entry->sample.total / (double)entry->sample.weight * (double)calls;
    int64_t ns = to_ns(reader, entry, ticks < (double)ABSURD ? (uint64_t)ticks : ABSURD);

    return (uint64_t)ns < reader->age_ns ? ns : (int64_t)reader->age_ns;
}

/* The most time that a node can have taken, where that is known from its own clock readings. */
static int64_t known_ns(const struct reader *reader, const struct node *node)
{
    const struct stw_region_entry *entry = node->entry;

    if (!entry)
        return reader->end_is_exact && reader->end_ns - reader->header->started_ns < ABSURD
                   ? (int64_t)(reader->end_ns - reader->header->started_ns)
                   : INT64_MAX;
    if (entry->head.detail == STW_KIND_SAMPLED || entry->phase % 2 || entry->jumped)
        return INT64_MAX;

    struct stw_slot slot = entry->slot[entry->phase / 2 % 2];

    return to_ns(reader, entry, slot.before + slot.parked);
}

static bool is_sampled(const struct node *node)
{
    return node->entry && node->entry->head.detail == STW_KIND_SAMPLED;
}

struct use {
    struct stw_row *region;
    uint32_t tree;
    int64_t threads;
};

static int by_place_then_most(const void *first, const void *second)
{
    const struct use *a = first;
    const struct use *b = second;

    if (a->tree != b->tree)
        return a->tree < b->tree ? -1 : 1;
    if (a->region != b->region)
        return (uintptr_t)a->region < (uintptr_t)b->region ? -1 : 1;
    return (a->threads < b->threads) - (a->threads > b->threads);
}

/* A name used as a step and as a scope has two nodes in a tree, but is still one thread's. */
static void add_threads(struct reader *reader)
{
    struct use *uses = calloc(reader->node_count + 1, sizeof *uses);
    size_t count = 0;

    need(reader, uses);
    if (!uses)
        return;
    for (size_t i = 0; i < reader->node_count; i++) {
        const struct node *node = &reader->nodes[i];

        if (node->entry && node->entry->head.detail != STW_KIND_DEVICE)
            uses[count++] = (struct use){node->region, node->tree, (int64_t)node->entry->threads};
    }
    qsort(uses, count, sizeof *uses, by_place_then_most);
    for (size_t i = 0; i < count; i++)
        if (!i || uses[i].tree != uses[i - 1].tree || uses[i].region != uses[i - 1].region)
            uses[i].region->threads = stw_sum(uses[i].region->threads, uses[i].threads);
    free(uses);
}

void stw_ledger_add_calls(struct reader *reader)
{
    find_end(reader);
    add_threads(reader);
    for (size_t i = 0; i < reader->node_count; i++) {
        struct node *node = &reader->nodes[i];
        struct node *parent = &reader->nodes[node->parent];

        if (is_sampled(node)) {
            node->total_ns = estimate(reader, node->entry);
            parent->guessed_ns = stw_sum(parent->guessed_ns, node->total_ns);
        }
    }
    /* Children come after their parents, so this meets them first. */
    for (size_t i = reader->node_count; i-- > 0;) {
        struct node *node = &reader->nodes[i];
        struct node *parent = &reader->nodes[node->parent];

        if (!node->entry)
            continue;
        /* Estimates that add up to more than the time around them are known to be too high. */
        if (is_sampled(node) && parent->guessed_ns > known_ns(reader, parent))
            node->total_ns = (int64_t)((double)node->total_ns / (double)parent->guessed_ns *
                                       (double)known_ns(reader, parent));
        add_calls(reader, node);
        if (!is_span(node->entry))
            parent->children_ns = stw_sum(parent->children_ns, node->total_ns);
    }
}
