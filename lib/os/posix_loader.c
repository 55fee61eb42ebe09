#include "config.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "os/loader.h"

void *stw_library_open(const char *name, char *reason, size_t size)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);

    if (!library)
        snprintf(reason, size, "cannot load %s", dlerror());
    return library;
}

bool stw_library_find(void *library, const char *name, void *pointer)
{
    void *address = dlsym(library, name);

    memcpy(pointer, &address, sizeof address);
    if (!address)
        dlerror(); /* or the program would find our error there */
    return address != NULL;
}
