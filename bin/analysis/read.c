/* From text to JSON values, and which reader each is for. */
#include "config.h"

#include "analysis/parse.h"
#include "util/cli.h"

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

static void read_report(const struct field *top, const struct receiver *receiver)
{
    struct stw_report report = {0};
    struct field results = field_member(top, "results");

    if (json_object_get(top->value, "stepwatch_report"))
        read_native(top, &report);
    else if (MEMBER(ITEM(&results, 0), "mean")->value || MEMBER(ITEM(&results, 0), "times")->value)
        read_hyperfine(top, &report);
    else if (MEMBER(top, "traceEvents")->value)
        field_fault(top, "is a timeline, which cannot be read back; save a .json report too");
    else
        field_fault(top, "is not a report of stepwatch or hyperfine: it has no stepwatch_report");
    if (field_ok(top))
        receiver->take(receiver->context, &report);
    stw_report_clear(&report);
}

/* `jq -s` puts reports in an array. */
static void read_value(const struct field *top, const struct receiver *receiver)
{
    size_t count = json_array_size(top->value);

    if (!count)
        read_report(top, receiver);
    for (size_t i = 0; i < count && field_ok(top); i++)
        read_report(ITEM(top, i), receiver);
}

/* A cut within a word, a number, an escape or a character makes that look wrong instead. */
static bool is_cut_short(const char *stop, const char *end, enum json_error_code code)
{
    if (code == json_error_invalid_utf8)
        return end - stop < 4 && end[-1] & 0x80;
    return stop == end && !strchr("}]\r\n", end[-1]);
}

static void put_syntax_fault(struct stw_buffer *fault, const char *text, const char *at,
                             const char *end, const struct document *document)
{
    const char *stop = document->stop;
    const json_error_t *error = &document->error;
    enum json_error_code code = json_error_code(error);

    if (*at != '{' && *at != '[') {
        put_position(fault, text, at);
        stw_put(fault, "this is not JSON; save reports with -o NAME.json");
    } else if (code == json_error_premature_end_of_input || is_cut_short(stop, end, code)) {
        put_position(fault, text, end);
        stw_put(fault, "the file ends too soon; it was truncated");
    } else {
        put_position(fault, text, stop - (stop > at));
        stw_put(fault, code == json_error_null_character
                           ? "a string holds \\u0000, which no name can"
                           : error->text);
    }
}

bool reports_parse(const char *text, size_t size, const struct receiver *receiver,
                   struct stw_buffer *fault)
{
    const char *end = text + size;
    const char *first = skip_blanks(text, end);
    struct stw_buffer cause = {0};

    if (first == end)
        stw_put(fault, "the file is empty");
    else if (starts_with(text, end, "\xff\xfe") || starts_with(text, end, "\xfe\xff"))
        stw_put(fault, "the file is UTF-16, and JSON is UTF-8; convert it with iconv -f UTF-16");
    for (const char *at = first; at < end && !fault->size && !fault->failed;) {
        struct document document = {0};

        document_parse(&document, at, end);
        if (document.value)
            read_value(
                &(struct field){.value = document.value, .fault = &cause, .document = &document},
                receiver);
        else
            put_syntax_fault(fault, text, at, end, &document);
        if (cause.size && at != first) {
            stw_put(fault, "in the report at ");
            put_position(fault, text, at);
        }
        if (cause.size)
            stw_put(fault, cause.data);
        at = skip_blanks(document.stop, end);
        document_clear(&document);
    }
    stw_buffer_clear(&cause);
    need(!fault->failed);
    return !fault->size;
}
