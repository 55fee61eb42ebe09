#include "config.h"

#include <math.h>
#include <string.h>

#include "report/ledger_read.h"

/* No count or time in a ledger comes near this. */
#define ABSURD (UINT64_C(1) << 61)

/* A tree or region entry, and what is known of it so far. */
struct node {
    uint32_t offset;
    uint32_t parent; /* an index; a tree has none */
    uint32_t depth;
    const struct stw_region_entry *entry; /* NULL for a tree */
    struct stw_region *region;
    uint64_t bucketed;   /* calls in its histogram blocks */
    int64_t children_ns; /* the time that is certain to lie inside it */
    int64_t guessed_ns;  /* and the estimates of its sampled children */
    int64_t total_ns;
    int64_t thread_id; /* for a tree: of the last thread that left events */
};

struct reader {
    const char *data;
    size_t size;
    const struct stw_ledger_header *header;
    const struct stw_fate *fate;
    struct stw_run *run;
    struct stw_region *under;
    struct stw_calibration calibration;
    uint64_t age_ns; /* nothing in the ledger can have taken longer */
    uint64_t end_ns; /* when open calls ended */
    bool end_is_exact;
    struct node *nodes;
    size_t node_count;
    int64_t damaged;
    bool failed;
};

const struct stw_ledger_header *stw_ledger_header(const void *data, size_t size)
{
    const struct stw_ledger_header *header = data;

    if (size < sizeof *header || header->magic != STW_LEDGER_MAGIC || header->pid < 0 ||
        header->version != STW_LEDGER_VERSION || !memchr(header->clock, 0, sizeof header->clock))
        return NULL;
    return header->calibration.ns_per_tick > 1e-3 && header->calibration.ns_per_tick < 1e7 ? header
                                                                                           : NULL;
}

static void need(struct reader *reader, bool done)
{
    reader->failed |= !done;
}

static void note(struct reader *reader, const char *kind, const char *subject, const char *text,
                 uint64_t count)
{
    if (count < ABSURD)
        need(reader, stw_run_note(reader->run, kind, subject, text, (int64_t)count));
    else
        reader->damaged++;
}

static void note_events_cut(struct reader *reader, uint64_t count)
{
    note(reader, "events_cut", NULL, "calls past the trace limit are in the totals alone", count);
}

static bool is_span(const struct stw_region_entry *entry)
{
    return entry->head.detail >= STW_KIND_SPAN;
}

static int64_t to_ns(const struct reader *reader, const struct stw_region_entry *entry,
                     uint64_t length)
{
    double ns = (double)length * (is_span(entry) ? 1 : reader->calibration.ns_per_tick) + 0.5;

    return (int64_t)(ns < (double)ABSURD ? ns : (double)ABSURD);
}

/* Whether a call can have taken this long. A span may have begun before the ledger did. */
static bool is_plausible(const struct reader *reader, const struct stw_region_entry *entry,
                         uint64_t length)
{
    return (uint64_t)to_ns(reader, entry, length) <= (is_span(entry) ? ABSURD - 1 : reader->age_ns);
}

/* The system clock's time at a reading of the ledger's clock, or 0 if it cannot be one. */
static uint64_t moment_of(const struct reader *reader, uint64_t ticks)
{
    const struct stw_calibration *calibration = &reader->calibration;
    double ns = (double)(ticks - calibration->anchor.ticks) * calibration->ns_per_tick;

    return ns <= (double)reader->age_ns ? calibration->anchor.ns + (uint64_t)ns : 0;
}

static struct node *find_node(const struct reader *reader, uint32_t offset)
{
    size_t low = 0;

