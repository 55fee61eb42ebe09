#include "config.h"

#include "analysis/slices.h"
#include "base/list.h"
#include "util/cli.h"

/* A smaller value is quicker to parse whole. */
enum {
    LEAST_TO_CUT = 4096
};

static void set_error(struct syntax *syntax, const char *at, bool cut_short, const char *text)
{
    if (syntax->error_at && syntax->error_at < at)
        return;
    syntax->error_at = cut_short ? syntax->end : at;
    syntax->cut_short = cut_short;
    snprintf(syntax->error, sizeof syntax->error, "%s", text);
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    return at;
}

/* Goes by brackets and quotes alone. Whether the value is valid is for jansson to say. */
static const char *skip_value(const char *at, const char *end)
{
    for (size_t depth = 0; at < end; at++) {
        if (*at == '"') {
            for (at++; at < end && *at != '"'; at++)
                at += *at == '\\' && at + 1 < end;
            if (at == end)
                break;
        } else if (*at == '{' || *at == '[') {
            depth++;
        } else if (*at == '}' || *at == ']') {
            if (depth < 2)
                return at + depth;
            depth--;
        } else if (!depth && (*at == ',' || *at == ':')) {
            break;
        }
    }
    return at;
}

static void find_parts(struct slice *slice, int levels, struct syntax *syntax)
{
    bool is_object = *slice->start == '{';
    const char *at = skip_blanks(slice->start + 1, syntax->end);

    while (!syntax->error_at) {
        struct slice *part = STW_APPEND(slice->parts, slice->part_count);

        need(part);
        slice_find(part, at, levels - 1, syntax);
        at = skip_blanks(part->end, syntax->end);

        bool is_key = is_object && slice->part_count % 2;
        const char *expected = is_key      ? "':' expected"
                               : is_object ? "',' or '}' expected"
                                           : "',' or ']' expected";

        if (at < syntax->end && *at == (is_key ? ':' : ','))
            at = skip_blanks(at + 1, syntax->end);
        else if (at < syntax->end && !is_key && *at == (is_object ? '}' : ']'))
            break;
        else
            set_error(syntax, at, at == syntax->end, expected);
    }
    slice->end = syntax->error_at ? at : at + 1;
}

void slice_find(struct slice *slice, const char *start, int levels, struct syntax *syntax)
{
    const char *end = syntax->end;
    const char *inside = start < end && (*start == '{' || *start == '[') && levels
                             ? skip_blanks(start + 1, end)
                             : end;

    *slice = (struct slice){.start = start};
    if (inside == end || *inside == '}' || *inside == ']') {
        slice->end = skip_value(start, end);
        return;
    }
    find_parts(slice, levels, syntax);
    if (!syntax->error_at && slice->end - start < LEAST_TO_CUT)
        slice_clear(slice);
}

/* A cut within a word, a number, an escape or a character makes that look wrong instead. */
static bool is_cut_short(const char *stop, const char *end, enum json_error_code code)
{
    if (code == json_error_invalid_utf8)
        return end - stop < 4 && end[-1] & 0x80;
    return code == json_error_premature_end_of_input || (stop == end && !strchr("}]\r\n", end[-1]));
}

static json_t *parse(const struct slice *slice, struct syntax *syntax)
{
    json_error_t error;
    json_t *json = json_loadb(slice->start, (size_t)(slice->end - slice->start),
                              JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &error);

    if (json)
        return json;

    const char *stop = slice->start + error.position;
    enum json_error_code code = json_error_code(&error);

    need(code != json_error_out_of_memory);
    set_error(syntax, stop - (stop > slice->start),
              slice->end == syntax->end && is_cut_short(stop, slice->end, code),
              slice->start == slice->end          ? "a value is missing"
              : code == json_error_null_character ? "a string holds \\u0000, which no name can"
                                                  : error.text);
    return NULL;
}

static void index_keys(struct slice *slice, struct syntax *syntax)
{
    for (size_t i = 0; i < slice->part_count; i += 2) {
        struct slice *key = &slice->parts[i];
        const char *name = json_string_value(slice_open(key, syntax));

        if (name && json_object_get(slice->json, name))
            set_error(syntax, key->end - 1, false, "duplicate object key");
        else if (name)
            need(json_object_set_new(slice->json, name, json_integer((json_int_t)i + 1)) == 0);
        else if (key->json)
            set_error(syntax, key->start, false, "string expected");
    }
}

json_t *slice_open(struct slice *slice, struct syntax *syntax)
{
    slice->checked = true;
    if (!slice->json && !slice->parts) {
        slice->json = parse(slice, syntax);
    } else if (!slice->json) {
        need((slice->json = *slice->start == '{' ? json_object() : json_array()));
        if (*slice->start == '{')
            index_keys(slice, syntax);
    }
    return slice->json;
}

void slice_close(struct slice *slice, struct syntax *syntax)
{
    if (!slice->checked)
        slice_open(slice, syntax);
    for (size_t i = 0; slice->json && i < slice->part_count; i++)
        slice_close(&slice->parts[i], syntax);
    json_decref(slice->json);
    slice->json = NULL;
}

void slice_clear(struct slice *slice)
{
    for (size_t i = 0; i < slice->part_count; i++)
        slice_clear(&slice->parts[i]);
    free(slice->parts);
    slice->parts = NULL;
    slice->part_count = 0;
}
