/* The columns of a run, of a row and of a measurement. Every format takes them from here. */
#ifndef STW_COLUMNS_H
#define STW_COLUMNS_H

#include "model/model.h"
#include "render/document.h"

/* The run whose figures are shown. For one that stands by itself, only `run` need be set. */
struct stw_scope {
    const struct stw_run *run;
    size_t merged; /* how many runs or ranks are summed in it, if more than one */
    bool of_ranks;
    struct stw_spread wall; /* of their wall times */
    const struct stw_result *result;
    const struct stw_report *report;
};

void stw_add_run_cells(struct stw_document *document, const struct stw_scope *scope);

/* People get the hardware counters on a line of their own, and programs among those cells. */
void stw_add_counter_cells(struct stw_document *document, const struct stw_scope *scope);

/* `lines` draw the tree before it. `label` names a row that is made up, as "(outside)" is. Either
 * may be NULL. */
void stw_add_row_cells(struct stw_document *document, const struct stw_scope *scope,
                       const struct stw_row *row, const char *lines, const char *label);

/* What the row is sorted by in the column with this heading: -1 if its cell is empty, and NaN if
 * there is no such column. "total" and "calls" serve for every kind of row, and the first goes by
 * `width`, from stw_tree_widths(). */
double stw_row_sort_key(const struct stw_scope *scope, const struct stw_row *row, int64_t width,
                        const char *heading);

void stw_add_measurement_cells(struct stw_document *document, const char *heading,
                               const struct stw_measurement *measurement);

#endif
