/* Verdicts as sentences, and the table of the regions that changed. */
#include "config.h"

#include <math.h>

#include "format/words.h"
#include "render/text.h"
#include "util/cli.h"

enum {
    MOST_ROWS = 20
};

/* With no interval to go by, a region is listed if it moved by more than this. */
static const double notable = 0.01;

struct wording {
    const char *less;
    const char *more;
    const char *same;
    const char *what;
};

static const struct wording *wording_of(const struct metric *metric)
{
    static const struct wording time = {"faster", "slower", "takes the same time", "time"};
    static const struct wording cpu = {"less CPU time", "more CPU time", "uses the same CPU time",
                                       "CPU time"};
    static const struct wording memory = {"less memory", "more memory", "uses the same memory",
                                          "memory"};

    return metric->kind == METRIC_CPU ? &cpu : metric->kind == METRIC_MEMORY ? &memory : &time;
}

struct stw_figure metric_show(const struct metric *metric, double value)
{
    return metric->kind == METRIC_MEMORY ? stw_show_bytes(value) : stw_show_time(value);
}

static struct stw_figure joined(const char *before, struct stw_figure number, const char *after)
{
    struct stw_figure figure;

    snprintf(figure.text, sizeof figure.text, "%s%.30s%s", before, number.text, after);
    return figure;
}

static struct stw_figure show_factor(double factor)
{
    if (isinf(factor))
        return (struct stw_figure){"∞"};
    return stw_show_fixed(factor, factor < 1.0095 && factor > 0.9905 ? 3 : factor < 100 ? 2 : 0);
}

struct stw_figure show_change(double ratio)
{
    double percent = fabs(ratio - 1) * 100;

    if (isnan(ratio))
        return (struct stw_figure){""};
    if (ratio >= 2)
        return joined("×", show_factor(ratio), "");
    return joined(ratio < 1 ? "-" : "+", stw_show_fixed(percent, percent < 0.095 ? 2 : 1), "%");
}

const char *verdict_word(const struct stw_comparison *comparison, bool sides)
{
    double before = comparison->baseline_value, after = comparison->candidate_value;

    if (!isnan(before) != !isnan(after))
        return isnan(before) ? "appeared" : "vanished";
    if (!sides && comparison->method == STW_SINGLE && !isnan(comparison->ratio))
        return "too few runs";
    /* With no interval, these say what was seen and claim nothing. */
    if (comparison->method == STW_SINGLE && !isnan(before))
        return after > before ? "grew" : after < before ? "shrank" : "equal";
    if (comparison->metric && strcmp(comparison->metric, "memory") == 0 &&
        (comparison->verdict == STW_FASTER || comparison->verdict == STW_SLOWER))
        return comparison->verdict == STW_FASTER ? "less" : "more";
    return stw_verdict_names[comparison->verdict];
}

/* Results may share a name; their numbers then tell them apart. */
static void put_name(struct stw_buffer *out, const struct stw_report *report, size_t index,
                     size_t other, void (*put)(struct stw_buffer *, const char *))
{
    enum stw_side side = report->results[index].side;

    if (side)
        stw_putf(out, "%s ", stw_side_names[side]);
    stw_put_char(out, '\'');
    put(out, report->results[index].name);
    stw_put_char(out, '\'');
    if (!side && strcmp(report->results[index].name, report->results[other].name) == 0)
        stw_putf(out, " (%zu)", index + 1);
}

static void put_claim(struct stw_buffer *out, const struct stw_comparison *comparison,
                      const struct metric *metric)
{
    const struct wording *words = wording_of(metric);
    bool is_time = metric->kind == METRIC_WALL || metric->kind == METRIC_ROW;
    double ratio = comparison->ratio;
    double factor = ratio < 1 ? stw_ratio(1, ratio) : ratio;

    if (comparison->verdict == STW_SAME) {
        stw_putf(out, " %s as ", words->same);
    } else if (comparison->verdict == STW_INCONCLUSIVE) {
        stw_putf(out, " cannot be told apart%s%s from ", is_time ? "" : " in ",
                 is_time ? "" : words->what);
    } else {
        stw_put(out, is_time ? " is " : " uses ");
        if (factor < 2)
            stw_putf(out, "%s ", show_change(ratio).text + 1);
        else if (isfinite(factor))
            stw_putf(out, "%s times ", show_factor(factor).text);
        stw_putf(out, "%s than ", comparison->verdict == STW_FASTER ? words->less : words->more);
    }
}

