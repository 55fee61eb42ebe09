/* The cost of the region and timer calls. With the argument "off" it expects regions to be off;
 * with "memory" it makes 100 million calls of 100 regions and prints the memory that took. */
#include <pthread.h>
#include <string.h>

#include <stepwatch.h>

#include "bench.h"

enum {
    NAMES = 1000,
    SHUFFLED = 65536
};

static char names[NAMES][32];
static unsigned short shuffled[SHUFFLED];

static void flat(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        stepwatch_begin("assemble");
        stepwatch_end("assemble");
    }
}

static void long_name(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        stepwatch_begin("solver::preconditioner::apply_incomplete_cholesky");
        stepwatch_end("solver::preconditioner::apply_incomplete_cholesky");
    }
}

static void scope(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        STEPWATCH_SCOPE("interpolate");
    }
}

static void nested(long repeats)
{
    for (long i = 0; i < repeats; i += 4) {
        stepwatch_begin("frame");
        stepwatch_begin("physics");
        stepwatch_begin("collide");
        stepwatch_begin("narrow phase");
        stepwatch_end("narrow phase");
        stepwatch_end("collide");
        stepwatch_end("physics");
        stepwatch_end("frame");
    }
}

static void siblings(long repeats)
{
    for (long i = 0; i < repeats; i += 2) {
        stepwatch_begin("encode");
        stepwatch_end("encode");
        stepwatch_begin("write");
        stepwatch_end("write");
    }
}

static void *flat_thread(void *repeats)
{
    flat(*(const long *)repeats);
    return NULL;
}

static void two_threads(long repeats)
{
    pthread_t other;

    if (pthread_create(&other, NULL, flat_thread, &repeats) != 0)
        exit(EXIT_FAILURE);
    flat(repeats);
    pthread_join(other, NULL);
}

static stepwatch_parent parent;

static void *under_thread(void *repeats)
{
    /* Read once: it shares a cache line with the other thread's busy stack. */
    long count = *(const long *)repeats;

    for (long i = 0; i < count; i++) {
        STEPWATCH_SCOPE_UNDER(parent, "task");
    }
    return NULL;
}

static void two_threads_under(long repeats)
{
    pthread_t other;

    STEPWATCH_SCOPE("pool");
    parent = stepwatch_current();
    if (pthread_create(&other, NULL, under_thread, &repeats) != 0)
        exit(EXIT_FAILURE);
    under_thread(&repeats);
    pthread_join(other, NULL);
}

static void span(long repeats)
{
    for (long i = 0; i < repeats; i++)
        stepwatch_span_end(stepwatch_span_begin("request"));
}

static void timer(long repeats)
{
    stepwatch_timer *clock = stepwatch_timer_new(NULL);

    for (long i = 0; i < repeats; i++) {
        stepwatch_timer_resume(clock);
        stepwatch_timer_pause(clock);
    }
    stepwatch_timer_free(clock);
}

static void among(long repeats, size_t count)
{
    for (long done = 0; done < repeats; done += (long)count) {
        for (size_t i = 0; i < count; i++) {
            stepwatch_begin(names[i]);
            stepwatch_end(names[i]);
        }
    }
}

static void many_names(long repeats)
{
    among(repeats, NAMES);
}

static void random_names(long repeats)
{
    STEPWATCH_SCOPE("random");
    for (long i = 0; i < repeats; i++) {
        stepwatch_begin(names[shuffled[i % SHUFFLED]]);
        stepwatch_end(names[shuffled[i % SHUFFLED]]);
    }
}

static void reused_buffer(long repeats)
{
    char name[sizeof *names];

    STEPWATCH_SCOPE("copied");
    for (long i = 0; i < repeats; i++) {
        memcpy(name, names[i % NAMES], sizeof name);
        stepwatch_begin(name);
        stepwatch_end(name);
    }
}

static void steps(long repeats)
{
    for (long i = 0; i < repeats; i += 4) {
        stepwatch_step("read");
        stepwatch_step("parse");
        stepwatch_step("check");
        stepwatch_step("emit");
    }
    stepwatch_step(NULL);
}

static void sampled(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        STEPWATCH_SCOPE_SAMPLED("hash lookup");
    }
}

static void sampled_long(long repeats)
{
    for (long i = 0; i < repeats; i += 2) {
        STEPWATCH_SCOPE_SAMPLED("mesh::element::evaluate_shape_functions");
        STEPWATCH_SCOPE_SAMPLED("dot");
    }
}

static double resident_kib(void)
{
    char line[128];
    double kib = 0;
    FILE *status = fopen("/proc/self/smaps_rollup", "r");

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "Rss:", 4) == 0)
            kib = strtod(line + 4, NULL);
    if (status)
        fclose(status);
    return kib;
}

int main(int argc, char **argv)
{
    static const struct bench_case on[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"begin + end", flat, 1.12},
        {"begin + end, a name of 49 bytes", long_name, 1.12},
        {"scope", scope, 1.12},
        {"nested four deep", nested, 1.12},
        {"alternating siblings", siblings, 1.12},
        {"two threads at once", two_threads, 1.12},
        {"two threads at once, under a parent", two_threads_under, 1.2},
        {"span", span, 2},
        {"timer resume + pause", timer, 1.12},
        {"among 1,000 run-time names, in turn", many_names, 1.30},
        {"among 1,000 run-time names, in random order", random_names, 1.50},
        {"among 1,000 run-time names, in one buffer", reused_buffer, 1.30},
        {"step", steps, 0.60},
        {"sampled scope", sampled, 0.25},
        {"sampled scopes, nested, names of 39 and 3 bytes", sampled_long, 0.25},
    };
    static const struct bench_case off[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"begin + end, regions off", flat, 0.05},
        {"scope, regions off", scope, 0.05},
    };
    const char *mode = argc > 1 ? argv[1] : "on";
    uint64_t random = 1;

    for (size_t i = 0; i < NAMES; i++)
        snprintf(names[i], sizeof names[i], "kernel_%zu", i);
    for (size_t i = 0; i < SHUFFLED; i++) {
        random = random * UINT64_C(6364136223846793005) + 1;
        shuffled[i] = (unsigned short)((random >> 33) % NAMES);
    }
    if (strcmp(mode, "memory") == 0) {
        resident_kib();

        double before = resident_kib();

        among(100000000, 100);

        double grown = resident_kib() - before;

        bench_print("memory, 100 million calls of 100 regions", grown, "KiB", grown / 1024, 1);
    } else if (strcmp(mode, "off") == 0) {
        bench_run(off, sizeof off / sizeof *off, 1000000);
    } else {
        bench_run(on, sizeof on / sizeof *on, 1000000);
    }
    return EXIT_SUCCESS;
}
