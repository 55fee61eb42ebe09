#include "config.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>

#include "launch/posix/self.h"

void self_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void self_set_name(const char *name)
{
    prctl(PR_SET_NAME, name);
    strncpy(program_invocation_name, name, strlen(program_invocation_name));
}
