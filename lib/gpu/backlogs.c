#include "config.h"

#include <stdlib.h>

#include "base/hash.h"
#include "gpu/backlogs.h"
#include "gpu/timestamps.h"

enum {
    KEPT_BACKLOGS = 64 /* so many streams keep their number on a timeline while they are idle */
};

static void list_append(struct stw_backlog_list *list, struct stw_backlog *backlog)
{
    backlog->next = NULL;
    backlog->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = backlog;
    list->last = backlog;
}

static void list_remove(struct stw_backlog_list *list, const struct stw_backlog *backlog)
{
    *(backlog->previous ? &backlog->previous->next : &list->first) = backlog->next;
    *(backlog->next ? &backlog->next->previous : &list->last) = backlog->previous;
}

static struct stw_backlog **chain(const struct stw_backlogs *backlogs, const void *stream,
                                  uintptr_t owner)
{
    return &backlogs
                ->table[stw_mix(stw_mix((uintptr_t)stream) ^ owner) & (backlogs->table_size - 1)];
}

static void add_to_table(const struct stw_backlogs *backlogs, struct stw_backlog *backlog)
{
    struct stw_backlog **link = chain(backlogs, backlog->stream, backlog->owner);

    backlog->hash_next = *link;
    *link = backlog;
}

static bool grow_table(struct stw_backlogs *backlogs)
{
    uint32_t size = backlogs->table_size ? 2 * backlogs->table_size : KEPT_BACKLOGS;
    struct stw_backlog **table = calloc(size, sizeof(struct stw_backlog *));

    if (!table)
        return false;
    free(backlogs->table);
    backlogs->table = table;
    backlogs->table_size = size;
    for (struct stw_backlog *backlog = backlogs->busy.first; backlog; backlog = backlog->next)
        add_to_table(backlogs, backlog);
    for (struct stw_backlog *backlog = backlogs->idle.first; backlog; backlog = backlog->next)
        add_to_table(backlogs, backlog);
    return true;
}

/* A backlog that is in no list and not in the table. */
static struct stw_backlog *take_backlog(struct stw_backlogs *backlogs)
{
    struct stw_backlog *backlog = backlogs->idle.first;

    if (backlog && backlogs->count >= KEPT_BACKLOGS) {
        struct stw_backlog **link = chain(backlogs, backlog->stream, backlog->owner);

        while (*link != backlog)
            link = &(*link)->hash_next;
        *link = backlog->hash_next;
        list_remove(&backlogs->idle, backlog);
        return backlog;
    }
    backlog = backlogs->count < backlogs->table_size || grow_table(backlogs)
                  ? calloc(1, sizeof *backlog)
                  : NULL;
    if (backlog)
        backlog->number = ++backlogs->count;
    return backlog;
}

struct stw_backlog *stw_backlog_of(struct stw_backlogs *backlogs,
                                   const struct stw_timestamp *timestamp)
{
    struct stw_backlog *backlog =
        backlogs->table ? *chain(backlogs, timestamp->stream, timestamp->owner) : NULL;

    for (; backlog; backlog = backlog->hash_next)
        if (backlog->stream == timestamp->stream && backlog->owner == timestamp->owner &&
            backlog->backend == timestamp->backend)
            return backlog;
    backlog = take_backlog(backlogs);
    if (backlog) {
        backlog->backend = timestamp->backend;
        backlog->stream = timestamp->stream;
        backlog->owner = timestamp->owner;
        add_to_table(backlogs, backlog);
        list_append(&backlogs->idle, backlog);
    }
    return backlog;
}

void stw_backlog_set_busy(struct stw_backlogs *backlogs, struct stw_backlog *backlog, bool busy)
{
    if (backlog->busy == busy)
        return;
    backlog->busy = busy;
    list_remove(busy ? &backlogs->idle : &backlogs->busy, backlog);
    list_append(busy ? &backlogs->busy : &backlogs->idle, backlog);
    if (backlog->backend->hold) {
        stw_gpu_disable_cancel();
        backlog->backend->hold(backlog->stream, busy);
    }
}
