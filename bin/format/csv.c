/* CSV: a row for each run, region and measurement; or, of two compared reports, for each change. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "analysis/merge.h"
#include "format/escape.h"
#include "format/format.h"
#include "format/words.h"
#include "render/text.h"
#include "util/cli.h"

/* The columns, in groups. A row leaves empty the groups that are not its own. */
static const char place_columns[] = "kind,result,name,run,rank,host,";
static const char run_columns[] =
    "wall_ns,user_ns,system_ns,max_rss_bytes,tree_memory_bytes,exit_code,signal,minor_faults,"
    "major_faults,voluntary_switches,involuntary_switches,blocks_in,blocks_out,outside_ns,order,"
    "round,timed_out,failure_ignored,";
static const char region_columns[] =
    "path,region,depth,count,total_ns,self_ns,mean_ns,min_ns,max_ns,p50_ns,p99_ns,unfinished,"
    "threads,estimated,lower_bound,device_count,device_ns,";
static const char work_columns[] = "work,work_unit,remarks,";
static const char change_columns[] = "baseline,candidate,metric,baseline_value,candidate_value,"
                                     "ratio,low,high,confidence,verdict,method,";

struct csv {
    struct stw_buffer *out;
    struct stw_buffer text;
    struct stw_buffer place;      /* the fields that say which run a row is from */
    struct stw_buffer parameters; /* and those of its parameters */
    const char **parameter_names;
    size_t parameter_count;
    long spare_columns; /* of the file that the rows are added to */
};

/* Each field ends with a comma; the last one of a row is replaced. */

static void end_row(struct stw_buffer *out)
{
    if (!out->failed)
        out->data[out->size - 1] = '\n';
}

static void text(struct stw_buffer *out, const char *value)
{
    put_csv_text(out, value ? value : "");
    stw_put_char(out, ',');
}

static void integers(struct stw_buffer *out, const int64_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i] != STW_ABSENT)
            stw_put_integer(out, values[i]);
        stw_put_char(out, ',');
    }
}

#define INTEGERS(out, ...)                                                                         \
    integers(out, (int64_t[]){__VA_ARGS__}, STW_COUNT(((int64_t[]){__VA_ARGS__})))

static void real(struct stw_buffer *out, double value)
{
    if (fabs(value) < 1e15 && value == floor(value))
        stw_put_integer(out, (int64_t)value);
    else if (isfinite(value))
        stw_put_double(out, value);
    stw_put_char(out, ',');
}

static void skip(struct stw_buffer *out, const char *columns)
{
    for (const char *at = strchr(columns, ','); at; at = strchr(at + 1, ','))
        stw_put_char(out, ',');
}

static void begin_row(struct csv *csv, const char *kind)
{
    stw_put(csv->out, kind);
    stw_put_char(csv->out, ',');
    stw_put_bytes(csv->out, csv->place.data, csv->place.size);
}

/* Puts the work, the remarks that are in the text, and the parameters. */
static void finish_row(struct csv *csv, const struct stw_work *work, size_t work_count)
{
    real(csv->out, work_count ? work->amount : (double)NAN);
    text(csv->out, work_count ? work->unit : NULL);
    for (size_t i = 1; i < work_count; i++) {
        stw_put(&csv->text, csv->text.size ? "; also " : "also ");
        stw_put_double(&csv->text, work[i].amount);
        stw_putf(&csv->text, " %s", work[i].unit);
    }
    put_scratch(csv->out, &csv->text, text);
    stw_put_bytes(csv->out, csv->parameters.data, csv->parameters.size);
    end_row(csv->out);
    stw_buffer_drain(csv->out);
}

static void put_run(struct csv *csv, const struct stw_run *run)
{
    const struct stw_row *root = run->trees[STW_REGIONS].root;

    begin_row(csv, "run");
    INTEGERS(csv->out, run->wall_ns, run->user_ns, run->system_ns, run->max_rss_bytes,
             run->tree_memory_bytes, run->exit_code, run->signal, run->minor_faults,
             run->major_faults, run->voluntary_switches, run->involuntary_switches, run->blocks_in,
             run->blocks_out, run->outside_ns, run->order, run->round, run->timed_out,
             run->failure_ignored);
    skip(csv->out, region_columns);
    stw_put_status(&csv->text, run);
    for (size_t i = 0; i < run->note_count; i++) {
        stw_put(&csv->text, csv->text.size ? "; " : "");
        stw_put_note(&csv->text, &run->notes[i]);
    }
    finish_row(csv, root ? root->work : NULL, root ? root->work_count : 0);
}

static void put_region(struct csv *csv, const struct stw_run *run, const struct stw_row *region)
{
    const struct stw_times *times = &region->times;
    const struct stw_times *device = &region->device;

    begin_row(csv, "region");
    skip(csv->out, run_columns);
    stw_put_path(&csv->text, region, "/", stw_put);
    put_scratch(csv->out, &csv->text, text);
    text(csv->out, region->name);
    INTEGERS(csv->out, region->depth, region->count, region->total_ns, region->self_ns);
    real(csv->out, round(stw_times_mean(times) * 100) / 100);
    INTEGERS(csv->out, times->min_ns, times->max_ns, times->p50_ns, times->p99_ns,
             region->unfinished, region->threads ? region->threads : STW_ABSENT, region->estimated,
             region->lower_bound, device->count ? device->count : STW_ABSENT,
             device->count ? device->total_ns : STW_ABSENT);
    stw_put_remarks(&csv->text, region, run->running);
    finish_row(csv, region->work, region->work_count);
}

