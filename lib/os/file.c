/* Finishing a stw_file, which is the same on every system. */
#include "config.h"

#include <errno.h>
#include <stdlib.h>

#include "os/os.h"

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

bool stw_file_commit_to(struct stw_file *file, const char *path)
{
    bool done = !ferror(file->stream);

    done = fclose(file->stream) == 0 && done;
    file->stream = NULL;
    if (done && file->draft)
        done = stw_os_replace(file->draft, path);
    if (done) {
        free(file->draft);
        file->draft = NULL;
    }
    stw_file_abandon(file);
    return done;
}

bool stw_file_commit(struct stw_file *file)
{
    return stw_file_commit_to(file, file->path);
}
