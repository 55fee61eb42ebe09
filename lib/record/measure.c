/* Timing a function that is called over and over. */
#include "config.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clock/clock.h"
#include "model/stats.h"
#include "record/recorder.h"
#include "render/text.h"
#include "stepwatch.h"

enum {
    MOST_SAMPLES = 4096,
    /* What a caller that gives no sizes has of each struct. These never change. */
    BASIC_OPTIONS_SIZE = offsetof(stepwatch_measure_options, unit) + sizeof(const char *),
    BASIC_RESULT_SIZE = offsetof(stepwatch_measurement, throughput) + sizeof(double),
};

static const double alpha = 0.01;
static const double wanted_width = 0.01; /* of the interval, against the median */
static const double default_warmup_ns = 1e7;
static const double default_limit_ns = 1e9;
static const double default_overtime_ns = 9e9; /* to get enough samples for an interval */
/* Less would describe a moment, such as one burst of another program, and not the function. */
static const double least_ns = 2e7;
/* After this, more samples mostly follow the machine's drift. */
static const double patience_ns = 4e7;
static const size_t patience_samples = 200;

struct subject {
    void (*function)(void *);
    void *argument;
};

struct samples {
    double *ns; /* of one call */
    size_t count;
    uint64_t calls;
    double total_ns;
};

/* Nothing is taken off for the loop and the call. */
STW_NOINLINE static double time_batch(const struct subject *subject, uint64_t calls)
{
    void (*function)(void *) = subject->function;
    void *argument = subject->argument;
    uint64_t start = stw_system_clock_ns();

    for (; calls; calls--)
        function(argument);
    return (double)(stw_system_clock_ns() - start);
}

/* Long enough that the clock's step and cost are a thousandth of it, and yet so short that most
 * batches meet no interrupt. */
static double batch_length_ns(void)
{
    uint64_t step = UINT64_MAX;

    for (int i = 0; i < 5; i++) {
        uint64_t start = stw_system_clock_ns(), end;

        while ((end = stw_system_clock_ns()) == start)
            continue;
        step = end - start < step ? end - start : step;
    }
    return step < 100 ? 1e5 : step < 10000 ? 1000 * (double)step : 1e7;
}

/* The calls that should fill `length_ns`, going by a batch that took `ns`. */
static uint64_t resize(uint64_t calls, double ns, double length_ns)
{
    double wanted = (double)calls * (ns * 10 > length_ns ? length_ns / ns : 10);

    return wanted < 1 ? 1 : (uint64_t)wanted;
}

/* Returns the size of a batch. */
static uint64_t warm_up(const struct subject *subject, double warmup_ns, double length_ns)
{
    uint64_t batch = 1;

    for (double spent = 0; spent < warmup_ns;) {
        double ns = time_batch(subject, batch);

        spent += ns;
        batch = resize(batch, ns, length_ns);
    }
    return batch;
}

static void add_sample(struct samples *samples, uint64_t calls, double ns)
{
    samples->ns[samples->count++] = ns / (double)calls;
    samples->calls += calls;
    samples->total_ns += ns;
}

/* Exactly `calls` calls. Batches that proved too short for the clock are joined to the next. */
static void sample_fixed(const struct subject *subject, struct samples *samples, uint64_t calls,
                         uint64_t batch, double length_ns)
{
    uint64_t least = calls / (MOST_SAMPLES - 1) + 1;
    uint64_t held_calls = 0;
    double held_ns = 0;

    for (uint64_t left = calls; left;) {
        batch = batch < least ? least : batch;
        batch = batch > left / 2 ? left : batch;

        double ns = time_batch(subject, batch);

        left -= batch;
        held_calls += batch;
        held_ns += ns;
        batch = resize(batch, ns, length_ns);
        if (held_ns >= length_ns / 4 || !left) {
            add_sample(samples, held_calls, held_ns);
            held_calls = 0;
            held_ns = 0;
        }
    }
}

static bool is_known(struct samples *samples)
{
    struct stw_estimate median = stw_sign_interval(samples->ns, samples->count, alpha);

    return median.high - median.low <= wanted_width * median.value ||
           (samples->count >= patience_samples && samples->total_ns >= patience_ns &&
            median.high - median.low <= 4 * wanted_width * median.value);
}

static void sample_until_known(const struct subject *subject, struct samples *samples,
                               double limit_ns, double overtime_ns, uint64_t batch,
                               double length_ns)
{
    size_t fewest = stw_sign_fewest(alpha);
    size_t next_look = 0;
    double spent = 0;

    while (samples->count < MOST_SAMPLES) {
        double ns = time_batch(subject, batch);

        spent += ns;
        if (ns >= length_ns / 4 || (spent >= limit_ns && !samples->count))
            add_sample(samples, batch, ns);
        else
            batch = resize(batch, ns, length_ns);
        if (samples->count && spent + ns > limit_ns + (samples->count < fewest ? overtime_ns : 0))
            break;
        if (samples->total_ns >= least_ns && samples->count >= next_look) {
            next_look = samples->count + 1 + samples->count / 8;
            if (is_known(samples))
                break;
        }
    }
}

