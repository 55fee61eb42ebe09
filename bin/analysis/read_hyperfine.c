/* What hyperfine's --export-json writes. */
#include "config.h"

#include "analysis/field.h"
#include "analysis/judge.h"
#include "analysis/read.h"
#include "util/cli.h"

static double nanoseconds(const struct field *seconds)
{
    double ns = round(field_size(seconds) * 1e9);

    if (ns >= 0x1p63)
        field_fault(seconds, "is too long a time");
    return ns < 0x1p63 ? ns : (double)NAN;
}

/* An array with an item for each run, which older versions do not write. */
static struct field for_each_run(const struct field *source, const char *key, size_t runs)
{
    struct field list = field_member(source, key);

    if (list.value && field_length(&list) != runs)
        field_fault(&list, "is inconsistent: it has %zu items for %zu times", field_length(&list),
                    runs);
    return list;
}

static int64_t exit_code(const struct field *code)
{
    json_int_t value = json_integer_value(code->value);

    /* Windows' statuses are written with a sign. */
    return value < 0 ? (int64_t)(uint32_t)value : field_whole(code);
}

/* hyperfine gives the peak memory of all that it has run so far, which is a command's own only
 * where it passes that of the commands before. */
static void read_result(const struct field *source, struct stw_report *report, int64_t *peak)
{
    struct field times = field_member(source, "times");
    size_t count = field_length(field_required(&times));
    struct field codes = for_each_run(source, "exit_codes", count);
    struct field memory = for_each_run(source, "memory_usage_byte", count);
    char *command = field_string(field_required(MEMBER(source, "command")));
    struct stw_result *result =
        stw_report_add_result(report, command, (const char *[]){command, NULL});
    int64_t earlier_peak = *peak;

    need(result);
    free(command);
    result->mean_user_ns = nanoseconds(MEMBER(source, "user"));
    result->mean_system_ns = nanoseconds(MEMBER(source, "system"));
    read_parameters(source, result);
    for (size_t i = 0; i < count && field_ok(source); i++) {
        struct stw_run *run = stw_result_add_run(result);
        double ns = nanoseconds(field_required(ITEM(&times, i)));
        int64_t bytes = field_whole(ITEM(&memory, i));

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

void read_hyperfine(const struct field *top, struct stw_report *report)
{
    struct field results = field_member(top, "results");
    int64_t peak = 0;

    for (size_t i = 0; i < field_length(&results); i++)
        if (field_object(field_required(ITEM(&results, i))))
            read_result(ITEM(&results, i), report, &peak);
    if (field_ok(top))
        judge_all(report);
}
