#include "config.h"

#include "analysis/ranks.h"
#include "model/stats.h"
#include "render/text.h"
#include "util/cli.h"

/* More than the clocks of a cluster differ by, or a launcher takes to start its ranks. */
static const double slack_us = 60e6;

/* Rising numbers on their way to a text such as "2, 5-7". */
struct ranges {
    struct stw_buffer text;
    int64_t first;
    int64_t last;
    int64_t count;
};

struct rank {
    int64_t number;
    bool stray;
    struct stw_buffer status;
};

static void put_range(struct ranges *ranges)
{
    stw_put(&ranges->text, ranges->text.size ? ", " : "");
    stw_put_integer(&ranges->text, ranges->first);
    if (ranges->last > ranges->first)
        stw_putf(&ranges->text, "-%lld", (long long)ranges->last);
}

static void add_range(struct ranges *ranges, int64_t first, int64_t last)
{
    if (first > last || (ranges->count && last <= ranges->last))
        return;
    if (ranges->count && first > ranges->last + 1)
        put_range(ranges);
    if (!ranges->count || first > ranges->last + 1)
        ranges->first = first;
    ranges->last = last;
    ranges->count += last - first + 1;
}

static void note_ranges(struct stw_run *merged, enum stw_note_kind kind, const char *what,
                        struct ranges *ranges)
{
    struct stw_buffer text = {0};

    if (!ranges->count)
        return;
    put_range(ranges);
    stw_putf(&text, "%s in rank%s", what ? what : stw_note_types[kind].text,
             ranges->count > 1 ? "s" : "");
    need(!text.failed && !ranges->text.failed &&
         stw_run_add_note(merged, &(struct stw_note){kind, (char *)stw_note_types[kind].word,
                                                     text.data, ranges->text.data, 1}));
    stw_buffer_clear(&text);
    stw_buffer_clear(&ranges->text);
    *ranges = (struct ranges){0};
}

static int by_number(const void *first, const void *second)
{
    const struct rank *a = first;
    const struct rank *b = second;

    return (a->number > b->number) - (a->number < b->number);
}

static int compare_status(const struct rank *a, const struct rank *b)
{
    return strcmp(stw_buffer_text(&a->status), stw_buffer_text(&b->status));
}

static int by_status(const void *first, const void *second)
{
    int order = compare_status(first, second);

    return order ? order : by_number(first, second);
}

/* When the middle rank began; NaN if none says. */
static double usual_start_us(const struct stw_result *result)
{
    double *starts = calloc(result->run_count, sizeof *starts);
    size_t count = 0;

    need(starts);
    for (size_t i = 0; i < result->run_count; i++)
        if (result->runs[i].started_us != STW_ABSENT)
            starts[count++] = (double)result->runs[i].started_us;
    stw_sort(starts, count);

    double start = count ? starts[count / 2] : (double)NAN;

    free(starts);
    return start;
}

/* A rank that writes no report leaves the file of an earlier job in its place. */
static bool is_stray(const struct stw_run *run, double start_us)
{
    return run->started_us != STW_ABSENT && fabs((double)run->started_us - start_us) > slack_us;
}

void note_odd_ranks(struct stw_run *merged, const struct stw_result *result)
{
    size_t count = result->run_count;
    struct rank *ranks = calloc(count, sizeof *ranks);
    struct ranges missing = {0}, repeated = {0}, stray = {0}, failed = {0};
    double start_us = usual_start_us(result);
    int64_t next = 0;

    need(ranks);
    for (size_t i = 0; i < count; i++) {
        ranks[i].number = result->runs[i].rank;
        ranks[i].stray = is_stray(&result->runs[i], start_us);
        stw_put_status(&ranks[i].status, &result->runs[i]);
        need(!ranks[i].status.failed);
    }
    qsort(ranks, count, sizeof *ranks, by_number);
    for (size_t i = 0; i < count; i++) {
        add_range(&missing, next, ranks[i].number - 1);
        if (ranks[i].number < next)
            add_range(&repeated, ranks[i].number, ranks[i].number);
        if (ranks[i].stray)
            add_range(&stray, ranks[i].number, ranks[i].number);
        next = ranks[i].number + 1;
    }
    add_range(&missing, next, result->runs[0].ranks - 1);
    note_ranges(merged, STW_NOTE_MISSING_RANKS, NULL, &missing);
    note_ranges(merged, STW_NOTE_REPEATED_RANKS, NULL, &repeated);
    note_ranges(merged, STW_NOTE_STRAY_RANKS, NULL, &stray);

    qsort(ranks, count, sizeof *ranks, by_status);
    for (size_t i = 0; i < count; i++) {
        if (ranks[i].status.size)
            add_range(&failed, ranks[i].number, ranks[i].number);
        if (i + 1 == count || compare_status(&ranks[i], &ranks[i + 1]) != 0)
            note_ranges(merged, STW_NOTE_FAILED_RANKS, ranks[i].status.data, &failed);
        stw_buffer_clear(&ranks[i].status);
    }
    free(ranks);
}
