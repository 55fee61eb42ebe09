#include "config.h"

#include "analysis/merge.h"
#include "format/views.h"
#include "render/text.h"
#include "render/units.h"
#include "util/cli.h"

enum {
    MOST_MEASURED_RANKS = 8
};

/* An imbalance from here on is marked. */
static const double uneven = 1.2;

struct sheet {
    struct stw_table table;
    const struct stw_report *report;
    const struct stw_result *result;
    struct merged merged;
};

static void spread_cells(struct sheet *sheet, const struct stw_spread *spread, int64_t total_ns,
                         const char *mark)
{
    struct stw_table *table = &sheet->table;
    const struct stw_run *slowest = spread_slowest(spread, sheet->result);
    const char *host = run_host(sheet->report, slowest);
    double imbalance = spread_imbalance(spread, total_ns);

    stw_time_cell(table, STW_PLAIN, mark, (double)spread->min_ns);
    stw_time_cell(table, STW_BOLD, mark, spread_mean(spread, total_ns));
    stw_time_cell(table, STW_PLAIN, mark, (double)spread->max_ns);
    stw_put(stw_table_right(table, imbalance >= uneven ? STW_YELLOW : STW_PLAIN),
            isnan(imbalance) ? "" : stw_show_fixed(imbalance, 2).text);
    stw_put_integer(stw_table_right(table, STW_PLAIN), slowest->rank);
    stw_put_visible(stw_table_left(table, STW_PLAIN), host ? host : "");
}

static void region_row(void *context, const struct stw_row *region, const char *lines)
{
    struct sheet *sheet = context;
    struct stw_table *table = &sheet->table;
    const struct stw_spread *spread = &region->spread;
    const char *mark = stw_row_mark(region);

    stw_name_cell(table, region, lines);
    spread_cells(sheet, spread, region->total_ns, mark);
    stw_time_cell(table, STW_PLAIN, mark, spread_mean(spread, region->self_ns));
    stw_share_cell(table, STW_PLAIN, region->total_ns, sheet->merged.run->wall_ns);
    stw_put(stw_table_right(table, STW_PLAIN), stw_show_count((uint64_t)region->count).text);
    stw_time_cell(table, STW_PLAIN, "", (double)region->times.p50_ns);
    stw_time_cell(table, STW_PLAIN, "", (double)region->times.p99_ns);
    stw_put(stw_table_right(table, STW_PLAIN), (size_t)spread->count < sheet->merged.count
                                                   ? stw_show_count((uint64_t)spread->count).text
                                                   : "");
    stw_put(stw_table_right(table, STW_PLAIN),
            region->threads > 1 ? stw_show_count((uint64_t)region->threads).text : "");
    stw_time_cell(table, STW_BOLD, region->device_lost ? ">" : "",
                  region->device.count ? spread_mean(spread, region->device.total_ns) : -1);
    stw_time_cell(table, STW_PLAIN, "", (double)region->device.p99_ns);
    stw_put_rates(stw_table_left(table, STW_GREEN), region);
    stw_put_remarks(stw_table_left(table, STW_YELLOW), region, sheet->merged.run->running);
    stw_table_end_row(table);
}

/* Of time that has no spread, only the mean over all ranks and the share are known. */
static void brief_row(void *context, const char *lines, const char *label, int64_t total_ns)
{
    enum {
        CELLS_BEFORE_SHARE = 5
    };
    struct sheet *sheet = context;

    stw_putf(stw_table_left(&sheet->table, STW_DIM), "%s%s", lines, label);
    stw_table_right(&sheet->table, STW_DIM);
    stw_time_cell(&sheet->table, STW_DIM, "", (double)total_ns / (double)sheet->merged.count);
    for (int i = 0; i < CELLS_BEFORE_SHARE; i++)
        stw_table_right(&sheet->table, STW_DIM);
    stw_share_cell(&sheet->table, STW_DIM, total_ns, sheet->merged.run->wall_ns);
    stw_table_end_row(&sheet->table);
}

