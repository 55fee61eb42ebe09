#include "config.h"

#include <math.h>
#include <string.h>

#include "format/sheet.h"
#include "render/text.h"
#include "util/cli.h"

void sheet_paragraph(struct sheet *sheet, enum stw_ink ink)
{
    need(!sheet->text.failed);
    if (sheet->text.size)
        sheet->medium->paragraph(sheet, ink, sheet->text.data);
    stw_buffer_truncate(&sheet->text, 0);
}

struct stw_buffer *sheet_cell(struct sheet *sheet, enum stw_ink ink)
{
    struct cell *cell = STW_APPEND(sheet->cells, sheet->cell_count);

    need(cell);
    stw_put_char(&sheet->cell_text, '\0');
    *cell = (struct cell){.at = sheet->cell_text.size, .ink = ink};
    if (sheet->columns)
        cell->left = sheet->cells[(sheet->cell_count - 1) % sheet->columns].left;
    return &sheet->cell_text;
}

void sheet_columns(struct sheet *sheet, const char *headings)
{
    while (*headings) {
        size_t length = strcspn(headings, ",");
        bool left = *headings == '<';

        stw_put_bytes(sheet_cell(sheet, STW_PLAIN), headings + left, length - left);
        sheet->cells[sheet->cell_count - 1].left = left;
        sheet->cells[sheet->cell_count - 1].is_unused = true;
        headings += length + (headings[length] == ',');
    }
    sheet->columns = sheet->cell_count;
}

void sheet_name(struct sheet *sheet, enum stw_ink ink, const char *lines, const char *name)
{
    stw_put(sheet_cell(sheet, ink), lines);
    stw_put(&sheet->cell_text, *name ? name : "\"\"");
    sheet->cells[sheet->cell_count - 1].is_name = ink != STW_DIM;
    sheet->cells[sheet->cell_count - 1].lead = (uint8_t)strlen(lines);
}

void sheet_figure(struct sheet *sheet, enum stw_ink ink, const struct metric *metric, double value)
{
    stw_put(sheet_cell(sheet, ink), value >= 0 ? metric_show(metric, value).text : "");
}

void sheet_time(struct sheet *sheet, enum stw_ink ink, const char *mark, double ns)
{
    stw_put(sheet_cell(sheet, ink), ns >= 0 ? mark : "");
    stw_put(&sheet->cell_text, ns >= 0 ? stw_show_time(ns).text : "");
}

void sheet_end_row(struct sheet *sheet)
{
    while (sheet->cell_count % sheet->columns)
        sheet_cell(sheet, STW_PLAIN);
}

const char *sheet_text_of(const struct sheet *sheet, const struct cell *cell)
{
    return sheet->cell_text.data + cell->at;
}

void sheet_flush(struct sheet *sheet, void (*write)(struct sheet *sheet))
{
    bool used = false;

    need(!sheet->cell_text.failed);
    for (size_t i = sheet->columns; i < sheet->cell_count; i++) {
        if (*sheet_text_of(sheet, &sheet->cells[i])) {
            sheet->cells[i % sheet->columns].is_unused = false;
            used = true;
        }
    }
    if (used)
        write(sheet);
    free(sheet->cells);
    sheet->cells = NULL;
    sheet->cell_count = sheet->columns = 0;
    stw_buffer_clear(&sheet->cell_text);
}

enum stw_ink change_ink(const struct stw_comparison *change)
{
    return change->verdict == STW_FASTER   ? STW_GREEN
           : change->verdict == STW_SLOWER ? STW_RED
                                           : STW_PLAIN;
}

static void add_change(struct sheet *sheet, const struct stw_comparison *change)
{
    struct metric metric = {0};
    double difference = difference_of(change);

    metric_read(change->metric, &metric);
    if (metric.path)
        sheet_name(sheet, STW_PLAIN, "", metric.path);
    else
        stw_put(sheet_cell(sheet, STW_PLAIN),
                metric.kind == METRIC_MEMORY ? "peak memory" : change->metric);
    sheet_figure(sheet, STW_PLAIN, &metric, change->baseline_value);
    sheet_figure(sheet, STW_PLAIN, &metric, change->candidate_value);
    stw_putf(sheet_cell(sheet, STW_PLAIN), "%s%s", difference > 0 ? "+" : "",
             metric_show(&metric, difference).text);
    stw_put(sheet_cell(sheet, change_ink(change)), show_change(change->ratio).text);
    put_interval(sheet_cell(sheet, STW_PLAIN), change);
    stw_put(sheet_cell(sheet, change_ink(change)),
            verdict_word(change, sheet->report->results[change->baseline].side));
}

void sheet_changes(struct sheet *sheet, const char *title, const struct changes *changes,
                   struct rows rows)
{
    char headings[128];

    snprintf(headings, sizeof headings, "<%s,%s,%s,difference,change,interval,<verdict", title,
             changes->before, changes->after);
    sheet_columns(sheet, headings);
    for (size_t i = 0; i < rows.count; i++)
        add_change(sheet, rows.items[i]);
    sheet_flush(sheet, sheet->medium->table);
    put_left_out(&sheet->text, &rows, " ");
    sheet_paragraph(sheet, STW_DIM);
    free(rows.items);
}

void put_rank(struct stw_buffer *out, const struct stw_report *report, const struct stw_run *run)
{
    stw_putf(out, "rank %lld", (long long)run->rank);
    if (run_host(report, run))
        stw_putf(out, " on %s", run_host(report, run));
}

void put_imbalance(struct stw_buffer *out, double imbalance)
{
    if (!isnan(imbalance))
        stw_putf(out, "%s×", stw_show_fixed(imbalance, 2).text);
}

const struct stw_run *typical_run(const struct stw_result *result)
{
    return result->run_count == 1 ? result->runs : median_run(METRIC(METRIC_WALL), result);
}

void put_metric_name(struct stw_buffer *out, const struct metric *metric)
{
    if (metric->path)
        stw_putf(out, "time in region %s", metric->path);
    else
        stw_put(out, metric->kind == METRIC_MEMORY ? "peak memory"
                     : metric->kind == METRIC_CPU  ? "CPU time"
                                                   : "wall time");
}

void put_region_rates(struct stw_buffer *out, const struct stw_result *result,
                      const struct stw_row *region)
{
    size_t start = out->size;

    stw_put_rates(out, region);
    if (out->size > start && result_kind(result) == KIND_RANKS &&
        (region->threads < 2 || region->device.count))
        stw_put(out, " a rank");
}
