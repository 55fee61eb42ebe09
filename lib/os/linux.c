/* What Linux offers beyond POSIX. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "os/os.h"
#include "os/unix.h"
#include "report/model.h"

uint64_t stw_os_thread_id(void)
{
    return (uint64_t)syscall(SYS_gettid);
}

const char *stw_os_getenv(const char *name)
{
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

/* A whole file of /proc and a NUL, to free. */
static char *read_proc(long pid, const char *name, size_t *size)
{
    char path[64];
    char *text = NULL;

    snprintf(path, sizeof path, "/proc/%ld/%s", pid, name);

    FILE *from = fopen(path, "re");
    FILE *to = from ? open_memstream(&text, size) : NULL;

    if (to) {
        for (int c; (c = getc(from)) != EOF;)
            putc(c, to);
        fclose(to);
    }
    if (from)
        fclose(from);
    return text;
}

char *stw_os_command_line(size_t *size)
{
    return read_proc(getpid(), "cmdline", size);
}

void stw_unix_correct_own_peak(struct stw_run *run)
{
    static const char label[] = "\nVmHWM:";
    size_t size;
    char *status = read_proc(getpid(), "status", &size);
    const char *line = status ? strstr(status, label) : NULL;

    if (line)
        run->max_rss_bytes = strtoll(line + strlen(label), NULL, 10) * 1024;
    free(status);
}

static bool started_with(long pid, const char *variable, const char *value)
{
    size_t size = 0;
    size_t length = strlen(variable);
    char *all = read_proc(pid, "environ", &size);
    bool found = false;

    for (const char *entry = all; all && !found && entry < all + size; entry += strlen(entry) + 1)
        found = strncmp(entry, variable, length) == 0 && entry[length] == '=' &&
                strcmp(entry + length + 1, value) == 0;
    free(all);
    return found;
}

/* Field `number`, as proc(5) counts them, of a process's stat line. 0 if there is none. */
static unsigned long long stat_field(const char *line, int number)
{
    const char *at = line ? strrchr(line, ')') : NULL;

    for (int field = 2; at && field < number; field++)
        at = strchr(at + 1, ' ');
    return at ? strtoull(at, NULL, 10) : 0;
}

uint64_t stw_os_job_age_ns(const char *variable)
{
    enum {
        PARENT_FIELD = 4,
        START_FIELD = 22
    };
    const char *value = stw_os_getenv(variable);
    uint64_t started = 0;
    struct timespec now;

    for (long pid = getppid(); value && pid > 0 && started_with(pid, variable, value);) {
        size_t size;
        char *line = read_proc(pid, "stat", &size);

        started = stat_field(line, START_FIELD) * (1000000000U / (uint64_t)sysconf(_SC_CLK_TCK));
        pid = (long)stat_field(line, PARENT_FIELD);
        free(line);
    }
    if (!started || clock_gettime(CLOCK_BOOTTIME, &now) != 0)
        return 0;
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec - started;
}

bool stw_os_shuns_clock_source(const char *name)
{
    char current[64];
    int fd = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                  O_RDONLY | O_CLOEXEC);
    ssize_t size = fd < 0 ? -1 : read(fd, current, sizeof current);

    if (fd >= 0)
        close(fd);
    /* Without the kernel's word for it, the counter is not trusted. */
    return size != (ssize_t)strlen(name) + 1 || memcmp(current, name, strlen(name)) != 0;
}

bool stw_unix_reserve(int fd, size_t offset, size_t size)
{
    /* The mapping keeps this lock after the descriptor is closed, until exit or exec. */
    if (!offset && flock(fd, LOCK_EX | LOCK_NB) != 0)
        return false;
    do
        errno = posix_fallocate(fd, (off_t)offset, (off_t)size);
    while (errno == EINTR);
    return errno == 0;
}

bool stw_os_file_is_mapped(int fd, int64_t pid)
{
    (void)pid;
    return flock(fd, LOCK_SH | LOCK_NB) != 0;
}
