#include "config.h"

#include <math.h>
#include <stdarg.h>

#include "analysis/field.h"
#include "render/json.h"
#include "util/cli.h"

static json_t *present(json_t *value)
{
    return json_is_null(value) ? NULL : value;
}

struct field field_member(const struct field *object, const char *key)
{
    return (struct field){present(json_object_get(object->value, key)),
                          object,
                          key,
                          0,
                          object->fault,
                          object->document};
}

struct field field_item(const struct field *array, size_t index)
{
    return (struct field){present(json_array_get(array->value, index)),
                          array,
                          NULL,
                          index,
                          array->fault,
                          array->document};
}

/* As jq spells it. */
static void put_place(const struct field *field)
{
    if (!field->parent)
        return;
    put_place(field->parent);
    if (field->key)
        stw_putf(field->fault, ".%s", field->key);
    else
        stw_putf(field->fault, "%s[%zu]", field->parent->parent ? "" : ".", field->index);
}

void field_fault(const struct field *field, const char *format, ...)
{
    char text[512];
    va_list arguments;

    if (!field_ok(field))
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    put_place(field);
    stw_putf(field->fault, "%s%s", field->parent ? " " : "", text);
    need(!field->fault->failed);
}

const struct field *field_required(const struct field *field)
{
    if (!field->value)
        field_fault(field, "is missing");
    return field;
}

/* Whether there is a value, and it fits. */
static bool is(const struct field *field, bool fits, const char *what)
{
    if (field->value && !fits)
        field_fault(field, "should be %s", what);
    return field->value && fits;
}

bool field_object(const struct field *field)
{
    return is(field, json_is_object(field->value), "an object") && field_ok(field);
}

size_t field_length(const struct field *field)
{
    return is(field, json_is_array(field->value), "an array") ? json_array_size(field->value) : 0;
}

int64_t field_whole(const struct field *field)
{
    int64_t whole = json_is_integer(field->value) ? json_integer_value(field->value) : -1;

    if (json_is_real(field->value)) {
        double real = json_real_value(field->value);

        if (real >= 0 && real < 0x1p63 && real == floor(real))
            whole = (int64_t)real;
    }
    return is(field, whole >= 0, "a whole number from 0 to 2^63-1") ? whole : STW_ABSENT;
}

int64_t field_tally(const struct field *field)
{
    int64_t whole = field_whole(field);

    return whole == STW_ABSENT ? 0 : whole;
}

double field_real(const struct field *field)
{
    return is(field, json_is_number(field->value), "a number") ? json_number_value(field->value)
                                                               : (double)NAN;
}

double field_size(const struct field *field)
{
    double real = field_real(field);

    return is(field, real >= 0, "0 or more") ? real : (double)NAN;
}

bool field_flag(const struct field *field)
{
    return is(field, json_is_boolean(field->value), "true or false") && json_is_true(field->value);
}

char *restored(const char *text)
{
    char *copy = strdup(text);

    need(copy);
    stw_json_restore(copy);
    return copy;
}

char *field_string(const struct field *field)
{
    return is(field, json_is_string(field->value), "a string")
               ? restored(json_string_value(field->value))
               : NULL;
}

int field_choice(const struct field *field, const char *const *names, int count, int absent)
{
    if (!is(field, json_is_string(field->value), "a string"))
        return absent;
    for (int i = 0; i < count; i++)
        if (names[i] && strcmp(names[i], json_string_value(field->value)) == 0)
            return i;
    field_fault(field, "has the unknown value \"%.60s\"", json_string_value(field->value));
    return absent;
}
