/* A report as a document. digest.c says what is in it; Markdown and HTML are two media for it. */
#ifndef STW_SHEET_H
#define STW_SHEET_H

#include "analysis/merge.h"
#include "format/words.h"

/* All text here is raw: the medium escapes it. */
struct cell {
    size_t at; /* of its text in `cell_text` */
    enum stw_ink ink;
    bool left;
    bool is_name;   /* of a command or region */
    uint8_t lead;   /* bytes of tree lines before that name */
    bool is_unused; /* in the heading: nothing stands below it */
};

/* The comparisons of one pair of results. */
struct changes {
    const struct stw_comparison *headline;
    const char *before; /* what to call the two sides */
    const char *after;
};

struct sheet {
    const struct medium *medium;
    const struct stw_report *report;
    struct stw_buffer *out;
    bool all;
    struct stw_buffer text; /* of the next paragraph */
    struct stw_buffer cell_text;
    struct cell *cells; /* of the next table, row by row, the heading first */
    size_t cell_count;
    size_t columns;
};

struct medium {
    /* Level 1 or 2. Either text may be NULL. */
    void (*heading)(struct sheet *sheet, int level, const char *words, const char *name);
    void (*paragraph)(struct sheet *sheet, enum stw_ink ink, const char *text);
    void (*table)(struct sheet *sheet);
    void (*figures)(struct sheet *sheet); /* a table of one row */
    void (*regions)(struct sheet *sheet, const struct stw_result *result,
                    const struct merged *merged);
    void (*changes)(struct sheet *sheet, const struct changes *changes);
    /* Around what is said of one result among several. */
    void (*begin_part)(struct sheet *sheet, const char *words, const char *name);
    void (*end_part)(struct sheet *sheet);
    /* These two may be NULL. */
    void (*plot_runs)(struct sheet *sheet);
    void (*plot_result)(struct sheet *sheet, const struct stw_result *result,
                        const struct merged *merged);
};

/* digest.c */

void digest_write(struct stw_buffer *out, const struct stw_report *report,
                  const struct medium *medium, bool all);

/* Whether it has a row in the table of commands rather than figures of its own. */
bool result_is_series(const struct stw_result *result);

/* sheet.c */

/* Writes `text` as a paragraph, if there is any, and empties it. */
void sheet_paragraph(struct sheet *sheet, enum stw_ink ink);

/* Begins a table. The headings are joined by commas; a `<` before one aligns it left. */
void sheet_columns(struct sheet *sheet, const char *headings);

/* Begins a cell and returns the buffer to put its text in. */
struct stw_buffer *sheet_cell(struct sheet *sheet, enum stw_ink ink);
void sheet_name(struct sheet *sheet, enum stw_ink ink, const char *lines, const char *name);
/* These leave the cell empty for NaN or an absent figure. */
void sheet_figure(struct sheet *sheet, enum stw_ink ink, const struct metric *metric, double value);
void sheet_time(struct sheet *sheet, enum stw_ink ink, const char *mark, double ns);
void sheet_end_row(struct sheet *sheet);

/* Writes the table with `write`, unless it has no row, and forgets it. */
void sheet_flush(struct sheet *sheet, void (*write)(struct sheet *sheet));

const char *sheet_text_of(const struct sheet *sheet, const struct cell *cell);

/* Writes a table of comparisons and what it leaves out, and frees the rows. */
void sheet_changes(struct sheet *sheet, const char *title, const struct changes *changes,
                   struct rows rows);

/* Words that the media share. */

enum stw_ink change_ink(const struct stw_comparison *change);

/* The only run, or the median one of those that count; NULL if there is none. */
const struct stw_run *typical_run(const struct stw_result *result);

/* "wall time", "time in region a/b" */
void put_metric_name(struct stw_buffer *out, const struct metric *metric);

void put_region_rates(struct stw_buffer *out, const struct stw_result *result,
                      const struct stw_row *region);

/* "1.25×"; nothing for NaN. */
void put_imbalance(struct stw_buffer *out, double imbalance);

/* "rank 3 on node07" */
void put_rank(struct stw_buffer *out, const struct stw_report *report, const struct stw_run *run);

#endif
