#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "cli.h"
#include "connectors.h"
#include "installed.h"

void connectors_offer(void)
{
    const char *nvtx = sizeof(void *) == 4 ? "NVTX_INJECTION32_PATH" : "NVTX_INJECTION64_PATH";
    char *path = installed_file("/" LT_OBJDIR, "connect.so");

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
