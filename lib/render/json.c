#include "config.h"

#include <math.h>
#include <string.h>

#include "os/os.h"
#include "render/json.h"

static const char replacement[] = "\xef\xbf\xbd";

/* The byte that an escape at `text` stands for, or 0 if there is none. */
static unsigned escaped_byte(const char *text)
{
    static const char digits[] = "0123456789ABCDEF";

    if (strncmp(text, replacement, 3) != 0 || !text[3] || !text[4])
        return 0;

    const char *high = strchr(digits + 8, text[3]);
    const char *low = strchr(digits, text[4]);

    return high && low ? (unsigned)((high - digits) << 4 | (low - digits)) : 0;
}

void stw_json_string(struct stw_buffer *out, const char *text)
{
    stw_put_char(out, '"');
    while (*text) {
        const char *start = text;
        uint32_t c;
        size_t length;

        while ((length = stw_utf8_decode(text, &c)) && c >= 0x20 && c != '"' && c != '\\' &&
               (c < 0x7f || c >= 0xa0) && (c != 0xfffd || !escaped_byte(text)))
            text += length;
        stw_put_bytes(out, start, (size_t)(text - start));
        if (!*text)
            break;
        if (!length || c == 0xfffd)
            stw_putf(out, "%s%02X", replacement, (unsigned)(unsigned char)*text);
        else if (c == '"' || c == '\\' || c == '\n')
            stw_putf(out, "\\%c", c == '\n' ? 'n' : (int)c);
        else
            stw_putf(out, "\\u%04x", (unsigned)c);
        text += length && c != 0xfffd ? length : 1;
    }
    stw_put_char(out, '"');
}

void stw_json_restore(char *text)
{
    text = strstr(text, replacement);
    if (!text)
        return;

    char *out = text;

    while (*text) {
        unsigned byte = escaped_byte(text);

        *out++ = (char)(byte ? byte : (unsigned char)*text);
        text += byte ? 5 : 1;
    }
    *out = '\0';
}

void stw_json_real(struct stw_buffer *out, double value)
{
    if (isfinite(value))
        stw_put_double(out, value);
    else
        stw_put(out, "null");
}

/* Each of these puts a member, with a comma unless it is the first, or nothing if it is absent. */

static void key(struct stw_buffer *out, const char *prefix, const char *name)
{
    stw_put(out, out->size && out->data[out->size - 1] == '{' ? "\"" : ", \"");
    stw_put(out, prefix);
    stw_put(out, name);
    stw_put(out, "\": ");
}

static void prefixed(struct stw_buffer *out, const char *prefix, const char *name, int64_t value)
{
    if (value != STW_ABSENT) {
        key(out, prefix, name);
        stw_put_integer(out, value);
    }
}

static void integer(struct stw_buffer *out, const char *name, int64_t value)
{
    prefixed(out, "", name, value);
}

static void tally(struct stw_buffer *out, const char *name, int64_t value)
{
    if (value)
        integer(out, name, value);
}

static void real(struct stw_buffer *out, const char *name, double value)
{
    key(out, "", name);
    stw_json_real(out, value);
}

static void string(struct stw_buffer *out, const char *name, const char *value)
{
    if (value) {
        key(out, "", name);
        stw_json_string(out, value);
    }
}

static void flag(struct stw_buffer *out, const char *name, bool value)
{
    if (value) {
        key(out, "", name);
        stw_put(out, "true");
    }
}

/* An array has each item on a line of its own, so that reports can be read and compared. */

static void open_list(struct stw_buffer *out, size_t indent, const char *name)
{
    stw_put(out, ",\n");
    stw_put_spaces(out, indent);
    stw_putf(out, "\"%s\": [", name);
}

static void item(struct stw_buffer *out, size_t indent)
{
    stw_put(out, out->size && out->data[out->size - 1] == '[' ? "\n" : ",\n");
    stw_buffer_drain(out);
    stw_put_spaces(out, indent);
}

