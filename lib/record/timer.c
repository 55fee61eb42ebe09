/* Timers. Short intervals are measured on the fast clock. Long ones are measured on the system
 * clock from an anchor near their start, so neither an error in the counter's rate nor a jump of
 * the counter can reach them. */
#include "config.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clock/ordering.h"
#include "record/timer.h"
#include "render/units.h"
#include "stepwatch.h"

enum {
    SHORT_NS = 1000000
};

/* One test tells the CPU timer's usual case from all others. */
enum state {
    PAUSED,
    RUNNING,
    DEVICE_PAUSED,
    DEVICE_RUNNING,
};

struct stepwatch_timer {
    uint64_t start;       /* of the running interval, at most short_ticks after the anchor */
    uint64_t total_ticks; /* of the short intervals */
    uint64_t count;
    uint64_t short_ticks;
    struct stw_ordering at_begin;
    struct stw_ordering at_end;
    struct stw_instant anchor;
    enum state state;
    double total_ns; /* of the long intervals */
    double ns_per_tick;
    FILE *print_on_free;
    struct stw_device_timer *device;
    char name[];
};

uint64_t stepwatch_now_ns(void)
{
    return stw_system_clock_ns();
}

stepwatch_timer *stepwatch_timer_new(const char *name)
{
    const char *shown = name ? name : "timer";
    size_t size = strlen(shown) + 1;
    stepwatch_timer *timer = calloc(1, sizeof *timer + size);

    if (!timer)
        return NULL;
    stw_clock_start();
    timer->ns_per_tick = stw_clock_calibration()->ns_per_tick;
    stw_ordered_read_ticks();
    timer->short_ticks = (uint64_t)(SHORT_NS / timer->ns_per_tick);
    timer->anchor = stw_clock_instant();
    memcpy(timer->name, shown, size);
    return timer;
}

stepwatch_timer *stw_timer_new_on(const char *name, struct stw_device_timer *device)
{
    stepwatch_timer *timer = stepwatch_timer_new(name);

    if (timer) {
        timer->device = device;
        timer->state = DEVICE_PAUSED;
    }
    return timer;
}

static bool is_running(const stepwatch_timer *timer)
{
    return timer->state == RUNNING || timer->state == DEVICE_RUNNING;
}

void stepwatch_timer_free(stepwatch_timer *timer)
{
    int saved = errno;

    if (timer && timer->print_on_free)
        stepwatch_timer_print(timer, timer->print_on_free);
    if (timer && timer->device) {
        timer->device->zero(timer->device);
        free(timer->device);
    }
    free(timer);
    errno = saved;
}

STW_NOINLINE static void start_at_new_anchor(stepwatch_timer *timer)
{
    timer->anchor = stw_clock_instant();
    timer->start = timer->anchor.ticks;
}

STW_INLINE void run_from(stepwatch_timer *timer, uint64_t now)
{
    timer->state = RUNNING;
    timer->start = now;
    if (STW_UNLIKELY(now - timer->anchor.ticks > timer->short_ticks))
        start_at_new_anchor(timer);
}

/* The running interval up to this reading of the system clock. */
static double long_interval_ns(const stepwatch_timer *timer, uint64_t now_ns)
{
    double ns = (double)(now_ns - timer->anchor.ns) -
                (double)(timer->start - timer->anchor.ticks) * timer->ns_per_tick;

    return ns > 0 ? ns : 0;
}

STW_NOINLINE static void add_long_interval(stepwatch_timer *timer)
{
    timer->total_ns += long_interval_ns(timer, stw_system_clock_ns());
}

void stepwatch_timer_reset(stepwatch_timer *timer)
{
    timer->total_ticks = 0;
    timer->total_ns = 0;
    timer->count = 0;
    timer->state = timer->device ? DEVICE_PAUSED : PAUSED;
    if (timer->device)
        timer->device->zero(timer->device);
}

void stepwatch_timer_restart(stepwatch_timer *timer)
{
    if (timer->device) {
        timer->state = DEVICE_RUNNING;
        timer->device->run(timer->device);
    } else {
        run_from(timer, stw_ordering_read(&timer->at_begin));
    }
}

