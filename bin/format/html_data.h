/* The parts of the HTML page that its script draws, as JSON for that script. */
#ifndef STW_HTML_DATA_H
#define STW_HTML_DATA_H

#include "analysis/trend.h"
#include "format/views.h"

extern const char *const ink_classes[]; /* the CSS class of each enum stw_ink */

/* A table that can be sorted and searched. A row is a list of its cells; in a tree its depth, its
 * time and the lengths of its calls follow. */
void data_begin_table(struct stw_document *document);
void data_cell(struct stw_document *document, const struct stw_cell *cell, const char *text);
void data_end_row(struct stw_document *document);
void data_end_table(struct stw_document *document);

/* The repeated runs of all results. */
void chart_runs(struct stw_buffer *out, const struct stw_report *report);

/* One figure, with a value for each member of a line. */
struct curve {
    const char *name;
    const double *values;
    const struct step *steps;
    size_t step_count;
};

/* A line of a series. All its curves have the unit of `metric`. */
void chart_series(struct stw_buffer *out, const struct stw_report *report,
                  const struct metric *metric, const size_t *members, size_t member_count,
                  const struct curve *curves, size_t curve_count);

/* The run whose peak the summary gives: the largest of the ranks, or the median of repeats. NULL if
 * it has too few samples for a chart. */
const struct stw_run *memory_chart_run(const struct stw_result *result);

/* The wall time of each rank, and memory over time. */
void chart_result(struct stw_buffer *out, const struct stw_scope *scope);

/* The timeline of a run's processes. `where` ends its title, and must be safe in JSON. */
void chart_processes(struct stw_buffer *out, const struct stw_processes *list,
                     const struct stw_tree *programs, const char *where);

#endif
