/* No driver is loaded on Windows. A DLL hears of the exit only once the drivers' threads are gone,
 * and waiting for the last spans then could hang the program. */
/* lint: --target=x86_64-w64-mingw32 */
#include "config.h"

#include "os/windows_api.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/system.h"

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

void stw_before_exit(void (*action)(void))
{
    atexit(action);
}

void stw_nap(uint64_t ns)
{
    Sleep((DWORD)(ns / 1000000));
}