static void put_measurement(struct csv *csv, const struct stw_measurement *measurement)
{
    const struct stw_measured *figures = &measurement->figures;
    struct stw_work work = {figures->work * (double)figures->calls, measurement->unit};

    begin_row(csv, "measurement");
    skip(csv->out, run_columns);
    skip(csv->out, "path,");
    text(csv->out, measurement->name);
    INTEGERS(csv->out, STW_ABSENT, (int64_t)figures->calls, STW_ABSENT, STW_ABSENT);
    real(csv->out, figures->mean_ns);
    skip(csv->out, "min_ns,max_ns,");
    real(csv->out, figures->median_ns);
    skip(csv->out, strstr(region_columns, "p99_ns"));
    finish_row(csv, &work, figures->work > 0 ? 1 : 0);
}

static void put_result(struct csv *csv, const struct stw_report *report, size_t index)
{
    const struct stw_result *result = &report->results[index];

    stw_buffer_truncate(&csv->parameters, 0);
    for (size_t i = 0; i < csv->parameter_count; i++) {
        const char *value = NULL;

        for (size_t j = 0; j < result->parameter_count; j++)
            if (strcmp(result->parameters[j].name, csv->parameter_names[i]) == 0)
                value = result->parameters[j].value;
        /* A negative number is to stay one. */
        if (value && *value == '-' && value[1] && !value[1 + strspn(value + 1, "0123456789.")])
            stw_putf(&csv->parameters, "%s,", value);
        else
            text(&csv->parameters, value);
    }
    for (long i = 0; i < csv->spare_columns; i++)
        stw_put_char(&csv->parameters, ',');
    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];

        stw_buffer_truncate(&csv->place, 0);
        INTEGERS(&csv->place, (int64_t)index);
        text(&csv->place, run->name ? run->name : result->name);
        INTEGERS(&csv->place, (int64_t)i, run->rank);
        text(&csv->place, run_host(report, run));
        put_run(csv, run);
        STW_EACH_ROW(region, &run->trees[STW_REGIONS])
            put_region(csv, run, region);
        for (size_t j = 0; j < run->measurement_count; j++)
            put_measurement(csv, &run->measurements[j]);
    }
}

static void add_parameter_column(struct csv *csv, const char *name)
{
    for (size_t i = 0; i < csv->parameter_count; i++)
        if (strcmp(csv->parameter_names[i], name) == 0)
            return;
    need(STW_APPEND(csv->parameter_names, csv->parameter_count));
    csv->parameter_names[csv->parameter_count - 1] = name;
    stw_putf(&csv->text, "parameter_%s", name);
    put_scratch(csv->out, &csv->text, text);
}

/* How many columns a heading has besides those of every run, or -1 if it is not one of ours. */
static long further_columns(const char *heading)
{
    const char *const groups[] = {place_columns, run_columns, region_columns, work_columns};
    const char *at = heading + (strncmp(heading, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0);
    long count = 0;
    bool quoted = false;

    /* A spreadsheet or R may have saved it with quotes. */
    for (size_t i = 0; i < STW_COUNT(groups); i++) {
        for (const char *wanted = groups[i]; *wanted; wanted++, at++) {
            at += strspn(at, "\"");
            if (groups[i] == work_columns && !wanted[1] && !*at)
                return 0;
            if (*at != *wanted)
                return -1;
        }
    }
    for (at--; *at; at++) {
        quoted ^= *at == '"';
        count += *at == ',' && !quoted;
    }
    return count;
}

static bool fits_under(const char *heading)
{
    return further_columns(heading) >= 0;
}

static void put_runs(struct stw_buffer *out, const struct stw_report *report,
                     const struct stw_style *style)
{
    struct csv csv = {.out = out,
                      .spare_columns = style->heading ? further_columns(style->heading) : 0};
    size_t start = out->size;

    stw_putf(out, "%s%s%s%s", place_columns, run_columns, region_columns, work_columns);
    for (size_t i = 0; i < report->result_count; i++)
        for (size_t j = 0; j < report->results[i].parameter_count; j++)
            add_parameter_column(&csv, report->results[i].parameters[j].name);
    end_row(out);
    if (style->continued)
        stw_buffer_truncate(out, start);
    for (size_t i = 0; i < report->result_count; i++)
        put_result(&csv, report, i);
    out->failed |= csv.place.failed || csv.parameters.failed;
    stw_buffer_clear(&csv.text);
    stw_buffer_clear(&csv.place);
    stw_buffer_clear(&csv.parameters);
    free(csv.parameter_names);
}

static void put_changes(struct stw_buffer *out, const struct stw_report *report, bool heading)
{
    if (heading) {
        stw_put(out, change_columns);
        end_row(out);
    }
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *change = &report->comparisons[i];
        double figures[] = {
            change->baseline_value, change->candidate_value,
            change->ratio,          change->low,
            change->high,           isnan(change->low) ? (double)NAN : change->confidence};

        if (isnan(change->baseline_value) && isnan(change->candidate_value) && isnan(change->ratio))
            continue;
        text(out, report->results[change->baseline].name);
        text(out, report->results[change->candidate].name);
        text(out, change->metric);
        for (size_t j = 0; j < STW_COUNT(figures); j++)
            real(out, figures[j]);
        text(out, verdict_word(change, true));
        text(out, stw_method_names[change->method]);
        end_row(out);
        stw_buffer_drain(out);
    }
}

static void write_csv(struct stw_buffer *out, const struct stw_report *report,
                      const struct stw_style *style)
{
    if (report_kind(report) == KIND_COMPARISON)
        put_changes(out, report, !style->continued);
    else
        put_runs(out, report, style);
}

const struct format csv_format = {
    .name = "csv", .ending = ".csv", .fits_under = fits_under, .write = write_csv};