static void put_row(struct stw_buffer *out, bool first, const int64_t *values, size_t count)
{
    stw_put(out, first ? "[" : ",[");
    for (size_t i = 0; i < count; i++) {
        stw_put(out, i ? "," : "");
        stw_put_integer(out, values[i]);
    }
    stw_put_char(out, ']');
}

static void put_times(struct stw_buffer *out, const char *prefix, const struct stw_times *times)
{
    prefixed(out, prefix, "min_ns", times->min_ns);
    prefixed(out, prefix, "max_ns", times->max_ns);
    prefixed(out, prefix, "p50_ns", times->p50_ns);
    prefixed(out, prefix, "p99_ns", times->p99_ns);
    if (!times->bucket_count || times->partial)
        return;
    key(out, prefix, "histogram");
    stw_put_char(out, '[');
    for (size_t i = 0; i < times->bucket_count; i++)
        put_row(out, !i, (int64_t[]){times->buckets[i].ns, times->buckets[i].count}, 2);
    stw_put_char(out, ']');
}

static void put_work(struct stw_buffer *out, const struct stw_row *region)
{
    for (size_t i = 0; i < region->work_count; i++) {
        if (i < 2)
            key(out, "", i ? "other_work" : "work");
        stw_put(out, i == 0 ? "{" : i == 1 ? "[{" : ", {");
        real(out, "amount", region->work[i].amount);
        string(out, "unit", region->work[i].unit);
        stw_put(out, i && i + 1 == region->work_count ? "}]" : "}");
    }
}

static void put_spread(struct stw_buffer *out, const struct stw_row *region,
                       const struct stw_result *result)
{
    const struct stw_spread *spread = &region->spread;

    key(out, "", "spread");
    stw_put_char(out, '{');
    integer(out, "runs", spread->count);
    integer(out, "min_ns", spread->min_ns);
    integer(out, "mean_ns", region->total_ns / spread->count);
    integer(out, "max_ns", spread->max_ns);
    real(out, "imbalance", spread_imbalance(spread, region->total_ns));
    integer(out, "slowest_run", spread->slowest);
    integer(out, "slowest_rank", result->runs[spread->slowest].rank);
    stw_put_char(out, '}');
}

static void put_region(struct stw_buffer *out, const struct stw_row *region,
                       const struct stw_result *result)
{
    stw_put(out, "{\"path\": [");
    stw_put_path(out, region, ", ", stw_json_string);
    stw_put_char(out, ']');
    integer(out, "count", region->count);
    integer(out, "total_ns", region->total_ns);
    integer(out, "self_ns", region->self_ns);
    integer(out, "unfinished", region->unfinished);
    tally(out, "threads", region->threads);
    tally(out, "recursive", region->recursive);
    tally(out, "left_open", region->left_open);
    flag(out, "estimated", region->estimated);
    flag(out, "lower_bound", region->lower_bound);
    put_work(out, region);
    if (region->times.count != region->count || region->times.total_ns != region->total_ns) {
        integer(out, "timed_count", region->times.count);
        integer(out, "timed_ns", region->times.total_ns);
    }
    put_times(out, "", &region->times);
    tally(out, "device_lost", region->device_lost);
    if (region->device.count) {
        integer(out, "device_count", region->device.count);
        integer(out, "device_ns", region->device.total_ns);
        put_times(out, "device_", &region->device);
    }
    if (result && region->spread.count)
        put_spread(out, region, result);
    stw_put_char(out, '}');
}

static void put_note(struct stw_buffer *out, const struct stw_note *note)
{
    stw_put_char(out, '{');
    string(out, "kind", note->word);
    string(out, "subject", note->subject);
    string(out, "text", note->text);
    integer(out, "count", note->count);
    stw_put_char(out, '}');
}

