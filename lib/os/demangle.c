#include "config.h"

#include <string.h>

#include "os/demangle.h"
#include "os/loader.h"
#include "os/os.h"

static char *(*demangle)(const char *symbol, char *buffer, size_t *size, int *status);

static void load(void)
{
    char reason[1];
    void *library = stw_library_open("libstdc++.so.6", reason, sizeof reason);

    if (library)
        stw_library_find(library, "__cxa_demangle", &demangle);
}

char *stw_demangle(const char *symbol)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;
    int status;

    if (strncmp(symbol, "_Z", 2) != 0)
        return NULL;
    stw_os_once(&once, load);
    return demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
}
