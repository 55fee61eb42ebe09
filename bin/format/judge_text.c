/* Repeated runs as text for people. */
#include "config.h"

#include <math.h>

#include "format/words.h"
#include "render/text.h"
#include "util/cli.h"

enum {
    BINS = 24,
    FEWEST_FOR_TAIL = 20,
    FEWEST_FOR_HISTOGRAM = 5,
};

struct page {
    struct stw_buffer *out;
    const struct view *view;
    const struct stw_style *style;
};

static struct stw_figure show(const struct page *page, const struct metric *metric, double value)
{
    return show_value_in(metric, value, page->view->unit);
}

static void put_figure(const struct page *page, const char *label, const struct metric *metric,
                       double value, enum stw_ink ink)
{
    if (isnan(value))
        return;
    stw_put_inked(page->out, page->style, STW_DIM, label);
    stw_put_inked(page->out, page->style, ink, show(page, metric, value).text);
}

static void write_spread(const struct page *page, const struct metric *metric,
                         const struct summary *summary)
{
    if (!summary->count)
        return;
    stw_put(page->out, "  ");
    stw_put_visible(page->out, metric->path                  ? metric->path
                               : metric->kind == METRIC_WALL ? "wall"
                               : metric->kind == METRIC_CPU  ? "cpu"
                                                             : "memory");
    put_figure(page, summary->count > 1 ? " median " : " ", metric, summary->median, STW_BOLD);
    if (summary->count > 1) {
        put_figure(page, "   mean ", metric, summary->mean, STW_PLAIN);
        put_figure(page, " ± ", metric, summary->stddev, STW_PLAIN);
        put_figure(page, "   min ", metric, summary->min, STW_PLAIN);
        if (summary->count >= FEWEST_FOR_TAIL)
            put_figure(page, "   p95 ", metric, summary->p95, STW_PLAIN);
        put_figure(page, "   max ", metric, summary->max, STW_PLAIN);
    }
    stw_put_char(page->out, '\n');
}

static void write_histogram(const struct page *page, const struct metric *metric,
                            const struct stw_result *result)
{
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t count, bins[BINS] = {0}, tallest = 1;
    double *values = metric_values(metric, result, &count);

    stw_sort(values, count);
    if (count >= FEWEST_FOR_HISTOGRAM && values[0] < values[count - 1]) {
        /* One stray run must not squeeze the rest into a bar: the last bar takes the far tail. */
        double low = values[0];
        double high = fmin(values[count - 1], low + 3 * (stw_quantile(values, count, 0.9) - low));

        high = high > low ? high : values[count - 1];
        for (size_t i = 0; i < count; i++) {
            size_t *bin = &bins[(size_t)fmin((values[i] - low) / (high - low) * BINS, BINS - 1)];

            tallest = ++*bin > tallest ? *bin : tallest;
        }
        stw_putf(page->out, "  %s ", show(page, metric, low).text);
        for (size_t i = 0; i < BINS; i++)
            stw_put(page->out, bars[(bins[i] * (STW_COUNT(bars) - 1) + tallest - 1) / tallest]);
        stw_putf(page->out, " %s%s\n", show(page, metric, high).text,
                 high < values[count - 1] ? " and more" : "");
    }
    free(values);
}

static void write_failures(const struct page *page, const struct stw_result *result, size_t count,
                           bool ignored)
{
    struct stw_buffer line = {0};

    for (size_t i = result->run_count; count && !line.size && i-- > 0;) {
        const struct stw_run *run = &result->runs[i];

        if (!stw_run_failed(run) || run->failure_ignored != ignored)
            continue;
        stw_putf(&line, "  %s run%s failed (%s", stw_show_count(count).text, count == 1 ? "" : "s",
                 count == 1 ? "" : "the last: ");
        stw_put_status(&line, run);
        stw_putf(&line, ") and %s %s", count == 1 ? "is" : "are",
                 ignored ? "counted all the same" : "left out");
        stw_put_inked(page->out, page->style, ignored ? STW_YELLOW : STW_RED,
                      stw_buffer_text(&line));
        stw_put_char(page->out, '\n');
    }
    stw_buffer_clear(&line);
}

/* The regions and measurements of the median run, and the notes of all. */
static void write_inside(const struct page *page, const struct stw_result *result, bool regions)
{
    const struct stw_run *typical = median_run(METRIC(METRIC_WALL), result);
    struct stw_run notes, shown;

    stw_run_init(&notes);
    for (size_t i = 0; i < result->run_count; i++) {
        for (size_t j = 0; j < result->runs[i].note_count; j++) {
            const struct stw_note *note = &result->runs[i].notes[j];

            need(stw_run_add_note(&notes, note));
        }
    }
    shown = typical ? *typical : notes;
    shown.notes = notes.notes;
    shown.note_count = notes.note_count;
    if (!regions)
        shown.trees[STW_REGIONS] = (struct stw_tree){0};
    if (result->run_count > 1 && (shown.trees[STW_REGIONS].count || shown.measurement_count))
        stw_put(page->out, "\n  In the median run:");
    stw_text_write_regions(page->out, &shown, page->style);
    stw_run_clear(&notes);
}

