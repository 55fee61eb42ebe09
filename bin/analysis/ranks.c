#include "config.h"

#include "analysis/ranks.h"
#include "model/stats.h"
#include "render/text.h"
#include "util/cli.h"

/* More than the clocks of a cluster differ by, or a launcher takes to start its ranks. */
static const double slack_us = 60e6;

/* Rising numbers as a text such as "2, 5-7". */
struct ranges {
    struct stw_buffer text;
    size_t start;  /* where the last range begins in the text */
    int64_t first; /* of the last range */
    int64_t last;
};

static void add_range(struct ranges *ranges, int64_t first, int64_t last)
{
    if (first > last)
        return;
    if (!ranges->text.size || first > ranges->last + 1) {
        stw_put(&ranges->text, ranges->text.size ? ", " : "");
        ranges->start = ranges->text.size;
        ranges->first = first;
    }
    ranges->last = last;
    stw_buffer_truncate(&ranges->text, ranges->start);
    stw_put_integer(&ranges->text, ranges->first);
    if (last > ranges->first)
        stw_putf(&ranges->text, "-%lld", (long long)last);
    need(!ranges->text.failed);
}

/* Clears the ranges. `what` replaces the kind's own text unless it is NULL. */
static void note_ranges(struct stw_run *merged, enum stw_note_kind kind, const char *what,
                        struct ranges *ranges)
{
    struct stw_buffer text = {0};

    if (!ranges->text.size)
        return;
    stw_putf(&text, "%s in rank%s", what ? what : stw_note_types[kind].text,
             strpbrk(ranges->text.data, ",-") ? "s" : "");
    need(!text.failed &&
         stw_run_note_as(merged, stw_note_types[kind].word, text.data, ranges->text.data, 1));
    stw_buffer_clear(&text);
    stw_buffer_clear(&ranges->text);
}

/* Something to say of a rank. Those of which the same is said share a note. */
struct remark {
    int64_t rank;
    struct stw_buffer text;
};

struct remarks {
    struct remark *list;
    size_t count;
};

/* Takes over the text. An empty one is left out. */
static void add_remark(struct remarks *remarks, int64_t rank, struct stw_buffer text)
{
    need(!text.failed && (!text.size || STW_APPEND(remarks->list, remarks->count)));
    if (text.size)
        remarks->list[remarks->count - 1] = (struct remark){rank, text};
    else
        stw_buffer_clear(&text);
}

static int by_text(const void *first, const void *second)
{
    const struct remark *a = first;
    const struct remark *b = second;
    int order = strcmp(a->text.data, b->text.data);

    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

/* Frees the remarks. */
static void note_remarks(struct stw_run *merged, enum stw_note_kind kind, struct remarks remarks)
{
    struct remark *list = remarks.list;
    struct ranges ranks = {0};

    if (list)
        qsort(list, remarks.count, sizeof *list, by_text);
    for (size_t i = 0; list && i < remarks.count; i++) {
        add_range(&ranks, list[i].rank, list[i].rank);
        if (i + 1 == remarks.count || strcmp(list[i].text.data, list[i + 1].text.data) != 0)
            note_ranges(merged, kind, list[i].text.data, &ranks);
        stw_buffer_clear(&list[i].text);
    }
    free(list);
}

static void note_failures(struct stw_run *merged, const struct stw_result *result)
{
    struct remarks remarks = {0};

    for (size_t i = 0; i < result->run_count; i++) {
        struct stw_buffer status = {0};

        stw_put_status(&status, &result->runs[i]);
        add_remark(&remarks, result->runs[i].rank, status);
    }
    note_remarks(merged, STW_NOTE_FAILED_RANKS, remarks);
}

bool tells_open_region(const struct stw_note *note)
{
    return note->subject &&
           (note->kind == STW_NOTE_OPEN_AT_TIMEOUT || note->kind == STW_NOTE_OPEN_AT_END);
}

void note_stopped_ranks(struct stw_run *merged, const struct stw_result *result)
{
    struct remarks remarks = {0};

    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];

        for (size_t j = 0; j < run->note_count; j++) {
            struct stw_buffer text = {0};

            if (tells_open_region(&run->notes[j]))
                stw_putf(&text, "%s '%s'", stw_note_types[STW_NOTE_STOPPED_RANKS].text,
                         run->notes[j].subject);
            add_remark(&remarks, run->rank, text);
        }
    }
    note_remarks(merged, STW_NOTE_STOPPED_RANKS, remarks);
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
    struct ranges missing = {0}, repeated = {0}, stray = {0};
    double start_us = usual_start_us(result);
    int64_t next = 0;

    for (size_t i = 0; i < result->run_count; i++) {
        int64_t rank = result->runs[i].rank;

        add_range(&missing, next, rank - 1);
        if (rank < next)
            add_range(&repeated, rank, rank);
        if (is_stray(&result->runs[i], start_us))
            add_range(&stray, rank, rank);
        next = rank + 1;
    }
    add_range(&missing, next, result->runs[0].ranks - 1);
    note_ranges(merged, STW_NOTE_MISSING_RANKS, NULL, &missing);
    note_ranges(merged, STW_NOTE_REPEATED_RANKS, NULL, &repeated);
    note_ranges(merged, STW_NOTE_STRAY_RANKS, NULL, &stray);
    note_failures(merged, result);
}
