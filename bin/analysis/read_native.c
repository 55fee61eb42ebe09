/* Our own JSON, as stepwatch-report(5) describes it. */
#include "config.h"

#include "analysis/field.h"
#include "analysis/read.h"
#include "util/cli.h"

enum {
    MOST_RANKS = 1000000000
};

/* Goes through the objects of an array until there is a fault. */
#define EACH_OBJECT(item, list)                                                                    \
    for (struct field item = field_item(list, 0);                                                  \
         (item).index < field_length(list) && field_object(field_required(&(item)));               \
         (item) = field_item(list, (item).index + 1))

static char *string_or_empty(const struct field *field)
{
    char *text = field_string(field);

    return text ? text : restored("");
}

static void read_words(const struct field *list, char ***words, size_t *count)
{
    for (size_t i = 0, length = field_length(list); i < length; i++) {
        need(stw_append((void *)words, count, sizeof(char *)));
        (*words)[i] = string_or_empty(field_required(ITEM(list, i)));
    }
}

static void read_note(const struct field *source, struct stw_run *run)
{
    struct stw_note *note = STW_APPEND(run->notes, run->note_count);

    need(note);
    note->word = string_or_empty(field_required(MEMBER(source, "kind")));
    note->kind = stw_note_kind_of(note->word);
    note->subject = field_string(MEMBER(source, "subject"));
    note->text = string_or_empty(field_required(MEMBER(source, "text")));
    note->count = field_tally(field_required(MEMBER(source, "count")));
}

static void read_measurement(const struct field *source, struct stw_run *run)
{
    struct stw_measurement *made = STW_APPEND(run->measurements, run->measurement_count);
    struct field work = field_member(source, "work");

    need(made);
    made->name = string_or_empty(field_required(MEMBER(source, "name")));
    made->unit = string_or_empty(MEMBER(&work, "unit"));
    made->figures.calls = (uint64_t)field_tally(MEMBER(source, "calls"));
    made->figures.samples = (uint64_t)field_tally(MEMBER(source, "samples"));
    made->figures.median_ns = field_real(MEMBER(source, "median_ns"));
    made->figures.low_ns = field_real(MEMBER(source, "low_ns"));
    made->figures.high_ns = field_real(MEMBER(source, "high_ns"));
    made->figures.mean_ns = field_real(MEMBER(source, "mean_ns"));
    made->figures.work = field_object(&work) ? field_real(MEMBER(&work, "amount")) : 0;
}

static void read_memory(const struct field *list, struct stw_run *run)
{
    for (size_t i = 0, count = field_length(list); i < count && field_ok(list); i++) {
        struct field row = field_item(list, i);

        if (field_length(&row) < 2)
            field_fault(&row, "should be a time and a size");
        need(STW_APPEND(run->memory, run->memory_count));
        run->memory[i].at_ns = field_tally(field_required(ITEM(&row, 0)));
        run->memory[i].bytes = field_tally(field_required(ITEM(&row, 1)));
    }
}

static void read_run(const struct field *source, struct stw_run *run)
{
    struct field notes = field_member(source, "notes");
    struct field measurements = field_member(source, "measurements");

    for (size_t i = 0; i < stw_run_field_count; i++)
        stw_run_set(run, &stw_run_fields[i], field_whole(MEMBER(source, stw_run_fields[i].name)));
    if (run->rank >= (run->ranks == STW_ABSENT ? MOST_RANKS : run->ranks) ||
        run->ranks > MOST_RANKS)
        field_fault(source, "is inconsistent: rank must be below ranks, and that at most 10^9");
    run->timed_out = field_flag(MEMBER(source, "timed_out"));
    run->running = field_flag(MEMBER(source, "running"));
    run->failure_ignored = field_flag(MEMBER(source, "failure_ignored"));
    run->core_dumped = field_flag(MEMBER(source, "core_dumped"));
    run->host = field_string(MEMBER(source, "host"));
    run->date = field_string(MEMBER(source, "date"));
    run->version = field_string(MEMBER(source, "version"));
    run->clock = field_string(MEMBER(source, "clock"));
    run->name = field_string(MEMBER(source, "name"));
    read_words(MEMBER(source, "command"), &run->command, &run->command_count);
    read_regions(source, run);
    read_memory(MEMBER(source, "memory"), run);
    EACH_OBJECT(note, &notes)
        read_note(&note, run);
    EACH_OBJECT(measurement, &measurements)
        read_measurement(&measurement, run);
}

void read_parameters(const struct field *source, struct stw_result *result)
{
    struct field parameters = field_member(source, "parameters");

    if (!field_object(&parameters))
        return;
    for (void *at = json_object_iter(parameters.value); at;
         at = json_object_iter_next(parameters.value, at)) {
        const char *name = json_object_iter_key(at);
        struct stw_parameter *parameter = STW_APPEND(result->parameters, result->parameter_count);

        need(parameter);
        parameter->name = restored(name);
        parameter->value = string_or_empty(field_required(MEMBER(&parameters, name)));
    }
}

