/* The file that STEPWATCH_OUTPUT names. It is opened at start-up, because by its exit a program may
 * have changed its root or its user, or have forbidden itself to open files. */
#ifndef STW_OWN_FILE_H
#define STW_OWN_FILE_H

#include "base/buffer.h"
#include "os/kept_file.h"

struct stw_own_file {
    char *pattern;             /* absolute, or "-" */
    char *path;                /* the pattern, filled in for the process that opened it */
    struct stw_kept_file kept; /* none for a device or a pipe, or if opening it failed */
    bool inherited;            /* this process is a forked child of that one */
};

/* NULL if memory runs out. A file that cannot be opened yet is tried again when it is written. It
 * takes the place of `former`, which may be NULL, and is closed and removed. */
struct stw_own_file *stw_own_file_open(const char *pattern, struct stw_own_file *former);

bool stw_own_file_write(struct stw_own_file *file, const struct stw_buffer *text);

/* Closes and frees it. With `discard`, a file that is still empty is removed. NULL is allowed. */
void stw_own_file_close(struct stw_own_file *file, bool discard);

#endif