void stepwatch_timer_start(stepwatch_timer *timer)
{
    stepwatch_timer_reset(timer);
    stepwatch_timer_restart(timer);
}

void stepwatch_timer_resume(stepwatch_timer *timer)
{
    if (STW_LIKELY(timer->state == PAUSED))
        run_from(timer, stw_ordering_read(&timer->at_begin));
    else if (timer->state == DEVICE_PAUSED)
        stepwatch_timer_restart(timer);
}

void stepwatch_timer_pause(stepwatch_timer *timer)
{
    if (STW_UNLIKELY(timer->state != RUNNING)) {
        if (timer->state == DEVICE_RUNNING) {
            timer->state = DEVICE_PAUSED;
            timer->count++;
            timer->device->stop(timer->device);
        }
        return;
    }

    uint64_t ticks = stw_ordering_read(&timer->at_end) - timer->start;

    timer->state = PAUSED;
    timer->count++;
    if (STW_LIKELY(ticks <= timer->short_ticks))
        timer->total_ticks += ticks;
    else
        add_long_interval(timer);
}

double stepwatch_timer_lap(stepwatch_timer *timer)
{
    if (!is_running(timer))
        return 0;
    if (timer->device) {
        timer->count++;
        return timer->device->lap(timer->device);
    }

    struct stw_instant now = {.ticks = stw_ordering_read(&timer->at_end)};
    uint64_t ticks = now.ticks - timer->start;
    double ns = (double)ticks * timer->ns_per_tick;

    timer->count++;
    if (ticks <= timer->short_ticks && now.ticks - timer->anchor.ticks <= timer->short_ticks) {
        timer->total_ticks += ticks;
    } else {
        now = stw_clock_instant();
        ns = long_interval_ns(timer, now.ns);
        timer->total_ns += ns;
        timer->anchor = now;
    }
    timer->start = now.ticks;
    return ns / 1e9;
}

double stepwatch_timer_elapsed(const stepwatch_timer *timer)
{
    if (timer->device)
        return timer->device->elapsed(timer->device, is_running(timer));

    uint64_t ticks = timer->state == RUNNING ? stw_clock_ticks() - timer->start : 0;
    double ns = timer->total_ns;

    if (ticks > timer->short_ticks) {
        ns += long_interval_ns(timer, stw_system_clock_ns());
        ticks = 0;
    }
    return (ns + (double)(timer->total_ticks + ticks) * timer->ns_per_tick) / 1e9;
}

uint64_t stepwatch_timer_count(const stepwatch_timer *timer)
{
    return timer->count;
}

/* False, with errno, if a device has no time to give. The line then says why. */
static bool describe(const stepwatch_timer *timer, struct stw_buffer *line)
{
    double total_ns = stepwatch_timer_elapsed(timer) * 1e9;
    uint64_t count = timer->count + is_running(timer);

    stw_put_visible(line, timer->name);
    if (isnan(total_ns)) {
        stw_putf(line, ": no time: %s", timer->device->reason());
        return false;
    }
    stw_putf(line, ": average %s, total %s, count %s",
             count ? stw_show_time(total_ns / (double)count).text : "-",
             stw_show_time(total_ns).text, stw_show_count(count).text);
    return true;
}

char *stepwatch_timer_text(const stepwatch_timer *timer)
{
    struct stw_buffer line = {0};

    describe(timer, &line);
    if (line.failed) {
        stw_buffer_clear(&line);
        errno = ENOMEM;
    }
    return line.data;
}

int stepwatch_timer_print(const stepwatch_timer *timer, FILE *stream)
{
    struct stw_buffer line = {0};
    bool timed = describe(timer, &line);

    stw_put_char(&line, '\n');

    bool written = stw_buffer_write(&line, stream);

    stw_buffer_clear(&line);
    if (written && !timed)
        errno = EIO;
    return written && timed ? 0 : -1;
}

void stepwatch_timer_print_on_free(stepwatch_timer *timer, FILE *stream)
{
    timer->print_on_free = stream;
}
