/* Writers take turns under a lock, and each adds its report in one write. A kill can still cut that
 * write short. The next writer sees it by the file's ending, and only then reads the whole file. */
#include "config.h"

#include <string.h>

#include "format/append.h"
#include "os/file.h"
#include "util/cli.h"

enum {
    LONGEST_HEADING = 1 << 20
};

static bool ends_with(FILE *reader, const char *ending)
{
    char last[4] = "";

    return fseek(reader, -(long)strlen(ending), SEEK_END) == 0 &&
           fread(last, 1, strlen(ending), reader) && strcmp(last, ending) == 0;
}

/* These two give the size of the file without a last report or row that is incomplete. */

/* Our reports, and none of their later lines, begin in the first column. */
static int64_t whole_json_size(FILE *reader)
{
    static const char opening[] = "{\"stepwatch_report\": ";
    int64_t at = 0, start = 0, depth = 0;
    bool ours = false, quoted = false, escaped = false;

    for (int c, before = '\n'; (c = getc(reader)) != EOF; before = c, at++) {
        if (before == '\n' && c != ' ') {
            start = at;
            depth = 0;
            ours = true;
            quoted = escaped = false;
        }
        if (at - start < (int64_t)strlen(opening))
            ours = ours && c == opening[at - start];
        if (!quoted)
            depth += (c == '{') - (c == '}');
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
    }
    return ours && depth > 0 ? start : at;
}

/* A last line with no comma or quote holds no figure, and may be someone's remark, so it stays. */
static int64_t whole_csv_size(FILE *reader)
{
    int64_t at = 0, start = 0, commas = 0, heading_commas = 0;
    bool quoted = false;

    for (int c, before = '\n'; (c = getc(reader)) != EOF; before = c, at++) {
        if (c == '"' && (quoted || before == '\n' || before == ',' || before == '"'))
            quoted = !quoted;
        commas += c == ',' && !quoted;
        if (c == '\n' && !quoted) {
            heading_commas = start ? heading_commas : commas;
            start = at + 1;
            commas = 0;
        }
    }
    return start && (quoted || (commas && commas < heading_commas)) ? start : at;
}

static void remove_incomplete_end(FILE *stream, FILE *reader, const char *path,
                                  const struct format *format)
{
    bool is_json = format == &json_format;
    struct stw_file_info info;

    if ((!is_json && !format->fits_under) || ends_with(reader, is_json ? "]}\n" : "\n") ||
        fseek(reader, 0, SEEK_SET) != 0)
        return;

    int64_t size = is_json ? whole_json_size(reader) : whole_csv_size(reader);

    if (!ferror(reader) && stw_os_file_info(fileno(stream), &info) && size < info.size &&
        stw_os_truncate(fileno(stream), size))
        complain("%s ended in an incomplete %s, which is now removed", path,
                 is_json ? "report" : "row");
}

struct existing existing_read(const char *path, const struct format *format)
{
    struct existing existing = {.reader = stw_os_is_stream(path) ? NULL : fopen(path, "rb")};

    for (int c; existing.reader && format->fits_under && existing.heading.size < LONGEST_HEADING &&
                (c = getc(existing.reader)) != EOF && c != '\n' && c != '\r';)
        stw_put_char(&existing.heading, (char)c);
    need(!existing.heading.failed);
    return existing;
}

struct existing existing_lock(FILE *stream, const char *path, const struct format *format)
{
    struct existing existing = {0};
    struct stw_file_info info;

    if (!stw_os_file_info(fileno(stream), &info))
        return existing;
    stw_os_lock_appends(fileno(stream));
    if (path)
        existing = existing_read(path, format);
    if (existing.reader)
        remove_incomplete_end(stream, existing.reader, path, format);
    existing.has_data = stw_os_file_info(fileno(stream), &info) && info.size;
    existing.lacks_newline =
        existing.has_data && existing.reader && !ends_with(existing.reader, "\n");
    return existing;
}

void existing_clear(struct existing *existing)
{
    if (existing->reader)
        fclose(existing->reader);
    stw_buffer_clear(&existing->heading);
}
