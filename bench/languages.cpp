// Regions and timers through the C++ and Fortran interfaces.
#include <stepwatch.hpp>

#include "bench.h"

extern "C" void fortran_regions(long repeats);
extern "C" void fortran_padded(long repeats);
extern "C" void fortran_steps(long repeats);
extern "C" void fortran_timer(long repeats);

static void scope(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        STEPWATCH_SCOPE("interpolate");
    }
}

static void sampled(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        STEPWATCH_SCOPE_SAMPLED("lookup");
    }
}

static void timer(long repeats)
{
    stepwatch::timer clock;

    for (long i = 0; i < repeats; i++) {
        clock.resume();
        clock.pause();
    }
}

int main()
{
    static const bench_case cases[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"C++ scope", scope, 1.12},
        {"C++ sampled scope", sampled, 0.25},
        {"C++ timer resume + pause", timer, 1.12},
        {"Fortran begin + end", fortran_regions, 1.12},
        {"Fortran begin + end, a name padded to 80", fortran_padded, 1.12},
        {"Fortran step", fortran_steps, 0.60},
        {"Fortran timer resume + pause", fortran_timer, 1.12},
    };

    bench_run(cases, sizeof cases / sizeof *cases, 1000000);
}
