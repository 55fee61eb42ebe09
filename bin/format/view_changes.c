#include "config.h"

#include "analysis/merge.h"
#include "format/caveats.h"
#include "format/views.h"
#include "format/words.h"

struct page {
    struct stw_buffer *out;
    const struct stw_style *style;
    bool begun;
};

static void add_side(struct stw_table *table, const struct stw_report *report,
                     const struct stw_result *result, const char *side)
{
    const char *date = result->run_count ? run_date(report, result->runs) : NULL;
    const char *host = result->run_count ? run_host(report, result->runs) : NULL;

    stw_put(stw_table_left(table, STW_DIM), side);
    stw_put_visible(stw_table_left(table, STW_PLAIN), result->file ? result->file : "");
    stw_putf(stw_table_right(table, STW_PLAIN), "%s %s%s", stw_show_count(result->run_count).text,
             result_kind(result) == KIND_RANKS ? "rank" : "run", result->run_count == 1 ? "" : "s");
    stw_put_visible(stw_table_left(table, STW_PLAIN), date ? date : "");
    stw_put_visible(stw_table_left(table, STW_PLAIN), host ? host : "");
    stw_table_end_row(table);
}

static void put_caveat(void *context, const char *sentence)
{
    struct page *page = context;

    stw_put(page->out, page->begun ? "" : "\n");
    stw_put_inked(page->out, page->style, STW_YELLOW, "note: ");
    stw_put_visible(page->out, sentence);
    stw_put_char(page->out, '\n');
    page->begun = true;
}

void write_changes(struct stw_buffer *out, const struct stw_report *report,
                   const struct stw_style *style)
{
    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *pair = &report->comparisons[i];
        struct stw_table sides = {0};

        if (!pair->headline)
            continue;
        stw_put(out, i ? "\n" : "");
        write_comparison(out, report, pair, UNIT_AUTO, style);
        /* The table takes its first row for a heading, here an empty one. */
        stw_table_end_row(&sides);
        add_side(&sides, report, &report->results[pair->baseline], "old");
        add_side(&sides, report, &report->results[pair->candidate], "new");
        stw_table_write(&sides, out, style);
    }
    comparison_caveats(report, put_caveat, &(struct page){out, style, false});
}
