#include "config.h"

#include <jansson.h>

#include "analysis/gather.h"
#include "analysis/merge.h"
#include "render/json.h"
#include "util/cli.h"

static char *copy_of(const char *text)
{
    char *copy = strdup(text ? text : "");

    need(copy);
    return copy;
}

/* While reports are gathered each run says where it is from, with "" for what is not known. */
static void mark_origin(struct stw_run *run, const struct stw_report *report)
{
    run->host = run->host ? run->host : copy_of(report->host);
    run->date = run->date ? run->date : copy_of(report->date);
    run->version = run->version ? run->version : copy_of(report->version);
}

static void drop_if_shared(char **own, const char *shared)
{
    if (strcmp(*own, shared ? shared : "") == 0) {
        free(*own);
        *own = NULL;
    }
}

static void replace(char **shared, const char *text)
{
    free(*shared);
    *shared = text && *text ? copy_of(text) : NULL;
}

static void share_origin(struct stw_report *report, bool of_first_run)
{
    if (of_first_run && report->results->run_count) {
        replace(&report->host, report->results->runs->host);
        replace(&report->date, report->results->runs->date);
        replace(&report->version, report->results->runs->version);
    }
    for (size_t i = 0; i < report->result_count; i++) {
        for (size_t j = 0; j < report->results[i].run_count; j++) {
            struct stw_run *run = &report->results[i].runs[j];

            drop_if_shared(&run->host, report->host);
            drop_if_shared(&run->date, report->date);
            drop_if_shared(&run->version, report->version);
        }
    }
}

static bool has_ranks(const struct stw_result *result)
{
    return result->run_count && stw_run_is_rank(result->runs);
}

/* Results with one key are runs of the same thing. */
static void put_key(struct stw_buffer *key, const struct stw_result *result)
{
    stw_put_integer(key, has_ranks(result) ? result->runs->ranks : 1);
    stw_json_string(key, result->name);
    stw_json_string(key, result->shell ? result->shell : "");
    for (size_t i = 0; i < result->command_count; i++)
        stw_json_string(key, result->command[i]);
    for (size_t i = 0; i < result->parameter_count; i++) {
        stw_put_char(key, '=');
        stw_json_string(key, result->parameters[i].name);
        stw_json_string(key, result->parameters[i].value);
    }
    need(!key->failed);
}

/* The index of the result that this one joins, which may be that of a new one. Those from `first`
 * on are of the same report, which kept them apart. */
static size_t place_of(struct gathering *gathering, const struct stw_result *result, size_t first)
{
    struct stw_buffer key = {0};
    size_t place = gathering->report.result_count;

    put_key(&key, result);
    if (!gathering->places)
        need((gathering->places = json_object()));

    json_t *known = json_object_get(gathering->places, key.data);

    if (!known)
        need(json_object_set_new(gathering->places, key.data, json_integer((json_int_t)place)) ==
             0);
    else if ((size_t)json_integer_value(known) < first)
        place = (size_t)json_integer_value(known);
    stw_buffer_clear(&key);
    return place;
}

static bool is_flat(const struct stw_result *result)
{
    return result->run_count && stw_run_has_note(result->runs, STW_NOTE_FLATTENED);
}

static bool is_nested(const struct stw_result *result)
{
    return result->run_count && !is_flat(result) &&
           (result->runs->trees[STW_REGIONS].count ||
            (result->merged && result->merged->trees[STW_REGIONS].count));
}

static void join(struct stw_result *into, struct stw_result *from)
{
    if ((is_flat(into) && is_nested(from)) || (is_nested(into) && is_flat(from)))
        fail("only some runs of '%s' were saved with --flat; merge them with 'stepwatch report "
             "--flat'",
             into->name);
    result_join(into, from);
}

static void take_result(struct gathering *gathering, struct stw_result *from, size_t place)
{
    struct stw_report *report = &gathering->report;
    size_t absorbed = 0;

    if (place == report->result_count) {
        need(STW_APPEND(report->results, report->result_count));
        report->results[place] = *from;
        *from = (struct stw_result){0};
    } else {
        absorbed = report->results[place].run_count > 1 ? report->results[place].run_count : 0;
        join(&report->results[place], from);
    }

    struct stw_result *result = &report->results[place];

    if (gathering->merged_only && result_kind(result) == KIND_RANKS)
        for (size_t i = absorbed; i < result->run_count; i++)
            if (!gathering->shelf || stw_json_shelve(&result->runs[i], gathering->shelf))
                result_absorb(result, i);
}

void gather(void *context, struct stw_report *from)
{
    struct gathering *gathering = context;
    struct stw_report *report = &gathering->report;
    size_t first = report->result_count;

    if (gathering->filter)
        filter_runs(gathering->filter, from);
    if (!gathering->taken++) {
        replace(&report->host, from->host);
        replace(&report->date, from->date);
        replace(&report->version, from->version);
    }
    for (size_t i = 0; i < from->result_count; i++) {
        struct stw_result *result = &from->results[i];
        /* More runs would make its verdicts, or a mean that came with it, untrue. */
        bool closed = from->comparison_count || result->side || result->mean_user_ns >= 0 ||
                      result->mean_system_ns >= 0;

        for (size_t j = 0; j < result->run_count; j++)
            mark_origin(&result->runs[j], from);
        take_result(gathering, result,
                    closed ? report->result_count : place_of(gathering, result, first));
    }
    for (size_t i = 0; i < from->comparison_count; i++) {
        struct stw_comparison *moved = STW_APPEND(report->comparisons, report->comparison_count);

        need(moved);
        *moved = from->comparisons[i];
        moved->baseline += first;
        moved->candidate += first;
    }
    from->comparison_count = 0;
}

