/* What linux.c gives, as far as plain POSIX can. */
#include "config.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/os.h"
#include "os/unix.h"

uint64_t stw_os_thread_id(void)
{
    static _Atomic uint32_t last;
    static _Thread_local uint32_t own;

    if (!own)
        own = ++last;
    return own;
}

void stw_os_wipe_on_fork(void *memory, size_t size)
{
    (void)memory;
    (void)size;
}

const char *stw_os_getenv(const char *name)
{
    return getuid() != geteuid() || getgid() != getegid() ? NULL : getenv(name);
}

char *stw_os_command_line(size_t *size)
{
    *size = 0;
    return NULL;
}

void stw_os_correct_own_peak(struct stw_run *run)
{
    (void)run;
}

bool stw_os_shuns_clock_source(const char *name)
{
    (void)name;
    return false;
}

bool stw_unix_reserve(int fd, size_t offset, size_t size)
{
    static const char zeros[8192];

    for (size_t done = 0; done < size;) {
        size_t part = size - done < sizeof zeros ? size - done : sizeof zeros;
        ssize_t written = pwrite(fd, zeros, part, (off_t)(offset + done));

        if (written > 0)
            done += (size_t)written;
        else if (errno != EINTR)
            return false;
    }
    return true;
}

bool stw_os_file_is_mapped(int fd, int64_t pid)
{
    (void)fd;
    return pid > 0 && (kill((pid_t)pid, 0) == 0 || errno != ESRCH);
}
