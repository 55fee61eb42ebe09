/* What --mpi adds to a call. Each case calls MPI as a program does; its twin calls the library's
 * own function, which dlsym() finds past the module. */
/* lint: -isystem /usr/include/x86_64-linux-gnu/mpi */
#include <dlfcn.h>
#include <mpi.h>

#include "bench.h"

static __typeof__(MPI_Test) *bare_test;
static __typeof__(MPI_Wait) *bare_wait;
static __typeof__(MPI_Irecv) *bare_irecv;
static __typeof__(MPI_Send) *bare_send;

static void poll_with(long repeats, __typeof__(MPI_Test) *test)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int done;

    for (long i = 0; i < repeats; i++)
        test(&request, &done, MPI_STATUS_IGNORE);
}

static void message_with(long repeats, __typeof__(MPI_Irecv) *irecv, __typeof__(MPI_Send) *send,
                         __typeof__(MPI_Wait) *wait)
{
    MPI_Request request;
    int sent = 0, got;

    for (long i = 0; i < repeats; i += 3) {
        irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
        send(&sent, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
        wait(&request, MPI_STATUS_IGNORE);
    }
}

static void timed_poll(long repeats)
{
    poll_with(repeats, MPI_Test);
}

static void bare_poll(long repeats)
{
    poll_with(repeats, bare_test);
}

static void timed_message(long repeats)
{
    message_with(repeats, MPI_Irecv, MPI_Send, MPI_Wait);
}

static void bare_message(long repeats)
{
    message_with(repeats, bare_irecv, bare_send, bare_wait);
}

int main(void)
{
    static const struct bench_case cases[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"added to MPI_Test", timed_poll, 1.5},
        {"", bare_poll, 0},
        {"added to each of MPI_Irecv, MPI_Send and MPI_Wait", timed_message, 1.5},
        {"", bare_message, 0},
    };
    double ns[sizeof cases / sizeof *cases];

    *(void **)&bare_test = dlsym(RTLD_DEFAULT, "MPI_Test");
    *(void **)&bare_wait = dlsym(RTLD_DEFAULT, "MPI_Wait");
    *(void **)&bare_irecv = dlsym(RTLD_DEFAULT, "MPI_Irecv");
    *(void **)&bare_send = dlsym(RTLD_DEFAULT, "MPI_Send");
    MPI_Init(NULL, NULL);
    bench_measure(cases, sizeof ns / sizeof *ns, 150000, ns);
    bench_print(cases[0].name, ns[0], "ns", 1, 0);
    for (size_t i = 1; i < sizeof ns / sizeof *ns; i += 2)
        bench_print(cases[i].name, ns[i] - ns[i + 1], "ns", (ns[i] - ns[i + 1]) / ns[0],
                    cases[i].target);
    return MPI_Finalize();
}
