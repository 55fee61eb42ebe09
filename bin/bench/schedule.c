#include "config.h"

#include "base/hash.h"
#include "bench/checkpoint.h"
#include "bench/schedule.h"
#include "clock/clock.h"
#include "util/cli.h"

size_t random_below(uint64_t *state, size_t limit)
{
    return (size_t)(stw_mix(stw_mix(stw_mix(++*state))) % limit);
}

void shuffle(uint64_t *state, size_t *items, size_t count)
{
    for (; count > 1; count--) {
        size_t *chosen = &items[random_below(state, count)];
        size_t item = *chosen;

        *chosen = items[count - 1];
        items[count - 1] = item;
    }
}

/* Contenders that take turns: all of them, or one. */
struct group {
    size_t first;
    size_t end;
};

/* Within a group, a setup or cleanup that several commands have in common runs once. */
static bool run_hook(struct bench *bench, struct group group, size_t index, enum hook hook)
{
    const struct contender *contenders = bench->plan->contenders;
    const char *line = contenders[index].hooks[hook].line;

    for (size_t i = group.first; line && i < index; i++)
        if (strcmp(contenders[i].hooks[hook].line, line) == 0)
            return true;
    return trial_hook(bench, index, hook);
}

static bool get_ready(struct bench *bench, struct group group)
{
    for (size_t i = group.first; bench->settings->check_output && i < group.end; i++)
        if (!trial_check_output(bench, i))
            return false;
    for (size_t i = group.first; bench->settings->warmups && i < group.end; i++) {
        progress_say(&bench->progress, "warming up", bench->report->results[i].name);
        for (int64_t number = 0; number < bench->settings->warmups; number++)
            if (!trial_warm_up(bench, i, number))
                return false;
    }
    return true;
}

/* Returns whether it came to its end. */
static bool run_rounds(struct bench *bench, struct group group, uint64_t *random)
{
    struct series series = {.report = bench->report,
                            .compare = &bench->plan->compare,
                            .limits = &bench->settings->limits,
                            .only = group.first};
    size_t count = group.end - group.first;
    size_t *turns = calloc(count, sizeof *turns);
    uint64_t start = stw_system_clock_ns();
    bool going = true;

    need(turns);
    for (size_t i = 0; i < count; i++)
        turns[i] = group.first + i;
    do {
        progress_show(&bench->progress, &series);
        shuffle(random, turns, count);
        /* The environment's size moves the stack, which can favour one program by some percent. */
        bench->padding = random_below(random, MOST_PADDING);
        for (size_t i = 0; going && i < count; i++) {
            going = trial_time(bench, turns[i], series.rounds);
            if (going)
                checkpoint_after_run(bench);
        }
        series.rounds++;
        series.elapsed_ns = (int64_t)(stw_system_clock_ns() - start);
    } while (going && !series_is_done(&series));
    bench->padding = 0;
    free(turns);
    return going;
}

static void run_group(struct bench *bench, struct group group, uint64_t *random)
{
    size_t ready = group.first;

    while (ready < group.end && run_hook(bench, group, ready, HOOK_SETUP))
        ready++;
    if (ready == group.end && get_ready(bench, group) && run_rounds(bench, group, random)) {
        bench->finished = group.end;
        checkpoint_after_command(bench);
    }
    for (size_t i = group.first; i < ready; i++)
        run_hook(bench, group, i, HOOK_CLEANUP);
}

void schedule_run(struct bench *bench)
{
    size_t size = bench->plan->compare.paired ? bench->plan->count : 1;
    uint64_t random = stw_mix(stw_system_clock_ns());

    bench->started_ns = stw_system_clock_ns();
    for (size_t first = 0; first < bench->plan->count && !bench->status; first += size)
        run_group(bench, (struct group){first, first + size}, &random);
    progress_erase(&bench->progress);
}