static struct stw_figure show_ratio(double ratio)
{
    if (ratio > 0 && ratio < 0.1)
        return stw_show_fixed(ratio, (unsigned)fmin(2 - floor(log10(ratio)), 12));
    return ratio < 2 ? stw_show_fixed(ratio, 3) : show_factor(ratio);
}

void put_verdict(struct stw_buffer *out, const struct stw_report *report,
                 const struct stw_comparison *comparison,
                 void (*put)(struct stw_buffer *, const char *))
{
    struct metric metric;

    metric_read(comparison->metric, &metric);
    if (metric.path) {
        stw_put(out, "In region ");
        put(out, metric.path);
        stw_put(out, ", ");
    }
    put_name(out, report, comparison->candidate, comparison->baseline, put);
    if (isnan(comparison->ratio) && comparison->verdict == STW_INCONCLUSIVE)
        stw_put(out, " cannot be compared with ");
    else if (isnan(comparison->low) && comparison->verdict == STW_INCONCLUSIVE)
        stw_putf(out, " shows %s times the %s of ", show_ratio(comparison->ratio).text,
                 wording_of(&metric)->what);
    else
        put_claim(out, comparison, &metric);
    put_name(out, report, comparison->baseline, comparison->candidate, put);

    if (isnan(comparison->ratio) || isnan(comparison->low)) {
        stw_put(out, comparison->verdict != STW_INCONCLUSIVE ? "."
                     : isnan(comparison->ratio)
                         ? ": there is too little to go by."
                         : ": inconclusive, with too few runs for an interval.");
    } else {
        stw_putf(out, "%s (ratio %s, ",
                 comparison->verdict == STW_INCONCLUSIVE ? ": inconclusive" : "",
                 show_ratio(comparison->ratio).text);
        if (!isnan(comparison->confidence))
            stw_putf(out, "%g%% ", 100 * comparison->confidence);
        stw_putf(out, "interval %s to %s%s).", show_ratio(comparison->low).text,
                 isnan(comparison->high) ? "∞" : show_ratio(comparison->high).text,
                 comparison->method == STW_UNPAIRED ? ", unpaired" : "");
    }
}

static bool has_changed(const struct stw_comparison *comparison)
{
    if (comparison->method == STW_SINGLE)
        return !(fabs(comparison->ratio - 1) <= notable);
    return comparison->verdict == STW_FASTER || comparison->verdict == STW_SLOWER;
}

static int by_difference(const void *left, const void *right)
{
    const struct stw_comparison *a = *(const struct stw_comparison *const *)left;
    const struct stw_comparison *b = *(const struct stw_comparison *const *)right;
    double gap = fabs(difference_of(b)) - fabs(difference_of(a));

    return gap != 0 ? (gap > 0) - (gap < 0) : (a > b) - (a < b);
}

static bool is_of_pair(const struct stw_comparison *row, const struct stw_comparison *headline,
                       bool regions)
{
    struct metric metric;

    return row->baseline == headline->baseline && row->candidate == headline->candidate &&
           metric_read(row->metric, &metric) && (metric.kind == METRIC_ROW) == regions;
}

static void add_to(struct rows *rows, const struct stw_comparison *row)
{
    need(STW_APPEND(rows->items, rows->count));
    rows->items[rows->count - 1] = row;
}

struct rows total_rows(const struct stw_report *report, const struct stw_comparison *headline)
{
    struct rows rows = {0};

    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *row = &report->comparisons[i];

        if (is_of_pair(row, headline, false) && !isnan(row->baseline_value + row->candidate_value))
            add_to(&rows, row);
    }
    return rows;
}

struct rows region_rows(const struct stw_report *report, const struct stw_comparison *headline,
                        bool all)
{
    struct rows rows = {0};

    for (size_t i = 0; i < report->comparison_count; i++) {
        const struct stw_comparison *row = &report->comparisons[i];

        if (!is_of_pair(row, headline, true))
            continue;
        if (all || has_changed(row))
            add_to(&rows, row);
        else
            rows.unchanged++;
    }
    if (rows.count)
        qsort(rows.items, rows.count, sizeof(struct stw_comparison *), by_difference);
    rows.more = rows.count > MOST_ROWS && !all ? rows.count - MOST_ROWS : 0;
    rows.count -= rows.more;
    return rows;
}

void put_left_out(struct stw_buffer *out, const struct rows *rows, const char *between)
{
    if (rows->more)
        stw_putf(out, "%s more changed; --all shows them.", stw_show_count(rows->more).text);
    if (rows->unchanged)
        stw_putf(out, "%sNo clear change in %s%s region%s.", rows->more ? between : "",
                 stw_show_count(rows->unchanged).text, rows->count ? " other" : "",
                 rows->unchanged == 1 ? "" : "s");
}

