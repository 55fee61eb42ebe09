#include "config.h"

#include <sys/utsname.h>
#include <unistd.h>

#include "observe/context.h"
#include "util/cli.h"

/* POSIX tells only the architecture of the processor. */
void machine_describe(struct stw_pairs *context)
{
    struct utsname system;

    context_set_count(context, "cores", sysconf(_SC_NPROCESSORS_ONLN));
    if (uname(&system) >= 0)
        need(stw_pairs_set(context, "processor", system.machine));
}

double machine_load(void)
{
    double load;

    return getloadavg(&load, 1) == 1 ? load : (double)NAN;
}
