/* The part of file.h that is the same on every system. */
#include "config.h"

#include <errno.h>
#include <stdlib.h>

#include "os/file.h"

void stw_file_abandon(struct stw_file *file)
{
    int saved = errno;

    if (file->stream)
        fclose(file->stream);
    if (file->draft)
        stw_os_remove(file->draft);
    free(file->draft);
    free(file->path);
    *file = (struct stw_file){0};
    errno = saved;
}

bool stw_file_commit(struct stw_file *file)
{
    bool done = !ferror(file->stream);

    done = fclose(file->stream) == 0 && done;
    file->stream = NULL;
    if (done && file->draft)
        done = stw_os_replace(file->draft, file->path);
    if (done) {
        free(file->draft);
        file->draft = NULL;
    }
    stw_file_abandon(file);
    return done;
}

bool stw_file_append(FILE *stream, const char *data, size_t size)
{
    int fd = fileno(stream);
    struct stw_file_info before, after;

    if (!stw_os_file_info(fd, &before))
        return stw_os_write_quietly(stream, data, size);
    if (stw_os_write_quietly(stream, data, size) && stw_os_confirm_writes(fd))
        return true;

    int saved = errno;

    /* Any more than that would be another writer's. */
    if (stw_os_file_info(fd, &after) && after.size - before.size <= (int64_t)size)
        stw_os_truncate(fd, before.size);
    errno = saved;
    return false;
}
