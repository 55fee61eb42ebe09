/* GitHub's Markdown, short enough for a pull request. */
#include "config.h"

#include "format/escape.h"
#include "format/format.h"
#include "format/views.h"

/* Blocks are set apart by a blank line before each. */
static void begin_block(struct stw_buffer *out)
{
    stw_put(out, out->size ? "\n" : "");
}

static void write_heading(struct stw_document *document, int level, const char *words,
                          const char *name)
{
    struct stw_buffer *out = document->out;

    begin_block(out);
    stw_put(out, level == 1 ? "### " : "#### ");
    if (words)
        stw_putf(out, "%s%s", words, name ? ": " : "");
    if (name)
        put_markdown_code(out, name, false);
    stw_put_char(out, '\n');
}

static void write_paragraph(struct stw_document *document, enum stw_role role, enum stw_ink ink,
                            const char *text)
{
    struct stw_buffer *out = document->out;
    bool strong = role == STW_VERDICT || ink == STW_RED;

    begin_block(out);
    stw_put(out, strong ? "**" : ink == STW_YELLOW ? "> " : "");
    stw_put(out, role == STW_NOTE || role == STW_CAVEAT ? "Note: " : "");
    put_markdown_text(out, text, false);
    stw_put(out, strong ? "**\n" : "\n");
}

static void put_in_table(struct stw_buffer *out, const char *text)
{
    put_markdown_text(out, text, true);
}

static void begin_table(struct stw_document *document)
{
    struct stw_buffer *out = document->out;

    begin_block(out);
    STW_EACH_COLUMN(column, document) {
        stw_put(out, "| ");
        stw_put_heading(out, column, put_in_table);
        stw_put_char(out, ' ');
    }
    stw_put(out, "|\n");
    STW_EACH_COLUMN(column, document)
        stw_put(out, column->unit >= STW_NAME ? "|:--" : "|--:");
    stw_put(out, "|\n");
}

static void write_cell(struct stw_document *document, const struct stw_cell *cell, const char *text)
{
    struct stw_buffer *out = document->out;
    bool strong = *text && (cell->ink == STW_RED || cell->ink == STW_GREEN);
    bool is_users = cell->unit == STW_NAME && cell->ink != STW_DIM;

    stw_put(out, "| ");
    /* No-break spaces keep the tree's indentation. */
    for (const char *at = cell->lines; at && *at; at++)
        stw_put_bytes(out, *at == ' ' ? "\xc2\xa0" : at, *at == ' ' ? 2 : 1);
    stw_put(out, strong ? "**" : "");
    (is_users ? put_markdown_code : put_markdown_text)(out, text, true);
    stw_put(out, strong ? "** " : " ");
}

static void end_row(struct stw_document *document)
{
    stw_buffer_drain(document->out);
    stw_put(document->out, "|\n");
}

static void write_markdown(struct stw_buffer *out, const struct stw_report *report,
                           const struct stw_style *style)
{
    static const struct stw_layout markdown = {STW_PAGE,    write_heading, write_paragraph,   NULL,
                                               begin_table, write_cell,    .end_row = end_row};

    view_page(&(struct report_view){{&markdown, out, .style = style}, .report = report});
    /* What -a adds next must not run into a table. */
    stw_put_char(out, '\n');
}

const struct format markdown_format = {
    .name = "markdown", .ending = ".md", .merged_only = true, .write = write_markdown};
