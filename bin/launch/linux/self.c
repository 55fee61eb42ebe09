#include "config.h"

#include <errno.h>
#include <fcntl.h>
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

/* The keeper's size is the least that the next command's peak memory can read, so it does without
 * the C library's formatting and allocation, whose pages would add to that. */

static int64_t read_number(const char *text)
{
    int64_t number = 0;

    for (; *text >= '0' && *text <= '9'; text++)
        number = number * 10 + (*text - '0');
    return number;
}

static int open_schedstat(int pid)
{
    char path[] = "/proc/////////////schedstat";

    /* The digits replace some of the slashes, from the last but one backwards. */
    for (char *digit = path + sizeof path - sizeof "//schedstat"; pid; pid /= 10)
        *digit-- = (char)('0' + pid % 10);
    return open(path, O_RDONLY | O_CLOEXEC);
}

/* Leaves `*wait_ns` as it is if that cannot be read. */
static void read_core_wait(int pid, int64_t *wait_ns)
{
    char own_id[16] = "", times[64] = "";

    /* The /proc of another PID namespace has another process under this number. */
    if (readlink("/proc/self", own_id, sizeof own_id - 1) <= 0 || read_number(own_id) != getpid())
        return;

    int fd = open_schedstat(pid);

    if (fd < 0)
        return;
    if (read(fd, times, sizeof times - 1) > 0 && strchr(times, ' '))
        *wait_ns = read_number(strchr(times, ' ') + 1);
    close(fd);
}

void self_read_zombie(int pid, int64_t *cpu_ns, int64_t *wait_ns)
{
    int64_t used = stw_linux_cpu_ns(pid);

    *cpu_ns = used < 0 ? *cpu_ns : used;
    read_core_wait(pid, wait_ns);
}

int64_t self_take_core_wait(void)
{
    static int64_t taken_ns;
    int64_t before_ns = taken_ns;

    read_core_wait(getpid(), &taken_ns);
    return taken_ns - before_ns;
}