void put_interval(struct stw_buffer *out, const struct stw_comparison *comparison)
{
    if (!isnan(comparison->low) && !isnan(comparison->high))
        stw_putf(out, "%s to %s", show_change(comparison->low).text,
                 show_change(comparison->high).text);
}

static enum stw_ink ink_of(const struct stw_comparison *comparison)
{
    static const enum stw_ink inks[STW_VERDICTS] = {[STW_INCONCLUSIVE] = STW_YELLOW,
                                                    [STW_FASTER] = STW_GREEN,
                                                    [STW_SLOWER] = STW_RED,
                                                    [STW_SAME] = STW_PLAIN};

    return inks[comparison->verdict];
}

static void value_cell(struct stw_table *table, const struct metric *metric, const char *sign,
                       double value, enum time_unit unit)
{
    struct stw_buffer *cell = stw_table_right(table, STW_PLAIN);

    if (!isnan(value))
        stw_putf(cell, "%s%s", sign, show_value_in(metric, value, unit).text);
}

static void add_row(struct stw_table *table, const struct stw_comparison *row, bool sides,
                    enum time_unit unit)
{
    struct metric metric;

    metric_read(row->metric, &metric);
    stw_put_visible(stw_table_left(table, STW_PLAIN), metric.path ? metric.path : row->metric);
    value_cell(table, &metric, "", row->baseline_value, unit);
    value_cell(table, &metric, "", row->candidate_value, unit);
    value_cell(table, &metric, difference_of(row) > 0 ? "+" : "", difference_of(row), unit);
    stw_put(stw_table_right(table, STW_BOLD), show_change(row->ratio).text);
    put_interval(stw_table_right(table, STW_PLAIN), row);
    stw_put(stw_table_left(table, ink_of(row)), verdict_word(row, sides));
    stw_table_end_row(table);
}

/* Frees the rows. */
static void write_rows(struct stw_buffer *out, const char *title, bool sides, struct rows rows,
                       enum time_unit unit, const struct stw_style *style)
{
    const char *const headings[] = {sides ? "old" : "baseline", sides ? "new" : "candidate",
                                    "difference", "change", "interval"};
    struct stw_table table = {0};
    struct stw_buffer rest = {0};

    if (rows.count) {
        stw_put(stw_table_left(&table, STW_DIM), title);
        for (size_t i = 0; i < STW_COUNT(headings); i++)
            stw_put(stw_table_right(&table, STW_DIM), headings[i]);
        stw_table_end_row(&table);
        for (size_t i = 0; i < rows.count; i++)
            add_row(&table, rows.items[i], sides, unit);
        stw_put_char(out, '\n');
        stw_table_write(&table, out, style);
    }
    put_left_out(&rest, &rows, "\n  ");
    stw_put_line(out, style, STW_PLAIN, &rest);
    free(rows.items);
}

void write_comparison(struct stw_buffer *out, const struct stw_report *report,
                      const struct stw_comparison *headline, enum time_unit unit,
                      const struct stw_style *style)
{
    struct stw_buffer sentence = {0};
    bool sides = report->results[headline->baseline].side;

    put_verdict(&sentence, report, headline, stw_put_visible);
    stw_put_inked(out, style, ink_of(headline), stw_buffer_text(&sentence));
    stw_put_char(out, '\n');
    out->failed |= sentence.failed;
    stw_buffer_clear(&sentence);
    if (sides)
        write_rows(out, "total", sides, total_rows(report, headline), unit, style);
    write_rows(out, "region", sides, region_rows(report, headline, style->all), unit, style);
}

const struct unit time_units[TIME_UNITS] = {
    [UNIT_MICROSECOND] = {"microsecond", "µs", 1e3, 1},
    [UNIT_MILLISECOND] = {"millisecond", "ms", 1e6, 1},
    [UNIT_SECOND] = {"second", "s", 1e9, 3},
};

struct stw_figure show_value_in(const struct metric *metric, double value, enum time_unit unit)
{
    struct stw_figure figure;

    if (unit == UNIT_AUTO || metric->kind == METRIC_MEMORY)
        return metric_show(metric, value);
    value /= time_units[unit].ns;

    double size = fabs(value);
    /* Three digits at least, however ill the unit fits. */
    double decimals = size > 0 ? fmax(2 - floor(log10(size)), time_units[unit].decimals) : 0;

    snprintf(figure.text, sizeof figure.text, "%.30s %s",
             stw_show_fixed(value, (unsigned)fmin(decimals, 9)).text, time_units[unit].symbol);
    return figure;
}
