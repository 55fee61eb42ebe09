/* What hyperfine's --export-json writes. */
#include "config.h"

#include "analysis/judge.h"
#include "analysis/read.h"
#include "analysis/value.h"
#include "util/cli.h"

static double nanoseconds(const struct value *seconds)
{
    double ns = round(value_size(seconds) * 1e9);

    if (ns >= 0x1p63)
        value_fault(seconds, "is too long a time");
    return ns < 0x1p63 ? ns : (double)NAN;
}

/* An array with an item for each run, which older versions do not write. */
static struct value for_each_run(const struct value *source, const char *key, size_t runs)
{
    struct value list = value_member(source, key);

    if (list.json && value_length(&list) != runs)
        value_fault(&list, "is inconsistent: it has %zu items for %zu times", value_length(&list),
                    runs);
    return list;
}

static int64_t exit_code(const struct value *code)
{
    json_int_t value = json_integer_value(code->json);

    /* Windows' statuses are written with a sign. */
    return value < 0 ? (int64_t)(uint32_t)value : value_whole(code);
}

/* hyperfine gives the peak memory of all that it has run so far, which is a command's own only
 * where it passes that of the commands before. */
static void read_result(const struct value *source, struct stw_report *report, int64_t *peak)
{
    struct value times = value_member(source, "times");
    size_t count = value_length(value_required(&times));
    struct value codes = for_each_run(source, "exit_codes", count);
    struct value memory = for_each_run(source, "memory_usage_byte", count);
    char *command = value_string(value_required(MEMBER(source, "command")));
    struct stw_result *result =
        stw_report_add_result(report, command, (const char *[]){command, NULL});
    int64_t earlier_peak = *peak;

    need(result);
    free(command);
    result->mean_user_ns = nanoseconds(MEMBER(source, "user"));
    result->mean_system_ns = nanoseconds(MEMBER(source, "system"));
    read_parameters(source, result);
    for (size_t i = 0; i < count && value_ok(source); i++) {
        struct stw_run *run = stw_result_add_run(result);
        double ns = nanoseconds(value_required(ITEM(&times, i)));
        int64_t bytes = value_whole(ITEM(&memory, i));

        need(run);
        run->wall_ns = isnan(ns) ? STW_ABSENT : (int64_t)ns;
        run->exit_code = exit_code(ITEM(&codes, i));
        /* Unless told to ignore a failure, hyperfine stops and saves nothing. */
        run->failure_ignored = run->exit_code > 0;
        run->max_rss_bytes = bytes > earlier_peak ? bytes : STW_ABSENT;
        *peak = bytes > *peak ? bytes : *peak;
    }
}

/* Each against the fastest, as hyperfine itself has it. */
static void judge_all(struct stw_report *report)
{
    struct compare_options options = COMPARE_DEFAULTS;
    size_t fastest = 0;
    double least = (double)INFINITY;

    for (size_t i = 0; i < report->result_count; i++) {
        double median = summarise(&options.metric, &report->results[i]).median;

        fastest = median < least ? i : fastest;
        least = median < least ? median : least;
    }
    options.comparisons = report->result_count - 1;
    for (size_t i = 0; i < report->result_count; i++)
        if (i != fastest)
            judge_add(report, fastest, i, &options);
}

void read_hyperfine(const struct value *top, struct stw_report *report)
{
    struct value results = value_member(top, "results");
    int64_t peak = 0;

    EACH_OBJECT(result, &results)
        read_result(&result, report, &peak);
    if (value_ok(top))
        judge_all(report);
}
