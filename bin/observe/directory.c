/* The run's directory on POSIX systems. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "observe/directory.h"
#include "os/os.h"
#include "util/cli.h"

#define RANDOM_PART "XXXXXX"

enum {
    MOST_TRIES = 100
};

static struct directory *open_directory;

/* A program that was left running may add a file at any moment. */
static void remove_directory(DIR *stream, int place, const char *name)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        if (unlinkat(place, name, AT_REMOVEDIR) == 0 || (errno != ENOTEMPTY && errno != EEXIST))
            return;
        rewinddir(stream);
        for (const struct dirent *entry; (entry = readdir(stream));)
            if (entry->d_name[0] != '.' && unlinkat(dirfd(stream), entry->d_name, 0) != 0)
                unlinkat(dirfd(stream), entry->d_name, AT_REMOVEDIR);
    }
}

static void close_at_exit(void)
{
    if (open_directory)
        directory_close(open_directory);
}

static bool make_in(struct directory *directory, const char *place, size_t length)
{
    char host[256];
    struct stat made;

    /* Locks may not reach across a network, so each host clears up after itself alone. */
    stw_os_host_name(host, sizeof host);
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        need(asprintf(&directory->path, "%.*s/stepwatch-%08" PRIx32 "-" RANDOM_PART, (int)length,
                      place, stw_hash(0, host, strlen(host))) >= 0);

        bool exists = mkdtemp(directory->path) != NULL;

        directory->stream = exists ? opendir(directory->path) : NULL;
        directory->error = errno;
        if (directory->stream) {
            flock(dirfd(directory->stream), LOCK_EX);
            /* Until it was locked, another run could take it for a leftover. */
            if (stat(directory->path, &made) == 0)
                return true;
            closedir(directory->stream);
        } else if (exists) {
            exists = rmdir(directory->path) != 0;
        }
        free(directory->path);
        *directory = (struct directory){.error = directory->error};
        if (!exists)
            break;
    }
    return false;
}

void directory_open(struct directory *directory, const char *outer)
{
    /* Memory comes first: on a disk, write-back would stall the program inside its regions. */
    const char *places[] = {getenv("STEPWATCH_TMPDIR"), "/dev/shm", getenv("TMPDIR"), "/tmp"};
    const char *outer_name = outer ? strrchr(outer, '/') : NULL;

    *directory = (struct directory){0};
    open_directory = directory;
    atexit(close_at_exit);
    if (outer_name)
        make_in(directory, outer, (size_t)(outer_name - outer));
    for (size_t i = 0; i < STW_COUNT(places) && !directory->path; i++) {
        char *place = places[i] && *places[i] ? stw_os_absolute_path(places[i]) : NULL;

        if (place && !make_in(directory, place, strlen(place)) && i == 0)
            fail("cannot use STEPWATCH_TMPDIR=%s: %s", places[i], strerror(directory->error));
        free(place);
    }
}

static void remove_if_left(int place, const char *name)
{
    int fd = openat(place, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat found;
    DIR *stream;

    if (fd < 0)
        return;
    if (fstat(fd, &found) == 0 && found.st_uid == geteuid() && flock(fd, LOCK_EX | LOCK_NB) == 0 &&
        (stream = fdopendir(fd))) {
        remove_directory(stream, place, name);
        closedir(stream);
    } else {
        close(fd);
    }
}

void directory_sweep(const struct directory *directory)
{
    if (!directory->path)
        return;

    const char *own = strrchr(directory->path, '/') + 1;
    char *path = strndup(directory->path, (size_t)(own - directory->path));
    DIR *place = path ? opendir(path) : NULL;

    for (const struct dirent *entry; place && (entry = readdir(place));)
        if (strncmp(entry->d_name, own, strlen(own) - strlen(RANDOM_PART)) == 0 &&
            strlen(entry->d_name) == strlen(own) && strcmp(entry->d_name, own) != 0)
            remove_if_left(dirfd(place), entry->d_name);
    if (place)
        closedir(place);
    free(path);
}

void directory_close(struct directory *directory)
{
    if (directory->path) {
        remove_directory(directory->stream, AT_FDCWD, directory->path);
        closedir(directory->stream);
    }
    free(directory->path);
    open_directory = NULL;
}

int directory_read(const struct directory *directory, const char *name)
{
    return openat(dirfd(directory->stream), name, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
}

bool directory_remove(const struct directory *directory, const char *name, bool is_marker)
{
    return unlinkat(dirfd(directory->stream), name, is_marker ? AT_REMOVEDIR : 0) == 0;
}

bool directory_link(const char *from, const char *to, const char *name)
{
    char *old, *new;

    need(asprintf(&old, "%s/%s", from, name) >= 0);
    need(asprintf(&new, "%s/%s", to, name) >= 0);

    bool done = linkat(AT_FDCWD, old, AT_FDCWD, new, 0) == 0;

    free(old);
    free(new);
    return done;
}

bool directory_append(const char *path, const char *data, size_t size)
{
    /* The directory keeps others out, and a call under sudo must not lock its owner out. */
    mode_t mask = umask(0);
    FILE *file = fopen(path, "ab");

    umask(mask);

    bool done =
        file && setvbuf(file, NULL, _IONBF, 0) == 0 && stw_os_write_quietly(file, data, size);

    if (file)
        fclose(file);
    return done;
}
