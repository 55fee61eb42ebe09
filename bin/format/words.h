/* Verdicts and changes in words. */
#ifndef STW_FORMAT_WORDS_H
#define STW_FORMAT_WORDS_H

#include "analysis/judge.h"
#include "render/table.h"
#include "render/units.h"

struct stw_figure metric_show(const struct metric *metric, double value);

enum time_unit {
    UNIT_AUTO,
    UNIT_MICROSECOND,
    UNIT_MILLISECOND,
    UNIT_SECOND,
    TIME_UNITS
};

struct unit {
    const char *name;
    const char *symbol;
    double ns;
    unsigned decimals;
};

extern const struct unit time_units[TIME_UNITS];

struct stw_figure show_value_in(const struct metric *metric, double value, enum time_unit unit);

/* A plain sentence with no newline. `put` writes users' text: stw_put_visible() for a terminal. */
void put_verdict(struct stw_buffer *out, const struct stw_report *report,
                 const struct stw_comparison *comparison,
                 void (*put)(struct stw_buffer *, const char *));

/* "+5.2%", "-31%", "×3.10". Empty for NaN. */
struct stw_figure show_change(double ratio);

/* "slower", "faster", "same", "inconclusive", "less" or "more" of memory; with no interval "grew",
 * "shrank" or "equal"; for a region on one side only "appeared" or "vanished". Unless the results
 * are the `sides` of two saved reports, no interval is "too few runs". */
const char *verdict_word(const struct stw_comparison *comparison, bool sides);

/* "+2.1% to +4.0%". Nothing if there is no interval. */
void put_interval(struct stw_buffer *out, const struct stw_comparison *comparison);

/* The comparisons of a headline's two results that go in one table. Free `items`. */
struct rows {
    const struct stw_comparison **items;
    size_t count;
    size_t more;      /* that changed, but have no room */
    size_t unchanged; /* and are left out */
};

/* The wall time, CPU time and memory that both have. */
struct rows total_rows(const struct stw_report *report, const struct stw_comparison *headline);

/* The regions that changed most, or all if `all`, the largest change first. */
struct rows region_rows(const struct stw_report *report, const struct stw_comparison *headline,
                        bool all);

/* What is left out, in up to two sentences with `between` between them. */
void put_left_out(struct stw_buffer *out, const struct rows *rows, const char *between);

/* The sentence on a line, and under it the table of those regions. */
void write_comparison(struct stw_buffer *out, const struct stw_report *report,
                      const struct stw_comparison *headline, enum time_unit unit,
                      const struct stw_style *style);

/* A whole benchmark as text. */

/* All zeros is how a saved report is shown. */
struct view {
    enum time_unit unit;
    bool by_command;      /* verdicts in the commands' order, not from the fastest */
    struct metric metric; /* where the report has no comparison that names one */
};

/* One result's figures over all its runs. */
void write_summary(struct stw_buffer *out, const struct stw_result *result, const struct view *view,
                   const struct stw_style *style);

/* The verdict of each headline. */
void write_verdicts(struct stw_buffer *out, const struct stw_report *report,
                    const struct view *view, const struct stw_style *style);

/* Each result's summary, how they were run, and the verdicts. */
void write_benchmark(struct stw_buffer *out, const struct stw_report *report,
                     const struct view *view, const struct stw_style *style);

#endif
