#include "config.h"

#include "observe/functions/elfutils.h"
#include "os/loader.h"

struct elfutils elfutils;

const char *elfutils_load(void)
{
    static char reason[256];
    void *library = stw_library_open("libdw.so.1", reason, sizeof reason);

    if (!library)
        return reason;
#define FIND(name)                                                                                 \
    if (!stw_library_find(library, #name, &elfutils.name))                                         \
        return "libdw.so.1 is too old: it lacks " #name;
    ELFUTILS_FUNCTIONS(FIND)
    elfutils.elf_version(EV_CURRENT);
    return NULL;
}