static bool is_valid(const stepwatch_measure_options *options)
{
    return isfinite(options->warmup_seconds) && options->max_seconds >= 0 &&
           isfinite(options->work) && options->work >= 0;
}

static void take_samples(const struct subject *subject, const stepwatch_measure_options *options,
                         struct samples *samples)
{
    double length_ns = batch_length_ns();
    double limit_ns = options->max_seconds > 0 ? options->max_seconds * 1e9 : default_limit_ns;
    double warmup_ns = options->warmup_seconds * 1e9;

    if (warmup_ns == 0)
        warmup_ns = limit_ns / 4 < default_warmup_ns ? limit_ns / 4 : default_warmup_ns;

    uint64_t start = stw_system_clock_ns();
    uint64_t batch = warm_up(subject, warmup_ns, length_ns);

    if (options->warmup_seconds == 0)
        limit_ns -= (double)(stw_system_clock_ns() - start);
    if (options->calls)
        sample_fixed(subject, samples, options->calls, batch, length_ns);
    else
        sample_until_known(subject, samples, limit_ns,
                           options->max_seconds > 0 ? 0 : default_overtime_ns, batch, length_ns);
}

/* Copies between two releases' versions of a struct. Members that the source lacks become zero. */
static void copy_struct(void *to, size_t to_size, const void *from, size_t from_size)
{
    memset(to, 0, to_size);
    memcpy(to, from, from_size < to_size ? from_size : to_size);
}

int stepwatch_measure_sized_(const char *name, void (*function)(void *), void *argument,
                             const stepwatch_measure_options *options, size_t options_size,
                             stepwatch_measurement *result, size_t result_size)
{
    stepwatch_measure_options chosen = {0};

    if (options)
        copy_struct(&chosen, sizeof chosen, options, options_size);
    if (!function || !is_valid(&chosen)) {
        errno = EINVAL;
        return -1;
    }

    struct samples samples = {.ns = malloc(MOST_SAMPLES * sizeof *samples.ns)};

    if (!samples.ns)
        return -1;
    take_samples(&(struct subject){function, argument}, &chosen, &samples);

    struct stw_estimate median = stw_sign_interval(samples.ns, samples.count, alpha);
    struct stw_measured figures = {
        .calls = samples.calls,
        .samples = samples.count,
        .median_ns = median.value,
        .low_ns = median.low,
        .high_ns = median.high,
        .mean_ns = samples.total_ns / (double)samples.calls,
        .work = chosen.work,
    };

    free(samples.ns);
    stw_record_measurement(name ? name : "function", chosen.unit ? chosen.unit : "", &figures);
    if (result)
        copy_struct(result, result_size,
                    &(stepwatch_measurement){
                        .name = name,
                        .unit = chosen.unit,
                        .calls = figures.calls,
                        .samples = figures.samples,
                        .seconds = figures.median_ns / 1e9,
                        .low = figures.low_ns / 1e9,
                        .high = figures.high_ns / 1e9,
                        .mean = figures.mean_ns / 1e9,
                        .throughput = chosen.work > 0 && median.value > 0
                                          ? chosen.work * 1e9 / median.value
                                          : (double)NAN,
                    },
                    sizeof *result);
    return 0;
}

int stepwatch_measure(const char *name, void (*function)(void *), void *argument,
                      const stepwatch_measure_options *options, stepwatch_measurement *result)
{
    return stepwatch_measure_sized_(name, function, argument, options, BASIC_OPTIONS_SIZE, result,
                                    BASIC_RESULT_SIZE);
}

int stepwatch_measurement_print_sized_(const stepwatch_measurement *given, size_t size,
                                       FILE *stream)
{
    stepwatch_measurement result;
    struct stw_buffer line = {0};

    if (!given || !stream) {
        errno = EINVAL;
        return -1;
    }
    copy_struct(&result, sizeof result, given, size);
    stw_put_measurement(&line, result.name ? result.name : "function",
                        result.unit ? result.unit : "",
                        &(struct stw_measured){.calls = result.calls,
                                               .median_ns = result.seconds * 1e9,
                                               .low_ns = result.low * 1e9,
                                               .high_ns = result.high * 1e9,
                                               .work = result.throughput * result.seconds});
    stw_put_char(&line, '\n');

    bool done = stw_buffer_write(&line, stream);

    stw_buffer_clear(&line);
    return done ? 0 : -1;
}

int stepwatch_measurement_print(const stepwatch_measurement *result, FILE *stream)
{
    return stepwatch_measurement_print_sized_(result, BASIC_RESULT_SIZE, stream);
}

void stepwatch_do_not_optimize(const void *object)
{
    __asm__ __volatile__("" : : "r"(object) : "memory");
}
