/* What POSIX systems alone have of os.h. */
#ifndef STW_OS_UNIX_H
#define STW_OS_UNIX_H

#include <sys/resource.h>

#include "os/os.h"

struct stw_usage stw_unix_usage(const struct rusage *usage);

#endif
