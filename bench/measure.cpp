// stepwatch_measure beside Google Benchmark, each with its defaults, on the same functions.
#include <benchmark/benchmark.h>
#include <stepwatch.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "bench.h"

namespace
{
uint64_t seed = 1;

// A chain of dependent multiplications, which takes the same time however it is called.
template <int length> __attribute__((noinline)) void chain(void *)
{
    uint64_t value = seed;

#pragma GCC unroll 16
    for (int i = 0; i < length; i++) {
        value *= value | 1;
        __asm__ volatile("" : "+r"(value));
    }
    seed = value;
}

__attribute__((noinline)) void copy(void *)
{
    static char from[1 << 16], to[1 << 16];

    stepwatch_do_not_optimize(from);
    std::memcpy(to, from, sizeof to);
    stepwatch_do_not_optimize(to);
}

struct Silent : benchmark::BenchmarkReporter {
    double ns = 0;

    bool ReportContext(const Context &) override
    {
        return true;
    }
    void ReportRuns(const std::vector<Run> &runs) override
    {
        ns = runs[0].GetAdjustedRealTime();
    }
};

template <void (*function)(void *)> void compare(const char *name, bool has_target)
{
    const size_t rounds = 5;
    double ours[rounds], theirs[rounds], our_cost[rounds], their_cost[rounds];

    benchmark::ClearRegisteredBenchmarks();
    benchmark::RegisterBenchmark(name, [](benchmark::State &state) {
        for (auto _ : state)
            function(nullptr);
    });
    for (size_t i = 0; i < rounds; i++) {
        stepwatch_measurement result;
        Silent reporter;
        double start = bench_now_ns();

        benchmark::RunSpecifiedBenchmarks(&reporter);
        their_cost[i] = (bench_now_ns() - start) / 1e6;
        theirs[i] = reporter.ns;
        start = bench_now_ns();
        if (stepwatch_measure(name, function, nullptr, nullptr, &result) != 0)
            exit(EXIT_FAILURE);
        our_cost[i] = (bench_now_ns() - start) / 1e6;
        ours[i] = result.seconds * 1e9;
    }

    double our_ns = bench_median(ours, rounds), their_ns = bench_median(theirs, rounds);
    double our_ms = bench_median(our_cost, rounds), their_ms = bench_median(their_cost, rounds);

    bench_print(name, their_ns, "ns", 1, 0);
    printf("  %-50s %9.2f ns  %6.2f x", "  stepwatch_measure reads", our_ns, our_ns / their_ns);
    if (has_target)
        printf("   within 10%% or 0.3 ns  %s",
               std::fabs(our_ns - their_ns) <= std::fmax(0.3, their_ns / 10) ? "met" : "MISSED");
    putchar('\n');
    bench_print("  and takes, against Google Benchmark's time", our_ms, "ms", our_ms / their_ms,
                has_target ? 0.1 : 0);
}
} // namespace

int main(int argc, char **argv)
{
    benchmark::Initialize(&argc, argv);
    compare<chain<2>>("2 multiplications, by Google Benchmark", true);
    compare<chain<100>>("100 multiplications, by Google Benchmark", false);
    compare<copy>("a copy of 64 KiB, by Google Benchmark", false);
}
