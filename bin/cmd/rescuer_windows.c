/* Windows has no rescuer: ending a job there ends all of its processes. */
#include "config.h"

#include "cmd/rescuer.h"

struct rescuer rescuer_start(const struct outputs *outputs, struct stw_report *report)
{
    (void)outputs, (void)report;
    return (struct rescuer){0};
}

void rescuer_watch(const struct rescuer *rescuer, const struct launcher *launcher)
{
    (void)rescuer, (void)launcher;
}

void rescuer_note_written(const struct rescuer *rescuer)
{
    (void)rescuer;
}

void rescuer_dismiss(const struct rescuer *rescuer)
{
    (void)rescuer;
}
