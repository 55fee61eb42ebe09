/* From text to JSON values, and which reader each is for. */
#include "config.h"

#include "analysis/read.h"
#include "analysis/value.h"
#include "util/cli.h"

/* From a report down to a run's lists. Their items are parsed whole. */
enum {
    LEVELS_TO_CUT = 6
};

static bool starts_with(const char *at, const char *end, const char *start)
{
    return (size_t)(end - at) >= strlen(start) && memcmp(at, start, strlen(start)) == 0;
}

/* Files that were joined may each have had a byte-order mark. */
static const char *skip_blanks(const char *at, const char *end)
{
    for (;;) {
        if (starts_with(at, end, "\xef\xbb\xbf"))
            at += 3;
        else if (at < end && is_blank(*at))
            at++;
        else
            return at;
    }
}

static void put_position(struct stw_buffer *out, const char *text, const char *at)
{
    size_t line = 1, column = 1;

    for (; text < at; text++) {
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + ((*text & 0xc0) != 0x80);
    }
    stw_putf(out, "line %zu, column %zu: ", line, column);
}

static void read_report(const struct value *top, const struct receiver *receiver)
{
    struct stw_report report = {0};
    struct value results = value_member(top, "results");

    if (json_object_get(top->json, "stepwatch_report"))
        read_native(top, &report);
    else if (MEMBER(ITEM(&results, 0), "mean")->json || MEMBER(ITEM(&results, 0), "times")->json ||
             (MEMBER(top, "schema_version")->json && results.json))
        read_hyperfine(top, &report);
    else if (MEMBER(top, "traceEvents")->json)
        value_fault(top, "is a timeline, which cannot be read back; save a .json report too");
    else
        value_fault(top, "is not a report of stepwatch or hyperfine: it has no stepwatch_report");
    if (value_ok(top))
        receiver->take(receiver->context, &report);
    stw_report_clear(&report);
}

/* `jq -s` puts reports in an array. */
static void read_value(const struct value *top, const struct receiver *receiver)
{
    size_t count = json_is_array(top->json) ? value_length(top) : 0;

    if (!count)
        read_report(top, receiver);
    for (size_t i = 0; i < count && value_ok(top); i++)
        read_report(ITEM(top, i), receiver);
}

/* Returns the end of the value at `at`. An error of syntax outweighs one in what it says. */
static const char *read_next(const char *text, const char *at, struct syntax *syntax,
                             const struct receiver *receiver, struct stw_buffer *fault)
{
    struct stw_buffer cause = {0};
    struct slice slice;

    slice_find(&slice, at, LEVELS_TO_CUT + (*at == '['), syntax);
    if (!syntax->error_at && slice_open(&slice, syntax))
        read_value(&(struct value){slice.json, slice.parts ? &slice : NULL, .fault = &cause,
                                   .syntax = syntax},
                   receiver);
    slice_close(&slice, syntax);
    slice_clear(&slice);
    if (syntax->error_at) {
        put_position(fault, text, syntax->error_at);
        stw_put(fault,
                syntax->cut_short ? "the file ends too soon; it was truncated" : syntax->error);
    } else if (cause.size) {
        if (at != skip_blanks(text, at)) {
            stw_put(fault, "in the report at ");
            put_position(fault, text, at);
        }
        stw_put(fault, cause.data);
    }
    stw_buffer_clear(&cause);
    return slice.end;
}

enum read_outcome reports_parse(const char *text, size_t size, const struct receiver *receiver,
                                struct stw_buffer *fault)
{
    struct syntax syntax = {.end = text + size};
    const char *at = skip_blanks(text, syntax.end);
    size_t count = 0;

    if (at == syntax.end) {
        stw_put(fault, "the file is empty");
        need(!fault->failed);
        return READ_EMPTY;
    }
    if (starts_with(text, syntax.end, "\xff\xfe") || starts_with(text, syntax.end, "\xfe\xff"))
        stw_put(fault, "the file is UTF-16, and JSON is UTF-8; convert it with iconv -f UTF-16");
    for (; at < syntax.end && !fault->size && !fault->failed; count++) {
        if (*at == '{' || *at == '[') {
            at = skip_blanks(read_next(text, at, &syntax, receiver, fault), syntax.end);
        } else {
            put_position(fault, text, at);
            stw_put(fault, "this is not JSON; save reports with -o NAME.json");
        }
    }
    need(!fault->failed);
    if (!fault->size)
        return READ_WHOLE;
    return syntax.cut_short && count > 1 ? READ_LAST_CUT : READ_FAILED;
}
