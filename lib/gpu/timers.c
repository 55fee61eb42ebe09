/* GPU timers: each interval is a span, and they add up in a sum that reading waits for. */
#include "config.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "gpu/pending.h"
#include "record/bridge.h"
#include "record/timer.h"
#include "stepwatch.h"

struct gpu_timer {
    struct stw_device_timer base;
    const struct stw_backend *backend;
    void *stream;
    unsigned forks;
    struct stw_gpu_sum *sum;     /* NULL until an interval ends */
    struct stw_timestamp *start; /* of the running interval; NULL if it could not be placed */
    const char *start_reason;
    const char *reason; /* why an interval never reached the sum */
};

static const char forked[] = "the timer belongs to the parent process";

static struct stw_timestamp *place(const struct gpu_timer *timer, const char **reason)
{
    if (timer->forks == stw_forks)
        return timer->backend->place(timer->stream, reason);
    *reason = forked;
    return NULL;
}

static void release(const struct gpu_timer *timer, struct stw_timestamp *timestamp)
{
    if (timer->forks == stw_forks)
        stw_timestamp_drop(timestamp);
}

static void run(struct stw_device_timer *base)
{
    struct gpu_timer *timer = (struct gpu_timer *)base;
    int saved = errno;

    release(timer, timer->start);
    timer->start = place(timer, &timer->start_reason);
    errno = saved;
}

/* Adds the running interval, up to this timestamp, to the sum. `reason` is why there is no
 * timestamp. */
static void add_interval(struct gpu_timer *timer, struct stw_timestamp *stop, const char *reason)
{
    if (!timer->sum)
        timer->sum = calloc(1, sizeof *timer->sum);
    if (timer->start && stop && timer->sum) {
        stw_gpu_submit(timer->start, stop, NULL, timer->sum);
    } else {
        timer->reason = !timer->start ? timer->start_reason : !stop ? reason : stw_gpu_no_memory;
        release(timer, timer->start);
        release(timer, stop);
    }
    timer->start = NULL;
}

static void stop(struct stw_device_timer *base)
{
    struct gpu_timer *timer = (struct gpu_timer *)base;
    const char *reason = NULL;
    int saved = errno;
    struct stw_timestamp *timestamp = place(timer, &reason);

    add_interval(timer, timestamp, reason);
    errno = saved;
}

static void zero(struct stw_device_timer *base)
{
    struct gpu_timer *timer = (struct gpu_timer *)base;
    int saved = errno;

    release(timer, timer->start);
    if (timer->sum && timer->forks == stw_forks)
        stw_gpu_abandon(timer->sum);
    timer->start = NULL;
    timer->sum = NULL;
    timer->reason = NULL;
    errno = saved;
}

/* Waits for the finished intervals. */
static struct stw_gpu_sum settle(const struct gpu_timer *timer)
{
    if (timer->forks != stw_forks)
        return (struct stw_gpu_sum){.reason = forked};

    struct stw_gpu_sum sum = timer->sum ? stw_gpu_settle(timer->sum) : (struct stw_gpu_sum){0};

    sum.reason = timer->reason ? timer->reason : sum.reason;
    return sum;
}

static double answer(uint64_t ns, const char *reason, int saved_errno)
{
    errno = saved_errno;
    if (reason)
        stw_gpu_fail(EIO, reason);
    return reason ? NAN : (double)ns / 1e9;
}

static double lap(struct stw_device_timer *base)
{
    struct gpu_timer *timer = (struct gpu_timer *)base;
    const char *reason = NULL;
    int saved = errno;
    struct stw_timestamp *timestamp = place(timer, &reason);
    uint64_t before = settle(timer).total_ns;

    if (timestamp)
        timestamp->users++;
    add_interval(timer, timestamp, reason);
    timer->start = timestamp;
    timer->start_reason = reason;

    struct stw_gpu_sum sum = settle(timer);

    return answer(sum.total_ns - before, sum.reason, saved);
}

static double elapsed(const struct stw_device_timer *base, bool running)
{
    const struct gpu_timer *timer = (const struct gpu_timer *)base;
    int saved = errno;
    struct stw_gpu_sum last = {.reason = running && !timer->start ? timer->start_reason : NULL};
    struct stw_timestamp *now = running && timer->start ? place(timer, &last.reason) : NULL;

    if (now) {
        timer->start->users++;
        stw_gpu_submit(timer->start, now, NULL, &last);
        stw_gpu_settle(&last);
    }

    struct stw_gpu_sum sum = settle(timer);

    return answer(sum.total_ns + last.total_ns, sum.reason ? sum.reason : last.reason, saved);
}

static stepwatch_timer *new_timer(const struct stw_backend *backend, const char *name, void *stream)
{
    int saved = errno;
    const char *absent = stw_gpu_start(backend);
    const char *reason = absent ? absent : backend->why_unusable(stream);

    if (reason) {
        stw_gpu_fail(absent ? ENODEV : EINVAL, reason);
        return NULL;
    }

    struct gpu_timer *device = malloc(sizeof *device);
    stepwatch_timer *timer = device ? stw_timer_new_on(name, &device->base) : NULL;

    if (!timer) {
        free(device);
        stw_gpu_fail(ENOMEM, stw_gpu_no_memory);
        return NULL;
    }
    *device = (struct gpu_timer){.base = {run, stop, zero, lap, elapsed, stepwatch_gpu_error},
                                 .backend = backend,
                                 .stream = stream,
                                 .forks = stw_forks};
    errno = saved;
    return timer;
}

stepwatch_timer *stepwatch_timer_new_cuda(const char *name, void *stream)
{
    return new_timer(&stw_cuda_backend, name, stream);
}

stepwatch_timer *stepwatch_timer_new_opencl(const char *name, void *queue)
{
    return new_timer(&stw_opencl_backend, name, queue);
}
