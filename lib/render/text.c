#include "config.h"

#include <math.h>

#include "os/os.h"
#include "render/text.h"
#include "render/units.h"

enum {
    MOST_NOTES = 12,
    LONGEST_TITLE = 400,
};

struct sheet {
    struct stw_table table;
    const struct stw_run *run;
    bool summed; /* some region's time is that of several threads */
};

static void separate(struct stw_buffer *out, size_t start, const char *separator)
{
    if (out->size > start)
        stw_put(out, separator);
}

static void put_tally(struct stw_buffer *out, size_t start, int64_t count, const char *what)
{
    if (count > 0) {
        separate(out, start, ", ");
        stw_putf(out, "%s %s", stw_show_count((uint64_t)count).text, what);
    }
}

void stw_put_remarks(struct stw_buffer *out, const struct stw_row *region, bool running)
{
    size_t start = out->size;

    put_tally(out, start, region->unfinished, running ? "open" : "unfinished");
    put_tally(out, start, region->left_open, "never ended");
    put_tally(out, start, region->recursive, "recursive");
    put_tally(out, start, region->device_lost, running ? "pending on device" : "lost on device");
    if (region->estimated) {
        separate(out, start, ", ");
        stw_put(out, "estimated");
    }
}

void stw_put_status(struct stw_buffer *out, const struct stw_run *run)
{
    if (run->running) {
        stw_put(out, "still running");
    } else if (run->timed_out) {
        stw_put(out, "timed out");
    } else if (run->signal != STW_ABSENT) {
        const char *name = stw_os_signal_name(run->signal);

        stw_putf(out, "killed by signal %lld", (long long)run->signal);
        if (name)
            stw_putf(out, " (%s)", name);
        stw_put(out, run->core_dumped ? ", core dumped" : "");
    } else if (run->exit_code > INT32_MAX) {
        /* Windows tells of a crash so, and its codes are known in this form. */
        stw_putf(out, "exit status 0x%llX", (unsigned long long)run->exit_code);
    } else if (run->exit_code > 0) {
        stw_putf(out, "exit status %lld", (long long)run->exit_code);
    }
}

void stw_put_note(struct stw_buffer *out, const struct stw_note *note)
{
    stw_put_visible(out, note->text);
    if (note->subject) {
        stw_put(out, ": ");
        stw_put_visible(out, note->subject);
    }
    if (note->count > 1)
        stw_putf(out, " (%s times)", stw_show_count((uint64_t)note->count).text);
}

void stw_put_measurement(struct stw_buffer *out, const char *name, const char *unit,
                         const struct stw_measured *figures)
{
    stw_put_visible(out, name);
    stw_putf(out, ": %s a call", stw_show_time(figures->median_ns).text);
    if (isfinite(figures->low_ns) && isfinite(figures->high_ns))
        stw_putf(out, " (%s to %s, 99%%)", stw_show_time(figures->low_ns).text,
                 stw_show_time(figures->high_ns).text);
    if (figures->work > 0 && figures->median_ns > 0) {
        stw_put(out, ", ");
        stw_put_rate(out, figures->work * 1e9 / figures->median_ns, unit);
    }
    stw_putf(out, ", %s call%s", stw_show_count(figures->calls).text,
             figures->calls == 1 ? "" : "s");
}

void stw_time_cell(struct stw_table *table, enum stw_ink ink, const char *mark, double ns)
{
    struct stw_buffer *cell = stw_table_right(table, ink);

    if (ns >= 0) {
        stw_put(cell, mark);
        stw_put(cell, stw_show_time(ns).text);
    }
}

void stw_share_cell(struct stw_table *table, enum stw_ink ink, int64_t ns, int64_t wall_ns)
{
    struct stw_buffer *cell = stw_table_right(table, ink);

    if (wall_ns > 0)
        stw_put(cell, stw_show_fixed(100 * (double)ns / (double)wall_ns, 1).text);
}

void stw_name_cell(struct stw_table *table, const struct stw_row *region, const char *lines)
{
    struct stw_buffer *name = stw_table_left(table, region->unfinished ? STW_YELLOW : STW_PLAIN);

    stw_put(name, lines);
    stw_put_visible(name, *region->name ? region->name : "\"\"");
}

