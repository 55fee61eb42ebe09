#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/contested_file.h"
#include "os/kept_file.h"
#include "os/os.h"

struct stw_file_info stw_file_look(const char *path)
{
    struct stw_file_info info = {0};
    int fd = stw_os_is_stream(path) ? -1 : stw_os_open_to_keep(path, 0);

    if (fd >= 0) {
        stw_os_file_info(fd, &info);
        close(fd);
    }
    return info;
}

/* Writers take turns by a lock on the file that they would replace, which is made empty if need be.
 */
bool stw_file_commit_contested(struct stw_file *file, const struct stw_file_info *seen,
                               char **elsewhere)
{
    struct stw_file_info now = {0};

    *elsewhere = NULL;
    if (!file->draft)
        return stw_file_commit(file);

    int fd = stw_os_open_to_keep(file->path, 0666);

    if (fd < 0 && errno == EEXIST)
        fd = stw_os_open_to_keep(file->path, 0);
    if (fd < 0)
        return stw_file_commit(file);
    stw_os_lock_appends(fd);
    stw_os_file_info(fd, &now);

    bool is_taken =
        now.deleted || (now.size && (now.inode != seen->inode || now.size != seen->size));

    if (is_taken) {
        char *backup = stw_file_reserve_backup(file->path);

        free(file->path);
        file->path = backup;
        *elsewhere = backup ? strdup(backup) : NULL;
        if (!backup)
            stw_file_abandon(file);
    }
    if (!STW_OS_REPLACES_OPEN_FILES)
        close(fd);

    bool done = file->stream && stw_file_commit(file);
    int saved = errno;

    if (STW_OS_REPLACES_OPEN_FILES)
        close(fd);
    errno = saved;
    return done;
}
