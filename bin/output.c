#include "config.h"

#include <errno.h>
#include <string.h>

#include "cli.h"
#include "os/os.h"
#include "output.h"
#include "report/file_name.h"

static bool is_standard_output(const struct output *output)
{
    return strcmp(output->path, "-") == 0;
}

static const struct format *format_of(const struct outputs *outputs, const struct output *output)
{
    if (output->format)
        return output->format;
    return outputs->as ? outputs->as : format_for_file(output->path);
}

void outputs_add(struct outputs *outputs, const char *pattern, const struct format *format)
{
    struct output *output = STW_APPEND(outputs->files, outputs->file_count);

    need(output);
    *output = (struct output){stw_file_name(pattern, false), format};
    need(output->path);
}

void outputs_check(const struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->file_count; i++) {
        const struct output *output = &outputs->files[i];

        if (is_standard_output(output))
            continue;
        if (!stw_file_check(output->path, outputs->append))
            fail("cannot write %s: %s", output->path, strerror(errno));
        if (outputs->append && format_of(outputs, output)->whole_file)
            fail("-a cannot add to %s: a file holds only one %s report", output->path,
                 format_of(outputs, output)->name);
        for (size_t j = 0; j < i; j++)
            if (strcmp(outputs->files[j].path, output->path) == 0 &&
                format_of(outputs, &outputs->files[j]) != format_of(outputs, output) &&
                !stw_os_is_stream(output->path))
                fail("%s is named for two different outputs", output->path);
    }
}

bool outputs_need_events(const struct outputs *outputs)
{
    bool needed = outputs->as && outputs->as->needs_events;

    for (size_t i = 0; i < outputs->file_count; i++)
        needed = needed || format_of(outputs, &outputs->files[i])->needs_events;
    return needed;
}

/* In one write, so that the reports of processes that share the stream stay apart. */
static bool write_stream(FILE *stream, const struct format *format, const struct outputs *outputs,
                         const struct stw_report *report)
{
    struct stw_style style = stw_style_for(stream);
    struct stw_buffer text = {.drain = outputs->append ? NULL : stream};

    style.all = outputs->all;
    style.continued =
        outputs->append && stream != stderr && fseek(stream, 0, SEEK_END) == 0 && ftell(stream) > 0;
    format->write(&text, report, &style);
    errno = text.error ? text.error : ENOMEM;

    bool done = !text.failed && stw_os_write_quietly(stream, text.data, text.size);
    int saved = errno;

    stw_buffer_clear(&text);
    errno = saved;
    return done;
}

static bool write_output(const struct outputs *outputs, const struct output *output,
                         const struct stw_report *report)
{
    const struct format *format = format_of(outputs, output);
    struct stw_file file;

    if (is_standard_output(output))
        return write_stream(stdout, format, outputs, report);
    if (!stw_file_open(&file, output->path, outputs->append))
        return false;
    if (write_stream(file.stream, format, outputs, report))
        return stw_file_commit(&file);
    stw_file_abandon(&file);
    return false;
}

bool outputs_write(const struct outputs *outputs, const struct stw_report *report, FILE *otherwise)
{
    bool done = true;

    if (!outputs->file_count && otherwise &&
        !write_stream(otherwise, outputs->as ? outputs->as : &text_format, outputs, report)) {
        /* With standard error closed, the command's own status is worth more than a failure. */
        if (otherwise == stderr)
            return errno == EBADF;
        if (errno != EPIPE)
            complain("cannot write the report: %s", strerror(errno));
        return false;
    }
    for (size_t i = 0; i < outputs->file_count; i++) {
        const struct output *output = &outputs->files[i];

        if (write_output(outputs, output, report))
            continue;
        complain("cannot write %s: %s; the report follows",
                 is_standard_output(output) ? "to standard output" : output->path, strerror(errno));
        write_stream(stderr, format_of(outputs, output), outputs, report);
        done = false;
    }
    return done;
}

void outputs_clear(struct outputs *outputs)
{
    for (size_t i = 0; i < outputs->file_count; i++)
        free(outputs->files[i].path);
    free(outputs->files);
    *outputs = (struct outputs){0};
}
