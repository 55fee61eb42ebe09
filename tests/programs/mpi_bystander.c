/* What --mpi must not disturb, with no real MPI. It is one of these, by the macro that is defined:
 * LIBRARY, an MPI whose MPI_Barrier() returns that number; TOOL, a profiling layer that adds 100;
 * CALLER, a program or plugin that prints what two barriers return; or else a program that says
 * whether it finds MPI, and then runs each plugin that is named. */
#include <dlfcn.h>
#include <stdio.h>

int MPI_Barrier(int communicator);
int PMPI_Barrier(int communicator);

#ifdef LIBRARY
int PMPI_Barrier(int communicator)
{
    return LIBRARY + communicator;
}
#pragma weak MPI_Barrier = PMPI_Barrier
#endif

#ifdef TOOL
int MPI_Barrier(int communicator)
{
    return 100 + PMPI_Barrier(communicator);
}
#endif

#ifdef CALLER
int main(void)
{
    return printf("%d\n", MPI_Barrier(0) + MPI_Barrier(0)) < 0;
}
#elif !defined LIBRARY && !defined TOOL
#pragma weak MPI_Barrier
#pragma weak PMPI_Barrier

static int (*volatile in_data)(int) = PMPI_Barrier;
static int seen_early;

__attribute__((constructor)) static void look_early(void)
{
    seen_early = MPI_Barrier != NULL;
}

int main(int argc, char **argv)
{
    printf("%d %d %d\n", seen_early, in_data != NULL, dlsym(RTLD_DEFAULT, "MPI_Barrier") != NULL);
    for (int i = 1; i < argc; i++) {
        int (*run)(void);

        *(void **)&run = dlsym(dlopen(argv[i], RTLD_NOW | RTLD_LOCAL), "main");
        run();
    }
    return 0;
}
#endif
