#include "config.h"

#include <math.h>

#include "format/escape.h"
#include "format/html_views.h"
#include "render/json.h"
#include "render/text.h"

static void begin_view(struct stw_buffer *out, const char *name)
{
    stw_putf(out, "<script type=\"application/json\" data-view=\"%s\">{", name);
}

/* Each value ends with a comma. This takes back the last one, and closes a list or object. */
static void finish(struct stw_buffer *out, const char *closing)
{
    if (out->size && out->data[out->size - 1] == ',')
        stw_buffer_truncate(out, out->size - 1);
    stw_put(out, closing);
}

static void end_view(struct stw_buffer *out)
{
    finish(out, "]}</script>\n");
}

static void key(struct stw_buffer *out, const char *name)
{
    if (name) {
        stw_put_char(out, '"');
        stw_put(out, name);
        stw_put(out, "\":");
    }
}

/* A member, or with no name an item. What is absent is null. */
static void number(struct stw_buffer *out, const char *name, double value)
{
    key(out, name);
    if (value >= 0 && value < 1e18 && (value >= 1000 || value == floor(value)))
        stw_put_integer(out, llround(value));
    else
        stw_json_real(out, value >= 0 ? value : (double)NAN);
    stw_put_char(out, ',');
}

static void string(struct stw_buffer *out, const char *name, const char *text)
{
    key(out, name);
    put_json_text(out, text);
    stw_put_char(out, ',');
}

/* The sheet's text, which is emptied. A member is left out if there is none. */
static void said(struct sheet *sheet, const char *name)
{
    if (sheet->text.size || !name)
        string(sheet->out, name, stw_buffer_text(&sheet->text));
    stw_buffer_truncate(&sheet->text, 0);
}

/* To the hundredth, which keeps a large page small. */
static double rounded(double value)
{
    return round(value * 100) / 100;
}

static void put_times(struct stw_buffer *out, const char *name, const struct stw_times *times)
{
    key(out, name);
    stw_put_char(out, '[');
    number(out, NULL, rounded(stw_times_mean(times)));
    number(out, NULL, (double)times->min_ns);
    number(out, NULL, (double)times->p50_ns);
    number(out, NULL, (double)times->p99_ns);
    number(out, NULL, (double)times->max_ns);
    stw_put_char(out, '[');
    for (size_t i = 0; i < times->bucket_count && !times->partial; i++) {
        number(out, NULL, (double)times->buckets[i].ns);
        number(out, NULL, (double)times->buckets[i].count);
    }
    finish(out, "]],");
}

static void put_extras(struct sheet *sheet, const struct stw_result *result,
                       const struct merged *merged, const struct stw_row *region)
{
    struct stw_buffer *out = sheet->out;
    const struct stw_spread *spread = &region->spread;

    stw_put_char(out, '{');
    stw_put(&sheet->text, stw_row_mark(region));
    said(sheet, "mark");
    stw_put_remarks(&sheet->text, region, merged->run->running);
    said(sheet, "remarks");
    put_region_rates(&sheet->text, result, region);
    said(sheet, "rate");
    if (region->threads > 1)
        number(out, "threads", (double)region->threads);
    if (region->device.count) {
        number(out, "deviceTotal", spread_mean(spread, region->device.total_ns));
        string(out, "deviceMark", region->device_lost ? ">" : "");
        put_times(out, "device", &region->device);
    }
    if (spread->count) {
        number(out, "least", (double)spread->min_ns);
        number(out, "most", (double)spread->max_ns);
    }
    if (spread->count && (size_t)spread->count < merged->count)
        number(out, "runs", (double)spread->count);
    if (spread->count && result_kind(result) == KIND_RANKS) {
        number(out, "imbalance", rounded(spread_imbalance(spread, region->total_ns)));
        put_rank(&sheet->text, sheet->report, spread_slowest(spread, result));
        said(sheet, "slowest");
    }
    finish(out, "}");
}

void view_regions(struct sheet *sheet, const struct stw_result *result, const struct merged *merged)
{
    struct stw_buffer *out = sheet->out;

    begin_view(out, "regions");
    string(out, "name", result->name);
    string(out, "unit", result_kind(result) == KIND_RANKS ? "rank" : "run");
    number(out, "runs", (double)merged->count);
    number(out, "wall", (double)merged->run->wall_ns);
    number(out, "outside", (double)merged->run->outside_ns);
    stw_put(out, "\"rows\":[");
    STW_EACH_ROW(region, &merged->run->trees[STW_REGIONS]) {
        stw_buffer_drain(out);
        stw_put(out, "\n[");
        number(out, NULL, region->depth);
        string(out, NULL, *region->name ? region->name : "\"\"");
        number(out, NULL, (double)region->total_ns);
        number(out, NULL, rounded(spread_mean(&region->spread, region->total_ns)));
        number(out, NULL, rounded(spread_mean(&region->spread, region->self_ns)));
        number(out, NULL, (double)region->count);
        put_times(out, NULL, &region->times);
        put_extras(sheet, result, merged, region);
        stw_put(out, "],");
    }
    end_view(out);
}

