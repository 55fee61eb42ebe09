#include "config.h"

#include "analysis/series.h"
#include "analysis/setting.h"
#include "render/json.h"
#include "util/cli.h"

/* Trees serve as sets of keys here. A key's `count` is its number, from 1 in the order met. */
static struct stw_row *enter(struct stw_tree *set, struct stw_buffer *key)
{
    struct stw_row *entry = stw_tree_add(set, NULL, stw_buffer_text(key), 0);

    if (!entry || key->failed)
        out_of_memory();
    entry->count = entry->count ? entry->count : (int64_t)set->count;
    stw_buffer_clear(key);
    return entry;
}

static void set_text(char **member, const char *text)
{
    free(*member);
    need((*member = strdup(text)));
}

/* "4f2a9c1, 8": the values that the result's setting has for these names. */
static void put_values(struct stw_buffer *out, const struct stw_result *result,
                       const struct stw_pairs *names)
{
    struct stw_pairs setting = setting_of(result);

    STW_EACH_PAIR(name, names) {
        const char *value = stw_pairs_get(&setting, name->name);

        stw_putf(out, "%s%s", name == names->items ? "" : ", ", value ? value : "-");
    }
    stw_pairs_clear(&setting);
}

static void add_differences(struct stw_pairs *names, const struct stw_result *a,
                            const struct stw_result *b)
{
    struct stw_pairs first = setting_of(a), second = setting_of(b);

    if (a->run_count && b->run_count)
        settings_add_differences(names, &first, &second);
    stw_pairs_clear(&first);
    stw_pairs_clear(&second);
}

/* Whether no value comes back after another, as a commit does not but a thread count may. */
static bool only_moves_on(const struct stw_result *results, size_t count, struct stw_parameter name)
{
    struct stw_tree values = {0};
    bool moves_on = true;

    for (size_t i = 0; moves_on && i < count; i++) {
        struct stw_buffer key = {0};

        put_values(&key, &results[i], &(struct stw_pairs){&name, 1});

        int64_t number = enter(&values, &key)->count;

        moves_on = number == (int64_t)values.count;
    }
    stw_tree_clear(&values);
    return moves_on;
}

/* What tells the points within one file apart: its labels if those differ, or else its context. */
static struct stw_pairs find_axes(const struct stw_result *results, size_t count, bool labels_only)
{
    struct stw_pairs varying = {0}, axes = {0};

    for (size_t i = 1; i < count; i++)
        if (results->run_count && results[i].run_count)
            settings_add_differences(&varying, &results->runs->labels, &results[i].runs->labels);
    labels_only = labels_only || varying.count;
    for (size_t i = 1; !labels_only && i < count; i++)
        add_differences(&varying, results, &results[i]);
    STW_EACH_PAIR(name, &varying)
        if (only_moves_on(results, count, *name))
            need(stw_pairs_set(&axes, name->name, ""));
    if (!axes.count)
        return varying;
    stw_pairs_clear(&varying);
    return axes;
}

/* The first file may be a history, with many points. It is not if a later file repeats one of
 * them, as when two files each hold a scan over the same sizes. */
static void split_history(struct stw_report *report)
{
    size_t count = 0;

    while (count < report->result_count && report->results[count].point == 1)
        count++;

    struct stw_pairs axes = find_axes(report->results, count, count < report->result_count);
    struct stw_row **points = calloc(report->result_count + 1, sizeof(struct stw_row *));
    struct stw_tree known = {0};
    bool is_history = axes.count;
    int64_t total = 0;

    need(points);
    for (size_t i = 0; is_history && i < report->result_count; i++) {
        struct stw_buffer key = {0};

        put_values(&key, &report->results[i], &axes);
        points[i] = enter(&known, &key);
        if (i < count)
            total = (int64_t)known.count;
        else
            is_history = points[i]->count > total;
    }
    for (size_t i = 0; is_history && i < report->result_count; i++) {
        struct stw_result *result = &report->results[i];

        result->point = i < count ? points[i]->count : result->point - 1 + total;
        if (i < count)
            set_text(&result->point_name, points[i]->name);
    }
    free((void *)points);
    stw_tree_clear(&known);
    stw_pairs_clear(&axes);
}

/* `line` holds each one's place before the sort. */
static int by_point(const void *first, const void *second)
{
    const struct stw_result *a = first, *b = second;

    return a->point != b->point ? (a->point > b->point) - (a->point < b->point)
                                : (a->line > b->line) - (a->line < b->line);
}

/* Names the points by this part of their setting, if it has a value of its own at each. The last
 * may lack it, as a run that is judged against a history need not be labelled. */
static bool name_points_by(struct stw_report *report, const char *name)
{
    struct stw_tree values = {0};
    bool fits = true;

    for (int pass = 0; fits && pass < 2; pass++) {
        for (size_t i = 0; fits && i < report->result_count; i++) {
            struct stw_result *result = &report->results[i];
            struct stw_pairs setting = setting_of(result);
            const char *value = stw_pairs_get(&setting, name);
            struct stw_buffer key = {0};

            stw_put(&key, value ? value : "");
            fits = enter(&values, &key)->count == result->point &&
                   (value || result->point == last_point(report));
            if (pass && value) {
                set_text(&result->point_name, value);
                set_text(&result->axis, name);
            }
            stw_pairs_clear(&setting);
        }
    }
    stw_tree_clear(&values);
    return fits;
}

static void name_points(struct stw_report *report)
{
    const struct stw_result *first = report->results;
    struct stw_pairs setting = setting_of(first);
    bool named = !first->run_count || !is_series(report);

    for (size_t i = 0; !named && i < first->runs->labels.count; i++)
        named = name_points_by(report, first->runs->labels.items[i].name);
    for (size_t i = 0; !named && i < setting.count; i++)
        named = name_points_by(report, setting.items[i].name);
    stw_pairs_clear(&setting);
}

