/* A run as text for people. */
#ifndef STW_TEXT_H
#define STW_TEXT_H

#include "model/model.h"
#include "render/table.h"

/* The command, its figures, and then what stw_text_write_regions() gives. */
void stw_text_write_run(struct stw_buffer *out, const struct stw_result *result,
                        const struct stw_run *run, const struct stw_style *style);

/* The table of regions and the measurements, each after a blank line, and the notes. */
void stw_text_write_regions(struct stw_buffer *out, const struct stw_run *run,
                            const struct stw_style *style);

/* "exit status 3", "killed by signal 9 (SIGKILL)", "timed out"; nothing after a success. */
void stw_put_status(struct stw_buffer *out, const struct stw_run *run);

/* What is special about a region's figures: "2 unfinished, estimated". May be nothing. */
void stw_put_remarks(struct stw_buffer *out, const struct stw_row *region, bool running);

/* The rate of each kind of work that was credited. May be nothing. */
void stw_put_rates(struct stw_buffer *out, const struct stw_row *region);

void stw_put_note(struct stw_buffer *out, const struct stw_note *note);

/* "name: 2.10 ns a call (2.09 ns to 2.12 ns, 99%), 476 M items/s, 1,000,000 calls" */
void stw_put_measurement(struct stw_buffer *out, const char *name, const char *unit,
                         const struct stw_measured *figures);

/* Cells of a table of regions. A time that is negative or NaN leaves its cell empty. */
void stw_time_cell(struct stw_table *table, enum stw_ink ink, const char *mark, double ns);
void stw_share_cell(struct stw_table *table, enum stw_ink ink, int64_t ns, int64_t wall_ns);
void stw_name_cell(struct stw_table *table, const struct stw_row *region, const char *lines);

/* What stands before a region's times: ">" for a lower bound, "~" for an estimate. */
const char *stw_row_mark(const struct stw_row *region);

/* Indented, on a line of its own, unless it is empty. The line is cleared. */
void stw_put_line(struct stw_buffer *out, const struct stw_style *style, enum stw_ink ink,
                  struct stw_buffer *line);

#define STW_SUMMED "Times are summed over threads and processes, and can exceed the wall time."

/* Which regions a table has room for, and the lines that draw their tree. */
struct stw_outline {
    void (*row)(void *context, const struct stw_row *region, const char *lines);
    /* A row that has only a total: "(12 more)" for regions that were folded away, or "(outside)".
     */
    void (*brief)(void *context, const char *lines, const char *label, int64_t total_ns);
    void *context;
};

/* Calls the outline for each row in order. Returns how many regions were folded away. */
size_t stw_outline_walk(const struct stw_run *run, bool all, const struct stw_outline *outline);

/* The sentence for that number. Nothing for 0. */
void stw_put_folded(struct stw_buffer *out, size_t folded, const struct stw_run *run);

/* Whether its calls tell where a program died, or misused the library. */
bool stw_row_is_alarming(const struct stw_row *region);

#endif
