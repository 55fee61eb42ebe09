/* A verdict, and the tables of what changed between two results. */
#include "config.h"

#include "analysis/series.h"
#include "format/views.h"
#include "util/cli.h"

enum {
    MOST_CHANGES = 20
};

/* With no interval to go by, a row is listed if it moved by more than this. */
static const double notable = 0.01;

static const enum stw_ink verdict_inks[STW_VERDICTS] = {[STW_INCONCLUSIVE] = STW_YELLOW,
                                                        [STW_FASTER] = STW_GREEN,
                                                        [STW_SLOWER] = STW_RED,
                                                        [STW_SAME] = STW_PLAIN};

static bool is_shown_to_differ(const struct stw_comparison *change)
{
    return change->verdict == STW_FASTER || change->verdict == STW_SLOWER;
}

static struct stw_figure show_difference(const struct metric *metric, double difference,
                                         enum time_unit unit)
{
    return stw_show_between(difference > 0 ? "+" : "", show_value_in(metric, difference, unit).text,
                            "");
}

void add_change_cells(struct report_view *view, const char *title,
                      const struct stw_comparison *change, struct stw_buffer *remarks)
{
    const struct stw_result *before = &view->report->results[change->baseline];
    const struct stw_result *after = &view->report->results[change->candidate];
    enum time_unit unit = view->options.unit;
    enum stw_ink ink = verdict_inks[change->verdict];
    bool may_be_chance = change->method != STW_SINGLE && !is_shown_to_differ(change);
    double difference = difference_of(change);
    double self = change->self_difference == difference ? (double)NAN : change->self_difference;
    struct stw_buffer interval = {0};
    struct metric metric;

    metric_read(change->metric, &metric);

    unsigned old_flags = metric_flags(&metric, before), new_flags = metric_flags(&metric, after);
    /* What follows from an inexact figure is an estimate, even where that figure is a bound. */
    const char *mark = old_flags | new_flags ? "~" : "";

    stw_put_flags(remarks, old_flags | new_flags);
    if (change->runs_needed && !before->side)
        stw_putf(remarks, "%s%lld needed", remarks->size ? ", " : "",
                 (long long)change->runs_needed);
    if (!isnan(change->low) && !isnan(change->high))
        stw_putf(&interval, "%s to %s", show_change(change->low).text,
                 show_change(change->high).text);
    STW_ADD_CELLS(
        &view->document,
        {title, NULL, metric.path ? STW_NAME : STW_WORDS, (double)NAN,
         .words = metric.path ? metric.path : change->metric},
        {before->side ? "old" : "baseline", "baseline_value", STW_TIME, change->baseline_value,
         show_value_in(&metric, change->baseline_value, unit).text,
         .mark = stw_flags_mark(old_flags)},
        {before->side ? "new" : "candidate", "candidate_value", STW_TIME, change->candidate_value,
         show_value_in(&metric, change->candidate_value, unit).text,
         .mark = stw_flags_mark(new_flags)},
        {"difference", NULL, STW_DIFFERENCE, difference,
         show_difference(&metric, difference, unit).text, mark,
         .ink = may_be_chance ? STW_DIM : STW_PLAIN},
        {"change", "ratio", STW_FACTOR, change->ratio, show_change(change->ratio).text, mark,
         .ink = is_shown_to_differ(change) ? ink : STW_BOLD},
        {"interval", "low", STW_FACTOR, change->low, stw_buffer_text(&interval),
         .meaning = "Where the true change lies; sorted by its low end"},
        {"verdict", "verdict", STW_REMARK, (double)NAN, verdict_word(change, before->side),
         .ink = ink},
        {"in self", NULL, STW_DIFFERENCE, self, show_difference(&metric, self, unit).text, mark,
         .ink = STW_DIM,
         .meaning = "The part of the difference that is not in the rows below this one"},
        {"remarks", "remarks", STW_REMARK, (double)NAN, stw_buffer_text(remarks), .ink = STW_DIM},
        {NULL, "baseline", STW_NAME, .words = before->name},
        {NULL, "candidate", STW_NAME, .words = after->name},
        {NULL, "metric", STW_WORDS, .words = change->metric},
        {NULL, "high", STW_FACTOR, .value = change->high},
        {NULL, "confidence", STW_FACTOR,
         .value = isnan(change->low) ? (double)NAN : change->confidence},
        {NULL, "method", STW_WORDS, .words = stw_method_names[change->method]});
    stw_release_text(&view->document, &interval);
    stw_release_text(&view->document, remarks);
}

