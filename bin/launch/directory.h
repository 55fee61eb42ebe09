/* The private directory in which a run's processes keep their ledgers and its journal. */
#ifndef STW_DIRECTORY_H
#define STW_DIRECTORY_H

#include <dirent.h>
#include <stdbool.h>

struct directory {
    char *path;  /* NULL if none could be made */
    int error;   /* why not */
    DIR *stream; /* locked for as long as its stepwatch lives */
};

/* It goes beside `outer`, if that is given, so that files can be linked from one to the other.
 * One may be open at a time; it is removed even if stepwatch fails. */
void directory_open(struct directory *directory, const char *outer);

/* Removes the directories beside it that a killed stepwatch left. */
void directory_sweep(const struct directory *directory);

void directory_close(struct directory *directory);

#endif
