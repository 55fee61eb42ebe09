/* An MPI program whose higher ranks work longer. With an argument, that rank aborts the job. */
/* lint: -isystem /usr/include/x86_64-linux-gnu/mpi */
#include <mpi.h>
#include <stdlib.h>
#include <time.h>

#include <stepwatch.h>

int main(int argc, char **argv)
{
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i <= rank; i++) {
        STEPWATCH_SCOPE("work");
        nanosleep(&(struct timespec){0, 20000000}, NULL);
    }
    stepwatch_begin("wait");
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 1 && strtol(argv[1], NULL, 10) == rank)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
    stepwatch_end("wait");
    return MPI_Finalize();
}
