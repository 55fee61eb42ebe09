/* What a process's arguments say about it, on Linux. A process can put anything, secrets too, into
 * its arguments and its comm, so these return only the names of files that exist. */
#ifndef STW_ARGUMENTS_H
#define STW_ARGUMENTS_H

#include <stdbool.h>
#include <stddef.h>

/* The name of the program or script that a process runs, to free, or NULL. */
char *arguments_program(int id);

/* The same, for one whose cmdline has been read already. `words` may be NULL. */
char *arguments_program_in(int id, const char *words, size_t size);

/* The name of the file that it works on, to free, or NULL. */
char *arguments_file(int id);

/* Whether a program of this name runs scripts, which go by their own names. */
bool arguments_is_interpreter(const char *name);

#endif
