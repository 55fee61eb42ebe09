/* Two ranks make a known number of MPI calls of each family, and check what comes back. Rank 0
 * prints the nanoseconds that it waited for rank 1, by its own clock. */
/* lint: -isystem /usr/include/x86_64-linux-gnu/mpi */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

#include <stepwatch.h>

static int wrong;

static void exchange(int rank)
{
    STEPWATCH_SCOPE("exchange");
    MPI_Request request;
    MPI_Status status;
    int got = -1;

    for (int i = 0; i < 3; i++) {
        MPI_Irecv(&got, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD, &request);
        MPI_Send(&rank, 1, MPI_INT, 1 - rank, i, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Sendrecv(&rank, 1, MPI_INT, 1 - rank, 40 + rank, &got, 1, MPI_INT, 1 - rank, MPI_ANY_TAG,
                 MPI_COMM_WORLD, &status);
    wrong += got != 1 - rank || status.MPI_TAG != 41 - rank;
}

static void wait_for_other(int rank)
{
    /* A region may have a function's name. */
    STEPWATCH_SCOPE("MPI_Allreduce");
    int sum = 0;

    if (rank)
        nanosleep(&(struct timespec){0, 100000000}, NULL);

    double start = MPI_Wtime();

    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (!rank)
        printf("%.0f\n", (MPI_Wtime() - start) * 1e9);
    wrong += sum != 1;
}

static void one_sided(int rank)
{
    MPI_Win window;
    MPI_Request request;
    int *cell, old = -1;

    MPI_Win_allocate(64, sizeof *cell, MPI_INFO_NULL, MPI_COMM_WORLD, &cell, &window);
    *cell = 10 + rank;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Rget_accumulate(&rank, 1, MPI_INT, &old, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, MPI_SUM,
                        window, &request);
    MPI_Waitany(1, &request, &(int){0}, MPI_STATUS_IGNORE);
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
    wrong += old != 11 - rank;
}

/* The library makes collective calls of its own inside these. */
static void write_file(int rank)
{
    MPI_File file;

    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank, &"ab"[rank], 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(void)
{
    int rank;

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    exchange(rank);
    wait_for_other(rank);
    one_sided(rank);
    write_file(rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    wrong += MPI_Ssend(&rank, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) == MPI_SUCCESS;
    return MPI_Finalize() || wrong;
}