static void write_result(const struct page *page, const struct stw_result *result, bool regions)
{
    const struct metric *metric = &page->view->metric;
    struct summary wall = summarise(METRIC(METRIC_WALL), result);
    struct stw_buffer title = {0};

    stw_put_visible(&title, result->name);
    stw_put_inked(page->out, page->style, STW_BOLD, stw_buffer_text(&title));
    stw_put_char(page->out, '\n');
    stw_buffer_clear(&title);
    write_spread(page, METRIC(METRIC_WALL), &wall);
    if (metric->kind != METRIC_WALL) {
        struct summary judged = summarise(metric, result);

        write_spread(page, metric, &judged);
    }
    if (wall.count) {
        stw_putf(page->out, "  %s run%s", stw_show_count(wall.count).text,
                 wall.count == 1 ? "" : "s");
        /* Means: the kernel often books all of a short run as one or the other. */
        put_figure(page, "   user ", METRIC(METRIC_USER),
                   fmax(summarise(METRIC(METRIC_USER), result).mean, result->mean_user_ns),
                   STW_PLAIN);
        put_figure(page, "   system ", METRIC(METRIC_SYSTEM),
                   fmax(summarise(METRIC(METRIC_SYSTEM), result).mean, result->mean_system_ns),
                   STW_PLAIN);
        put_figure(page, "   peak memory ", METRIC(METRIC_MEMORY),
                   summarise(METRIC(METRIC_MEMORY), result).median, STW_PLAIN);
        stw_put_char(page->out, '\n');
    }
    if (page->style->width)
        write_histogram(page, metric, result);
    if (!result->run_count)
        stw_put(page->out, "  not run\n");
    write_failures(page, result, wall.ignored, true);
    write_failures(page, result, wall.failed, false);
    write_inside(page, result, regions);
}

void write_summary(struct stw_buffer *out, const struct stw_result *result, const struct view *view,
                   const struct stw_style *style)
{
    write_result(&(struct page){out, view, style}, result, true);
}

static void write_manner(struct stw_buffer *out, const struct stw_report *report)
{
    const struct stw_result *ran = NULL;

    for (size_t i = 0; !ran && i < report->result_count; i++)
        if (report->results[i].run_count && is_benchmark(&report->results[i]))
            ran = &report->results[i];
    if (!ran)
        return;
    stw_put(out, ran->shell ? "\nRun through " : "\nRun directly, with no shell");
    if (ran->shell) {
        stw_put_visible(out, ran->shell);
        stw_put(out, ", whose start-up is included");
    }
    if (report->comparison_count && ran->runs[0].round != STW_ABSENT)
        stw_put(out, ", in rounds of random order");
    else if (report->comparison_count)
        stw_put(out, ", one command after another.\n"
                     "Drift of the machine between them can pass for a difference");
    stw_put(out, ".\n");
}

static int by_ratio(const void *left, const void *right)
{
    const struct stw_comparison *a = *(const struct stw_comparison *const *)left;
    const struct stw_comparison *b = *(const struct stw_comparison *const *)right;
    double x = fmin(a->ratio, INFINITY), y = fmin(b->ratio, INFINITY);

    return x != y ? (x > y) - (x < y) : (a > b) - (a < b);
}

void write_verdicts(struct stw_buffer *out, const struct stw_report *report,
                    const struct view *view, const struct stw_style *style)
{
    const struct stw_comparison **headlines =
        calloc(report->comparison_count + 1, sizeof(struct stw_comparison *));
    size_t count = 0;

    need(headlines);
    for (size_t i = 0; i < report->comparison_count; i++)
        if (report->comparisons[i].headline)
            headlines[count++] = &report->comparisons[i];
    if (!view->by_command)
        qsort(headlines, count, sizeof(struct stw_comparison *), by_ratio);
    for (size_t i = 0; i < count; i++) {
        stw_put(out, i && count < report->comparison_count ? "\n" : "");
        write_comparison(out, report, headlines[i], view->unit, style);
    }
    free(headlines);
}

void write_benchmark(struct stw_buffer *out, const struct stw_report *report,
                     const struct view *view, const struct stw_style *style)
{
    struct view judged = *view;

    if (report->comparison_count)
        judged.metric = judged_metric(report);
    for (size_t i = 0; i < report->result_count; i++) {
        stw_put(out, i ? "\n" : "");
        write_result(&(struct page){out, &judged, style}, &report->results[i],
                     style->all || !report->comparison_count);
    }
    write_manner(out, report);
    stw_put(out, report->comparison_count ? "\n" : "");
    write_verdicts(out, report, view, style);
}
