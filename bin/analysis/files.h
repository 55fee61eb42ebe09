/* What reading reports needs of the file system. */
#ifndef STW_FILES_H
#define STW_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The size of the regular file behind the stream, or 0. */
uint64_t file_size(FILE *stream);

/* Whether writing to `path`, or to standard output if that is "-", would change the file. */
bool file_is_at(FILE *stream, const char *path);

#endif
