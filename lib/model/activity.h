/* What a stretch of time was spent on. stepwatch-activity(7) defines the parts. */
#ifndef STW_MODEL_ACTIVITY_H
#define STW_MODEL_ACTIVITY_H

#include "model/times.h"

enum stw_part {
    STW_COMPUTING,
    STW_CORE_WAIT,
    STW_DISK,
    STW_NETWORK,
    STW_SLEEP,
    STW_LOCK,
    STW_INPUT,
    STW_OTHER,
    STW_PARTS
};

/* Each part is STW_ABSENT where it was not measured. */
struct stw_activity {
    int64_t ns[STW_PARTS];
};

/* 0 if it was not measured. */
static inline int64_t stw_activity_total(const struct stw_activity *activity)
{
    int64_t total = 0;

    for (int part = 0; part < STW_PARTS; part++)
        total = stw_sum(total, activity->ns[part] > 0 ? activity->ns[part] : 0);
    return total;
}

#endif
