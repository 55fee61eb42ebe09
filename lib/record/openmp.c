#include "config.h"

#include <errno.h>
#include <stdlib.h>

#include "record/bridge.h"
#include "record/openmp.h"

/* The values that GCC's and LLVM's omp.h give these. */
enum {
    DEFAULT_MEM_SPACE = 0,
    DEFAULT_MEM_ALLOC = 1,
};

struct stw_openmp_runtime stw_openmp;
atomic_bool stw_openmp_found;

static struct stw_host *_Atomic hosts;
static const struct stw_host no_host;

void stw_openmp_look(void)
{
    static atomic_flag looking = ATOMIC_FLAG_INIT;

    /* In a forked child the loader's lock may be held for good. */
    if (stw_has_openmp() || stw_forks || atomic_flag_test_and_set(&looking))
        return;

    int saved = errno;

    if (!stw_has_openmp() && stw_os_find_openmp(&stw_openmp)) {
        stw_openmp_found = true;
        stw_generation_use_openmp();
    }
    atomic_flag_clear(&looking);
    errno = saved;
}

/* A leak checker does not look into the recorder's own mappings, and would take the allocator for
 * lost and fail the program. So a list on the heap holds it too. */
static void keep_reachable(uintptr_t tag)
{
    static struct kept_tag {
        struct kept_tag *next;
        uintptr_t tag;
    } * _Atomic kept;
    struct kept_tag *entry = malloc(sizeof *entry);

    if (entry) {
        entry->tag = tag;
        entry->next = atomic_exchange(&kept, entry);
    }
}

/* A program that has chosen an allocator of its own keeps it. */
static void set_tag(struct stw_host *host)
{
    uintptr_t present = stw_openmp.get_default_allocator();

    /* A forked child takes over the tag that it had in its parent. */
    for (const struct stw_host *old = hosts; old && !host->tag; old = old->next)
        present = old->tag == present ? DEFAULT_MEM_ALLOC : present;
    if (present != DEFAULT_MEM_ALLOC)
        return;
    if (!host->tag) {
        host->tag = stw_openmp.init_allocator(DEFAULT_MEM_SPACE, 0, NULL);
        keep_reachable(host->tag);
        host->next = hosts;
        while (host->tag && !atomic_compare_exchange_weak(&hosts, &host->next, host))
            continue;
    }
    if (host->tag)
        stw_openmp.set_default_allocator(host->tag);
}

/* A host has the number 0 in every team that it is in. */
static void find_role(void)
{
    if (stw_here.is_host || stw_here.host)
        return;

    int saved = errno;
    int level = stw_openmp.get_level();

    while (level && !stw_openmp.get_ancestor_thread_num(level))
        level--;
    stw_here.is_host = !level;
    stw_here.host = level ? &no_host : NULL;
    errno = saved;
}

struct stw_node *stw_openmp_target(void)
{
    if (!stw_has_openmp())
        return NULL;
    find_role();
    if (stw_here.is_host)
        return NULL;

    const struct stw_host *host = hosts;

    stw_here.tag = stw_openmp.get_default_allocator();
    stw_here.level = stw_openmp.get_active_level();
    stw_here.may_nest = stw_here.level > 1 || stw_openmp.get_max_active_levels() > 1;
    while (host && host->tag != stw_here.tag)
        host = host->next;
    stw_here.host = host && stw_here.level == 1 ? host : &no_host;
    return atomic_load_explicit(&stw_here.host->serial, memory_order_acquire);
}

void stw_openmp_opened(struct stw_node *node)
{
    if (!stw_has_openmp())
        return;
    find_role();
    if (!stw_here.is_host || stw_openmp.get_active_level())
        return;
    /* A tag that is set in a section of one thread lasts only as long as that. */
    if (!stw_here.serial && stw_openmp.get_level())
        return;
    if (!stw_here.serial) {
        int saved = errno;

        set_tag(&stw_here.thread->host);
        errno = saved;
    }
    stw_set_serial(node);
}
