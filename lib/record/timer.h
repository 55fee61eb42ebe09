/* How a timer hands its work to a device. A program with CPU timers alone links none of that. */
#ifndef STW_TIMER_H
#define STW_TIMER_H

#include <stdbool.h>

#include "stepwatch.h"

/* The start of a block from malloc(), which the timer frees. */
struct stw_device_timer {
    void (*run)(struct stw_device_timer *device);  /* from now, dropping a running interval */
    void (*stop)(struct stw_device_timer *device); /* only while it runs */
    void (*zero)(struct stw_device_timer *device); /* and holds nothing afterwards */

    /* Seconds, or NaN with errno and a reason. */
    double (*lap)(struct stw_device_timer *device);
    double (*elapsed)(const struct stw_device_timer *device, bool running);
    const char *(*reason)(void);
};

stepwatch_timer *stw_timer_new_on(const char *name, struct stw_device_timer *device);

#endif
