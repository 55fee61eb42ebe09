/* Compared results are laid out in a grid. A *point* is one of the things that are compared: a
 * file, or the runs of one file that have the same labels. A *line* is one command, followed from
 * point to point. Two points are an old and a new report, and more are a series. */
#ifndef STW_SERIES_H
#define STW_SERIES_H

#include "base/buffer.h"
#include "model/model.h"

/* Takes results whose `point` is the number of their file. Sorts them by point, and sets each one's
 * point, point_name, axis, line and side. */
void series_arrange(struct stw_report *report);

static inline int64_t last_point(const struct stw_report *report)
{
    return report->result_count ? report->results[report->result_count - 1].point : 0;
}

static inline bool is_series(const struct stw_report *report)
{
    return last_point(report) > 2;
}

/* The indexes of the results on the line that ends in `last`, in order, to free. It takes at most
 * the latest `most`. */
size_t *line_members(const struct stw_report *report, size_t last, size_t most, size_t *count);

/* Whether it is of the last point but one, and its line ends there. */
bool is_missing_from_last(const struct stw_report *report, const struct stw_result *result);

/* Its name, and those of its parameters that the name leaves out: "make (size=2)". */
void put_full_name(struct stw_buffer *out, const struct stw_result *result);

/* Whether their names and their parameters are the same. */
bool have_same_name(const struct stw_result *a, const struct stw_result *b);

#endif