static void write_table(struct stw_buffer *out, struct sheet *sheet, const struct stw_style *style)
{
    static const char *const headings[] = {"min",  "mean",  "max",     "imbalance", "slowest",
                                           "host", "self",  "% wall",  "calls",     "p50",
                                           "p99",  "ranks", "threads", "device",    "dev p99"};
    const struct stw_run *run = sheet->merged.run;
    struct stw_table *table = &sheet->table;
    struct stw_buffer line = {0};

    if (!sheet->merged.wall.count && !run->trees[STW_REGIONS].count)
        return;
    stw_put(stw_table_left(table, STW_DIM), "region");
    for (size_t i = 0; i < STW_COUNT(headings); i++)
        stw_put(strcmp(headings[i], "host") == 0 ? stw_table_left(table, STW_DIM)
                                                 : stw_table_right(table, STW_DIM),
                headings[i]);
    stw_table_end_row(table);
    if (sheet->merged.wall.count) {
        stw_put(stw_table_left(table, STW_DIM), "(wall)");
        spread_cells(sheet, &sheet->merged.wall, run->wall_ns, "");
        stw_table_end_row(table);
    }

    size_t folded =
        stw_outline_walk(run, style->all, &(struct stw_outline){region_row, brief_row, sheet});

    stw_put_char(out, '\n');
    stw_table_write(table, out, style);
    stw_put_folded(&line, folded, run);
    stw_put_line(out, style, STW_DIM, &line);
}

static void put_figure(struct stw_buffer *out, const struct stw_style *style, const char *label,
                       const char *value, const char *after)
{
    stw_put_inked(out, style, STW_DIM, label);
    stw_put_inked(out, style, STW_BOLD, value);
    stw_put_inked(out, style, STW_DIM, after);
}

static void write_heading(struct stw_buffer *out, const struct sheet *sheet,
                          const struct stw_style *style)
{
    const struct stw_run *run = sheet->merged.run;
    int64_t memory = stw_run_peak_memory(run);
    struct stw_buffer title = {0};
    size_t others = 0;

    for (size_t i = 0; i < sheet->result->run_count; i++)
        others += sheet->result->runs[i].name != NULL;
    stw_put_visible(&title, sheet->result->name);
    stw_put_inked(out, style, STW_BOLD, stw_buffer_text(&title));
    stw_buffer_clear(&title);
    if (others)
        stw_putf(out, "   (another command line in %s rank%s)", stw_show_count(others).text,
                 others == 1 ? "" : "s");
    put_figure(out, style, "\n  ", stw_show_count(sheet->merged.count).text, "");
    if (run->ranks != STW_ABSENT && (size_t)run->ranks != sheet->merged.count)
        stw_putf(out, " reports of %s", stw_show_count((uint64_t)run->ranks).text);
    stw_put(out, " ranks");
    if (sheet->merged.wall.count)
        put_figure(out, style, "   wall ", stw_show_time((double)sheet->merged.wall.max_ns).text,
                   "");
    if (run->user_ns != STW_ABSENT && run->system_ns != STW_ABSENT) {
        put_figure(out, style, "   user ", stw_show_time((double)run->user_ns).text, "");
        put_figure(out, style, "   system ", stw_show_time((double)run->system_ns).text,
                   " (in all)");
    }
    if (memory != STW_ABSENT)
        put_figure(out, style, "   peak memory ", stw_show_bytes((double)memory).text,
                   " (largest rank)");
    stw_put_char(out, '\n');
}

/* Medians cannot be merged, so each rank's are shown by themselves. */
static void write_measurements(struct stw_buffer *out, const struct stw_result *result, bool all)
{
    size_t ranks = 0;

    for (size_t i = 0; i < result->run_count; i++) {
        const struct stw_run *run = &result->runs[i];

        ranks += run->measurement_count > 0;
        for (size_t j = 0; j < run->measurement_count && (all || ranks <= MOST_MEASURED_RANKS);
             j++) {
            stw_putf(out, "%s  [rank %lld] ", ranks == 1 && !j ? "\n" : "", (long long)run->rank);
            stw_put_measurement(out, run->measurements[j].name, run->measurements[j].unit,
                                &run->measurements[j].figures);
            stw_put_char(out, '\n');
        }
    }
    if (!all && ranks > MOST_MEASURED_RANKS)
        stw_putf(out, "  %zu more ranks measured; --all shows them.\n",
                 ranks - MOST_MEASURED_RANKS);
}

void write_ranks(struct stw_buffer *out, const struct stw_report *report,
                 const struct stw_result *result, const struct stw_style *style)
{
    struct sheet sheet = {.report = report, .result = result, .merged = merged_open(result)};
    struct stw_run notes = {.notes = sheet.merged.run->notes,
                            .note_count = sheet.merged.run->note_count};

    write_heading(out, &sheet, style);
    write_table(out, &sheet, style);
    write_measurements(out, result, style->all);
    stw_text_write_regions(out, &notes, style);
    merged_close(&sheet.merged);
}
