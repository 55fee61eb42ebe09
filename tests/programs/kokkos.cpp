// A Kokkos program. Prints its results and how often Kokkos waited for its devices. -DLINKED adds
// libstepwatch's regions.
#include <cstdio>

#include <Kokkos_Core.hpp>

#ifndef LINKED
#define STEPWATCH_DISABLE
#endif
#include <stepwatch.h>

static int fences;

#if KOKKOS_VERSION < 30500
// Takes the place of the library's own.
void Kokkos::fence()
{
    fences++;
}
#endif

int main(int argc, char **argv)
{
    const Kokkos::ScopeGuard guard(argc, argv);
    long sum = 0;

    STEPWATCH_SCOPE("linked");
    Kokkos::Profiling::pushRegion("solve");
    for (int round = 0; round < 3; round++)
        Kokkos::parallel_for("fill", 1000, [](int) {});
    Kokkos::parallel_reduce(
        "sum", 1000, [](int i, long &part) { part += i; }, sum);
    Kokkos::parallel_scan("prefix", 1, [](int, long &part, bool) {
        STEPWATCH_SCOPE("body");
        part++;
    });
    Kokkos::Profiling::popRegion();
    std::printf("sum %ld, fences %d\n", sum, fences);
}
