/* GitHub's Markdown, short enough for a pull request. */
#include "config.h"

#include <math.h>
#include <string.h>

#include "format/escape.h"
#include "format/format.h"
#include "format/sheet.h"
#include "render/text.h"

/* Blocks are set apart by a blank line before each. */
static void begin_block(struct sheet *sheet)
{
    stw_put(sheet->out, sheet->out->size ? "\n" : "");
}

static void write_heading(struct sheet *sheet, int level, const char *words, const char *name)
{
    begin_block(sheet);
    stw_put(sheet->out, level == 1 ? "### " : "#### ");
    if (words)
        stw_putf(sheet->out, "%s%s", words, name ? ": " : "");
    if (name)
        put_markdown_code(sheet->out, name, false);
    stw_put_char(sheet->out, '\n');
}

static void write_paragraph(struct sheet *sheet, enum stw_ink ink, const char *text)
{
    begin_block(sheet);
    stw_put(sheet->out, ink == STW_YELLOW ? "> " : ink == STW_DIM ? "" : "**");
    put_markdown_text(sheet->out, text, false);
    stw_put(sheet->out, ink == STW_YELLOW || ink == STW_DIM ? "\n" : "**\n");
}

static void put_cell(struct sheet *sheet, const struct cell *cell)
{
    struct stw_buffer *out = sheet->out;
    const char *text = sheet_text_of(sheet, cell);
    bool strong = *text && (cell->ink == STW_RED || cell->ink == STW_GREEN);

    /* No-break spaces keep the tree's indentation. */
    for (size_t i = 0; i < cell->lead; i++)
        stw_put_bytes(out, text[i] == ' ' ? "\xc2\xa0" : text + i, text[i] == ' ' ? 2 : 1);
    stw_put(out, strong ? "**" : "");
    (cell->is_name ? put_markdown_code : put_markdown_text)(out, text + cell->lead, true);
    stw_put(out, strong ? "**" : "");
}

static void write_table(struct sheet *sheet)
{
    const struct cell *heading = sheet->cells;

    begin_block(sheet);
    for (size_t row = 0; row < sheet->cell_count; row += sheet->columns) {
        for (size_t i = 0; i < sheet->columns; i++) {
            if (!heading[i].is_unused) {
                stw_put(sheet->out, "| ");
                put_cell(sheet, &sheet->cells[row + i]);
                stw_put_char(sheet->out, ' ');
            }
        }
        stw_buffer_drain(sheet->out);
        stw_put(sheet->out, "|\n");
        for (size_t i = 0; !row && i < sheet->columns; i++)
            stw_put(sheet->out, heading[i].is_unused ? "" : heading[i].left ? "|:--" : "|--:");
        stw_put(sheet->out, row ? "" : "|\n");
    }
}

struct tree {
    struct sheet *sheet;
    const struct stw_result *result;
    const struct merged *merged;
};

static void share_cell(const struct tree *tree, int64_t ns)
{
    int64_t wall = tree->merged->run->wall_ns;

    stw_put(sheet_cell(tree->sheet, STW_PLAIN),
            wall > 0 ? stw_show_fixed(100 * (double)ns / (double)wall, 1).text : "");
}

static void count_cell(struct sheet *sheet, bool shown, int64_t count)
{
    stw_put(sheet_cell(sheet, STW_PLAIN), shown ? stw_show_count((uint64_t)count).text : "");
}

static void spread_cells(const struct tree *tree, const struct stw_row *region)
{
    struct sheet *sheet = tree->sheet;
    const struct stw_spread *spread = &region->spread;
    bool ranks = result_kind(tree->result) == KIND_RANKS && spread->count;

    sheet_time(sheet, STW_PLAIN, "", spread->count ? (double)spread->min_ns : -1);
    sheet_time(sheet, STW_PLAIN, "", spread->count ? (double)spread->max_ns : -1);
    put_imbalance(sheet_cell(sheet, STW_PLAIN),
                  ranks ? spread_imbalance(spread, region->total_ns) : (double)NAN);

    struct stw_buffer *slowest = sheet_cell(sheet, STW_PLAIN);

    if (ranks)
        put_rank(slowest, sheet->report, spread_slowest(spread, tree->result));
    count_cell(sheet, spread->count && (size_t)spread->count < tree->merged->count, spread->count);
}

