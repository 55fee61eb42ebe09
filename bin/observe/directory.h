/* The private directory in which a run's processes keep their ledgers and its journal. */
#ifndef STW_DIRECTORY_H
#define STW_DIRECTORY_H

#include <dirent.h>
#include <stdbool.h>
#include <stddef.h>

struct directory {
    char *path;  /* NULL if none could be made */
    int error;   /* why not */
    DIR *stream; /* on POSIX systems, locked for as long as its stepwatch lives */
};

/* It goes beside `outer`, if that is given, so that files can be linked from one to the other.
 * One may be open at a time; it is removed even if stepwatch fails. */
void directory_open(struct directory *directory, const char *outer);

/* Removes the directories beside it that a killed stepwatch left. */
void directory_sweep(const struct directory *directory);

void directory_close(struct directory *directory);

/* A descriptor of a file in it, or -1. */
int directory_read(const struct directory *directory, const char *name);

bool directory_remove(const struct directory *directory, const char *name, bool is_marker);

/* Gives a file in one run's directory the same name in another's. */
bool directory_link(const char *from, const char *to, const char *name);

/* Adds to a file in a run's directory in one write, which those of other processes cannot split. */
bool directory_append(const char *path, const char *data, size_t size);

#endif
