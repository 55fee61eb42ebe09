/* Each save writes the whole report, so it gets slower as runs add up. Saves are spaced to take a
 * fixed share of the time, and are never made while a command is being timed. */
#include "config.h"

#include "bench/checkpoint.h"
#include "clock/clock.h"
#include "util/cli.h"

enum {
    RUNS_PER_SAVE = 100,   /* at least so many times as long is spent on runs as on saving them */
    COMMANDS_PER_SAVE = 10 /* the same for saves that a finished command prompts */
};

static const uint64_t longest_gap_ns = 1000000000;
/* Until saving has taken so long in all, every finished command is saved. */
static const uint64_t allowance_ns = 250000000;

/* The last run of a command that is not finished, or NULL. */
static struct stw_run *last_unfinished_run(const struct bench *bench, size_t index)
{
    const struct stw_result *result = &bench->report->results[index];

    return index >= bench->finished && result->run_count ? &result->runs[result->run_count - 1]
                                                         : NULL;
}

void mark_unfinished(const struct bench *bench)
{
    for (size_t i = 0; i < bench->report->result_count; i++) {
        struct stw_run *run = last_unfinished_run(bench, i);

        need(!run || stw_run_note(run, STW_NOTE_UNFINISHED_BENCHMARK, NULL, 1));
    }
}

static void unmark_unfinished(const struct bench *bench)
{
    for (size_t i = 0; i < bench->report->result_count; i++) {
        struct stw_run *run = last_unfinished_run(bench, i);

        if (run)
            stw_fields_free(stw_note_fields, &run->notes[--run->note_count]);
    }
}

static void save(struct bench *bench)
{
    uint64_t start = stw_system_clock_ns();

    mark_unfinished(bench);
    bench->save(bench);
    unmark_unfinished(bench);

    uint64_t now = stw_system_clock_ns();
    uint64_t age = now - bench->started_ns;
    /* The gaps double at first, so that an early hang loses no more than half of the runs. */
    uint64_t gap = age < longest_gap_ns ? age : longest_gap_ns;
    uint64_t least_gap = RUNS_PER_SAVE * (now - start);

    bench->saving_ns += now - start;
    bench->next_save_ns = now + (gap > least_gap ? gap : least_gap);
}

void checkpoint_after_run(struct bench *bench)
{
    if (bench->save && stw_system_clock_ns() >= bench->next_save_ns)
        save(bench);
}

void checkpoint_after_command(struct bench *bench)
{
    uint64_t age = stw_system_clock_ns() - bench->started_ns;

    if (bench->save && bench->saving_ns <= allowance_ns + age / COMMANDS_PER_SAVE)
        save(bench);
}
