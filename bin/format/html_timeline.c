/* The data for page/timeline.js. */
#include "config.h"

#include "format/escape.h"
#include "format/html_data.h"
#include "format/process_lanes.h"
#include "model/stats.h"
#include "render/units.h"
#include "render/view_processes.h"
#include "render/width.h"
#include "util/cli.h"

/* These keep the page quick, and under about 20 MB. */
enum {
    MOST_BARS = 20000,
    LONGEST_LINE = 800,
};

/* The length that a process must exceed to be drawn. */
static double least_length_ns(const struct stw_processes *list)
{
    if (list->count <= MOST_BARS)
        return -1;

    double *lengths = calloc(list->count, sizeof *lengths);

    need(lengths);
    for (size_t i = 0; i < list->count; i++)
        lengths[i] = (double)list->items[i].length_ns;
    stw_sort(lengths, list->count);

    double least = lengths[list->count - MOST_BARS - 1];

    free(lengths);
    return least;
}

static void put_command(struct stw_buffer *out, const struct stw_command *command)
{
    struct stw_buffer line = {0}, visible = {0};

    stw_put_command(&line, command);
    stw_put_visible(&visible, stw_buffer_text(&line));
    need(!line.failed && !visible.failed);
    if (stw_text_width(stw_buffer_text(&visible)) > LONGEST_LINE) {
        stw_buffer_truncate(&visible, stw_text_fit(visible.data, LONGEST_LINE));
        stw_put(&visible, "…");
    }
    stw_put_char(out, '[');
    put_json_text(out, command->name);
    stw_put_char(out, ',');
    put_json_text(out, stw_buffer_text(&visible));
    stw_put_char(out, ']');
    stw_buffer_clear(&line);
    stw_buffer_clear(&visible);
    stw_buffer_drain(out);
}

/* Returns each command's place in the list plus one, by its id. */
static size_t *put_commands(struct stw_buffer *out, const struct stw_processes *list,
                            double least_ns)
{
    size_t *numbers = calloc(list->commands.count + 1, sizeof *numbers);
    size_t count = 0;

    need(numbers);
    stw_put(out, "\"commands\":[");
    for (size_t i = 0; i < list->count; i++) {
        const struct stw_command *command = list->items[i].command;

        if ((double)list->items[i].length_ns > least_ns && !numbers[command->id]) {
            stw_put(out, count ? ",\n" : "\n");
            put_command(out, command);
            numbers[command->id] = ++count;
        }
    }
    stw_put(out, "],");
    return numbers;
}

static void put_process(struct stw_buffer *out, const struct stw_process *process,
                        const struct process_place *place, size_t command)
{
    struct stw_buffer status = {0};

    stw_putf(out, "[%lld,%lld,%zu,%zu,%zu,%lld,%lld,\"%s%s\",%lld,", (long long)process->start_ns,
             (long long)process->length_ns, place->lane, place->depth, command,
             (long long)process->pid, (long long)process->parent,
             process->cpu_lower_bound && process->cpu_ns != STW_ABSENT ? "≥" : "",
             process->cpu_ns == STW_ABSENT ? "" : stw_show_time((double)process->cpu_ns).text,
             (long long)(process->max_rss_bytes > 0 ? process->max_rss_bytes : 0));
    put_json_text(out, process->file ? process->file : "");
    stw_put_char(out, ',');
    stw_put_process_status(&status, process);
    put_json_text(out, stw_buffer_text(&status));
    stw_put_char(out, ']');
    stw_buffer_clear(&status);
    stw_buffer_drain(out);
}

void chart_processes(struct stw_buffer *out, const struct stw_processes *list,
                     const struct stw_tree *programs, const char *where)
{
    double least_ns = least_length_ns(list);
    size_t lanes, drawn = 0;
    struct process_place *places = process_lanes_place(list, &lanes);

    stw_putf(out,
             "<script type=\"application/json\" data-view=\"timeline\">"
             "{\"title\":\"Processes over time%s\",\"busy\":[",
             where);
    for (size_t i = 0; i < list->sample_count; i++)
        stw_putf(out, "%s[%lld,%s]", i ? "," : "", (long long)list->samples[i].at_ns,
                 stw_show_fixed(fmin(stw_busy_cores(list, i), 1e6), 2).text);
    stw_put(out, "],\"programs\":[");
    STW_EACH_ROW(program, programs) {
        put_json_text(out, program->name);
        stw_put(out, program->next ? "," : "");
    }
    stw_put(out, "],");

    size_t *numbers = put_commands(out, list, least_ns);

    stw_put(out, "\"processes\":[");
    for (size_t i = 0; i < list->count; i++) {
        const struct stw_process *process = &list->items[i];

        if ((double)process->length_ns > least_ns) {
            stw_put(out, drawn++ ? ",\n" : "\n");
            put_process(out, process, &places[i], numbers[process->command->id] - 1);
        }
    }
    stw_putf(out, "],\"omitted\":%zu}</script>\n", list->count - drawn);
    free(numbers);
    free(places);
}