static void region_row(void *context, const struct stw_row *region, const char *lines)
{
    const struct tree *tree = context;
    struct sheet *sheet = tree->sheet;
    const struct stw_spread *spread = &region->spread;
    const char *mark = stw_row_mark(region);

    sheet_name(sheet, STW_PLAIN, lines, region->name);
    sheet_time(sheet, STW_PLAIN, mark, spread_mean(spread, region->total_ns));
    sheet_time(sheet, STW_PLAIN, mark, spread_mean(spread, region->self_ns));
    share_cell(tree, region->total_ns);
    spread_cells(tree, region);
    count_cell(sheet, true, region->count);
    sheet_time(sheet, STW_PLAIN, "", stw_times_mean(&region->times));
    sheet_time(sheet, STW_PLAIN, "", (double)region->times.p99_ns);
    count_cell(sheet, region->threads > 1, region->threads);
    sheet_time(sheet, STW_PLAIN, region->device_lost ? ">" : "",
               region->device.count ? spread_mean(spread, region->device.total_ns) : -1);
    put_region_rates(sheet_cell(sheet, STW_PLAIN), tree->result, region);
    stw_put_remarks(sheet_cell(sheet, STW_PLAIN), region, tree->merged->run->running);
}

static void brief_row(void *context, const char *lines, const char *label, int64_t ns)
{
    const struct tree *tree = context;

    sheet_name(tree->sheet, STW_DIM, lines, label);
    sheet_time(tree->sheet, STW_PLAIN, "", (double)ns / (double)tree->merged->count);
    sheet_cell(tree->sheet, STW_PLAIN);
    share_cell(tree, ns);
    sheet_end_row(tree->sheet);
}

static void write_regions(struct sheet *sheet, const struct stw_result *result,
                          const struct merged *merged)
{
    const struct stw_run *run = merged->run;
    const char *unit = result_kind(result) == KIND_RANKS ? "rank" : "run";
    struct tree tree = {sheet, result, merged};
    char headings[160];

    snprintf(headings, sizeof headings,
             "<region,total,self,%% wall,min,max,imbalance,<slowest,%ss,calls,mean,p99,threads,"
             "device,<rate,<remarks",
             unit);
    sheet_columns(sheet, headings);

    size_t folded =
        stw_outline_walk(run, sheet->all, &(struct stw_outline){region_row, brief_row, &tree});

    sheet_flush(sheet, write_table);
    if (merged->count > 1)
        stw_putf(&sheet->text,
                 "Total and self are means over %s %ss, min and max the extremes of the total. "
                 "Calls are summed.",
                 stw_show_count(merged->count).text, unit);
    sheet_paragraph(sheet, STW_DIM);
    stw_put_folded(&sheet->text, folded, run);
    sheet_paragraph(sheet, STW_DIM);
}

static void write_changes(struct sheet *sheet, const struct changes *changes)
{
    sheet_changes(sheet, "region", changes,
                  region_rows(sheet->report, changes->headline, sheet->all));
}

static void begin_part(struct sheet *sheet, const char *words, const char *name)
{
    write_heading(sheet, 2, words, name);
}

static void end_part(struct sheet *sheet)
{
    (void)sheet;
}

static void write_markdown(struct stw_buffer *out, const struct stw_report *report,
                           const struct stw_style *style)
{
    static const struct medium markdown = {
        .heading = write_heading,
        .paragraph = write_paragraph,
        .table = write_table,
        .figures = write_table,
        .regions = write_regions,
        .changes = write_changes,
        .begin_part = begin_part,
        .end_part = end_part,
    };

    digest_write(out, report, &markdown, style->all);
    /* What -a adds next must not run into a table. */
    stw_put_char(out, '\n');
}

const struct format markdown_format = {
    .name = "markdown", .ending = ".md", .merged_only = true, .write = write_markdown};