static void read_result(const struct field *source, struct stw_report *report)
{
    struct field runs = field_member(source, "runs");
    char *name = field_string(MEMBER(source, "name"));
    char **words = NULL;
    size_t count = 0;

    read_words(MEMBER(source, "command"), &words, &count);
    if (!name && !count)
        field_fault(source, "has neither a name nor a command");
    need(STW_APPEND(words, count));

    struct stw_result *result = stw_report_add_result(report, name, (const char *const *)words);

    need(result);
    for (size_t i = 0; i < count; i++)
        free(words[i]);
    free((void *)words);
    free(name);
    result->shell = field_string(MEMBER(source, "shell"));
    result->side =
        (enum stw_side)field_choice(MEMBER(source, "side"), stw_side_names, STW_SIDES, STW_NO_SIDE);
    result->file = result->side ? string_or_empty(MEMBER(source, "file")) : NULL;
    result->mean_user_ns = field_size(MEMBER(source, "mean_user_ns"));
    result->mean_system_ns = field_size(MEMBER(source, "mean_system_ns"));
    read_parameters(source, result);
    field_required(&runs);
    EACH_OBJECT(item, &runs) {
        struct stw_run *run = stw_result_add_run(result);

        need(run);
        read_run(&item, run);
        if (stw_run_is_rank(run) != stw_run_is_rank(result->runs) ||
            (stw_run_is_rank(run) && run->ranks != result->runs->ranks))
            field_fault(&item, "is inconsistent: it and runs[0] are not ranks of one job");
    }
}

static size_t read_index(const struct field *field, const struct stw_report *report)
{
    int64_t index = field_tally(field_required(field));

    if ((uint64_t)index >= report->result_count)
        field_fault(field, "is %lld, but there is no results[%lld]", (long long)index,
                    (long long)index);
    return (size_t)index;
}

static void read_comparison(const struct field *source, struct stw_report *report)
{
    struct stw_comparison *made = STW_APPEND(report->comparisons, report->comparison_count);

    need(made);
    made->baseline = read_index(MEMBER(source, "baseline"), report);
    made->candidate = read_index(MEMBER(source, "candidate"), report);
    made->metric = string_or_empty(field_required(MEMBER(source, "metric")));
    made->baseline_value = field_size(MEMBER(source, "baseline_value"));
    made->candidate_value = field_size(MEMBER(source, "candidate_value"));
    made->ratio = field_size(MEMBER(source, "ratio"));
    made->low = field_size(MEMBER(source, "low"));
    made->high = field_size(MEMBER(source, "high"));
    made->confidence = field_size(MEMBER(source, "confidence"));
    made->verdict = (enum stw_verdict)field_choice(field_required(MEMBER(source, "verdict")),
                                                   stw_verdict_names, STW_VERDICTS, 0);
    made->method =
        (enum stw_method)field_choice(MEMBER(source, "method"), stw_method_names, STW_METHODS,
                                      isnan(made->low) ? STW_SINGLE : STW_PAIRED);
    if (made->low > made->high)
        field_fault(source, "is inconsistent: low is more than high");
}

/* Reports that were merged may have been judged by different metrics. */
static void find_headlines(struct stw_report *report)
{
    const char **judged = calloc(report->result_count, sizeof *judged);

    need(judged);
    for (size_t i = 0; i < report->comparison_count; i++) {
        struct stw_comparison *comparison = &report->comparisons[i];

        if (!judged[comparison->candidate])
            judged[comparison->candidate] = comparison->metric;
        comparison->headline = strcmp(comparison->metric, judged[comparison->candidate]) == 0;
    }
    free((void *)judged);
}

void read_native(const struct field *top, struct stw_report *report)
{
    struct field version = field_member(top, "stepwatch_report");
    struct field results = field_member(top, "results");
    struct field comparisons = field_member(top, "comparisons");
    int64_t number = field_whole(field_required(&version));

    if (number > STW_REPORT_VERSION)
        field_fault(&version, "is %lld, so a newer stepwatch wrote this; this one reads version %d",
                    (long long)number, STW_REPORT_VERSION);
    if (number < 1)
        field_fault(&version, "should be 1 or more");
    report->version = field_string(MEMBER(top, "version"));
    report->date = field_string(MEMBER(top, "date"));
    report->host = field_string(MEMBER(top, "host"));
    if (!field_length(field_required(&results)))
        field_fault(&results, "is empty");
    EACH_OBJECT(result, &results)
        read_result(&result, report);
    EACH_OBJECT(comparison, &comparisons)
        read_comparison(&comparison, report);
    if (field_ok(top))
        find_headlines(report);
}
