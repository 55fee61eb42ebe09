/* The module that `stepwatch --mpi` preloads.
 *
 * It defines MPI's C functions under both their MPI_ and PMPI_ names, and passes each call on to
 * the definition that the caller would have had without it. The Fortran bindings and a program's
 * own profiling layer all end in one of the two. Only a thread's outermost call is timed.
 *
 * Every process of the command loads the module, so it must not make one think that MPI is there.
 * Its symbols have a version that is not the default one, which hides them from dlsym(), and it
 * takes back the weak references that the loader bound to them (mpi_weak.c). */
#include "config.h"

#include <errno.h>
#include <pthread.h>

#include "connect/module.h"
#include "connect/mpi_lookup.h"

static void *begin_nothing(const char *name)
{
    (void)name;
    return NULL;
}

static void end_nothing(void *scope)
{
    (void)scope;
}

static struct stw_bridge recorder = {.begin_mpi = begin_nothing, .end_scope = end_nothing};

/* A preloaded library can use the fastest model of thread-local storage. */
static _Thread_local bool in_mpi __attribute__((tls_model("initial-exec")));

static void find_recorder(void)
{
    const struct stw_bridge *bridge = stw_find_bridge();

    if (bridge)
        recorder = *bridge;
}

STW_NOINLINE static stw_function *prepare(struct stw_mpi_symbol *symbol, const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved = errno;

    pthread_once(&once, find_recorder);

    stw_function *next = stw_mpi_lookup(symbol, caller);

    errno = saved;
    return next;
}

/* Handles are integers in MPICH and pointers in Open MPI. But every argument is one or the other,
 * and on 64-bit Linux takes one register or stack slot, so it can be passed on as a word. */
#define WORDS_1(f) f(a1)
#define WORDS_2(f) WORDS_1(f), f(a2)
#define WORDS_3(f) WORDS_2(f), f(a3)
#define WORDS_4(f) WORDS_3(f), f(a4)
#define WORDS_5(f) WORDS_4(f), f(a5)
#define WORDS_6(f) WORDS_5(f), f(a6)
#define WORDS_7(f) WORDS_6(f), f(a7)
#define WORDS_8(f) WORDS_7(f), f(a8)
#define WORDS_9(f) WORDS_8(f), f(a9)
#define WORDS_10(f) WORDS_9(f), f(a10)
#define WORDS_11(f) WORDS_10(f), f(a11)
#define WORDS_12(f) WORDS_11(f), f(a12)
#define WORDS_13(f) WORDS_12(f), f(a13)

#define PARAMETER(name) uintptr_t name
#define ARGUMENT(name) name

/* MPI_Finalize() has no arguments, and ignores the one word that it is passed. */
#define WORDS_0 WORDS_1

/* Times a call with `count` arguments. The symbol comes last, so that they stay where they are. */
#define DEFINE_TIMED_CALL(count)                                                                   \
    STW_NOINLINE static int timed_call_##count(WORDS_##count(PARAMETER),                           \
                                               struct stw_mpi_symbol *symbol, const void *caller)  \
    {                                                                                              \
        stw_function *known = symbol->next;                                                        \
        int (*next)(WORDS_##count(PARAMETER)) = (int (*)(WORDS_##count(PARAMETER)))(               \
            STW_LIKELY(known) ? known : prepare(symbol, caller));                                  \
                                                                                                   \
        if (in_mpi)                                                                                \
            return next(WORDS_##count(ARGUMENT));                                                  \
        in_mpi = true;                                                                             \
                                                                                                   \
        void *scope = recorder.begin_mpi(symbol->row);                                             \
        int result = next(WORDS_##count(ARGUMENT));                                                \
                                                                                                   \
        recorder.end_scope(scope);                                                                 \
        in_mpi = false;                                                                            \
        return result;                                                                             \
    }

DEFINE_TIMED_CALL(0)
DEFINE_TIMED_CALL(1)
DEFINE_TIMED_CALL(2)
DEFINE_TIMED_CALL(3)
DEFINE_TIMED_CALL(4)
DEFINE_TIMED_CALL(5)
DEFINE_TIMED_CALL(6)
DEFINE_TIMED_CALL(7)
DEFINE_TIMED_CALL(8)
DEFINE_TIMED_CALL(9)
DEFINE_TIMED_CALL(10)
DEFINE_TIMED_CALL(11)
DEFINE_TIMED_CALL(12)
DEFINE_TIMED_CALL(13)

#define DEFINE_SYMBOL(symbol_name, row_name, count)                                                \
    STW_ENTRY_POINT int timed_##symbol_name(WORDS_##count(PARAMETER));                             \
    int timed_##symbol_name(WORDS_##count(PARAMETER))                                              \
    {                                                                                              \
        static struct stw_mpi_symbol symbol = {.row = (row_name), .name = #symbol_name};           \
                                                                                                   \
        return timed_call_##count(WORDS_##count(ARGUMENT), &symbol, __builtin_return_address(0));  \
    }                                                                                              \
    __asm__(".symver timed_" #symbol_name ", " #symbol_name "@STEPWATCH_MPI");

#define PLAIN(name, count)                                                                         \
    DEFINE_SYMBOL(MPI_##name, "MPI_" #name, count)                                                 \
    DEFINE_SYMBOL(PMPI_##name, "MPI_" #name, count)

#define COUNTED(name, count)                                                                       \
    PLAIN(name, count)                                                                             \
    DEFINE_SYMBOL(MPI_##name##_c, "MPI_" #name, count)                                             \
    DEFINE_SYMBOL(PMPI_##name##_c, "MPI_" #name, count)

#include "connect/mpi_functions.def"

/* AddressSanitizer refuses to start behind a preloaded library, which might replace malloc(). This
 * is for programs that are given an ASAN_OPTIONS of their own, in place of stepwatch's. */
STW_ENTRY_POINT const char *asan_defaults(void) __asm__("__asan_default_options");

const char *asan_defaults(void)
{
    return "verify_asan_link_order=0";
}
