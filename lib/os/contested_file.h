/* A file that other processes may be about to write too, as ranks do that know nothing of each
 * other. */
#ifndef STW_CONTESTED_FILE_H
#define STW_CONTESTED_FILE_H

#include "os/file.h"

/* What is at this path now; all zeros if nothing is. */
struct stw_file_info stw_file_look(const char *path);

/* As stw_file_commit(), but replaces only what stw_file_look() saw. If another process has written
 * the file since, this one goes to PATH.~N~, and `*elsewhere` is set to that name, to free. */
bool stw_file_commit_contested(struct stw_file *file, const struct stw_file_info *seen,
                               char **elsewhere);

#endif
