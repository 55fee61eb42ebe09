/* Regions around work that is still in flight when they end: what ordered reads cost, and how much
 * of the work lands in the right region. */
#include <stdbool.h>

#include <stepwatch.h>

#include "bench.h"

enum {
    CELLS = 1 << 25,
    DIVISIONS = 32
};

static uint32_t *next;
static volatile uint64_t sink;
static volatile double divisor = 1.0000001;
static double quotient = 1;
static long idle_mask;
static bool is_busy_before;

static inline uint64_t ordered_counter(void)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("lfence" : : : "memory");
#endif
    return bench_counter();
}

/* A chain of divisions, whose time never varies, so that the cost of the reads around it shows. */
__attribute__((noinline)) static void divide(void)
{
    double by = divisor;

    for (int i = 0; i < DIVISIONS; i++)
        quotient /= by;
    __asm__ volatile("" : : : "memory");
}

static inline void work_inside(long i)
{
    if (!(i & idle_mask))
        divide();
}

static inline void work_before(void)
{
    if (is_busy_before)
        divide();
}

static void work_alone(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        work_before();
        work_inside(i);
    }
}

static void ordered_reads(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        work_before();

        uint64_t first = ordered_counter();

        work_inside(i);

        uint64_t second = ordered_counter();

        __asm__ volatile("" : : "r"(first), "r"(second));
    }
}

static void region(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        work_before();
        stepwatch_begin("region");
        work_inside(i);
        stepwatch_end("region");
    }
}

static void scope(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        work_before();
        STEPWATCH_SCOPE("scope");
        work_inside(i);
    }
}

static void timer(long repeats)
{
    static stepwatch_timer *clock;

    clock = clock ? clock : stepwatch_timer_new(NULL);
    for (long i = 0; i < repeats; i++) {
        work_before();
        stepwatch_timer_resume(clock);
        work_inside(i);
        stepwatch_timer_pause(clock);
    }
}

/* What each case adds to the work, against what two ordered reads add. */
static void print_costs(void)
{
    static const struct bench_case cases[] = {
        {"the work alone", work_alone, 0},     {"two ordered reads", ordered_reads, 0},
        {"begin + end", region, 1.10},         {"scope", scope, 1.10},
        {"timer resume + pause", timer, 1.10},
    };
    enum {
        CASES = sizeof cases / sizeof *cases
    };
    double ns[CASES];

    bench_measure(cases, CASES, 200000, ns);
    for (size_t i = 1; i < CASES; i++)
        bench_print(cases[i].name, ns[i] - ns[0], "ns", (ns[i] - ns[0]) / (ns[1] - ns[0]),
                    cases[i].target);
}

__attribute__((noinline)) static uint32_t look_up(uint32_t at, int misses)
{
    while (misses--)
        at = next[at];
    return at;
}

static uint32_t at = 1;

static double share_by_stepwatch(int misses, long calls, double alone_ns)
{
    stepwatch_timer *lookups = stepwatch_timer_new(NULL);
    stepwatch_timer *additions = stepwatch_timer_new(NULL);

    for (long i = 0; i < calls; i++) {
        stepwatch_timer_resume(lookups);
        at = look_up(at, misses);
        stepwatch_timer_pause(lookups);
        stepwatch_timer_resume(additions);
        sink += at;
        stepwatch_timer_pause(additions);
    }

    double share = stepwatch_timer_elapsed(lookups) * 1e9 / alone_ns;

    stepwatch_timer_free(lookups);
    stepwatch_timer_free(additions);
    return share;
}

static double share_by_bare_reads(int misses, long calls, double alone_ns)
{
    uint64_t ticks = 0;
    uint64_t first = ordered_counter();
    double start_ns = bench_now_ns();

    for (long i = 0; i < calls; i++) {
        uint64_t before = bench_counter();

        at = look_up(at, misses);
        ticks += bench_counter() - before;
        sink += at;
    }
    return (double)ticks / (double)(ordered_counter() - first) * (bench_now_ns() - start_ns) /
           alone_ns;
}

/* The time read for a lookup, as a share of what it takes in a loop with no clock reads. */
static void print_shares(int misses)
{
    long calls = 1000000 / misses;
    double start_ns = bench_now_ns();

    for (long i = 0; i < calls; i++)
        at = look_up(at, misses);

    double alone_ns = bench_now_ns() - start_ns;

    printf("  a lookup of %2d cache misses, %4.0f ns: stepwatch reads %3.0f%% of it,", misses,
           alone_ns / (double)calls, 100 * share_by_stepwatch(misses, calls, alone_ns));
    printf(" bare reads %3.0f%%\n", 100 * share_by_bare_reads(misses, calls, alone_ns));
}

int main(void)
{
    puts("  ordered, with work in flight at the end of every call:");
    print_costs();
    puts("  and of one call in 8, the others being empty:");
    idle_mask = 7;
    print_costs();
    puts("  and at both the begin and the end of every call:");
    idle_mask = 0;
    is_busy_before = true;
    print_costs();
    next = malloc(CELLS * sizeof *next);
    if (!next)
        return EXIT_FAILURE;
    for (uint32_t i = 0; i < CELLS; i++)
        next[i] = (i * 69069U + 12345U) % CELLS;
    for (int misses = 1; misses <= 27; misses *= 3)
        print_shares(misses);
    free(next);
    return EXIT_SUCCESS;
}
