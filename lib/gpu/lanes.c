#include "config.h"

#include <stdlib.h>

#include "base/hash.h"
#include "gpu/lanes.h"
#include "gpu/marks.h"

enum {
    KEPT_LANES = 64 /* so many streams keep their number on a timeline while they are idle */
};

static void enlist(struct stw_lane_list *list, struct stw_lane *lane)
{
    lane->next = NULL;
    lane->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = lane;
    list->last = lane;
}

static void unlist(struct stw_lane_list *list, const struct stw_lane *lane)
{
    *(lane->previous ? &lane->previous->next : &list->first) = lane->next;
    *(lane->next ? &lane->next->previous : &list->last) = lane->previous;
}

static struct stw_lane **chain(const struct stw_lanes *lanes, const void *stream, uintptr_t owner)
{
    return &lanes->table[stw_mix(stw_mix((uintptr_t)stream) ^ owner) & (lanes->table_size - 1)];
}

static void add_to_table(const struct stw_lanes *lanes, struct stw_lane *lane)
{
    struct stw_lane **link = chain(lanes, lane->stream, lane->owner);

    lane->hash_next = *link;
    *link = lane;
}

static bool grow_table(struct stw_lanes *lanes)
{
    uint32_t size = lanes->table_size ? 2 * lanes->table_size : KEPT_LANES;
    struct stw_lane **table = calloc(size, sizeof(struct stw_lane *));

    if (!table)
        return false;
    free(lanes->table);
    lanes->table = table;
    lanes->table_size = size;
    for (struct stw_lane *lane = lanes->busy.first; lane; lane = lane->next)
        add_to_table(lanes, lane);
    for (struct stw_lane *lane = lanes->idle.first; lane; lane = lane->next)
        add_to_table(lanes, lane);
    return true;
}

/* A lane that is in no list and not in the table. */
static struct stw_lane *take_lane(struct stw_lanes *lanes)
{
    struct stw_lane *lane = lanes->idle.first;

    if (lane && lanes->count >= KEPT_LANES) {
        struct stw_lane **link = chain(lanes, lane->stream, lane->owner);

        while (*link != lane)
            link = &(*link)->hash_next;
        *link = lane->hash_next;
        unlist(&lanes->idle, lane);
        return lane;
    }
    lane = lanes->count < lanes->table_size || grow_table(lanes) ? calloc(1, sizeof *lane) : NULL;
    if (lane)
        lane->number = ++lanes->count;
    return lane;
}

struct stw_lane *stw_lane_of(struct stw_lanes *lanes, const struct stw_mark *mark)
{
    struct stw_lane *lane = lanes->table ? *chain(lanes, mark->stream, mark->owner) : NULL;

    for (; lane; lane = lane->hash_next)
        if (lane->stream == mark->stream && lane->owner == mark->owner &&
            lane->backend == mark->backend)
            return lane;
    lane = take_lane(lanes);
    if (lane) {
        lane->backend = mark->backend;
        lane->stream = mark->stream;
        lane->owner = mark->owner;
        add_to_table(lanes, lane);
        enlist(&lanes->idle, lane);
    }
    return lane;
}

void stw_lane_set_busy(struct stw_lanes *lanes, struct stw_lane *lane, bool busy)
{
    if (lane->busy == busy)
        return;
    lane->busy = busy;
    unlist(busy ? &lanes->idle : &lanes->busy, lane);
    enlist(busy ? &lanes->busy : &lanes->idle, lane);
    if (lane->backend->hold) {
        stw_gpu_shield();
        lane->backend->hold(lane->stream, busy);
    }
}
