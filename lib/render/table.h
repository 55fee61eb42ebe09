/* Aligned columns of text. */
#ifndef STW_TABLE_H
#define STW_TABLE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "render/width.h"

/* How text for people is laid out. */
struct stw_style {
    bool colour;
    bool all;            /* fold nothing, cut no name */
    bool continued;      /* the text is added to a file that holds a report already */
    const char *heading; /* then that file's first line, if the format goes by it; or NULL */
    unsigned width;      /* of the terminal, or 0 */
};

/* Colour and width where the stream is a terminal, and the environment allows it. */
struct stw_style stw_style_for(FILE *stream);

enum stw_ink {
    STW_PLAIN,
    STW_BOLD,
    STW_DIM,
    STW_RED,
    STW_GREEN,
    STW_YELLOW,
};

/* `text` must be safe for a terminal already. */
void stw_put_inked(struct stw_buffer *out, const struct stw_style *style, enum stw_ink ink,
                   const char *text);

/* All zeros is an empty table. Cells are added row by row, the heading first. */
struct stw_table {
    struct stw_buffer cells;
};

enum {
    STW_TABLE_COLUMNS = 24
};

/* Begins a cell and returns the buffer to put its text in, which must be safe for a terminal. */
struct stw_buffer *stw_table_left(struct stw_table *table, enum stw_ink ink);
struct stw_buffer *stw_table_right(struct stw_table *table, enum stw_ink ink);
void stw_table_end_row(struct stw_table *table);

/* Writes the table, indented by two, and empties it. A column with nothing below its heading is
 * left out. The first column is cut short where the rest would not fit. */
void stw_table_write(struct stw_table *table, struct stw_buffer *out,
                     const struct stw_style *style);

#endif
