/* What a document says of each kind of report, and in which order. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "format/caveats.h"
#include "format/sheet.h"
#include "render/text.h"

enum {
    MOST_NOTES = 12
};

static void put_cpu_share(struct sheet *sheet, const struct stw_run *run)
{
    struct stw_buffer *cell = sheet_cell(sheet, STW_PLAIN);
    double busy = metric_value(METRIC(METRIC_CPU), run);

    if (run->wall_ns > 0 && !isnan(busy))
        stw_putf(cell, "%s%%", stw_show_fixed(100 * busy / (double)run->wall_ns, 0).text);
}

static void put_usage(struct sheet *sheet, const struct stw_run *run)
{
    sheet_time(sheet, STW_PLAIN, "", (double)run->user_ns);
    sheet_time(sheet, STW_PLAIN, "", (double)run->system_ns);
    put_cpu_share(sheet, run);
    sheet_figure(sheet, STW_PLAIN, METRIC(METRIC_MEMORY), (double)stw_run_peak_memory(run));
}

static void write_run_figures(struct sheet *sheet, const struct stw_run *run)
{
    const struct stw_row *root = run->trees[STW_REGIONS].root;

    sheet_columns(sheet, stw_run_peak_memory(run) > run->max_rss_bytes
                             ? "rank,wall,user,system,cpu,peak memory (all processes),rate"
                             : "rank,wall,user,system,cpu,peak memory,rate");
    stw_put(sheet_cell(sheet, STW_PLAIN),
            stw_run_is_rank(run) ? stw_show_count((uint64_t)run->rank).text : "");
    sheet_time(sheet, STW_BOLD, "", (double)run->wall_ns);
    put_usage(sheet, run);

    struct stw_buffer *rates = sheet_cell(sheet, STW_PLAIN);

    for (size_t i = 0; root && run->wall_ns > 0 && i < root->work_count; i++) {
        stw_put(rates, i ? ", " : "");
        stw_put_rate(rates, root->work[i].amount * 1e9 / (double)run->wall_ns, root->work[i].unit);
    }
    sheet_flush(sheet, sheet->medium->figures);
    stw_put_status(&sheet->text, run);
    sheet_paragraph(sheet, run->running ? STW_YELLOW : STW_RED);
}

#define USAGE "user (sum),system (sum),cpu a rank,memory (max)"

static void write_rank_figures(struct sheet *sheet, const struct stw_result *result,
                               const struct merged *merged)
{
    const struct stw_spread *wall = &merged->wall;
    double imbalance = spread_imbalance(wall, merged->run->wall_ns);

    sheet_columns(sheet, wall->count
                             ? "ranks,wall (max),wall (mean),wall (min),imbalance,<slowest," USAGE
                             : "ranks," USAGE);
    stw_put(sheet_cell(sheet, STW_PLAIN), stw_show_count(merged->count).text);
    if (wall->count) {
        sheet_time(sheet, STW_BOLD, "", (double)wall->max_ns);
        sheet_time(sheet, STW_PLAIN, "", spread_mean(wall, merged->run->wall_ns));
        sheet_time(sheet, STW_PLAIN, "", (double)wall->min_ns);
        put_imbalance(sheet_cell(sheet, STW_PLAIN), imbalance);
        put_rank(sheet_cell(sheet, STW_PLAIN), sheet->report, spread_slowest(wall, result));
    }
    put_usage(sheet, merged->run);
    sheet_flush(sheet, sheet->medium->figures);
}

static void write_notes(struct sheet *sheet, const struct stw_run *run)
{
    size_t shown = run->note_count > MOST_NOTES && !sheet->all ? MOST_NOTES : run->note_count;

    for (size_t i = 0; i < shown; i++) {
        stw_put(&sheet->text, "Note: ");
        stw_put_note(&sheet->text, &run->notes[i]);
        sheet_paragraph(sheet, STW_YELLOW);
    }
    if (shown < run->note_count)
        stw_putf(&sheet->text, "%zu more notes; --all or a JSON report has them all.",
                 run->note_count - shown);
    sheet_paragraph(sheet, STW_DIM);
}

static void write_measurements(struct sheet *sheet, const struct stw_run *run, bool among_others)
{
    sheet_columns(sheet, among_others
                             ? "<measured in the median run,a call,99% interval,<rate,calls"
                             : "<measured,a call,99% interval,<rate,calls");
    for (size_t i = 0; i < run->measurement_count; i++) {
        const struct stw_measurement *measurement = &run->measurements[i];
        const struct stw_measured *figures = &measurement->figures;

        sheet_name(sheet, STW_PLAIN, "", measurement->name);
        sheet_time(sheet, STW_BOLD, "", figures->median_ns);

        struct stw_buffer *cell = sheet_cell(sheet, STW_PLAIN);

        if (isfinite(figures->low_ns) && isfinite(figures->high_ns))
            stw_putf(cell, "%s to %s", stw_show_time(figures->low_ns).text,
                     stw_show_time(figures->high_ns).text);
        cell = sheet_cell(sheet, STW_PLAIN);
        if (figures->work > 0 && figures->median_ns > 0)
            stw_put_rate(cell, figures->work * 1e9 / figures->median_ns, measurement->unit);
        stw_put(sheet_cell(sheet, STW_PLAIN), stw_show_count(figures->calls).text);
    }
    sheet_flush(sheet, sheet->medium->table);
}

bool result_is_series(const struct stw_result *result)
{
    return result_kind(result) == KIND_RUN ? is_benchmark(result)
                                           : result_kind(result) == KIND_REPEATS;
}

static void write_result(struct sheet *sheet, const struct stw_result *result)
{
    const struct medium *medium = sheet->medium;
    struct merged merged = merged_open(result);
    const struct stw_run *run = merged.run;
    const struct stw_run *typical = typical_run(result);
    struct stw_run missing = lone_rank_note(result);
    bool apart = sheet->report->result_count > 1;
    bool has_plot = typical && medium->plot_result && typical->memory_count > 1;

    if (!result_is_series(result) || run->trees[STW_REGIONS].count || run->note_count || has_plot ||
        (typical && typical->measurement_count)) {
        if (apart)
            medium->begin_part(sheet, result->side ? stw_side_names[result->side] : NULL,
                               result->name);
        if (result_kind(result) == KIND_RANKS)
            write_rank_figures(sheet, result, &merged);
        else if (!result_is_series(result))
            write_run_figures(sheet, run);
        write_notes(sheet, &missing);
        write_notes(sheet, run);
        if (run->trees[STW_REGIONS].count)
            medium->regions(sheet, result, &merged);
        if (run->trees[STW_REGIONS].count && run->trees[STW_REGIONS].root->threads > 1)
            stw_put(&sheet->text, STW_SUMMED);
        sheet_paragraph(sheet, STW_DIM);
        if (typical)
            write_measurements(sheet, typical, result->run_count > 1);
        if (medium->plot_result)
            medium->plot_result(sheet, result, &merged);
        if (apart)
            medium->end_part(sheet);
    }
    merged_close(&merged);
}

static void add_series_row(struct sheet *sheet, const struct stw_result *result,
                           const struct metric *metric)
{
    struct summary summary = summarise(metric, result);
    double several = summary.count > 1 ? 1 : (double)NAN;
    double spread[] = {summary.mean, summary.stddev, summary.min, summary.p95, summary.max};

    sheet_name(sheet, STW_PLAIN, "", result->name);
    sheet_figure(sheet, STW_BOLD, metric, summary.median);
    for (size_t i = 0; i < STW_COUNT(spread); i++)
        sheet_figure(sheet, STW_PLAIN, metric, several * spread[i]);
    stw_put(sheet_cell(sheet, STW_PLAIN), stw_show_count(summary.count).text);
    sheet_time(sheet, STW_PLAIN, "",
               fmax(summarise(METRIC(METRIC_USER), result).mean, result->mean_user_ns));
    sheet_time(sheet, STW_PLAIN, "",
               fmax(summarise(METRIC(METRIC_SYSTEM), result).mean, result->mean_system_ns));
    sheet_figure(sheet, STW_PLAIN, METRIC(METRIC_MEMORY),
                 summarise(METRIC(METRIC_MEMORY), result).median);

    struct stw_buffer *failed = sheet_cell(sheet, STW_RED);

    if (summary.failed)
        stw_putf(failed, "%s left out", stw_show_count(summary.failed).text);
    if (summary.ignored)
        stw_putf(failed, "%s%s counted", summary.failed ? ", " : "",
                 stw_show_count(summary.ignored).text);
    for (size_t i = result->run_count; i-- > 0;) {
        if (stw_run_failed(&result->runs[i])) {
            stw_put(failed, summary.failed + summary.ignored > 1 ? "; the last: " : ": ");
            stw_put_status(failed, &result->runs[i]);
            break;
        }
    }
}

static void write_series(struct sheet *sheet, const struct metric *metric)
{
    const struct stw_report *report = sheet->report;
    const struct stw_result *first = NULL;

    sheet_columns(sheet, "<command,median,mean,std dev,min,p95,max,runs,user,system,peak memory,"
                         "<failed runs");
    for (size_t i = 0; i < report->result_count; i++) {
        if (result_is_series(&report->results[i])) {
            first = first ? first : &report->results[i];
            add_series_row(sheet, &report->results[i], metric);
        }
    }
    sheet_flush(sheet, sheet->medium->table);
    if (!first)
        return;
    stw_put(&sheet->text, "The statistics are of the ");
    put_metric_name(&sheet->text, metric);
    stw_put_char(&sheet->text, '.');
    if (first->shell)
        stw_putf(&sheet->text, " Run through %s, whose start-up is included.", first->shell);
    if (report->comparison_count && report->comparisons[0].method == STW_PAIRED)
        stw_put(&sheet->text, " Ratios and changes are taken within each round, so they need not "
                              "be those of the medians.");
    if (report->comparison_count && report->comparisons[0].method == STW_UNPAIRED)
        stw_put(&sheet->text, " The runs were not interleaved, so drift of the machine can pass "
                              "for a difference.");
    sheet_paragraph(sheet, STW_DIM);
}

static void write_verdict(struct sheet *sheet, const struct stw_comparison *headline)
{
    enum stw_ink ink = change_ink(headline);

    put_verdict(&sheet->text, sheet->report, headline, stw_put);
    sheet_paragraph(sheet, ink == STW_PLAIN ? STW_BOLD : ink);
}

static void write_runs(struct sheet *sheet)
{
    const struct stw_report *report = sheet->report;
    struct metric metric = judged_metric(report);
    char title[64];

    snprintf(title, sizeof title, "%s commands", stw_show_count(report->result_count).text);
    if (report->result_count == 1)
        sheet->medium->heading(sheet, 1, NULL, report->results[0].name);
    else
        sheet->medium->heading(sheet, 1, title, NULL);
    write_series(sheet, &metric);
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *headline = &report->comparisons[i];

        if (headline->headline) {
            write_verdict(sheet, headline);
            sheet->medium->changes(sheet, &(struct changes){headline, "baseline", "candidate"});
        }
    }
    if (sheet->medium->plot_runs)
        sheet->medium->plot_runs(sheet);
    for (size_t i = 0; i < report->result_count; i++)
        write_result(sheet, &report->results[i]);
}

static void add_side(struct sheet *sheet, const struct stw_result *result)
{
    const char *date = result->run_count ? run_date(sheet->report, result->runs) : NULL;
    const char *host = result->run_count ? run_host(sheet->report, result->runs) : NULL;

    stw_put(sheet_cell(sheet, STW_PLAIN), result->side ? stw_side_names[result->side] : "");
    sheet_name(sheet, STW_PLAIN, "", result->name);
    stw_putf(sheet_cell(sheet, STW_PLAIN), "%s%s", stw_show_count(result->run_count).text,
             result_kind(result) == KIND_RANKS ? " ranks" : "");
    stw_put(sheet_cell(sheet, STW_PLAIN), date ? date : "");
    stw_put(sheet_cell(sheet, STW_PLAIN), host ? host : "");
}

static void write_pair(struct sheet *sheet, const struct stw_comparison *headline)
{
    struct changes changes = {headline, "old", "new"};

    write_verdict(sheet, headline);
    sheet_changes(sheet, "total", &changes, total_rows(sheet->report, headline));
    sheet->medium->changes(sheet, &changes);
}

static void write_caveat(void *context, const char *sentence)
{
    struct sheet *sheet = context;

    stw_putf(&sheet->text, "Note: %s", sentence);
    sheet_paragraph(sheet, STW_YELLOW);
}

static void write_comparison_of_reports(struct sheet *sheet)
{
    const struct stw_report *report = sheet->report;
    const char *files[STW_SIDES] = {NULL, "old", "new"};

    for (size_t i = 0; i < report->result_count; i++)
        if (report->results[i].file)
            files[report->results[i].side] = report->results[i].file;
    stw_putf(&sheet->text, "%s → %s", files[STW_OLD], files[STW_NEW]);
    sheet->medium->heading(sheet, 1, "Changes", stw_buffer_text(&sheet->text));
    stw_buffer_truncate(&sheet->text, 0);
    for (size_t i = 0; i < report->comparison_count; i++)
        if (report->comparisons[i].headline)
            write_pair(sheet, &report->comparisons[i]);
    comparison_caveats(report, write_caveat, sheet);
    sheet_columns(sheet, "<report,<command,runs,<date,<host");
    for (size_t i = 0; i < report->result_count; i++)
        add_side(sheet, &report->results[i]);
    sheet_flush(sheet, sheet->medium->table);
    /* A medium without plots is for a pull request, which has no room for each side. */
    if (!sheet->medium->plot_runs)
        return;
    sheet->medium->plot_runs(sheet);
    for (size_t i = 0; i < report->result_count; i++)
        write_result(sheet, &report->results[i]);
}

void digest_write(struct stw_buffer *out, const struct stw_report *report,
                  const struct medium *medium, bool all)
{
    struct sheet sheet = {.medium = medium, .report = report, .out = out, .all = all};

    if (report_kind(report) == KIND_COMPARISON)
        write_comparison_of_reports(&sheet);
    else
        write_runs(&sheet);
    stw_buffer_clear(&sheet.text);
}
