/* Typed values out of parsed JSON. The first one that is wrong is recorded with its place, and
 * reading may go on harmlessly after it. Null is the same as absent. */
#ifndef STW_FIELD_H
#define STW_FIELD_H

#include <jansson.h>

#include "base/buffer.h"

/* A value and the way to it. It must not outlive the field that it came from. */
struct field {
    json_t *value; /* NULL if it is absent */
    const struct field *parent;
    const char *key; /* NULL in an array */
    size_t index;
    struct stw_buffer *fault; /* empty while all is well */
    struct document *document;
};

struct field field_member(const struct field *object, const char *key);
struct field field_item(const struct field *array, size_t index);

/* A member for use within one expression or block. */
#define MEMBER(object, key) ((const struct field[]){field_member(object, key)})
#define ITEM(array, index) ((const struct field[]){field_item(array, index)})

/* Records a fault as ".results[0].name " and the text, unless there is one already. */
STW_PRINTF(2, 3) void field_fault(const struct field *field, const char *format, ...);

static inline bool field_ok(const struct field *field)
{
    return !field->fault->size;
}

/* The field itself, with a fault if it is absent. */
const struct field *field_required(const struct field *field);

/* Whether it is an object, and all is well. Anything else but an absent one is a fault. */
bool field_object(const struct field *field);
/* The length of an array; 0 if it is absent. */
size_t field_length(const struct field *field);

/* Not negative, and whole in any spelling. STW_ABSENT if it is absent. */
int64_t field_whole(const struct field *field);
/* The same, but 0 if it is absent. */
int64_t field_tally(const struct field *field);
/* NaN if it is absent. */
double field_real(const struct field *field);
/* The same, and not negative. */
double field_size(const struct field *field);
bool field_flag(const struct field *field);
/* With its original bytes, to free. NULL if it is absent. */
char *field_string(const struct field *field);
/* The index of the string among the names, or `absent`. */
int field_choice(const struct field *field, const char *const *names, int count, int absent);

/* A copy of a string of the JSON with its original bytes, to free. */
char *restored(const char *text);

#endif
