#include "config.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "base/internal.h"
#include "os/loader.h"
#include "os/openmp_runtime.h"

#define DECLARE(result, name, parameters)                                                          \
    __attribute__((weak, visibility("default"))) result omp_##name parameters;
STW_OPENMP_FUNCTIONS(DECLARE)

static unsigned long long loads_seen;
static char path[PATH_MAX];

static int find_path(struct dl_phdr_info *object, size_t size, void *is_first)
{
    /* Python's wheels add a hash to these names. */
    static const char *const names[] = {"libgomp", "libomp.", "libomp-", "libiomp5"};
    const char *slash = object->dlpi_name ? strrchr(object->dlpi_name, '/') : NULL;

    (void)size;
    if (*(bool *)is_first && object->dlpi_adds == loads_seen)
        return -1;
    *(bool *)is_first = false;
    loads_seen = object->dlpi_adds;
    for (size_t i = 0; slash && i < STW_COUNT(names); i++)
        if (strncmp(slash + 1, names[i], strlen(names[i])) == 0)
            return snprintf(path, sizeof path, "%s", object->dlpi_name) > 0;
    return 0;
}

/* A runtime that came with dlopen() is out of the reach of the weak references. */
static bool find_loaded(struct stw_openmp_runtime *runtime)
{
    bool is_first = true;

    if (dl_iterate_phdr(find_path, &is_first) <= 0)
        return false;

    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);

#define LOOK_UP(result, name, parameters) &&stw_library_find(library, "omp_" #name, &runtime->name)
    if (library STW_OPENMP_FUNCTIONS(LOOK_UP))
        return true;
    dlerror();
    return false;
}

bool stw_os_find_openmp(struct stw_openmp_runtime *runtime)
{
    bool linked = true;

#define TAKE(result, name, parameters)                                                             \
    runtime->name = omp_##name;                                                                    \
    linked = linked && runtime->name;
    STW_OPENMP_FUNCTIONS(TAKE)
    return linked || find_loaded(runtime);
}
