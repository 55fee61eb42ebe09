/* The names of report files. */
#ifndef STW_FILE_NAME_H
#define STW_FILE_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* This process's rank under a launcher, and the number of ranks. Either is -1 if unknown. */
void stw_launcher_rank(int64_t *rank, int64_t *ranks);

/* A number that all ranks of the job share, or -1 if the launcher gives nothing to make it from. */
int64_t stw_launcher_job(void);

/* In any case of letters. */
bool stw_has_ending(const char *name, const char *ending);

/* The pattern with {rank}, {pid} and {host} filled in, to free. Among several ranks the rank goes
 * before the ending if the pattern has no place for it. */
char *stw_file_name(const char *pattern);

/* The same, as this rank of so many would have it. */
char *stw_file_name_of_rank(const char *pattern, int64_t rank, int64_t ranks);

/* What follows the last separator. */
const char *stw_base_name(const char *path);

#endif
