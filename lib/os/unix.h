/* Between the POSIX files and the one beside them, linux.c or generic.c. */
#ifndef STW_OS_UNIX_H
#define STW_OS_UNIX_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/resource.h>

struct stw_run;

void stw_unix_store_usage(struct stw_run *run, const struct rusage *usage);

#endif
