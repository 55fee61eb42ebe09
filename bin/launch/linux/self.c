#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "launch/posix/self.h"
#include "os/linux.h"

void self_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

void self_set_name(const char *name)
{
    prctl(PR_SET_NAME, name);
    strncpy(program_invocation_name, name, strlen(program_invocation_name));
}

void self_read_zombie(int pid, int64_t *cpu_ns, int64_t *wait_ns)
{
    char own_id[16] = "";
    int64_t used = stw_linux_cpu_ns(pid);

    *cpu_ns = used < 0 ? *cpu_ns : used;
    /* The /proc of another PID namespace has another process under this number. */
    if (readlink("/proc/self", own_id, sizeof own_id - 1) <= 0 ||
        strtol(own_id, NULL, 10) != getpid())
        return;

    char *times = stw_linux_read_proc(pid, "schedstat", NULL);

    *wait_ns = stw_linux_labelled(times, " ");
    free(times);
}
