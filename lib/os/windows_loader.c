/* No driver is loaded on Windows. A DLL hears of the exit only once the drivers' threads are gone,
 * and waiting for the last spans then could hang the program. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "os/windows_api.h"

#include <stdio.h>
#include <string.h>

#include "os/loader.h"

void *stw_library_open(const char *name, char *reason, size_t size)
{
    (void)name;
    snprintf(reason, size, "stepwatch cannot time a GPU on Windows");
    return NULL;
}

bool stw_library_find(void *library, const char *name, void *pointer)
{
    FARPROC address = GetProcAddress(library, name);

    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}
