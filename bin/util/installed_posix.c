#include "config.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "util/cli.h"
#include "util/installed.h"

static void remove_last_part(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

static char *file_in(const char *directory, const char *below, const char *name)
{
    struct stw_buffer path = {0};

    stw_putf(&path, "%s%s%s", directory, below, name);
    need(!path.failed);
    if (access(path.data, R_OK) != 0)
        stw_buffer_clear(&path);
    return path.data;
}

/* An install keeps its shape when it is staged or moved: go up from the command's directory to
 * where the two configured ones part, and down the other. */
static char *installed_beside(char *directory, const char *name)
{
    static const char from[] = STW_BINDIR "/";
    static const char to[] = STW_MODULEDIR "/";
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i : shared;
    for (const char *at = from + shared + 1; *at; at++)
        if (*at == '/' && at[-1] != '/')
            remove_last_part(directory);
    return file_in(directory, to + shared, name);
}

char *installed_module(const char *name)
{
    char own[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", own, sizeof own - 1);
    char *path = NULL;

    if (length > 0) {
        own[length] = '\0';
        remove_last_part(own);
        path = file_in(own, "/" LT_OBJDIR, name); /* in the build tree */
        if (!path)
            path = installed_beside(own, name);
    }
    return path ? path : file_in(STW_MODULEDIR, "/", name);
}