static void put_measurement(struct stw_buffer *out, const struct stw_measurement *measurement)
{
    const struct stw_measured *figures = &measurement->figures;

    stw_put_char(out, '{');
    string(out, "name", measurement->name);
    integer(out, "calls", (int64_t)figures->calls);
    integer(out, "samples", (int64_t)figures->samples);
    real(out, "median_ns", figures->median_ns);
    real(out, "low_ns", figures->low_ns);
    real(out, "high_ns", figures->high_ns);
    real(out, "mean_ns", figures->mean_ns);
    if (figures->work > 0) {
        key(out, "", "work");
        stw_put_char(out, '{');
        real(out, "amount", figures->work);
        string(out, "unit", measurement->unit);
        stw_put_char(out, '}');
    }
    stw_put_char(out, '}');
}

/* Closes the list before and opens this one, unless it would be empty. */
static void next_list(struct stw_buffer *out, const char *name, size_t count)
{
    if (count) {
        stw_put_char(out, ']');
        open_list(out, 7, name);
    }
}

static void put_events(struct stw_buffer *out, const struct stw_run *run)
{
    for (size_t i = 0; i < run->event_count; i++) {
        const struct stw_event *event = &run->events[i];
        int64_t row[] = {(int64_t)event->region->index,
                         event->pid,
                         event->thread,
                         event->start_ns,
                         event->length_ns,
                         event->on_device + 2 * event->unfinished};

        item(out, 8);
        put_row(out, true, row, STW_COUNT(row));
    }
}

static void put_run_lists(struct stw_buffer *out, const struct stw_run *run,
                          const struct stw_result *result)
{
    size_t index = 0;

    if (run->trees[STW_REGIONS].root) {
        tally(out, "threads", run->trees[STW_REGIONS].root->threads);
        put_work(out, run->trees[STW_REGIONS].root);
    }
    open_list(out, 7, "regions");
    STW_EACH_ROW(region, &run->trees[STW_REGIONS]) {
        region->index = index++;
        item(out, 8);
        put_region(out, region, result);
    }
    next_list(out, "notes", run->note_count);
    for (size_t i = 0; i < run->note_count; i++) {
        item(out, 8);
        put_note(out, &run->notes[i]);
    }
    next_list(out, "measurements", run->measurement_count);
    for (size_t i = 0; i < run->measurement_count; i++) {
        item(out, 8);
        put_measurement(out, &run->measurements[i]);
    }
    next_list(out, "memory", run->memory_count);
    for (size_t i = 0; i < run->memory_count; i++)
        put_row(out, !i, (int64_t[]){run->memory[i].at_ns, run->memory[i].bytes}, 2);
    next_list(out, "events", run->event_count);
    put_events(out, run);
    stw_put_char(out, ']');
}

bool stw_json_shelve(struct stw_run *run, FILE *file)
{
    struct stw_buffer text = {0};
    struct stw_shelved shelved = {.file = file};

    put_run_lists(&text, run, NULL);
    shelved.size = text.size;
    if (!text.failed && fgetpos(file, &shelved.at) == 0 &&
        stw_os_write_quietly(file, text.data, text.size))
        run->shelved = shelved;
    stw_buffer_clear(&text);
    return run->shelved.file;
}

static void put_shelved(struct stw_buffer *out, const struct stw_shelved *shelved)
{
    size_t start = out->size;

    stw_put_spaces(out, shelved->size);
    if (!out->failed &&
        (fsetpos(shelved->file, &shelved->at) != 0 ||
         fread(out->data + start, 1, shelved->size, shelved->file) != shelved->size))
        out->failed = true;
}

static void put_command(struct stw_buffer *out, char *const *words, size_t count)
{
    key(out, "", "command");
    stw_put_char(out, '[');
    for (size_t i = 0; i < count; i++) {
        stw_put(out, i ? ", " : "");
        stw_json_string(out, words[i]);
    }
    stw_put_char(out, ']');
}

