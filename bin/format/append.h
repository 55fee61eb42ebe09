/* The file that -a adds a report to. */
#ifndef STW_APPEND_H
#define STW_APPEND_H

#include "format/format.h"

/* What is in the file already. All zeros is nothing. */
struct existing {
    FILE *reader;              /* stays open, since closing it would release the lock */
    struct stw_buffer heading; /* its first line, for a format that has one */
    bool has_data;
    bool lacks_newline; /* at its end */
};

/* Reads the heading alone. */
struct existing existing_read(const char *path, const struct format *format);

/* Waits for other writers, and removes the part of a report that a killed one left at the end.
 * `path` is NULL for standard output. Call existing_clear() once the report is written. */
struct existing existing_lock(FILE *stream, const char *path, const struct format *format);

void existing_clear(struct existing *existing);

#endif
