/* The cost of a region in a program that has an OpenMP runtime, with every core recording. */
#include <stepwatch.h>

#include "bench.h"

static void flat(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        STEPWATCH_SCOPE("kernel");
    }
}

static void team_floor(long repeats)
{
#pragma omp parallel
    bench_floor(repeats);
}

static void team(long repeats)
{
    STEPWATCH_SCOPE("solve");
#pragma omp parallel
    flat(repeats);
}

int main(void)
{
    static const struct bench_case cases[] = {
        {"floor: two bare counter reads, in every thread", team_floor, 0},
        {"scope, in every thread of a team", team, 1.2},
        {"scope, outside a parallel section", flat, 1.2},
    };

    bench_run(cases, sizeof cases / sizeof *cases, 1000000);
    return EXIT_SUCCESS;
}
