/* A run's list of processes. */
#include "config.h"

#include "analysis/read.h"
#include "analysis/value.h"
#include "util/cli.h"

static void put_word(struct stw_buffer *text, const struct value *value)
{
    char *word = value_string(value_required(value));

    stw_put(text, word ? word : "");
    stw_put_char(text, '\0');
    free(word);
}

static void read_process(const struct value *source, struct stw_processes *list)
{
    struct stw_process *process = stw_processes_add(list);
    struct value words = value_member(source, "command");
    struct stw_buffer text = {0};

    need(process);
    value_fields(source, stw_process_fields, process);
    put_word(&text, MEMBER(source, "name"));
    for (size_t i = 0, count = value_length(&words); i < count; i++)
        put_word(&text, ITEM(&words, i));
    need(!text.failed && (process->command = stw_processes_command(list, text.data, text.size)));
    stw_buffer_clear(&text);
}

void read_processes(const struct value *source, struct stw_processes *list)
{
    struct value processes = value_member(source, "processes");
    struct value samples = value_member(source, "cpu_samples");

    EACH_OBJECT(process, &processes)
        read_process(&process, list);
    for (size_t i = 0, count = value_length(&samples); i < count && value_ok(source); i++) {
        int64_t cells[2];

        value_tuple(ITEM(&samples, i), cells, 2, "a time and a CPU time");
        need(STW_APPEND(list->samples, list->sample_count));
        list->samples[i] = (struct stw_cpu_sample){cells[0], cells[1]};
    }
}
