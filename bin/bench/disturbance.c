#include "config.h"

#include <math.h>

#include "bench/disturbance.h"
#include "render/remarks.h"

enum {
    CONFIRMATIONS = 4
};

/* A change below these is put down to noise, or to the processor's caches. A busy machine often
 * holds a command up for some milliseconds, so a short change must show in the CPU time too. */
static const double least_factor = 1.15;
static const double least_change_ns = 2e6;
static const double least_cpu_change_ns = 0.5e6;
static const double least_idle_change_ns = 40e6;

struct suspect {
    size_t index;
    double factor;       /* by which its time seems to change */
    bool slowed_by_self; /* rather than by the others */
};

/* How many times `slow` is `fast`, or 0 if the change is too small. */
static double factor_between(double fast, double slow, double least_ns)
{
    return slow > fast * least_factor && slow > fast + least_ns ? slow / fast : 0;
}

/* Most runs after another command must differ from those after itself, which may be only one. One
 * slow run proves little, as any stall of the machine makes one. */
static double factor_by_turn(struct times_by_turn *times, bool slowed_by_self, double least_ns)
{
    struct times *self = &times->after_self, *other = &times->after_other;

    stw_sort(self->ns, self->count);
    stw_sort(other->ns, other->count);
    if (!slowed_by_self)
        return factor_between(stw_median(self->ns, self->count),
                              stw_quantile(other->ns, other->count, 0.25), least_ns);
    return self->count < 2 ? 0
                           : factor_between(stw_quantile(other->ns, other->count, 0.75),
                                            stw_quantile(self->ns, self->count, 0.25), least_ns);
}

static struct suspect examine(struct plan *plan, size_t index, bool slowed_by_self)
{
    struct contender *contender = &plan->contenders[index];
    bool in_cpu = factor_by_turn(&contender->cpu, slowed_by_self, least_cpu_change_ns) > 0;
    double factor = factor_by_turn(&contender->wall, slowed_by_self,
                                   in_cpu ? least_change_ns : least_idle_change_ns);

    return (struct suspect){index, factor, slowed_by_self};
}

/* Runs each of the others, in the given order from the suspect on, and then the suspect twice. */
static bool probe(struct bench *bench, size_t index, int64_t number, double *after_other,
                  double *after_self)
{
    size_t count = bench->plan->count;

    for (size_t i = 1; i <= count; i++)
        if (isnan(*after_other = trial_probe(bench, (index + i) % count, number)))
            return false;
    return !isnan(*after_self = trial_probe(bench, index, number));
}

/* Every slow run of the probes must be well above every fast one. Noise would order them so once
 * in 70 times, and seldom by that much. */
static bool confirm(struct bench *bench, struct suspect suspect, int64_t number)
{
    double others[CONFIRMATIONS] = {0}, selves[CONFIRMATIONS] = {0};
    double slowest_fast = 0, fastest_slow = (double)INFINITY;

    progress_say(&bench->progress, "checking whether the others disturb",
                 bench->report->results[suspect.index].name);
    for (size_t i = 0; i < CONFIRMATIONS; i++) {
        if (!probe(bench, suspect.index, number, &others[i], &selves[i]))
            return false;
        slowest_fast = fmax(slowest_fast, suspect.slowed_by_self ? others[i] : selves[i]);
        fastest_slow = fmin(fastest_slow, suspect.slowed_by_self ? selves[i] : others[i]);
        if (factor_between(slowest_fast, fastest_slow, least_change_ns) <
            fmin(sqrt(suspect.factor), 2))
            return false;
    }
    stw_sort(others, CONFIRMATIONS);
    stw_sort(selves, CONFIRMATIONS);
    bench->disturbed = suspect.index;
    stw_putf(&bench->disturbance, "this one took %s after the others and %s after itself",
             stw_show_time(stw_median(others, CONFIRMATIONS)).text,
             stw_show_time(stw_median(selves, CONFIRMATIONS)).text);
    return true;
}

bool find_changed_time(struct bench *bench, int64_t number)
{
    struct suspect worst = {0};

    for (size_t i = 0; i < 2 * bench->plan->count; i++) {
        struct suspect suspect = examine(bench->plan, i / 2, i % 2);

        worst = suspect.factor > worst.factor ? suspect : worst;
    }
    return worst.factor > 0 && confirm(bench, worst, number);
}

/* A command that fails by chance works when it is run again, and a broken one fails whatever runs
 * before it. Neither may pass for one that needs the others. */
bool find_missing_state(struct bench *bench, size_t index, int64_t number,
                        const struct stw_run *failed)
{
    if (failed->timed_out || !index || !isnan(trial_probe(bench, index, number)))
        return false;
    for (size_t i = 0; i <= index; i++)
        if (isnan(trial_probe(bench, i, number)))
            return false;
    bench->disturbed = index;
    stw_put(&bench->disturbance, "this one failed out of the given order, with ");
    stw_put_status(&bench->disturbance, failed);
    return true;
}
