#include "config.h"

#include <math.h>

#include "format/escape.h"
#include "format/hyperfine.h"
#include "render/json.h"
#include "util/cli.h"
#include "util/status.h"

struct row {
    const struct stw_result *result;
    const char *name;
    struct summary wall;
};

static struct row *make_rows(const struct stw_report *report, const struct export_options *options,
                             size_t *count)
{
    struct row *rows = calloc(report->result_count + 1, sizeof *rows);

    need(rows);
    *count = 0;
    for (size_t i = 0; i < report->result_count; i++) {
        const struct stw_result *result = &report->results[i];

        rows[*count] =
            (struct row){result, options->names[i], summarise(METRIC(METRIC_WALL), result)};
        *count += rows[*count].wall.count > 0;
    }
    return rows;
}

enum {
    FIGURES = 7
};

static const char *const figure_names[FIGURES] = {"mean",   "stddev", "median", "user",
                                                  "system", "min",    "max"};

static void get_seconds(const struct row *row, double seconds[FIGURES])
{
    const double ns[FIGURES] = {row->wall.mean,
                                row->wall.stddev,
                                row->wall.median,
                                summarise(METRIC(METRIC_USER), row->result).mean,
                                summarise(METRIC(METRIC_SYSTEM), row->result).mean,
                                row->wall.min,
                                row->wall.max};

    for (size_t i = 0; i < FIGURES; i++)
        seconds[i] = ns[i] / 1e9;
}

static double seconds_of(const struct stw_run *run)
{
    return (double)run->wall_ns / 1e9;
}

static double memory_of(const struct stw_run *run)
{
    return metric_value(METRIC(METRIC_MEMORY), run);
}

static double code_of(const struct stw_run *run)
{
    return status_of_run(run);
}

static void put_series(struct stw_buffer *out, const char *name, const struct stw_result *result,
                       double (*value)(const struct stw_run *))
{
    const char *separator = "";

    stw_putf(out, ",\n      \"%s\": [", name);
    for (size_t i = 0; i < result->run_count; i++) {
        if (run_counts(&result->runs[i])) {
            stw_putf(out, "%s\n        ", separator);
            stw_json_real(out, value(&result->runs[i]));
            separator = ",";
        }
    }
    stw_put(out, "\n      ]");
}

static void put_json_row(struct stw_buffer *out, const struct row *row)
{
    const struct stw_result *result = row->result;
    double seconds[FIGURES];

    get_seconds(row, seconds);
    stw_put(out, "\n    {\n      \"command\": ");
    stw_json_string(out, row->name);
    for (size_t i = 0; i < FIGURES; i++) {
        stw_putf(out, ",\n      \"%s\": ", figure_names[i]);
        stw_json_real(out, seconds[i]);
    }
    put_series(out, "times", result, seconds_of);
    put_series(out, "memory_usage_byte", result, memory_of);
    put_series(out, "exit_codes", result, code_of);
    for (size_t i = 0; i < result->parameter_count; i++) {
        stw_put(out, i ? ",\n        " : ",\n      \"parameters\": {\n        ");
        stw_json_string(out, result->parameters[i].name);
        stw_put(out, ": ");
        stw_json_string(out, result->parameters[i].value);
    }
    stw_put(out, result->parameter_count ? "\n      }\n    }" : "\n    }");
}

static void write_json(struct stw_buffer *out, const struct stw_report *report,
                       const struct stw_style *style)
{
    size_t count;
    struct row *rows = make_rows(report, style->options, &count);

    stw_put(out, "{\n  \"results\": [");
    for (size_t i = 0; i < count; i++) {
        stw_put(out, i ? "," : "");
        put_json_row(out, &rows[i]);
    }
    stw_put(out, "\n  ]\n}\n");
    free(rows);
}

static void write_csv(struct stw_buffer *out, const struct stw_report *report,
                      const struct stw_style *style)
{
    /* The reference, which has no parameters, is never the last. */
    const struct stw_result *last = &report->results[report->result_count - 1];
    struct stw_buffer heading = {0};
    size_t count;
    struct row *rows = make_rows(report, style->options, &count);

    stw_put(out, "command");
    for (size_t i = 0; i < FIGURES; i++)
        stw_putf(out, ",%s", figure_names[i]);
    for (size_t i = 0; i < last->parameter_count; i++) {
        stw_put_char(out, ',');
        stw_putf(&heading, "parameter_%s", last->parameters[i].name);
        put_scratch(out, &heading, put_csv_text);
    }
    stw_put_char(out, '\n');
    for (const struct row *row = rows; row < rows + count; row++) {
        double seconds[FIGURES];

        get_seconds(row, seconds);
        put_csv_text(out, row->name);
        for (size_t i = 0; i < FIGURES; i++) {
            stw_put_char(out, ',');
            /* hyperfine's CSV has 0 for the deviation of one run. */
            stw_put_double(out, fmax(seconds[i], 0));
        }
        for (size_t i = 0; i < last->parameter_count; i++) {
            stw_put_char(out, ',');
            if (row->result->parameter_count)
                put_csv_value(out, row->result->parameters[i].value);
        }
        stw_put_char(out, '\n');
    }
    stw_buffer_clear(&heading);
    free(rows);
}

struct markup {
    const char *opening;
    const char *padding; /* after the first cell */
    const char *between; /* cells */
    const char *row_end;
    const char *rule; /* under the heading */
    const char *row_start;
    const char *closing;
    void (*put_command)(struct stw_buffer *out, const char *text);
};

static int by_mean(const void *left, const void *right)
{
    const struct row *a = left, *b = right;

    if (a->wall.mean != b->wall.mean)
        return a->wall.mean < b->wall.mean ? -1 : 1;
    return (a->result > b->result) - (a->result < b->result);
}

