#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/ledger_read.h"
#include "os/file_name.h"
#include "record/own_report.h"
#include "record/recorder.h"
#include "render/json.h"
#include "render/text.h"
#include "stepwatch.h"

static const char variable[] = "STEPWATCH_OUTPUT";

static uint64_t started_ns;
static struct stw_run used_before; /* started_ns */
static bool forked;
static char *_Atomic output; /* absolute, or "-" */

static bool set_output(const char *path)
{
    char *kept = strcmp(path, "-") == 0 ? strdup(path) : stw_os_absolute_path(path);

    if (kept)
        free(atomic_exchange(&output, kept));
    return kept != NULL;
}

static void start_counting(void)
{
    started_ns = stw_system_clock_ns();
    stw_os_own_usage(&used_before);
}

bool stw_own_report_start(void)
{
    const char *path = stw_os_getenv(variable);

    start_counting();
    return path && *path && set_output(path);
}

void stw_own_report_forked(void)
{
    start_counting();
    forked = true;
}

int stepwatch_output(const char *path)
{
    int saved = errno;

    if (!path) {
        errno = EINVAL;
        return -1;
    }

    char *name = stw_file_name(path, false);
    bool writable = name && (strcmp(path, "-") == 0 || stw_file_check(name, false));

    free(name);
    stw_recording();
    if (!writable || !set_output(path))
        return -1;
    stepwatch_enable();
    errno = saved;
    return 0;
}

static struct stw_result *add_own_result(struct stw_report *report)
{
    size_t size = 0;
    size_t count = 0;
    char *line = stw_os_command_line(&size);
    const char **words = calloc(size + 1, sizeof *words);

    for (size_t at = 0; words && at < size; at += strlen(line + at) + 1)
        words[count++] = line + at;

    struct stw_result *result = words ? stw_report_add_result(report, NULL, words) : NULL;

    free(words);
    free(line);
    return result;
}

static void take_off(int64_t *figure, int64_t before)
{
    if (*figure != STW_ABSENT)
        *figure -= before;
}

/* Over the same span as the wall time: the system's counts go back past an exec or a dlopen. */
static void read_own_usage(struct stw_run *run)
{
    stw_os_own_usage(run);
    stw_os_correct_own_peak(run);
    take_off(&run->user_ns, used_before.user_ns);
    take_off(&run->system_ns, used_before.system_ns);
    take_off(&run->minor_faults, used_before.minor_faults);
    take_off(&run->major_faults, used_before.major_faults);
    take_off(&run->voluntary_switches, used_before.voluntary_switches);
    take_off(&run->involuntary_switches, used_before.involuntary_switches);
    take_off(&run->blocks_in, used_before.blocks_in);
    take_off(&run->blocks_out, used_before.blocks_out);
}

static bool read_own_run(struct stw_run *run, bool exiting)
{
    size_t size;

    read_own_usage(run);

    void *ledger = stw_ledger_copy(&size);
    uint64_t now = stw_system_clock_ns();
    struct stw_fate fate = {.until_ns = now, .exact = true, .origin_ns = started_ns};
    bool done = ledger ? stw_ledger_read(ledger, size, &fate, run, NULL) : size == 0;

    free(ledger);
    run->pid = stw_os_pid();
    run->wall_ns = (int64_t)(now - started_ns);
    run->running = !exiting;
    stw_launcher_rank(&run->rank, &run->ranks);
    stw_run_finish(run);
    return done;
}

/* Puts the report together before any of it is written, so that it goes out in one piece. */
static bool write_report(FILE *stream, stepwatch_format format, bool exiting)
{
    struct stw_report report;
    struct stw_style style = stw_style_for(stream);
    bool done = stw_report_init(&report);
    struct stw_result *result = done ? add_own_result(&report) : NULL;
    struct stw_run *run = result ? stw_result_add_run(result) : NULL;
    struct stw_buffer text = {0};

    done = run && read_own_run(run, exiting);
    if (done && format == STEPWATCH_JSON)
        stw_json_write(&text, &report);
    else if (done)
        stw_text_write_run(&text, result, run, &style);
    stw_report_clear(&report);
    done = done && !text.failed && stw_os_write_quietly(stream, text.data, text.size);
    stw_buffer_clear(&text);
    return done;
}

int stepwatch_report(FILE *stream, stepwatch_format format)
{
    int saved = errno;

    if (!stream || (format != STEPWATCH_TEXT && format != STEPWATCH_JSON)) {
        errno = EINVAL;
        return -1;
    }
    stw_recording();
    if (!write_report(stream, format, false))
        return -1;
    errno = saved;
    return 0;
}

/* The file goes to the first process of a job that writes it. Any other adds its process id. */
static bool write_file(const char *pattern)
{
    stepwatch_format format = stw_has_ending(pattern, ".json") ? STEPWATCH_JSON : STEPWATCH_TEXT;
    char *name = stw_file_name(pattern, false);
    char *other = stw_file_name(pattern, true);
    struct stw_job job = {stw_os_pid(), started_ns, started_ns};
    struct stw_file file;
    bool done = name && other && stw_file_open(&file, name, false);

    if (done && write_report(file.stream, format, true)) {
        stw_os_widen_job(&job, variable);
        done = forked ? stw_file_commit_to(&file, other)
                      : stw_file_commit_or_yield(&file, &job, other);
    } else if (done) {
        stw_file_abandon(&file);
        done = false;
    }
    free(name);
    free(other);
    return done;
}

void stw_own_report_finish(void)
{
    char *path = atomic_exchange(&output, NULL);

    /* A forked child that recorded nothing has nothing to add. */
    if (path && (!forked || stw_ledger_is_open())) {
        if (strcmp(path, "-") == 0) {
            write_report(stderr, STEPWATCH_TEXT, true);
        } else if (!write_file(path)) {
            const char *cause = strerror(errno);
            struct stw_buffer message = {0};

            stw_put(&message, "stepwatch: cannot write ");
            stw_put_visible(&message, path);
            stw_putf(&message, ": %s\n", cause);
            stw_os_write_quietly(stderr, message.data, message.size);
            stw_buffer_clear(&message);
            write_report(stderr, STEPWATCH_TEXT, true);
        }
    }
    free(path);
}
