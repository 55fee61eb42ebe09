#include "config.h"

#include <ctype.h>

#include "analysis/setting.h"
#include "render/json.h"
#include "render/units.h"
#include "util/cli.h"

/* The ranks of one job may be on unlike machines. Only the variables, whose names are in capitals,
 * are the job's. */
static bool belongs_to_setting(const char *name, const struct stw_run *run)
{
    return stw_run_is_rank(run) ? isupper((unsigned char)*name) : strcmp(name, "affinity") != 0;
}

static void put_run_key(struct stw_buffer *key, const struct stw_run *run)
{
    STW_EACH_PAIR(label, &run->labels) {
        stw_json_string(key, label->name);
        stw_json_string(key, label->value);
    }
    stw_put_char(key, ';');
    STW_EACH_PAIR(entry, &run->context) {
        if (belongs_to_setting(entry->name, run)) {
            stw_json_string(key, entry->name);
            stw_json_string(key, entry->value);
        }
    }
}

void put_setting_key(struct stw_buffer *key, const struct stw_result *result)
{
    stw_put_char(key, ';');
    if (result->run_count)
        put_run_key(key, result->runs);
}

struct stw_pairs setting_of(const struct stw_result *result)
{
    const struct stw_run *run = result->runs;
    struct stw_pairs setting = {0};

    if (!result->run_count)
        return setting;
    STW_EACH_PAIR(entry, &run->context)
        if (belongs_to_setting(entry->name, run))
            need(stw_pairs_set(&setting, entry->name, entry->value));
    if (run->ranks > 0)
        need(stw_pairs_set(&setting, "ranks", stw_show_fixed((double)run->ranks, 0).text));
    need(stw_pairs_set_all(&setting, &run->labels));
    return setting;
}

void settings_add_differences(struct stw_pairs *names, const struct stw_pairs *a,
                              const struct stw_pairs *b)
{
    STW_EACH_PAIR(entry, a) {
        const char *other = stw_pairs_get(b, entry->name);

        if (!other || strcmp(other, entry->value) != 0)
            need(stw_pairs_set(names, entry->name, ""));
    }
    STW_EACH_PAIR(entry, b)
        if (!stw_pairs_get(a, entry->name))
            need(stw_pairs_set(names, entry->name, ""));
}

struct stw_pairs setting_to_show(const struct stw_report *report, const struct stw_result *result)
{
    size_t index = (size_t)(result - report->results), last = report->result_count - 1;
    const size_t others[] = {0, index ? index - 1 : 0, index < last ? index + 1 : last, last};
    struct stw_pairs own = setting_of(result), differing = {0}, shown = {0};

    for (size_t i = 0; i < STW_COUNT(others); i++) {
        struct stw_pairs other = setting_of(&report->results[others[i]]);

        if (report->results[others[i]].run_count)
            settings_add_differences(&differing, &own, &other);
        stw_pairs_clear(&other);
    }
    STW_EACH_PAIR(entry, &own)
        if (stw_pairs_get(&differing, entry->name) ||
            stw_pairs_get(&result->runs->labels, entry->name))
            need(stw_pairs_set(&shown, entry->name, entry->value));
    stw_pairs_clear(&own);
    stw_pairs_clear(&differing);
    return shown;
}

/* Adds a result with the same command, and no runs yet. Returns its index. */
static size_t add_twin(struct stw_report *report, size_t index)
{
    struct stw_result *twin =
        stw_report_add_result(report, report->results[index].name, (const char *[]){NULL});
    const struct stw_result *model = &report->results[index];

    need(twin && (!model->shell || (twin->shell = strdup(model->shell))));
    for (size_t i = 0; i < model->command_count; i++)
        need(STW_APPEND(twin->command, twin->command_count) &&
             (twin->command[i] = strdup(model->command[i])));
    for (size_t i = 0; i < model->parameter_count; i++)
        need(STW_APPEND(twin->parameters, twin->parameter_count) &&
             (twin->parameters[i].name = strdup(model->parameters[i].name)) &&
             (twin->parameters[i].value = strdup(model->parameters[i].value)));
    return report->result_count - 1;
}

static void split(struct stw_report *report, size_t index)
{
    struct stw_run *runs = report->results[index].runs;
    size_t count = report->results[index].run_count;
    struct stw_tree settings = {0}; /* as a set; each row's count is the index of its result */
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        struct stw_buffer key = {0};

        put_run_key(&key, &runs[i]);

        size_t known = settings.count;
        struct stw_row *setting = stw_tree_add(&settings, NULL, stw_buffer_text(&key), 0);

        need(setting && !key.failed);
        stw_buffer_clear(&key);
        if (settings.count > known)
            setting->count = (int64_t)(i ? add_twin(report, index) : index);

        struct stw_result *result = &report->results[setting->count];
        struct stw_run *place =
            (size_t)setting->count == index ? &runs[kept++] : stw_result_add_run(result);

        need(place);
        *place = runs[i];
    }
    report->results[index].run_count = kept;
    stw_tree_clear(&settings);
}

void settings_keep_apart(struct stw_report *report)
{
    for (size_t i = 0, count = report->result_count; i < count; i++) {
        const struct stw_result *result = &report->results[i];

        if (result->run_count > 1 && !stw_result_has_ranks(result) && !result->side)
            split(report, i);
    }
}

void note_mixed_affinity(struct stw_result *result)
{
    const char *first = stw_pairs_get(&result->runs->context, "affinity");

    for (size_t i = 1; first && i < result->run_count; i++) {
        struct stw_run *run = &result->runs[i];
        const char *own = stw_pairs_get(&run->context, "affinity");

        if (own && strcmp(own, first) != 0 && !stw_run_has_note(run, STW_NOTE_OTHER_CORES))
            need(stw_run_note(run, STW_NOTE_OTHER_CORES, NULL, 1));
    }
}
