/* Figures that a program supplies itself: work done, and measurements. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "record/recorder.h"
#include "stepwatch.h"

enum {
    MOST_UNITS = 16 /* of one region */
};

static struct stw_work_entry *find_work(struct stw_thread *thread, struct stw_node *node,
                                        const char *unit)
{
    struct stw_work_link *link = node->work;
    unsigned units = 0;

    for (; link; link = link->next, units++)
        if (strcmp(link->unit, unit) == 0)
            return link->entry;

    size_t size = strlen(unit) + 1;
    size_t before = offsetof(struct stw_work_entry, unit);

    if (units == MOST_UNITS || size > STW_MAX_NAME)
        return NULL;

    struct stw_work_entry *entry =
        stw_ledger_add(&thread->shared, before + size, node->offset, NULL);

    link = entry ? stw_private_add(&thread->private, sizeof *link + size) : NULL;
    if (!link)
        return NULL;
    memcpy((char *)entry + before, unit, size);
    stw_ledger_publish(&entry->head, STW_TAG_WORK);
    memcpy(link->unit, unit, size);
    link->entry = entry;
    link->next = node->work;
    node->work = link;
    return entry;
}

void stepwatch_work(double amount, const char *unit)
{
    struct stw_thread *thread = stw_thread();

    if (!thread)
        return;

    struct stw_work_entry *entry =
        isfinite(amount) && !thread->dropped.depth
            ? find_work(thread, stw_node_innermost(thread), unit ? unit : "")
            : NULL;

    if (entry)
        entry->amount += amount;
    else
        thread->entry->dropped[STW_DROP_WORK]++;
}

void stw_record_measurement(const char *name, const char *unit, const struct stw_measured *figures)
{
    struct stw_thread *thread = stw_thread();

    if (!thread)
        return;

    size_t name_size = strlen(name) + 1;
    size_t unit_size = strlen(unit) + 1;
    size_t before = offsetof(struct stw_measurement_entry, text);
    struct stw_measurement_entry *entry =
        stw_ledger_add(&thread->shared, before + name_size + unit_size, thread->root->offset, NULL);

    if (!entry) {
        thread->entry->dropped[STW_DROP_ROOM]++;
        return;
    }
    entry->figures = *figures;
    memcpy((char *)entry + before, name, name_size);
    memcpy((char *)entry + before + name_size, unit, unit_size);
    stw_ledger_publish(&entry->head, STW_TAG_MEASUREMENT);
}
