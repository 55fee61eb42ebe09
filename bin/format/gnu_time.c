#include "config.h"

#include <inttypes.h>

#include "format/gnu_time.h"
#include "os/os.h"
#include "render/text.h"
#include "util/cli.h"
#include "util/status.h"

#define SECOND INT64_C(1000000000)

/* Scripts parse these, so they are GNU time's to the letter. */
const char gnu_default_text[] = "%Uuser %Ssystem %Eelapsed %PCPU (%Xavgtext+%Davgdata "
                                "%Mmaxresident)k\n%Iinputs+%Ooutputs (%Fmajor+%Rminor)pagefaults "
                                "%Wswaps";
const char gnu_portable_text[] = "real %e\nuser %U\nsys %S";
const char gnu_verbose_text[] = "\tCommand being timed: \"%C\"\n"
                                "\tUser time (seconds): %U\n"
                                "\tSystem time (seconds): %S\n"
                                "\tPercent of CPU this job got: %P\n"
                                "\tElapsed (wall clock) time (h:mm:ss or m:ss): %E\n"
                                "\tAverage shared text size (kbytes): %X\n"
                                "\tAverage unshared data size (kbytes): %D\n"
                                "\tAverage stack size (kbytes): %p\n"
                                "\tAverage total size (kbytes): %K\n"
                                "\tMaximum resident set size (kbytes): %M\n"
                                "\tAverage resident set size (kbytes): %t\n"
                                "\tMajor (requiring I/O) page faults: %F\n"
                                "\tMinor (reclaiming a frame) page faults: %R\n"
                                "\tVoluntary context switches: %w\n"
                                "\tInvoluntary context switches: %c\n"
                                "\tSwaps: %W\n"
                                "\tFile system inputs: %I\n"
                                "\tFile system outputs: %O\n"
                                "\tSocket messages sent: %s\n"
                                "\tSocket messages received: %r\n"
                                "\tSignals delivered: %k\n"
                                "\tPage size (bytes): %Z\n"
                                "\tExit status: %x";

static const struct stw_field region_fields[] = {
    {.name = "count", .offset = offsetof(struct stw_row, count)},
    {.name = "unfinished", .offset = offsetof(struct stw_row, unfinished)},
    {.name = "total_ns", .offset = offsetof(struct stw_row, total_ns)},
    {.name = "self_ns", .offset = offsetof(struct stw_row, self_ns)},
    {.name = "min_ns", .offset = offsetof(struct stw_row, times.min_ns)},
    {.name = "max_ns", .offset = offsetof(struct stw_row, times.max_ns)},
    {.name = "p50_ns", .offset = offsetof(struct stw_row, times.p50_ns)},
    {.name = "p99_ns", .offset = offsetof(struct stw_row, times.p99_ns)},
    {.name = "device_ns", .offset = offsetof(struct stw_row, device.total_ns)},
    {0},
};

static struct gnu_options chosen;

/* A time's name without its _ns asks for seconds. */
static const struct stw_field *find_field(const struct stw_field *fields, const char *name)
{
    size_t length = strlen(name);
    struct stw_buffer names = {0};

    STW_EACH_FIELD(field, fields) {
        if (field->type != STW_WHOLE)
            continue;
        if (strncmp(field->name, name, length) == 0 &&
            (!field->name[length] || strcmp(field->name + length, "_ns") == 0))
            return field;
        stw_putf(&names, "%s%s", names.size ? ", " : "", field->name);
    }
    fail("unknown figure '%s' in the format; a %s has %s", name,
         fields == region_fields ? "region" : "run", stw_buffer_text(&names));
}

static int64_t region_figure(const struct stw_run *run, const char *path,
                             const struct stw_field *field)
{
    const struct stw_row *region = stw_tree_find_path(&run->trees[STW_REGIONS], path);

    if (!region)
        return strcmp(field->name, "count") == 0 ? 0 : STW_ABSENT;
    if (strcmp(field->name, "device_ns") == 0 && !region->device.count)
        return STW_ABSENT;
    return stw_field_get(field, region);
}

/* `text` is what stands between the braces. */
static void put_figure(struct stw_buffer *out, const struct stw_run *run, const char *text,
                       size_t length)
{
    char *copy = calloc(length + 1, 1);

    need(copy);
    memcpy(copy, text, length);

    char *path = strchr(copy, ':');

    if (path)
        *path++ = '\0';

    const char *name = path && strcmp(copy, "region") == 0 ? "total" : copy;
    const struct stw_field *field = find_field(path ? region_fields : stw_run_fields, name);
    int64_t value = path ? region_figure(run, path, field) : stw_field_get(field, run);

    if (value == STW_ABSENT)
        stw_put_char(out, '?');
    else if (strcmp(field->name, name) == 0)
        stw_put_integer(out, value);
    else
        stw_putf(out, "%" PRId64 ".%09" PRId64, value / SECOND, value % SECOND);
    free(copy);
}