static void put_parameters(struct stw_buffer *key, const struct stw_result *result)
{
    struct stw_pairs sorted = {0};

    need(stw_pairs_set_all(&sorted,
                           &(struct stw_pairs){result->parameters, result->parameter_count}));
    STW_EACH_PAIR(parameter, &sorted) {
        stw_json_string(key, parameter->name);
        stw_json_string(key, parameter->value);
    }
    stw_pairs_clear(&sorted);
}

static void put_identity(struct stw_buffer *key, const struct stw_result *result)
{
    stw_json_string(key, result->name);
    put_parameters(key, result);
}

void put_full_name(struct stw_buffer *out, const struct stw_result *result)
{
    size_t shown = 0;

    stw_put(out, result->name);
    for (size_t i = 0; i < result->parameter_count; i++)
        if (!strstr(result->name, result->parameters[i].value))
            stw_putf(out, "%s%s=%s", shown++ ? ", " : " (", result->parameters[i].name,
                     result->parameters[i].value);
    stw_put(out, shown ? ")" : "");
    need(!out->failed);
}

bool have_same_name(const struct stw_result *a, const struct stw_result *b)
{
    struct stw_buffer first = {0}, second = {0};

    put_identity(&first, a);
    put_identity(&second, b);
    need(!first.failed && !second.failed);

    bool same = strcmp(first.data, second.data) == 0;

    stw_buffer_clear(&first);
    stw_buffer_clear(&second);
    return same;
}

/* The parts of the setting in which results of one name differ within a point. */
static struct stw_pairs find_variants(const struct stw_report *report)
{
    struct stw_pairs names = {0};
    struct stw_tree seen = {0};
    size_t *firsts = calloc(report->result_count + 1, sizeof *firsts);

    need(firsts);
    for (size_t i = 0; i < report->result_count; i++) {
        struct stw_buffer key = {0};
        size_t known = seen.count;

        stw_put_integer(&key, report->results[i].point);
        put_identity(&key, &report->results[i]);

        size_t *first = &firsts[enter(&seen, &key)->count];

        if (seen.count > known)
            *first = i;
        else
            add_differences(&names, &report->results[*first], &report->results[i]);
    }
    free(firsts);
    stw_tree_clear(&seen);
    return names;
}

/* Results with one key within a point go to separate lines, in turn. Returns how many there are. */
static size_t assign_lines(struct stw_report *report, const struct stw_pairs *variants,
                           void (*put_key)(struct stw_buffer *, const struct stw_result *))
{
    struct stw_tree lines = {0}, seen = {0};
    size_t *turns = calloc(report->result_count + 1, sizeof *turns);

    need(turns);
    for (size_t i = 0; i < report->result_count; i++) {
        struct stw_result *result = &report->results[i];
        struct stw_buffer key = {0}, in_point = {0};

        put_key(&key, result);
        put_values(&key, result, variants);
        stw_putf(&in_point, "%lld %s", (long long)result->point, stw_buffer_text(&key));
        stw_putf(&key, " %zu", turns[enter(&seen, &in_point)->count]++);
        result->line = enter(&lines, &key)->count;
    }

    size_t count = lines.count;

    stw_tree_clear(&lines);
    stw_tree_clear(&seen);
    free(turns);
    return count;
}

static bool are_points_equally_large(const struct stw_report *report)
{
    size_t size = report->result_count / (size_t)last_point(report);

    for (size_t i = 0; i < report->result_count; i++)
        if (report->results[i].point != (int64_t)(i / size) + 1)
            return false;
    return true;
}

/* By name; or by place, if no name is shared or each point has a single result. */
static void find_lines(struct stw_report *report)
{
    struct stw_pairs variants = find_variants(report);

    if (report->result_count == (size_t)last_point(report)) {
        for (size_t i = 0; i < report->result_count; i++)
            report->results[i].line = 1;
    } else if (assign_lines(report, &variants, put_identity) == report->result_count &&
               are_points_equally_large(report)) {
        assign_lines(report, &variants, put_parameters);
    }
    stw_pairs_clear(&variants);
}

void series_arrange(struct stw_report *report)
{
    for (size_t i = 0; i < report->result_count; i++) {
        set_text(&report->results[i].point_name, report->results[i].file);
        report->results[i].line = (int64_t)i;
    }
    split_history(report);
    qsort(report->results, report->result_count, sizeof *report->results, by_point);
    name_points(report);
    find_lines(report);
    for (size_t i = 0; i < report->result_count; i++)
        report->results[i].side = report->results[i].point < last_point(report) ? STW_OLD : STW_NEW;
}

size_t *line_members(const struct stw_report *report, size_t last, size_t most, size_t *count)
{
    size_t *members = NULL;

    *count = 0;
    for (size_t i = last + 1; i-- > 0 && *count < most;) {
        if (report->results[i].line == report->results[last].line) {
            need(STW_APPEND(members, *count));
            members[*count - 1] = i;
        }
    }
    for (size_t i = 0; i < *count / 2; i++) {
        size_t later = members[i];

        members[i] = members[*count - 1 - i];
        members[*count - 1 - i] = later;
    }
    return members;
}

bool is_missing_from_last(const struct stw_report *report, const struct stw_result *result)
{
    if (result->point != last_point(report) - 1)
        return false;
    for (size_t i = report->result_count; i-- > 0 && report->results[i].side == STW_NEW;)
        if (report->results[i].line == result->line)
            return false;
    return true;
}
