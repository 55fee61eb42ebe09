/* Judging repeated runs: what `bench`, `compare` and the formats share. judge.c has the figures,
 * judge_words.c the verdicts as text, and judge_text.c a whole benchmark. */
#ifndef STW_JUDGE_H
#define STW_JUDGE_H

#include "model/model.h"
#include "model/stats.h"
#include "render/table.h"
#include "render/units.h"

/* What is measured. */

enum metric_kind {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_MEMORY,
    METRIC_USER, /* these two are shown, but --metric does not take them */
    METRIC_SYSTEM,
    METRIC_REGION, /* its total: on the device, where it has spans there */
};

/* All zeros is the wall time. */
struct metric {
    enum metric_kind kind;
    const char *path;             /* of a region; not owned */
    const struct stw_row *region; /* instead of the path: a region of any tree */
};

#define METRIC(which) (&(const struct metric){.kind = (which)})

/* Reads wall, cpu, memory or region:PATH, as in --metric and in a comparison. */
bool metric_read(const char *text, struct metric *metric);
/* The same, or a failure that names --metric. */
struct metric metric_parse(const char *text);

/* In nanoseconds or bytes. NaN if the run has no such figure. */
double metric_value(const struct metric *metric, const struct stw_run *run);
struct stw_figure metric_show(const struct metric *metric, double value);

/* Whether a run is in the statistics: it ended, and did not fail unless that is to be ignored. */
bool run_counts(const struct stw_run *run);

/* The values of the runs that count, in their order, to free. A region that only some of them
 * entered took 0 in the others. */
double *metric_values(const struct metric *metric, const struct stw_result *result, size_t *count);

/* Figures are NaN where there are too few runs. */
struct summary {
    size_t count;   /* of values */
    size_t failed;  /* runs left out */
    size_t ignored; /* failed runs that count */
    double mean;
    double stddev;
    double median;
    double min;
    double max;
    double p5;
    double p95;
    double p99;
};

struct summary summarise(const struct metric *metric, const struct stw_result *result);

/* The counted run in the middle by this metric, or NULL. */
const struct stw_run *median_run(const struct metric *metric, const struct stw_result *result);

/* Comparing. */

struct standard {
    struct metric metric;
    double confidence;  /* that all the intervals hold together */
    double margin;      /* within which two are the same */
    size_t comparisons; /* how many share the confidence */
    bool paired;        /* runs of one round were taken together, in random order */
};

#define STANDARD_DEFAULTS ((struct standard){.confidence = 0.99, .margin = 0.01, .comparisons = 1})

/* The chance that one of its intervals misses. */
double standard_alpha(const struct standard *standard);

enum stw_verdict verdict_of(const struct stw_estimate *ratio, double margin, bool paired);

/* The comparison of two results of the report, with a NULL `metric`. */
struct stw_comparison judge(const struct stw_report *report, size_t baseline, size_t candidate,
                            const struct standard *standard);

/* Adds that to the report. Add all of these before any regions: a report's first comparison says
 * which metric was judged. */
void judge_add(struct stw_report *report, size_t baseline, size_t candidate,
               const struct standard *standard);

/* Adds to the tree, with no figures, each region of the runs that count. */
void add_region_names(struct stw_tree *names, const struct stw_result *result);

/* Adds a comparison for each region of either result, but for the one that is the metric. The
 * regions share the standard's confidence. */
void judge_add_regions(struct stw_report *report, size_t baseline, size_t candidate,
                       const struct standard *standard);

/* Removes the comparisons from this index on. */
void judge_forget(struct stw_report *report, size_t first);

/* That of the first verdict, or else the wall time. */
struct metric judged_metric(const struct stw_report *report);

/* Whether it is of a region, and no headline. */
bool is_region_row(const struct stw_comparison *comparison);

/* Candidate less baseline. A region that is missing took no time. */
double difference_of(const struct stw_comparison *comparison);

/* For --fail-if-slower: whether the whole interval lies above that. */
bool is_shown_slower(const struct stw_comparison *comparison, double percent);

/* In words. */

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

/* Whether `bench` made these runs. */
bool is_benchmark(const struct stw_result *result);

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
