/* jansson's values take up to twenty times the room of their text, and nearly all of a large report
 * is regions. So each region is parsed, converted and freed by itself. */
#ifndef STW_PARSE_H
#define STW_PARSE_H

#include "analysis/field.h"
#include "analysis/read.h"

/* All zeros is a valid start. */
struct document {
    json_t *value;             /* without the arrays of regions; NULL if the text is no JSON */
    const char *stop;          /* where the value ends, or the fault is */
    json_error_t error;        /* that fault */
    struct region_list *lists; /* those arrays */
    size_t list_count;
};

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Parses the first value in the text. There can be one document at a time. */
void document_parse(struct document *document, const char *text, const char *end);

/* Moves out the list that stood in this place. False if the field is as the text has it. */
bool document_take_list(const struct field *field, struct region_list *list);

void document_clear(struct document *document);

#endif