static bool has_changed(const struct stw_comparison *change)
{
    return change->method == STW_SINGLE && !change->within_error
               ? !(fabs(change->ratio - 1) <= notable)
               : is_shown_to_differ(change);
}

static int by_difference(const void *left, const void *right)
{
    const struct stw_comparison *a = *(const struct stw_comparison *const *)left;
    const struct stw_comparison *b = *(const struct stw_comparison *const *)right;
    double gap = fabs(own_difference(b)) - fabs(own_difference(a));

    return gap != 0 ? (gap > 0) - (gap < 0) : (a > b) - (a < b);
}

static int by_candidate(const void *left, const void *right)
{
    const struct stw_comparison *a = *(const struct stw_comparison *const *)left;
    const struct stw_comparison *b = *(const struct stw_comparison *const *)right;

    if (a->candidate != b->candidate)
        return a->candidate > b->candidate ? 1 : -1;
    return (a > b) - (a < b);
}

void changes_index(struct report_view *view)
{
    size_t count = view->report->comparison_count;

    need((view->by_candidate = calloc(count + 1, sizeof(struct stw_comparison *))));
    for (size_t i = 0; i < count; i++)
        view->by_candidate[i] = &view->report->comparisons[i];
    qsort((void *)view->by_candidate, count, sizeof(struct stw_comparison *), by_candidate);
}

/* A candidate's headline is the first of its comparisons, and a NULL ends the index. */
const struct stw_comparison **changes_of(const struct report_view *view,
                                         const struct stw_comparison *headline, size_t *count)
{
    const struct stw_comparison **first =
        bsearch((const void *)&headline, (const void *)view->by_candidate,
                view->report->comparison_count, sizeof(struct stw_comparison *), by_candidate);

    for (*count = 0; first[*count] && first[*count]->candidate == headline->candidate;)
        ++*count;
    return first;
}

static bool is_of_pair(const struct stw_comparison *change, const struct stw_comparison *headline,
                       struct metric *metric)
{
    return change->baseline == headline->baseline && metric_read(change->metric, metric);
}

/* The wall time, CPU time and the like that both sides have. A benchmark has only those of its
 * --metric options, and one alone is in the verdict already. */
static void view_totals(struct report_view *view, const struct stw_comparison *headline)
{
    size_t count;
    const struct stw_comparison **changes = changes_of(view, headline, &count);
    bool wanted = view->report->results[headline->baseline].side;
    struct metric metric;

    for (size_t i = 1; i < count && !wanted; i++)
        wanted = is_of_pair(changes[i], headline, &metric) && !metric.path;
    while (wanted && stw_table_pass(&view->document, STW_PLAIN_TABLE)) {
        for (size_t i = 0; i < count; i++) {
            if (is_of_pair(changes[i], headline, &metric) && !metric.path &&
                !isnan(changes[i]->baseline_value + changes[i]->candidate_value)) {
                add_change_cells(view, "total", changes[i], &(struct stw_buffer){0});
                stw_end_row(&view->document);
            }
        }
    }
}

/* The rows that changed most, the largest change of self time first. */
static void view_rows(struct report_view *view, const struct stw_comparison *headline,
                      enum stw_row_kind kind)
{
    struct stw_document *document = &view->document;
    bool all = document->style->all || stw_is_for(document, STW_BROWSER);
    const struct stw_comparison **changes = NULL;
    size_t count = 0, unchanged = 0, total;
    const struct stw_comparison **of_pair = changes_of(view, headline, &total);
    struct metric metric;

    for (size_t i = 0; i < total; i++) {
        const struct stw_comparison *change = of_pair[i];

        if (!is_of_pair(change, headline, &metric) || !metric.path || metric.row_kind != kind)
            continue;
        if (all || has_changed(change)) {
            need(STW_APPEND(changes, count));
            changes[count - 1] = change;
        } else {
            unchanged++;
        }
    }
    if (count)
        qsort(changes, count, sizeof(struct stw_comparison *), by_difference);