    for (size_t high = reader->node_count; low < high;) {
        size_t middle = low + (high - low) / 2;

        if (reader->nodes[middle].offset == offset)
            return &reader->nodes[middle];
        if (reader->nodes[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* The string that starts `at` bytes into the entry, or NULL if it does not end there. */
static const char *text_in(const struct stw_entry *head, size_t at)
{
    const char *text = (const char *)head + at;

    return at < head->size && memchr(text, 0, head->size - at) ? text : NULL;
}

static struct stw_times *times_of(const struct node *node)
{
    return node->entry->head.detail == STW_KIND_DEVICE ? &node->region->device
                                                       : &node->region->times;
}

static bool read_tree(struct reader *reader, const struct stw_entry *head)
{
    static const struct {
        const char *kind;
        const char *text;
    } drops[] = {
        [STW_DROP_DEPTH] = {"too_deep", "dropped calls nested more than 512 deep"},
        [STW_DROP_REGIONS] = {"too_many_regions", "dropped calls past 250,000 regions in a thread"},
        [STW_DROP_NAME] = {"bad_name", "dropped calls with no name or one over 16,384 bytes"},
        [STW_DROP_ROOM] = {"no_room", "dropped calls for lack of room in the ledger"},
        [STW_DROP_WORK] = {"work_dropped", "dropped work that could not be credited"},
    };
    const struct stw_tree_entry *tree = (const void *)head;

    if (head->size < sizeof *tree || tree->threads >= ABSURD)
        return false;

    struct node *node = STW_APPEND(reader->nodes, reader->node_count);

    need(reader, node);
    if (!node)
        return true;
    node->offset = (uint32_t)((const char *)head - reader->data);
    node->region = reader->under;
    node->thread_id = reader->header->pid;
    if (!reader->under->parent)
        reader->under->threads = stw_sum(reader->under->threads, (int64_t)tree->threads);
    for (size_t i = 0; i < STW_COUNT(drops); i++)
        note(reader, drops[i].kind, NULL, drops[i].text, tree->dropped[i]);
    note_events_cut(reader, tree->dropped[STW_DROP_EVENTS]);
    return true;
}

static bool is_sound(const struct reader *reader, const struct stw_region_entry *entry)
{
    uint64_t counts = entry->phase | entry->recursive | entry->left_open | entry->jumped |
                      entry->launched | entry->threads;
    bool has_slots = entry->head.detail != STW_KIND_SAMPLED;

    return entry->head.detail < STW_KINDS && counts < ABSURD &&
           entry->open_depth <= entry->recursive && is_plausible(reader, entry, entry->max) &&
           (!has_slots || is_plausible(reader, entry, entry->slot[entry->phase / 2 % 2].before));
}

static bool read_region(struct reader *reader, const struct stw_entry *head,
                        const struct node *parent)
{
    const struct stw_region_entry *entry = (const void *)head;
    const char *name = text_in(head, offsetof(struct stw_region_entry, name));

    if (!name || !is_sound(reader, entry) || parent->depth > STW_MAX_DEPTH ||
        (head->detail == STW_KIND_DEVICE && !parent->entry))
        return false;
    if (head->detail == STW_KIND_STRAY) {
        note(reader, "end_without_begin", *name ? name : NULL, "ignored an end with no begin",
             entry->phase / 2);
        return true;
    }
    if (head->detail == STW_KIND_UNTIMED) {
        note(reader, "no_device_time", name, "no device time", entry->phase / 2);
        return true;
    }
    /* The process died between making the region and opening it. */
    if (!entry->phase && !entry->launched)
        return true;

    struct node made = {
        .offset = (uint32_t)((const char *)head - reader->data),
        .parent = (uint32_t)(parent - reader->nodes),
        .depth = parent->depth + 1,
        .entry = entry,
        .region = head->detail == STW_KIND_DEVICE
                      ? parent->region
                      : stw_tree_add(&reader->run->regions, parent->region, name, entry->first_ns),
    };

    need(reader, made.region && STW_APPEND(reader->nodes, reader->node_count));
    if (!reader->failed)
        reader->nodes[reader->node_count - 1] = made;
    return true;
}

static bool read_buckets(struct reader *reader, const struct stw_entry *head, struct node *node)
{
    const struct stw_buckets_entry *block = (const void *)head;

    if (head->size < sizeof *block || head->detail >= STW_BLOCKS || !node->entry)
        return false;
    for (unsigned i = 0; i < STW_BLOCK_BUCKETS; i++) {
        unsigned bucket = head->detail * STW_BLOCK_BUCKETS + i;

        if (!block->counts[i])
            continue;
        if (block->counts[i] >= ABSURD || bucket > stw_bucket_of(ABSURD)) {
            times_of(node)->partial = true;
            return false;
        }
        node->bucketed += block->counts[i];
        need(reader, stw_times_add_bucket(times_of(node),
                                          to_ns(reader, node->entry, stw_bucket_middle(bucket)),
                                          (int64_t)block->counts[i]));
    }
    return true;
}

static bool read_work(struct reader *reader, const struct stw_entry *head, const struct node *node)
{
    const struct stw_work_entry *work = (const void *)head;
    const char *unit = text_in(head, offsetof(struct stw_work_entry, unit));

    if (!unit || !isfinite(work->amount))
        return false;
    need(reader, stw_region_add_work(node->region, work->amount, unit));
    return true;
}

static bool read_measurement(struct reader *reader, const struct stw_entry *head)
{
    const struct stw_measurement_entry *entry = (const void *)head;
    size_t at = offsetof(struct stw_measurement_entry, text);
    const char *name = text_in(head, at);
    const char *unit = name ? text_in(head, at + strlen(name) + 1) : NULL;

    if (!unit || (entry->figures.calls | entry->figures.samples) >= ABSURD)
        return false;

    struct stw_measurement *made =
        STW_APPEND(reader->run->measurements, reader->run->measurement_count);

    if (made)
        *made = (struct stw_measurement){strdup(name), strdup(unit), entry->figures};
    need(reader, made && made->name && made->unit);
    return true;
}

static void add_event(struct reader *reader, const struct node *node, uint64_t start_ns,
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

static bool read_events(struct reader *reader, const struct stw_entry *head, struct node *tree)
{
    const struct stw_events_entry *entry = (const void *)head;

    if (head->size < sizeof *entry || entry->thread_id >= ABSURD)
        return false;
    tree->thread_id = (int64_t)entry->thread_id;
    for (size_t i = 0; i < (head->size - sizeof *entry) / sizeof *entry->events; i++) {
        const struct stw_ledger_event *event = &entry->events[i];
        const struct node *node = find_node(reader, event->region);

        if (!node || !node->entry)
            continue;

        uint64_t start = is_span(node->entry) ? event->start : moment_of(reader, event->start);
        uint64_t length = stw_is_reordering(event->length) ? 0 : event->length;
        int64_t ns = to_ns(reader, node->entry, length);
        bool on_device = node->entry->head.detail == STW_KIND_DEVICE;

        if (!start || !is_plausible(reader, node->entry, length))
            continue;
        /* Both ends are rounded alike, so that calls that touch do not overlap. */
        if (!is_span(node->entry) && moment_of(reader, event->start + length))
            ns = (int64_t)(moment_of(reader, event->start + length) - start);
        add_event(reader, node, start, ns, on_device ? event->lane : tree->thread_id, false);
    }
    return true;
}

static bool read_entry(struct reader *reader, const struct stw_entry *head)
{
    if (head->tag == STW_TAG_TREE)
        return read_tree(reader, head);

    struct node *parent = find_node(reader, head->parent);

    if (!parent)
        return false;
    switch (head->tag) {
    case STW_TAG_REGION:
        return read_region(reader, head, parent);
    case STW_TAG_BUCKETS:
        return read_buckets(reader, head, parent);
    case STW_TAG_WORK:
        return read_work(reader, head, parent);
    case STW_TAG_MEASUREMENT:
        return read_measurement(reader, head);
    case STW_TAG_EVENTS:
        return read_events(reader, head, parent);
    default:
        return false;
    }
}

/* Events are read in a pass of their own, as they may name a region that comes after them. */
static void read_entries(struct reader *reader, bool events)
{
    size_t at = sizeof *reader->header;

    while (!reader->failed && reader->size - at >= sizeof(struct stw_entry)) {
        const struct stw_entry *head = (const void *)(reader->data + at);
        bool whole = head->size && head->size % STW_LEDGER_CELL == 0 &&
                     head->size <= reader->size - at &&
                     (!head->tag || (head->tag >= STW_TAG_TREE && head->tag < STW_TAG_END));

        if (!whole)
            reader->damaged += !events && (head->size || head->tag);
        else if (head->tag && events == (head->tag == STW_TAG_EVENTS))
            reader->damaged += !read_entry(reader, head);
        at += whole ? head->size : STW_LEDGER_CELL;
    }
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
    note(reader, "clock_jump", node->region->name, "the clock jumped, so calls went untimed",
         calls);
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
    const struct node *tree = node;

    node->region->lower_bound |= !start || !reader->end_is_exact;
    if (start && reader->fate->most_events) {
        while (tree->entry)
            tree = &reader->nodes[tree->parent];
        add_event(reader, node, start, ns, tree->thread_id, true);
    }
    return ns;
}

static void add_calls(struct reader *reader, struct node *node)
{
    const struct stw_region_entry *entry = node->entry;
    struct stw_region *region = node->region;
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
    /* Where part of its time is unknown, a region lasted at least as long as those inside it. */
    if ((region->lower_bound || entry->head.detail == STW_KIND_SAMPLED) &&
        total < node->children_ns)
        total = node->children_ns;
    region->count = stw_sum(region->count, (int64_t)(finished + open + pending + entry->recursive));
    region->unfinished =
        stw_sum(region->unfinished, (int64_t)(open + open * entry->open_depth + pending));
    region->recursive = stw_sum(region->recursive, (int64_t)entry->recursive);
    region->left_open = stw_sum(region->left_open, (int64_t)entry->left_open);
    region->threads = stw_sum(region->threads, (int64_t)entry->threads);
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

static void add_all_calls(struct reader *reader)
{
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

static void read_ledger(struct reader *reader)
{
    const struct stw_ledger_header *header = reader->header;
    uint64_t now = stw_system_clock_ns();
    uint64_t latest = reader->fate->until_ns > now ? reader->fate->until_ns : now;
    uint64_t age = latest - header->calibration.anchor.ns;

    reader->calibration = header->calibration;
    stw_calibration_refine(&reader->calibration, header->clock);
    /* A process in another time namespace may seem to have started in the future. */
    reader->age_ns = age < ABSURD / 2 ? age + age / 50 : ABSURD / 2;
    if (!reader->run->clock)
        need(reader, (reader->run->clock = strdup(header->clock)));
    note(reader, "no_room", NULL, "dropped calls for lack of room in the ledger",
         header->untracked_calls);
    read_entries(reader, false);
    if (reader->fate->most_events)
        read_entries(reader, true);
    if (reader->failed)
        return;
    find_end(reader);
    add_all_calls(reader);
}

bool stw_ledger_read(const void *data, size_t size, const struct stw_fate *fate,
                     struct stw_run *run, struct stw_region *under)
{
    struct reader reader = {
        .data = data,
        .size = size < STW_LEDGER_MAX_SIZE ? size : STW_LEDGER_MAX_SIZE,
        .header = stw_ledger_header(data, size),
        .fate = fate,
        .run = run,
        .under = under ? under : stw_tree_root(&run->regions),
    };

    if (!reader.under)
        return false;
    if (reader.header)
        read_ledger(&reader);
    note(&reader, "damaged", NULL, "passed over a ledger that is damaged in whole or in part",
         !reader.header || reader.damaged);
    free(reader.nodes);
    return !reader.failed;
}
