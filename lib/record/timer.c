/* Timers. Short intervals are measured on the fast clock. Long ones are measured on the system
 * clock from an anchor near their start, so neither an error in the counter's rate nor a jump of
 * the counter can reach them. */
#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"
#include "report/units.h"
#include "stepwatch.h"

enum {
    SHORT_NS = 1000000
};

struct stepwatch_timer {
    uint64_t start;       /* of the running interval, at most short_ticks after the anchor */
    uint64_t total_ticks; /* of the short intervals */
    uint64_t count;
    uint64_t short_ticks;
    struct stw_instant anchor;
    bool running;
    double total_ns; /* of the long intervals */
    double ns_per_tick;
    FILE *print_on_free;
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
    timer->short_ticks = (uint64_t)(SHORT_NS / timer->ns_per_tick);
    timer->anchor = stw_clock_instant();
    memcpy(timer->name, shown, size);
    return timer;
}

void stepwatch_timer_free(stepwatch_timer *timer)
{
    int saved = errno;

    if (timer && timer->print_on_free)
        stepwatch_timer_print(timer, timer->print_on_free);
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
    timer->running = true;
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

static void zero(stepwatch_timer *timer)
{
    timer->total_ticks = 0;
    timer->total_ns = 0;
    timer->count = 0;
    timer->running = false;
}

void stepwatch_timer_reset(stepwatch_timer *timer)
{
    zero(timer);
}

void stepwatch_timer_start(stepwatch_timer *timer)
{
    zero(timer);
    run_from(timer, stw_clock_ticks());
}

void stepwatch_timer_restart(stepwatch_timer *timer)
{
    run_from(timer, stw_clock_ticks());
}

void stepwatch_timer_resume(stepwatch_timer *timer)
{
    if (STW_LIKELY(!timer->running))
        run_from(timer, stw_clock_ticks());
}

void stepwatch_timer_pause(stepwatch_timer *timer)
{
    if (STW_UNLIKELY(!timer->running))
        return;

    uint64_t ticks = stw_clock_ticks() - timer->start;

    timer->running = false;
    timer->count++;
    if (STW_LIKELY(ticks <= timer->short_ticks))
        timer->total_ticks += ticks;
    else
        add_long_interval(timer);
}

double stepwatch_timer_lap(stepwatch_timer *timer)
{
    if (!timer->running)
        return 0;

    struct stw_instant now = {.ticks = stw_clock_ticks()};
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
    uint64_t ticks = timer->running ? stw_clock_ticks() - timer->start : 0;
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

int stepwatch_timer_print(const stepwatch_timer *timer, FILE *stream)
{
    double total_ns = stepwatch_timer_elapsed(timer) * 1e9;
    uint64_t count = timer->count + timer->running;
    struct stw_buffer line = {0};

    stw_put_visible(&line, timer->name);
    stw_putf(&line, ": average %s, total %s, count %s\n",
             count ? stw_show_time(total_ns / (double)count).text : "-",
             stw_show_time(total_ns).text, stw_show_count(count).text);

    bool done = stw_buffer_write(&line, stream);

    stw_buffer_clear(&line);
    return done ? 0 : -1;
}

void stepwatch_timer_print_on_free(stepwatch_timer *timer, FILE *stream)
{
    timer->print_on_free = stream;
}