    size_t shown = count > MOST_CHANGES && !all ? MOST_CHANGES : count;

    document->row_type = &stw_row_types[kind];
    while (stw_table_pass(document, STW_CHANGES)) {
        for (size_t i = 0; i < shown; i++) {
            add_change_cells(view, stw_row_types[kind].singular, changes[i],
                             &(struct stw_buffer){0});
            stw_end_row(document);
        }
    }
    free(changes);
    if (shown < count)
        stw_putf(&document->text, "%s more changed; --all shows them.",
                 stw_show_count(count - shown).text);
    stw_end_paragraph(document, STW_DETAIL, STW_PLAIN);
    if (unchanged)
        stw_putf(&document->text, "No clear change in %s%s %s.", stw_show_count(unchanged).text,
                 count ? " other" : "",
                 unchanged == 1 ? stw_row_types[kind].singular : stw_row_types[kind].plural);
    stw_end_paragraph(document, STW_DETAIL, STW_PLAIN);
}

void view_verdict(struct report_view *view, const struct stw_comparison *headline)
{
    const struct stw_result *before = &view->report->results[headline->baseline];
    const struct stw_result *after = &view->report->results[headline->candidate];
    struct stw_document *document = &view->document;
    struct metric metric;

    put_verdict(&document->text, view->report, headline);
    stw_end_paragraph(document, STW_VERDICT, verdict_inks[headline->verdict]);
    metric_read(headline->metric, &metric);
    stw_put_flags(&document->text, metric_flags(&metric, before) | metric_flags(&metric, after));
    if (document->text.size)
        stw_put(&document->text, ": this verdict rests on inexact figures");
    stw_end_paragraph(document, STW_NOTE, STW_YELLOW);
    view_totals(view, headline);
    if (before->side && !is_series(view->report))
        view_activity_changes(document, before, after);
    /* The call tree says what the functions do, at much greater length. */
    STW_EACH_KIND(kind)
        if (kind != STW_STACKS || document->style->all || stw_is_for(document, STW_BROWSER))
            view_rows(view, headline, kind);
}

/* A terminal has the command's name in the verdict above, and gets the file's instead. */
static void add_side(struct report_view *view, const struct stw_result *result)
{
    bool terminal = stw_is_for(&view->document, STW_TERMINAL);
    const char *date = result->run_count ? run_date(view->report, result->runs) : NULL;
    const char *host = result->run_count ? run_host(view->report, result->runs) : NULL;
    size_t jobs = stw_result_jobs(result);
    struct stw_buffer setting = {0};
    const char *runs = !terminal ? "" : result->run_count == 1 ? " run" : " runs";

    if (result_kind(result) == KIND_RANKS)
        runs = jobs > 1 ? " jobs" : " ranks";
    put_setting(&setting, view->report, result);
    STW_ADD_CELLS(
        &view->document,
        {"report", NULL, STW_WORDS, (double)NAN, stw_side_names[result->side], .ink = STW_DIM},
        {"command", NULL, STW_NAME, (double)NAN, .words = terminal ? result->file : result->name},
        {"runs", NULL, STW_NUMBER,
         .words =
             stw_show_between("", stw_show_count(jobs > 1 ? jobs : result->run_count).text, runs)
                 .text},
        {"date", NULL, STW_WORDS, (double)NAN, .words = date},
        {"host", NULL, STW_WORDS, (double)NAN, .words = host},
        {"setting", NULL, STW_WORDS, (double)NAN, .words = stw_buffer_text(&setting)});
    stw_end_row(&view->document);
    stw_release_text(&view->document, &setting);
}

void view_sides(struct report_view *view, const struct stw_comparison *pair)
{
    while (stw_table_pass(&view->document, STW_LIST)) {
        for (size_t i = 0; !pair && i < view->report->result_count; i++)
            add_side(view, &view->report->results[i]);
        if (pair) {
            add_side(view, &view->report->results[pair->baseline]);
            add_side(view, &view->report->results[pair->candidate]);
        }
    }
}