/* Ranks need not share a command line. */

struct member {
    int64_t ranks;
    int64_t rank;
    size_t result;
};

static int by_job_and_rank(const void *first, const void *second)
{
    const struct member *a = first;
    const struct member *b = second;

    if (a->ranks != b->ranks)
        return a->ranks < b->ranks ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void keep_command(struct stw_result *result)
{
    for (size_t i = 0; i < result->run_count; i++) {
        struct stw_run *run = &result->runs[i];

        if (run->name || run->command_count)
            continue;
        run->name = copy_of(result->name);
        for (size_t j = 0; j < result->command_count; j++) {
            need(STW_APPEND(run->command, run->command_count));
            run->command[j] = copy_of(result->command[j]);
        }
    }
}

/* Results of one size in which no rank is met twice are parts of one job. */
static void join_job(struct stw_report *report, const struct member *members, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (members[i].rank == members[i - 1].rank && members[i].result != members[i - 1].result)
            return;
    for (size_t i = 1; i < count; i++) {
        struct stw_result *part = &report->results[members[i].result];

        if (members[i].result != members->result && part->name) {
            keep_command(part);
            join(&report->results[members->result], part);
            stw_result_clear(part);
        }
    }
}

static void drop_cleared(struct stw_report *report)
{
    size_t *moved_to = calloc(report->result_count, sizeof *moved_to);
    size_t kept = 0;

    need(moved_to);
    for (size_t i = 0; i < report->result_count; i++) {
        moved_to[i] = kept;
        if (report->results[i].name)
            report->results[kept++] = report->results[i];
    }
    report->result_count = kept;
    for (size_t i = 0; i < report->comparison_count; i++) {
        report->comparisons[i].baseline = moved_to[report->comparisons[i].baseline];
        report->comparisons[i].candidate = moved_to[report->comparisons[i].candidate];
    }
    free(moved_to);
}

static void join_jobs(struct stw_report *report, json_t *places)
{
    struct member *members = NULL;
    size_t count = 0;

    for (void *at = json_object_iter(places); at; at = json_object_iter_next(places, at)) {
        size_t place = (size_t)json_integer_value(json_object_iter_value(at));
        const struct stw_result *result = &report->results[place];

        for (size_t i = 0; has_ranks(result) && i < result->run_count; i++) {
            need(STW_APPEND(members, count));
            members[count - 1] =
                (struct member){result->runs[i].ranks, result->runs[i].rank, place};
        }
    }
    if (!count)
        return;
    qsort(members, count, sizeof *members, by_job_and_rank);
    for (size_t start = 0, end = 1; start < count; end++) {
        if (end == count || members[end].ranks != members[start].ranks) {
            join_job(report, members + start, end - start);
            start = end;
        }
    }
    free(members);
    drop_cleared(report);
}

/* A run that comes again, as in a merged file beside its parts, is no further evidence. */
static void drop_copies(struct stw_result *result)
{
    json_t *seen = json_object();
    struct stw_buffer key = {0};
    size_t kept = 0;

    need(seen);
    for (size_t i = 0; i < result->run_count; i++) {
        struct stw_run *run = &result->runs[i];
        int64_t marks[] = {run->pid, run->started_us, run->wall_ns};

        stw_buffer_truncate(&key, 0);
        stw_json_string(&key, run->host);
        stw_json_string(&key, run->date);
        for (size_t j = 0; j < STW_COUNT(marks); j++) {
            stw_put_integer(&key, marks[j]);
            stw_put_char(&key, ' ');
        }
        need(!key.failed);

        json_t *first = run->pid == STW_ABSENT ? NULL : json_object_get(seen, key.data);

        if (first) {
            need(stw_run_note(&result->runs[json_integer_value(first)], STW_NOTE_REPEATED_RUN, NULL,
                              1));
            stw_run_clear(run);
        } else {
            need(json_object_set_new(seen, key.data, json_integer((json_int_t)kept)) == 0);
            result->runs[kept++] = *run;
        }
    }
    result->run_count = kept;
    stw_buffer_clear(&key);
    json_decref(seen);
}

void gather_finish(struct gathering *gathering)
{
    struct stw_report *report = &gathering->report;

    if (gathering->taken > 1)
        join_jobs(report, gathering->places);
    json_decref(gathering->places);
    gathering->places = NULL;
    for (size_t i = 0; i < report->result_count; i++) {
        struct stw_result *result = &report->results[i];

        if (gathering->taken > 1 && result_kind(result) == KIND_REPEATS)
            drop_copies(result);
        if (result->run_count > 1 || has_ranks(result))
            result_merge(result);
    }
    share_origin(report, gathering->taken > 1);
    if (gathering->filter)
        filter_report(gathering->filter, report);
}
