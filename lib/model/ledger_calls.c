/* Turning the region entries of a ledger into calls and times. */
#include "config.h"

#include "model/ledger_reader.h"

void stw_ledger_add_event(struct reader *reader, const struct node *node, uint64_t start_ns,
                          int64_t length_ns, int64_t thread, bool unfinished)
{
    struct stw_run *run = reader->run;
    uint64_t since = start_ns - reader->observed->origin_ns;

    if (run->event_count >= reader->observed->most_events) {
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
            .on_device = is_on_device(node->entry),
            .unfinished = unfinished,
        };
}

/* Open calls lasted at least until the last sign of life in any thread. */
static void find_end(struct reader *reader)
{
    uint64_t exited = reader->header->exited_ns;
    bool has_exited = exited && exited - reader->calibration.anchor.ns <= reader->age_ns;

    reader->end_is_exact = has_exited || reader->observed->exact;
    reader->end_ns = has_exited ? exited : reader->observed->until_ns;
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

int64_t stw_ledger_open_ns(const struct reader *reader, const struct node *node)
{
    const struct stw_region_entry *entry = node->entry;
    uint64_t start = entry->start ? moment_of(reader, entry->start) : 0;

    if (entry->phase % 2 == 0)
        return 0;
    if (start)
        return reader->end_ns - start < ABSURD ? (int64_t)(reader->end_ns - start) : 0;
    /* After an unnoticed death, the looks at a sampled region go on finding the call open. */
    return node->sampling && node->sampling->open_phase == entry->phase && reader->end_is_exact
               ? (int64_t)node->sampling->open_call_ns
               : 0;
}

static int64_t add_open(struct reader *reader, const struct node *node)
{
    uint64_t start = node->entry->start ? moment_of(reader, node->entry->start) : 0;
    int64_t ns = stw_ledger_open_ns(reader, node);

    node->region->lower_bound |= !start || !reader->end_is_exact;
    if (start && reader->observed->most_events)
        stw_ledger_add_event(reader, node, start, ns, reader->nodes[node->tree].thread_id, true);
    return ns;
}

/* Marks the row if reading the clock takes a quarter or more of its mean call. Most calls of a
 * sampled region are only counted, which takes about a quarter of a read. */
static void mark_if_too_short(const struct reader *reader, const struct node *node)
{
    struct stw_row *row = node->region;
    double read_ns = reader->nodes[node->tree].read_ticks * reader->calibration.ns_per_tick;

    row->too_short = row->times.count && !row->unfinished && !row->lower_bound &&
                     stw_times_mean(&row->times) < (is_sampled(node) ? 1 : 4) * read_ns;
}

static void add_calls(struct reader *reader, struct node *node)
{
    const struct stw_region_entry *entry = node->entry;
    struct stw_row *region = node->region;
    uint64_t finished = entry->phase / 2;
    uint64_t pending = entry->launched > finished ? entry->launched - finished : 0;
    uint64_t open = entry->phase % 2;
    int64_t total = add_finished(reader, node);

    if (entry->head.detail == STW_KIND_COMMAND)
        region->count = stw_sum(region->count, (int64_t)(finished + pending));
    if (is_on_device(entry)) {
        region->device_lost = stw_sum(region->device_lost, (int64_t)pending);
        return;
    }
    if (open)
        total = stw_sum(total, add_open(reader, node));
    /* Where part of its time is unknown, a region lasted at least as long as those inside it. */
    if ((region->lower_bound || is_sampled(node)) && total < node->children_ns)
        total = node->children_ns;
    region->count = stw_sum(region->count, (int64_t)(finished + open + pending + entry->recursive));
    region->unfinished =
        stw_sum(region->unfinished, (int64_t)(open + open * entry->open_depth + pending));
    region->recursive = stw_sum(region->recursive, (int64_t)entry->recursive);
    region->left_open = stw_sum(region->left_open, (int64_t)entry->left_open);
    region->total_ns = stw_sum(region->total_ns, total);
    region->lower_bound |= pending > 0;
    region->estimated |= entry->head.detail == STW_KIND_SAMPLED;
    if (entry->head.detail == STW_KIND_MPI)
        region->mpi_ns = stw_sum(region->mpi_ns, total);
    node->total_ns = total;
    mark_if_too_short(reader, node);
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

        if (node->entry && !is_on_device(node->entry))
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
    stw_ledger_estimate(reader);
    /* Children come after their parents, so this meets them first. */
    for (size_t i = reader->node_count; i-- > 0;) {
        struct node *node = &reader->nodes[i];
        struct node *parent = &reader->nodes[node->parent];

        if (!node->entry)
            continue;
        add_calls(reader, node);
        if (!is_span(node->entry))
            parent->children_ns = stw_sum(parent->children_ns, node->total_ns);
    }
}
