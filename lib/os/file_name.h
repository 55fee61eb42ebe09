/* The names of report files. */
#ifndef STW_FILE_NAME_H
#define STW_FILE_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* This process's rank under MPI or Slurm, and the number of ranks. Either may be STW_ABSENT. */
void stw_launcher_rank(int64_t *rank, int64_t *ranks);

/* In any case of letters. */
bool stw_has_ending(const char *name, const char *ending);

/* The pattern with {rank}, {pid} and {host} filled in, to free. Among several ranks the rank goes
 * before the ending if the pattern has no place for it, and so does the process id if `add_pid`. */
char *stw_file_name(const char *pattern, bool add_pid);

/* What follows the last separator. */
const char *stw_base_name(const char *path);

#endif
