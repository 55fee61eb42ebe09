#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "launch/posix/connectors.h"
#include "util/cli.h"
#include "util/installed.h"

/* Whether this word of a command chooses a Kokkos tool. Kokkos aborts if its old and its new
 * variable differ, so ours must then stay unset. A word that copies ours is no such choice. */
static bool names_kokkos_tool(const char *word)
{
    static const char option[] = "--kokkos-tools-lib";

    return strncmp(word, option, strlen(option)) == 0 ||
           (strstr(word, "KOKKOS_PROFILE_LIBRARY=") && !strstr(word, "KOKKOS_TOOLS_LIBS"));
}

static bool has_kokkos_tool(char *const *command)
{
    for (char *const *word = command; *word; word++)
        if (names_kokkos_tool(*word))
            return true;
    return getenv("KOKKOS_TOOLS_LIBS") || getenv("KOKKOS_PROFILE_LIBRARY");
}

void connectors_offer(char *const *command)
{
    const char *nvtx = sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH";
    char *path = installed_module("connect.so");

    if (!path)
        return;
    need(setenv(nvtx, path, 0) == 0);

    /* A semicolon would split the path. */
    if (!has_kokkos_tool(command) && !strchr(path, ';'))
        need(setenv("KOKKOS_TOOLS_LIBS", path, 0) == 0);
    free(path);
}
