/* jansson's values take up to twenty times the room of their text, so a large report is never
 * parsed at once. Its outer objects and arrays are cut at their commas into slices, and jansson
 * parses each slice when it is opened. Every byte but that punctuation passes through jansson. */
#ifndef STW_SLICES_H
#define STW_SLICES_H

#include <jansson.h>
#include <stdbool.h>

/* The text, and the first syntax error that has been found in it. */
struct syntax {
    const char *end;
    const char *error_at; /* NULL while all is well */
    bool cut_short;       /* the error is that the text ends too soon */
    char error[JSON_ERROR_TEXT_LENGTH];
};

/* The text of one JSON value. */
struct slice {
    const char *start;
    const char *end;
    struct slice *parts; /* if it was cut: an array's items, or an object's keys and values */
    size_t part_count;
    struct slice *open_item;
    /* While it is open. If it was cut: an empty array, or an object of indexes of `parts`. */
    json_t *json;
    bool checked;
};

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Finds the end of the value at `start`, and cuts it into parts down to `levels` deep. */
void slice_find(struct slice *slice, const char *start, int levels, struct syntax *syntax);

/* The slice's `json`, or NULL after a syntax error. */
json_t *slice_open(struct slice *slice, struct syntax *syntax);

/* Frees its JSON and that of its parts, and checks the syntax of those that were never opened. */
void slice_close(struct slice *slice, struct syntax *syntax);

/* Frees the parts of a slice that is not open. */
void slice_clear(struct slice *slice);

#endif
