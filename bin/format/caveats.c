#include "config.h"

#include "analysis/judge.h"
#include "analysis/merge.h"
#include "analysis/ranks.h"
#include "format/caveats.h"
#include "render/text.h"
#include "util/cli.h"

struct listener {
    const struct stw_report *report;
    void (*put)(void *context, const char *sentence);
    void *context;
    struct stw_buffer sentence;
};

static void say(struct listener *listener)
{
    need(!listener->sentence.failed);
    listener->put(listener->context, listener->sentence.data);
    stw_buffer_clear(&listener->sentence);
}

void put_flaws(struct stw_buffer *out, const struct stw_result *result)
{
    struct stw_run notes;

    if (!result->run_count)
        return;
    if (!stw_run_is_rank(result->runs)) {
        for (size_t i = 0; i < result->run_count; i++)
            if (run_counts(&result->runs[i]))
                return;
        stw_put_status(out, &result->runs[result->run_count - 1]);
        return;
    }
    stw_run_init(&notes);
    note_odd_ranks(&notes, result);
    for (size_t i = 0; i < notes.note_count; i++)
        stw_putf(out, "%s%s %s", i ? "; " : "", notes.notes[i].text, notes.notes[i].subject);
    stw_run_clear(&notes);
}

static bool is_partial(const struct stw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        for (size_t j = 0; j < result->runs[i].note_count; j++)
            if (stw_note_is_of_view(&result->runs[i].notes[j]))
                return true;
    return false;
}

static void about_result(struct listener *listener, const struct stw_result *result, bool paired)
{
    const char *side = result->side == STW_OLD ? "old" : "new";
    struct stw_buffer *out = &listener->sentence;
    struct stw_buffer flaws = {0};
    struct summary summary = summarise(METRIC(METRIC_WALL), result);

    if (!paired) {
        stw_putf(out, "'%s' is only in the %s report.", result->name, side);
        say(listener);
        return;
    }
    put_flaws(&flaws, result);
    if (flaws.size)
        stw_putf(out, "The %s '%s' may not have done all its work: %s.", side, result->name,
                 flaws.data);
    else if (summary.failed || summary.ignored)
        stw_putf(out, "The %s '%s' failed in %zu of %zu runs, with %zu left out.", side,
                 result->name, summary.failed + summary.ignored, result->run_count, summary.failed);
    if (out->size)
        say(listener);
    stw_buffer_clear(&flaws);
    if (is_partial(result)) {
        stw_putf(out, "The %s '%s' was saved with a filter, and may lack regions that it ran.",
                 side, result->name);
        say(listener);
    }
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* The hosts of one side, each once and in order, to free. */
static const char **hosts_of(const struct stw_report *report, enum stw_side side, size_t *count)
{
    const char **hosts = NULL;
    size_t all = 0;

    for (size_t i = 0; i < report->result_count; i++) {
        for (size_t j = 0; report->results[i].side == side && j < report->results[i].run_count;
             j++) {
            const char *host = run_host(report, &report->results[i].runs[j]);

            if (host) {
                need(STW_APPEND(hosts, all));
                hosts[all - 1] = host;
            }
        }
    }
    if (all)
        qsort((void *)hosts, all, sizeof *hosts, by_text);
    *count = 0;
    for (size_t i = 0; i < all; i++)
        if (!*count || strcmp(hosts[i], hosts[*count - 1]) != 0)
            hosts[(*count)++] = hosts[i];
    return hosts;
}

static void put_hosts(struct stw_buffer *out, const char *const *hosts, size_t count)
{
    for (size_t i = 0; i < count && i < 3; i++)
        stw_putf(out, "%s%s", i ? ", " : "", hosts[i]);
    if (count > 3)
        stw_putf(out, " and %zu more", count - 3);
}

static void about_hosts(struct listener *listener)
{
    size_t olds, news;
    const char **before = hosts_of(listener->report, STW_OLD, &olds);
    const char **after = hosts_of(listener->report, STW_NEW, &news);
    bool same = olds == news;

    for (size_t i = 0; same && i < olds; i++)
        same = strcmp(before[i], after[i]) == 0;
    if (olds && news && !same) {
        stw_put(&listener->sentence, "The hosts differ: the old report is from ");
        put_hosts(&listener->sentence, before, olds);
        stw_put(&listener->sentence, ", the new one from ");
        put_hosts(&listener->sentence, after, news);
        stw_put(&listener->sentence, ".");
        say(listener);
    }
    free((void *)before);
    free((void *)after);
}

static void put_command(struct stw_buffer *out, const struct stw_result *result)
{
    for (size_t i = 0; i < result->command_count; i++)
        stw_putf(out, "%s%s", i ? " " : "", result->command[i]);
    if (!result->command_count)
        stw_put(out, result->name);
}

static size_t ranks_of(const struct stw_result *result)
{
    if (!result->run_count || !stw_run_is_rank(result->runs))
        return 1;
    return result->runs->ranks > 0 ? (size_t)result->runs->ranks : result->run_count;
}

static void about_pair(struct listener *listener, const struct stw_result *before,
                       const struct stw_result *after)
{
    struct stw_buffer a = {0}, b = {0};
    bool renamed = strcmp(before->name, after->name) != 0;

    put_command(&a, before);
    put_command(&b, after);
    if (strcmp(stw_buffer_text(&a), stw_buffer_text(&b)) != 0) {
        stw_putf(&listener->sentence,
                 "The commands differ: '%s' in the old report, '%s' in the new.",
                 stw_buffer_text(&a), stw_buffer_text(&b));
        say(listener);
    } else if (renamed) {
        stw_putf(&listener->sentence, "The names differ: '%s' in the old report, '%s' in the new.",
                 before->name, after->name);
        say(listener);
    }
    stw_buffer_clear(&a);
    stw_buffer_clear(&b);
    if (ranks_of(before) != ranks_of(after)) {
        stw_putf(&listener->sentence, "The number of ranks differs: %zu, and then %zu.",
                 ranks_of(before), ranks_of(after));
        say(listener);
    }
}

void comparison_caveats(const struct stw_report *report,
                        void (*put)(void *context, const char *sentence), void *context)
{
    struct listener listener = {report, put, context, {0}};
    bool *paired = calloc(report->result_count + 1, sizeof *paired);
    bool single = false, repeated = false, any_single = false, ranks = false;

    need(paired);
    about_hosts(&listener);
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *pair = &report->comparisons[i];

        any_single = any_single || (pair->method == STW_SINGLE && !isnan(pair->ratio));
        if (!pair->headline)
            continue;
        about_pair(&listener, &report->results[pair->baseline], &report->results[pair->candidate]);
        paired[pair->baseline] = paired[pair->candidate] = true;
        *(pair->method == STW_SINGLE ? &single : &repeated) = true;
    }
    for (size_t i = 0; i < report->result_count; i++) {
        about_result(&listener, &report->results[i], paired[i]);
        ranks = ranks || result_kind(&report->results[i]) == KIND_RANKS;
    }
    free(paired);
    if (ranks)
        put(context, "A job's times are its slowest rank's, its CPU time is that of all ranks, "
                     "and its memory is the largest rank's.");
    if (single)
        put(context, "With so few runs there is no interval, and no change is claimed to be "
                     "significant: any of them may be noise.");
    else if (any_single)
        put(context, "A change with no interval has too few runs for one, and may be noise.");
    if (repeated)
        put(context, "Runs taken at different times are weaker evidence than 'stepwatch bench', "
                     "which interleaves them: the interval cannot see drift of the machine.");
}