static void put_seconds(struct stw_buffer *out, int64_t ns, int width)
{
    stw_putf(out, "%0*" PRId64 ".%02" PRId64, width, ns / SECOND, ns % SECOND / (SECOND / 100));
}

static void put_clock_time(struct stw_buffer *out, int64_t ns)
{
    int64_t seconds = ns / SECOND;

    if (seconds >= 3600) {
        stw_putf(out, "%" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600, seconds / 60 % 60,
                 seconds % 60);
    } else {
        stw_putf(out, "%" PRId64 ":", seconds / 60);
        put_seconds(out, ns % (60 * SECOND), 2);
    }
}

/* For one of DFIKMORWXZckprstwx. */
static int64_t whole_number(const struct stw_run *run, char letter)
{
    switch (letter) {
    case 'F':
        return run->major_faults;
    case 'I':
        return run->blocks_in;
    case 'M':
        return run->max_rss_bytes == STW_ABSENT ? STW_ABSENT : run->max_rss_bytes / 1024;
    case 'O':
        return run->blocks_out;
    case 'R':
        return run->minor_faults;
    case 'Z':
        return (int64_t)stw_os_page_size();
    case 'c':
        return run->involuntary_switches;
    case 'w':
        return run->voluntary_switches;
    case 'x':
        return status_of_run(run);
    default:
        /* Linux keeps none of these, and gives 0 beside the counters that it does keep. */
        return run->minor_faults == STW_ABSENT ? STW_ABSENT : 0;
    }
}

static void put_letter(struct stw_buffer *out, const struct stw_result *result,
                       const struct stw_run *run, char letter)
{
    if (letter == '%') {
        stw_put_char(out, '%');
    } else if (letter == 'C') {
        for (size_t i = 0; i < result->command_count; i++)
            stw_putf(out, "%s%s", i ? " " : "", result->command[i]);
    } else if (letter == 'E') {
        put_clock_time(out, run->wall_ns);
    } else if (letter == 'e') {
        put_seconds(out, run->wall_ns, 1);
    } else if (strchr("USP", letter) && run->user_ns == STW_ABSENT) {
        stw_put(out, letter == 'P' ? "?%" : "?");
    } else if (letter == 'U' || letter == 'S') {
        put_seconds(out, letter == 'U' ? run->user_ns : run->system_ns, 1);
    } else if (letter == 'P' && run->wall_ns > 0) {
        stw_putf(out, "%" PRId64 "%%",
                 (int64_t)(100 * (double)(run->user_ns + run->system_ns) / (double)run->wall_ns));
    } else if (letter == 'P') {
        stw_put(out, "?%");
    } else if (!strchr("DFIKMORWXZckprstwx", letter)) {
        stw_putf(out, "?%c", letter);
    } else if (whole_number(run, letter) == STW_ABSENT) {
        stw_put_char(out, '?');
    } else {
        stw_put_integer(out, whole_number(run, letter));
    }
}

static void put_escape(struct stw_buffer *out, char letter)
{
    if (letter == 'n' || letter == 't')
        stw_put_char(out, letter == 'n' ? '\n' : '\t');
    else if (letter == '\\')
        stw_put_char(out, '\\');
    else
        stw_putf(out, "?\\%.1s", (char[]){letter, '\0'});
}

static void expand(struct stw_buffer *out, const struct stw_result *result,
                   const struct stw_run *run)
{
    for (const char *at = chosen.text; *at; at++) {
        const char *brace = at[0] == '%' && at[1] == '{' ? strchr(at, '}') : NULL;

        if (brace) {
            put_figure(out, run, at + 2, (size_t)(brace - at - 2));
            at = brace;
        } else if (*at == '%' && !at[1]) {
            stw_put_char(out, '?');
            return;
        } else if (*at == '%') {
            put_letter(out, result, run, *++at);
        } else if (*at == '\\') {
            put_escape(out, at[1]);
            at += at[1] != '\0';
        } else {
            stw_put_char(out, *at);
        }
    }
    stw_put_char(out, '\n');
}

static void write_gnu(struct stw_buffer *out, const struct stw_report *report,
                      const struct stw_style *style)
{
    const struct stw_result *result = report->results;
    const struct stw_run *run = result->runs;

    if (!chosen.quiet && chosen.text != gnu_portable_text) {
        if (run->signal != STW_ABSENT)
            stw_putf(out, "Command terminated by signal %" PRId64 "\n", run->signal);
        else if (status_of_run(run))
            stw_putf(out, "Command exited with non-zero status %d\n", status_of_run(run));
    }
    expand(out, result, run);
    if (chosen.with_regions && run->trees[STW_REGIONS].count)
        stw_text_write_regions(out, run, style);
}

const struct format *gnu_format(struct gnu_options options)
{
    static const struct format format = {.name = "GNU time", .write = write_gnu};
    struct stw_buffer trial = {0};
    struct stw_run nothing;

    chosen = options;
    stw_run_init(&nothing);
    expand(&trial, &(struct stw_result){0}, &nothing);
    stw_buffer_clear(&trial);
    return &format;
}