static void put_run(struct stw_buffer *out, const struct stw_run *run,
                    const struct stw_result *result)
{
    stw_put_char(out, '{');
    for (size_t i = 0; i < stw_run_field_count; i++) {
        const struct stw_run_field *field = &stw_run_fields[i];
        bool is_status = field->offset == offsetof(struct stw_run, exit_code) ||
                         field->offset == offsetof(struct stw_run, signal);

        if (is_status && stw_run_get(run, field) == STW_ABSENT)
            real(out, field->name, (double)NAN);
        else
            integer(out, field->name, stw_run_get(run, field));
    }
    flag(out, "timed_out", run->timed_out);
    flag(out, "running", run->running);
    flag(out, "failure_ignored", run->failure_ignored);
    flag(out, "core_dumped", run->core_dumped);
    string(out, "host", run->host);
    string(out, "date", run->date);
    string(out, "version", run->version);
    string(out, "name", run->name);
    if (run->name)
        put_command(out, run->command, run->command_count);
    string(out, "clock", run->clock);
    if (run->shelved.file)
        put_shelved(out, &run->shelved);
    else
        put_run_lists(out, run, result);
    stw_put_char(out, '}');
}

static void put_result(struct stw_buffer *out, const struct stw_result *result)
{
    stw_put_char(out, '{');
    string(out, "name", result->name);
    put_command(out, result->command, result->command_count);
    string(out, "shell", result->shell);
    string(out, "side", stw_side_names[result->side]);
    string(out, "file", result->file);
    if (result->mean_user_ns >= 0)
        real(out, "mean_user_ns", result->mean_user_ns);
    if (result->mean_system_ns >= 0)
        real(out, "mean_system_ns", result->mean_system_ns);
    for (size_t i = 0; i < result->parameter_count; i++) {
        stw_put(out, i ? ", " : ", \"parameters\": {");
        stw_json_string(out, result->parameters[i].name);
        stw_put(out, ": ");
        stw_json_string(out, result->parameters[i].value);
        stw_put(out, i + 1 == result->parameter_count ? "}" : "");
    }
    open_list(out, 4, "runs");
    for (size_t i = 0; i < result->run_count; i++) {
        item(out, 6);
        put_run(out, &result->runs[i], NULL);
    }
    stw_put_char(out, ']');
    if (result->merged && result->run_count > 1 && stw_run_is_rank(&result->runs[0])) {
        stw_put(out, ",\n    \"merged\": ");
        put_run(out, result->merged, result);
    }
    stw_put_char(out, '}');
}

static void put_comparison(struct stw_buffer *out, const struct stw_comparison *comparison)
{
    stw_put_char(out, '{');
    integer(out, "baseline", (int64_t)comparison->baseline);
    integer(out, "candidate", (int64_t)comparison->candidate);
    string(out, "metric", comparison->metric);
    real(out, "ratio", comparison->ratio);
    real(out, "low", comparison->low);
    real(out, "high", comparison->high);
    string(out, "verdict", stw_verdict_names[comparison->verdict]);
    real(out, "confidence", comparison->confidence);
    string(out, "method", stw_method_names[comparison->method]);
    real(out, "baseline_value", comparison->baseline_value);
    real(out, "candidate_value", comparison->candidate_value);
    stw_put_char(out, '}');
}

void stw_json_write(struct stw_buffer *out, const struct stw_report *report)
{
    stw_put_char(out, '{');
    integer(out, "stepwatch_report", STW_REPORT_VERSION);
    string(out, "version", report->version);
    string(out, "date", report->date);
    string(out, "host", report->host);
    open_list(out, 1, "results");
    for (size_t i = 0; i < report->result_count; i++) {
        item(out, 3);
        put_result(out, &report->results[i]);
    }
    stw_put_char(out, ']');
    open_list(out, 1, "comparisons");
    for (size_t i = 0; i < report->comparison_count; i++) {
        item(out, 3);
        put_comparison(out, &report->comparisons[i]);
    }
    stw_put(out, "]}\n");
}