const char *stw_row_mark(const struct stw_row *region)
{
    return region->lower_bound ? ">" : region->estimated ? "~" : "";
}

void stw_put_rates(struct stw_buffer *out, const struct stw_row *region)
{
    size_t start = out->size;

    for (size_t i = 0; i < region->work_count; i++) {
        double rate = stw_row_rate(region, &region->work[i]);

        if (isfinite(rate)) {
            separate(out, start, ", ");
            stw_put_rate(out, rate, region->work[i].unit);
            stw_put(out, region->threads > 1 && !region->device.count ? " a thread" : "");
        }
    }
}

static void region_row(void *context, const struct stw_row *region, const char *lines)
{
    struct sheet *sheet = context;
    struct stw_table *table = &sheet->table;
    const char *mark = stw_row_mark(region);

    stw_name_cell(table, region, lines);
    stw_time_cell(table, STW_BOLD, mark, (double)region->total_ns);
    stw_time_cell(table, STW_PLAIN, mark, (double)region->self_ns);
    stw_share_cell(table, STW_PLAIN, region->total_ns, sheet->run->wall_ns);
    stw_put(stw_table_right(table, STW_PLAIN), stw_show_count((uint64_t)region->count).text);
    stw_time_cell(table, STW_PLAIN, "", stw_times_mean(&region->times));
    stw_time_cell(table, STW_PLAIN, "", (double)region->times.p99_ns);
    stw_put(stw_table_right(table, STW_PLAIN),
            region->threads > 1 ? stw_show_count((uint64_t)region->threads).text : "");
    stw_time_cell(table, STW_BOLD, region->device_lost ? ">" : "",
                  region->device.count ? (double)region->device.total_ns : -1);
    stw_time_cell(table, STW_PLAIN, "", stw_times_mean(&region->device));
    stw_time_cell(table, STW_PLAIN, "", (double)region->device.p99_ns);
    stw_put_rates(stw_table_left(table, STW_GREEN), region);
    stw_put_remarks(stw_table_left(table, stw_row_is_alarming(region) ? STW_YELLOW : STW_DIM),
                    region, sheet->run->running);
    stw_table_end_row(table);
    sheet->summed |= region->threads > 1;
}

static void brief_row(void *context, const char *lines, const char *label, int64_t total_ns)
{
    struct sheet *sheet = context;

    stw_putf(stw_table_left(&sheet->table, STW_DIM), "%s%s", lines, label);
    stw_time_cell(&sheet->table, STW_DIM, "", (double)total_ns);
    stw_table_right(&sheet->table, STW_DIM);
    stw_share_cell(&sheet->table, STW_DIM, total_ns, sheet->run->wall_ns);
    stw_table_end_row(&sheet->table);
}

void stw_put_line(struct stw_buffer *out, const struct stw_style *style, enum stw_ink ink,
                  struct stw_buffer *line)
{
    if (line->size) {
        stw_put(out, "  ");
        stw_put_inked(out, style, ink, line->data);
        stw_put_char(out, '\n');
    }
    out->failed |= line->failed;
    stw_buffer_clear(line);
}

static void write_table(struct stw_buffer *out, const struct stw_run *run,
                        const struct stw_style *style)
{
    static const char *const headings[] = {"total", "self",    "% wall", "calls",    "mean",
                                           "p99",   "threads", "device", "dev mean", "dev p99"};
    struct sheet sheet = {.run = run};
    struct stw_buffer line = {0};

    stw_put(stw_table_left(&sheet.table, STW_DIM), "region");
    for (size_t i = 0; i < STW_COUNT(headings); i++)
        stw_put(stw_table_right(&sheet.table, STW_DIM), headings[i]);
    stw_table_end_row(&sheet.table);

    size_t folded =
        stw_outline_walk(run, style->all, &(struct stw_outline){region_row, brief_row, &sheet});

    stw_put_char(out, '\n');
    stw_table_write(&sheet.table, out, style);
    stw_put(&line, sheet.summed || run->trees[STW_REGIONS].root->threads > 1 ? STW_SUMMED : "");
    stw_put_line(out, style, STW_DIM, &line);
    stw_put_folded(&line, folded, run);
    stw_put_line(out, style, STW_DIM, &line);
}

