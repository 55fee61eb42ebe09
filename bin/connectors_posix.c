#include "config.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"
#include "connectors.h"
#include "report/buffer.h"

static const char module[] = "connect.so";

static void remove_last_part(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
}

static char *module_in(const char *directory, const char *below)
{
    struct stw_buffer path = {0};

    stw_putf(&path, "%s%s%s", directory, below, module);
    need(!path.failed);
    if (access(path.data, R_OK) != 0)
        stw_buffer_clear(&path);
    return path.data;
}

/* An install keeps its shape when it is staged or moved: go up from the command's directory to
 * where the two configured ones part, and down the other. */
static char *installed_beside(char *directory)
{
    static const char from[] = STW_BINDIR "/";
    static const char to[] = STW_MODULEDIR "/";
    size_t shared = 0;

    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        shared = from[i] == '/' ? i : shared;
    for (const char *at = from + shared + 1; *at; at++)
        if (*at == '/' && at[-1] != '/')
            remove_last_part(directory);
    return module_in(directory, to + shared);
}

char *connectors_module(void)
{
    char own[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", own, sizeof own - 1);
    char *path = NULL;

    if (length > 0) {
        own[length] = '\0';
        remove_last_part(own);
        path = module_in(own, "/" LT_OBJDIR);
        if (!path)
            path = installed_beside(own);
    }
    return path ? path : module_in(STW_MODULEDIR, "/");
}

void connectors_offer(void)
{
    const char *nvtx = sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH";
    char *path = connectors_module();

    if (!path)
        return;
    need(setenv(nvtx, path, 0) == 0);

    /* Kokkos read the first name until 3.7, and stops if the two differ. A semicolon would split
     * the path. */
    if (!getenv("KOKKOS_PROFILE_LIBRARY") && !getenv("KOKKOS_TOOLS_LIBS") && !strchr(path, ';'))
        need(setenv("KOKKOS_PROFILE_LIBRARY", path, 0) == 0 &&
             setenv("KOKKOS_TOOLS_LIBS", path, 0) == 0);
    free(path);
}
