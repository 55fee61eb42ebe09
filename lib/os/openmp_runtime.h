/* Finding the OpenMP runtime that the process has loaded, with no need to link one. */
#ifndef STW_OPENMP_RUNTIME_H
#define STW_OPENMP_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

/* The functions of OpenMP 5.0 whose names are these after "omp_". */
#define STW_OPENMP_FUNCTIONS(F)                                                                    \
    F(int, get_level, (void))                                                                      \
    F(int, get_active_level, (void))                                                               \
    F(int, get_max_active_levels, (void))                                                          \
    F(int, get_ancestor_thread_num, (int level))                                                   \
    F(uintptr_t, init_allocator, (uintptr_t space, int trait_count, const void *traits))           \
    F(uintptr_t, get_default_allocator, (void))                                                    \
    F(void, set_default_allocator, (uintptr_t allocator))

struct stw_openmp_runtime {
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define STW_OPENMP_MEMBER(result, name, parameters) result(*name) parameters;
    STW_OPENMP_FUNCTIONS(STW_OPENMP_MEMBER)
};

/* False if there is none. It is quick to ask again while nothing new has been loaded. One thread at
 * a time may call it. */
bool stw_os_find_openmp(struct stw_openmp_runtime *runtime);

#endif