void view_changes(struct sheet *sheet, const struct changes *changes)
{
    struct stw_buffer *out = sheet->out;
    struct rows rows = region_rows(sheet->report, changes->headline, true);

    if (!rows.count)
        return;
    /* With many verdicts, their tables would bury the charts. */
    bool folded = sheet->report->result_count > 2;

    stw_put(out, folded ? "<details class=\"minor\"><summary>By region</summary>" : "");
    begin_view(out, "changes");
    string(out, "before", changes->before);
    string(out, "after", changes->after);
    stw_put(out, "\"rows\":[");
    for (size_t i = 0; i < rows.count; i++) {
        const struct stw_comparison *row = rows.items[i];
        struct metric metric;

        metric_read(row->metric, &metric);
        stw_buffer_drain(out);
        stw_put(out, "\n[");
        string(out, NULL, metric.path);
        number(out, NULL, row->baseline_value);
        number(out, NULL, row->candidate_value);
        string(out, NULL, show_change(row->ratio).text);
        put_interval(&sheet->text, row);
        said(sheet, NULL);
        string(out, NULL, verdict_word(row, sheet->report->results[row->baseline].side));
        number(out, NULL, row->ratio);
        finish(out, "],");
    }
    end_view(out);
    stw_put(out, folded ? "</details>\n" : "");
    free(rows.items);
}

static void put_series(struct sheet *sheet, const struct metric *metric,
                       const struct stw_result *result)
{
    struct stw_buffer *out = sheet->out;
    struct summary summary = summarise(metric, result);

    if (!summary.count)
        return;
    stw_put(out, "\n{");
    if (result->side)
        stw_putf(&sheet->text, "%s: ", stw_side_names[result->side]);
    stw_put(&sheet->text, result->name);
    key(out, "name");
    said(sheet, NULL);
    number(out, "median", summary.median);
    number(out, "p5", summary.p5);
    number(out, "p95", summary.p95);
    stw_put(out, "\"parameters\":[");
    for (size_t i = 0; i < result->parameter_count; i++) {
        stw_put_char(out, '[');
        string(out, NULL, result->parameters[i].name);
        string(out, NULL, result->parameters[i].value);
        finish(out, "],");
    }
    finish(out, "],\"runs\":[");
    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];
        double value = metric_value(metric, run);

        /* A run that never entered the region spent no time there. */
        if (run_counts(run) && (!isnan(value) || metric->path)) {
            stw_put_char(out, '[');
            number(out, NULL, (double)(run->order == STW_ABSENT ? (int64_t)i : run->order) + 1);
            number(out, NULL, fmax(value, 0));
            finish(out, "],");
        }
    }
    finish(out, "]},");
}

void view_runs(struct sheet *sheet)
{
    struct metric metric = judged_metric(sheet->report);

    begin_view(sheet->out, "runs");
    put_metric_name(&sheet->text, &metric);
    said(sheet, "metric");
    stw_putf(sheet->out, "\"bytes\":%s,\"series\":[",
             metric.kind == METRIC_MEMORY ? "true" : "false");
    for (size_t i = 0; i < sheet->report->result_count; i++)
        if (result_is_series(&sheet->report->results[i]))
            put_series(sheet, &metric, &sheet->report->results[i]);
    end_view(sheet->out);
}

static void view_ranks(struct sheet *sheet, const struct stw_result *result,
                       const struct merged *merged)
{
    struct stw_buffer *out = sheet->out;

    begin_view(out, "ranks");
    number(out, "mean", spread_mean(&merged->wall, merged->run->wall_ns));
    stw_put(out, "\"ranks\":[");
    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];

        stw_put(out, "\n[");
        number(out, NULL, (double)run->rank);
        number(out, NULL, (double)run->wall_ns);
        put_rank(&sheet->text, sheet->report, run);
        said(sheet, NULL);
        stw_put_status(&sheet->text, run);
        said(sheet, NULL);
        finish(out, "],");
    }
    end_view(out);
}

static void view_memory(struct stw_buffer *out, const struct stw_run *run, bool among_others)
{
    begin_view(out, "memory");
    string(out, "title", among_others ? "Memory over time, in the median run" : "Memory over time");
    number(out, "wall", (double)run->wall_ns);
    stw_put(out, "\"samples\":[");
    for (size_t i = 0; i < run->memory_count; i++)
        stw_putf(out, "[%lld,%lld],", (long long)run->memory[i].at_ns,
                 (long long)run->memory[i].bytes);
    end_view(out);
}

void view_result(struct sheet *sheet, const struct stw_result *result, const struct merged *merged)
{
    const struct stw_run *run = typical_run(result);

    if (result_kind(result) == KIND_RANKS && merged->wall.count)
        view_ranks(sheet, result, merged);
    if (run && run->memory_count > 1)
        view_memory(sheet->out, run, result->run_count > 1);
}
