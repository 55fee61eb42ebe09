/* Choosing the clock and measuring its rate. */
#include "config.h"

#include <errno.h>
#include <string.h>

#include "clock/clock.h"
#include "os/os.h"

enum {
    CALIBRATION_NS = 100000,
    BRACKETS = 8,
    MOST_IDLE_READS = 200,
    COARSE_NS = 1000 /* a step of the system clock on macOS */
};

/* How far time synchronisation may bend the system clock against the counter during a run. A
 * larger difference is taken for a jump of the counter. */
static const double max_drift = 5e-4;

/* A system clock reading, and the counter's value then, to within `width` ticks. */
struct bracket {
    struct stw_instant at;
    uint64_t width;
};

bool stw_clock_is_counter;

static const char *reason;
static struct bracket first;
static struct stw_calibration chosen;

/* A coarse system clock tells the time finely only at the moment when it moves on. */
static struct bracket bracket_system_step(void)
{
    uint64_t before = stw_counter_read();
    uint64_t old_ns = stw_system_clock_ns();

    for (int reads = 0;; reads++) {
        uint64_t next = stw_counter_read();
        uint64_t ns = stw_system_clock_ns();

        if (ns != old_ns || reads == MOST_IDLE_READS) {
            uint64_t after = stw_counter_read();

            return (struct bracket){{before + (after - before) / 2, ns}, after - before};
        }
        before = next;
    }
}

/* Each try begins just as the counter moves on, so that a coarse one is read as finely as any. */
static struct bracket tightest_bracket(int tries)
{
    struct bracket best = {.width = UINT64_MAX};

    for (int i = 0; i < tries; i++) {
        uint64_t earlier = stw_counter_read();
        uint64_t before = stw_counter_read();

        for (int reads = 0; before == earlier && reads < MOST_IDLE_READS; reads++)
            before = stw_counter_read();

        uint64_t ns = stw_system_clock_ns();
        uint64_t after = stw_counter_read();
        uint64_t step_ns = stw_system_clock_ns() - ns;
        struct bracket found = {{before + (after - before) / 2, ns}, after - earlier};

        if (!step_ns || step_ns >= COARSE_NS)
            found = bracket_system_step();
        if (found.width <= best.width)
            best = found;
    }
    return best;
}

static struct stw_calibration calibrate_since(struct bracket from)
{
    while (stw_system_clock_ns() - from.at.ns < CALIBRATION_NS)
        continue;

    struct bracket to = tightest_bracket(BRACKETS);
    double ticks = (double)(int64_t)(to.at.ticks - from.at.ticks);

    if (ticks <= 0)
        return (struct stw_calibration){.anchor = to.at, .ns_per_tick = 0, .error = 1};
    return (struct stw_calibration){
        .anchor = from.at,
        .ns_per_tick = (double)(to.at.ns - from.at.ns) / ticks,
        .error = (((double)from.width + (double)to.width) / 2 + 2) / ticks,
    };
}

struct stw_calibration stw_counter_calibrate(void)
{
    return calibrate_since(tightest_bracket(BRACKETS));
}

static bool names_counter(const char *name)
{
    return *STW_COUNTER_NAME && strcmp(name, STW_COUNTER_NAME) == 0;
}

bool stw_clock_is_choice(const char *value)
{
    return !*value || strcmp(value, "auto") == 0 || names_counter(value) ||
           strcmp(value, stw_system_clock_name) == 0;
}

static void choose(void)
{
    int saved = errno;
    const char *wanted = stw_os_getenv("STEPWATCH_CLOCK");

    if (wanted && (names_counter(wanted) || strcmp(wanted, stw_system_clock_name) == 0)) {
        stw_clock_is_counter = names_counter(wanted);
        reason = "STEPWATCH_CLOCK asks for it";
    } else {
        reason = stw_counter_doubt();
        stw_clock_is_counter = !reason;
    }
    if (!reason)
        reason = "it runs at a constant rate on every core, and is the cheapest to read";
    if (stw_clock_is_counter)
        first = tightest_bracket(BRACKETS);
    errno = saved;
}

void stw_clock_start(void)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;

    stw_os_once(&once, choose);
}

static void calibrate(void)
{
    if (stw_clock_is_counter)
        chosen = calibrate_since(first);
    if (chosen.ns_per_tick > 0)
        return;
    if (stw_clock_is_counter) {
        stw_clock_is_counter = false;
        reason = "the counter stood still or ran backwards";
    }
    chosen = (struct stw_calibration){.anchor = stw_clock_instant(), .ns_per_tick = 1};
}

const struct stw_calibration *stw_clock_calibration(void)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;

    stw_os_once(&once, calibrate);
    return &chosen;
}

void stw_calibration_refine(struct stw_calibration *calibration, const char *name)
{
    if (!names_counter(name))
        return;

    struct stw_instant now = tightest_bracket(BRACKETS).at;
    double ns = (double)(int64_t)(now.ns - calibration->anchor.ns);
    double ticks = (double)(int64_t)(now.ticks - calibration->anchor.ticks);
    double expected = ticks * calibration->ns_per_tick;
    double slack = ns * (calibration->error + max_drift);

    if (ns > CALIBRATION_NS && ticks > 0 && expected > ns - slack && expected < ns + slack)
        calibration->ns_per_tick = ns / ticks;
}

struct stw_instant stw_clock_instant(void)
{
    if (stw_clock_is_counter)
        return tightest_bracket(2).at;

    uint64_t ns = stw_system_clock_ns();

    return (struct stw_instant){ns, ns};
}

const char *stw_clock_name(void)
{
    return stw_clock_is_counter ? STW_COUNTER_NAME : stw_system_clock_name;
}

const char *stw_clock_reason(void)
{
    return reason;
}
