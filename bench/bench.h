/* What the benchmark programs share: cases timed in turn, and shown against the first. */
#ifndef BENCH_H
#define BENCH_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct bench_case {
    const char *name;
    void (*run)(long repeats);
    double target; /* the most that it may cost, in floors; 0 if there is none */
};

static inline double bench_now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline uint64_t bench_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return __builtin_ia32_rdtsc();
#else
    return (uint64_t)bench_now_ns();
#endif
}

/* Two bare reads of the counter. */
static inline void bench_floor(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        uint64_t first = bench_counter();
        uint64_t second = bench_counter();

        __asm__ volatile("" : : "r"(first), "r"(second));
    }
}

static inline int bench_order(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static inline double bench_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, bench_order);
    return values[count / 2];
}

static inline void bench_print(const char *name, double value, const char *unit, double ratio,
                               double target)
{
    printf("  %-50s %9.2f %-3s %6.2f x", name, value, unit, ratio);
    if (target > 0)
        printf("   target %.2f  %s", target, ratio < target + 0.005 ? "met" : "MISSED");
    putchar('\n');
}

enum {
    BENCH_MOST_CASES = 32
};

/* Each case's median time for one repeat, over rounds in which every case runs once. */
static inline void bench_measure(const struct bench_case *cases, size_t count, long repeats,
                                 double *medians)
{
    enum {
        ROUNDS = 21
    };
    static double ns[BENCH_MOST_CASES][ROUNDS];

    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < count && i < BENCH_MOST_CASES; i++) {
            double start = bench_now_ns();

            cases[i].run(repeats);
            ns[i][round] = (bench_now_ns() - start) / (double)repeats;
        }
    }
    for (size_t i = 0; i < count && i < BENCH_MOST_CASES; i++)
        medians[i] = bench_median(ns[i], ROUNDS);
}

/* Prints each case against the first. */
static inline void bench_run(const struct bench_case *cases, size_t count, long repeats)
{
    double ns[BENCH_MOST_CASES];

    bench_measure(cases, count, repeats, ns);
    for (size_t i = 0; i < count && i < BENCH_MOST_CASES; i++)
        bench_print(cases[i].name, ns[i], "ns", ns[i] / ns[0], cases[i].target);
}

#endif
