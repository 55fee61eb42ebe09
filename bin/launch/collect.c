#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli.h"
#include "launch/collect.h"
#include "os/os.h"
#include "report/file_name.h"
#include "report/ledger_read.h"

void collector_open(struct collector *collector)
{
    /* Memory comes first: on a disk, write-back would stall the program inside its regions. */
    const char *places[] = {getenv("STEPWATCH_TMPDIR"), "/dev/shm", getenv("TMPDIR"), "/tmp"};

    *collector = (struct collector){0};
    for (size_t i = 0; i < STW_COUNT(places) && !collector->directory; i++) {
        char *place = places[i] && *places[i] ? stw_os_absolute_path(places[i]) : NULL;

        if (!place)
            continue;
        need(asprintf(&collector->directory, "%s/stepwatch-XXXXXX", place) >= 0);
        free(place);
        if (!mkdtemp(collector->directory)) {
            collector->error = errno;
            if (i == 0)
                fail("cannot use STEPWATCH_TMPDIR=%s: %s", places[i], strerror(errno));
            free(collector->directory);
            collector->directory = NULL;
        }
    }
}

/* Copied rather than mapped, so that a program that cuts its file short cannot crash us. */
static size_t load(struct collector *collector, int fd)
{
    struct stat file;
    size_t size = 0;

    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > STW_LEDGER_MAX_SIZE)
        return 0;
    if ((size_t)file.st_size > collector->capacity) {
        free(collector->buffer);
        collector->capacity = (size_t)file.st_size;
        collector->buffer = malloc(collector->capacity);
        need(collector->buffer);
    }
    while (size < (size_t)file.st_size) {
        ssize_t got = read(fd, (char *)collector->buffer + size, (size_t)file.st_size - size);

        if (got <= 0)
            break;
        size += (size_t)got;
    }
    return size;
}

static void read_ledger(struct collector *collector, int fd, const struct lifetime *life,
                        struct stw_run *run)
{
    size_t size = load(collector, fd);
    const struct stw_ledger_header *header = stw_ledger_header(collector->buffer, size);
    struct stw_fate fate = {.origin_ns = life->started_ns, .most_events = life->most_events};

    if (header && (header->pid == life->pid || stw_os_file_is_mapped(fd, header->pid))) {
        fate.until_ns = life->ended_ns;
        fate.exact = true;
    }
    /* The magic number comes last: without it, the process died before it recorded anything. */
    if (size && (header || memcmp(collector->buffer, (char[4]){0}, size < 4 ? size : 4) != 0))
        need(stw_ledger_read(collector->buffer, size, &fate, run, NULL));
}

void collector_finish(struct collector *collector, const struct lifetime *life, struct stw_run *run)
{
    DIR *directory = collector->directory ? opendir(collector->directory) : NULL;

    if (!directory) {
        need(stw_run_note(run, "no_directory",
                          strerror(collector->directory ? errno : collector->error),
                          "no regions could be recorded, for lack of a temporary directory", 1));
        return;
    }
    for (const struct dirent *entry; (entry = readdir(directory));) {
        if (stw_has_ending(entry->d_name, STW_LOST_ENDING)) {
            need(stw_run_note(run, "process_dropped", NULL,
                              "dropped the regions of a process that had no room for a ledger", 1));
            unlinkat(dirfd(directory), entry->d_name, AT_REMOVEDIR);
        } else if (entry->d_name[0] != '.') {
            int fd = openat(dirfd(directory), entry->d_name, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

            if (fd >= 0) {
                read_ledger(collector, fd, life, run);
                close(fd);
            }
            unlinkat(dirfd(directory), entry->d_name, 0);
        }
    }
    closedir(directory);
}

void collector_close(struct collector *collector)
{
    if (collector->directory)
        rmdir(collector->directory);
    free(collector->directory);
    free(collector->buffer);
}