static void put_markup_row(struct stw_buffer *out, const struct markup *markup,
                           const struct unit *unit, const struct row *row, const struct row *best)
{
    const struct summary *wall = &row->wall;
    double ratio = stw_ratio(wall->mean, best->wall.mean);
    double spread = ratio * hypot(wall->stddev / wall->mean, best->wall.stddev / best->wall.mean);

    stw_put(out, markup->row_start);
    markup->put_command(out, row->result->name);
    stw_putf(out, "%s%s", markup->padding, markup->between);
    stw_put(out, stw_show_fixed(wall->mean / unit->ns, unit->decimals).text);
    if (!isnan(wall->stddev))
        stw_putf(out, " ± %s", stw_show_fixed(wall->stddev / unit->ns, unit->decimals).text);
    stw_putf(out, "%s%s%s%s%s%s", markup->between,
             stw_show_fixed(wall->min / unit->ns, unit->decimals).text, markup->between,
             stw_show_fixed(wall->max / unit->ns, unit->decimals).text, markup->between,
             stw_show_fixed(ratio, 2).text);
    if (row != best && !isnan(spread))
        stw_putf(out, " ± %s", stw_show_fixed(spread, 2).text);
    stw_put(out, markup->row_end);
}

static void write_markup(struct stw_buffer *out, const struct stw_report *report,
                         const struct export_options *options, const struct markup *markup)
{
    static const char *const headings[] = {"Mean", "Min", "Max"};
    size_t count;
    struct row *rows = make_rows(report, options, &count);
    const struct row *best = rows;
    enum time_unit unit = options->unit;

    if (unit == UNIT_AUTO)
        unit = rows->wall.mean < 1e6   ? UNIT_MICROSECOND
               : rows->wall.mean < 1e9 ? UNIT_MILLISECOND
                                       : UNIT_SECOND;
    if (options->by_time)
        qsort(rows, count, sizeof *rows, by_mean);
    for (size_t i = 0; i < count; i++)
        best = rows[i].wall.mean < best->wall.mean ? &rows[i] : best;
    stw_putf(out, "%s| Command%s", markup->opening, markup->padding);
    for (size_t i = 0; i < STW_COUNT(headings); i++)
        stw_putf(out, "%s%s [%s]", markup->between, headings[i], time_units[unit].symbol);
    stw_putf(out, "%sRelative%s%s", markup->between, markup->row_end, markup->rule);
    for (size_t i = 0; i < count; i++)
        put_markup_row(out, markup, &time_units[unit], &rows[i], best);
    stw_put(out, markup->closing);
    free(rows);
}

static void put_markdown_command(struct stw_buffer *out, const char *text)
{
    put_markdown_code(out, text, true);
}

static void escape_asciidoc(struct stw_buffer *out, char c)
{
    stw_put_char(out, '\\');
    stw_put_char(out, c);
}

/* AsciiDoc reads markup between backticks, but not in a passthrough. */
static void put_asciidoc_command(struct stw_buffer *out, const char *text)
{
    static const char *const replaced[] = {"--", "...", "((", "(C)", "(R)", "(TM)"};
    const char *last = *text ? text + strlen(text) - 1 : " ";
    bool plain = !strpbrk(text, "\\`*_#^~+[]{}<>&:@'\"") && *text != ' ' && *last != ' ';

    for (size_t i = 0; i < STW_COUNT(replaced); i++)
        plain = plain && !strstr(text, replaced[i]);
    stw_put(out, plain ? "`" : "`pass:c[");
    put_escaped(out, text, plain ? "|" : "|]", escape_asciidoc);
    stw_put(out, plain ? "`" : *last == '\\' ? " ]`" : "]`");
}

/* Nothing can escape a bar in verbatim text in an Org table, so a broken bar stands for it. */
static void escape_orgmode(struct stw_buffer *out, char c)
{
    (void)c;
    stw_put(out, "¦");
}

static void put_orgmode_command(struct stw_buffer *out, const char *text)
{
    stw_put_char(out, '=');
    put_escaped(out, text, "|", escape_orgmode);
    stw_put_char(out, '=');
}

static void write_markdown(struct stw_buffer *out, const struct stw_report *report,
                           const struct stw_style *style)
{
    write_markup(out, report, style->options,
                 &(struct markup){"", "", " | ", " |\n", "|:---|---:|---:|---:|---:|\n", "| ", "",
                                  put_markdown_command});
}

static void write_asciidoc(struct stw_buffer *out, const struct stw_report *report,
                           const struct stw_style *style)
{
    write_markup(out, report, style->options,
                 &(struct markup){"[cols=\"<,>,>,>,>\"]\n|===\n", "", " \n| ", " \n", "", "\n| ",
                                  "|===\n", put_asciidoc_command});
}

static void write_orgmode(struct stw_buffer *out, const struct stw_report *report,
                          const struct stw_style *style)
{
    write_markup(out, report, style->options,
                 &(struct markup){"", " ", " |  ", " |\n", "|--+--+--+--+--|\n", "| ", "",
                                  put_orgmode_command});
}

const struct format export_formats[EXPORTS] = {
    [EXPORT_JSON] = {.name = "hyperfine JSON", .write = write_json},
    [EXPORT_CSV] = {.name = "hyperfine CSV", .write = write_csv},
    [EXPORT_MARKDOWN] = {.name = "hyperfine Markdown", .write = write_markdown},
    [EXPORT_ASCIIDOC] = {.name = "AsciiDoc", .write = write_asciidoc},
    [EXPORT_ORGMODE] = {.name = "Org", .write = write_orgmode},
};
