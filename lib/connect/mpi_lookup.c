#include "config.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "connect/mpi_lookup.h"
#include "os/loader.h"

/* An MPI that came with a plugin, as with Python's mpi4py, is seen only by that plugin. Another
 * plugin may have another MPI, so the definition is remembered for each calling instruction. */
struct stw_mpi_binding {
    struct stw_mpi_binding *older;
    const void *caller;
    stw_function *next;
};

/* Looks in a loaded object and its dependencies. One that has the function stays loaded. */
static stw_function *find_through(const char *path, const char *name)
{
    void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    stw_function *found = NULL;

    if (object && !stw_library_find(object, name, &found))
        dlclose(object);
    return found;
}

struct nth_object {
    size_t to_skip;
    char *path;
};

static int copy_path(struct dl_phdr_info *object, size_t size, void *context)
{
    struct nth_object *nth = context;

    (void)size;
    if (nth->to_skip--)
        return 0;
    nth->path = strdup(object->dlpi_name);
    return 1;
}

/* For a caller that relies on the dependencies of whatever loaded it, or that a tail call hides.
 * dlopen() within dl_iterate_phdr() could deadlock, so each object takes a walk of its own. */
static stw_function *find_anywhere(const char *name)
{
    stw_function *found = NULL;

    for (size_t i = 0; !found; i++) {
        struct nth_object nth = {i, NULL};

        dl_iterate_phdr(copy_path, &nth);
        if (!nth.path)
            break;
        found = find_through(nth.path, name);
        free(nth.path);
    }
    return found;
}

static void remember(struct stw_mpi_symbol *symbol, const void *caller, stw_function *next)
{
    struct stw_mpi_binding *binding = malloc(sizeof *binding);

    if (!binding)
        return;
    *binding = (struct stw_mpi_binding){symbol->bindings, caller, next};
    while (!atomic_compare_exchange_weak(&symbol->bindings, &binding->older, binding))
        continue;
}

stw_function *stw_mpi_lookup(struct stw_mpi_symbol *symbol, const void *caller)
{
    stw_function *next = NULL;
    Dl_info object;

    for (const struct stw_mpi_binding *known = symbol->bindings; known; known = known->older)
        if (known->caller == caller)
            return known->next;
    if (stw_library_find(RTLD_NEXT, symbol->name, &next)) {
        symbol->next = next;
        return next;
    }
    if (dladdr(caller, &object))
        next = find_through(object.dli_fname, symbol->name);
    if (!next)
        next = find_anywhere(symbol->name);
    if (!next) {
        dprintf(STDERR_FILENO, "stepwatch: --mpi: undefined symbol: %s\n", symbol->name);
        _exit(127);
    }
    dlerror();
    remember(symbol, caller, next);
    return next;
}