void stw_text_write_regions(struct stw_buffer *out, const struct stw_run *run,
                            const struct stw_style *style)
{
    struct stw_buffer line = {0};

    if (run->trees[STW_REGIONS].count)
        write_table(out, run, style);
    for (size_t i = 0; i < run->measurement_count; i++) {
        const struct stw_measurement *measurement = &run->measurements[i];

        stw_put(out, i ? "" : "\n");
        stw_put_measurement(&line, measurement->name, measurement->unit, &measurement->figures);
        stw_put_line(out, style, STW_PLAIN, &line);
    }
    for (size_t i = 0; i < run->note_count; i++) {
        bool enough = i == MOST_NOTES && !style->all;

        stw_put(&line, "note: ");
        if (enough)
            stw_putf(&line, "%zu more; --all or a JSON report has them all", run->note_count - i);
        else
            stw_put_note(&line, &run->notes[i]);
        stw_put_line(out, style, STW_YELLOW, &line);
        if (enough)
            break;
    }
}

static void put_figure(struct stw_buffer *out, const struct stw_style *style, size_t start,
                       const char *label, const char *value)
{
    stw_put(out, out->size > start ? "   " : "  ");
    stw_put_inked(out, style, STW_DIM, label);
    stw_put_char(out, ' ');
    stw_put_inked(out, style, STW_BOLD, value);
}

static void write_figures(struct stw_buffer *out, const struct stw_run *run,
                          const struct stw_style *style)
{
    const struct stw_row *root = run->trees[STW_REGIONS].root;
    size_t start = out->size;
    int64_t memory = stw_run_peak_memory(run);

    if (run->wall_ns != STW_ABSENT)
        put_figure(out, style, start, "wall", stw_show_time((double)run->wall_ns).text);
    if (run->user_ns != STW_ABSENT)
        put_figure(out, style, start, "user", stw_show_time((double)run->user_ns).text);
    if (run->system_ns != STW_ABSENT)
        put_figure(out, style, start, "system", stw_show_time((double)run->system_ns).text);
    if (run->wall_ns > 0 && run->user_ns != STW_ABSENT && run->system_ns != STW_ABSENT) {
        double busy = (double)run->user_ns + (double)run->system_ns;

        put_figure(out, style, start, "cpu",
                   stw_show_fixed(100 * busy / (double)run->wall_ns, 0).text);
        stw_put_inked(out, style, STW_BOLD, "%");
    }
    if (memory != STW_ABSENT) {
        put_figure(out, style, start, "peak memory", stw_show_bytes((double)memory).text);
        if (memory > run->max_rss_bytes)
            stw_put_inked(out, style, STW_DIM, " (all processes)");
    }
    for (size_t i = 0; root && run->wall_ns > 0 && i < root->work_count; i++) {
        stw_put(out, "   ");
        stw_put_rate(out, root->work[i].amount * 1e9 / (double)run->wall_ns, root->work[i].unit);
    }
    separate(out, start, "\n");
}

void stw_text_write_run(struct stw_buffer *out, const struct stw_result *result,
                        const struct stw_run *run, const struct stw_style *style)
{
    struct stw_buffer line = {0};

    if (stw_run_is_rank(run))
        stw_putf(&line, "[rank %lld] ", (long long)run->rank);
    stw_put_visible(&line, result->name);
    if (!style->all && stw_text_width(stw_buffer_text(&line)) > LONGEST_TITLE) {
        stw_buffer_truncate(&line, stw_text_fit(line.data, LONGEST_TITLE));
        stw_put(&line, "…");
    }
    stw_put_inked(out, style, STW_BOLD, stw_buffer_text(&line));
    stw_put_char(out, '\n');
    stw_buffer_clear(&line);
    write_figures(out, run, style);
    stw_put_status(&line, run);
    stw_put_line(out, style, run->running ? STW_YELLOW : STW_RED, &line);
    stw_text_write_regions(out, run, style);
}
