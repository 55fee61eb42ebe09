#include "config.h"

#include <stdlib.h>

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

/* A backlog that is in no list and not in the table: a new one, or the one that is idle longest. */
static struct stw_backlog *take_backlog(struct stw_backlogs *backlogs)
{
    struct stw_backlog *backlog = backlogs->idle.first;

    if (backlog && backlogs->count >= KEPT_BACKLOGS) {
        stw_hash_remove(&backlogs->table, &backlog->link);
        list_remove(&backlogs->idle, backlog);
    } else if ((backlog = calloc(1, sizeof *backlog))) {
        backlog->number = ++backlogs->count;
    }
    return backlog;
}

struct stw_backlog *stw_backlog_of(struct stw_backlogs *backlogs,
                                   const struct stw_timestamp *timestamp)
{
    uint32_t hash = (uint32_t)stw_mix(stw_mix((uintptr_t)timestamp->stream) ^ timestamp->owner);

    STW_EACH_MATCH(struct stw_backlog, found, link, &backlogs->table, hash)
        if (found->stream == timestamp->stream && found->owner == timestamp->owner &&
            found->backend == timestamp->backend)
            return found;

    struct stw_backlog *backlog = take_backlog(backlogs);

    if (!backlog || !stw_hash_add(&backlogs->table, &backlog->link, hash)) {
        free(backlog);
        return NULL;
    }
    backlog->backend = timestamp->backend;
    backlog->stream = timestamp->stream;
    backlog->owner = timestamp->owner;
    list_append(&backlogs->idle, backlog);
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
