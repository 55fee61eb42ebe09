/* Work that the processor has not finished when its region ends: in_flight MODE
 * Prints the time that the work truly took, in nanoseconds, where the mode knows it. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <stepwatch.h>

enum {
    CELLS = 1 << 24,
    CALLS = 40000
};

static uint32_t *next;
static uint32_t at = 1;
static volatile uint64_t sum;

static void fill(void)
{
    next = malloc(CELLS * sizeof *next);
    if (!next)
        abort();
    for (uint32_t i = 0; i < CELLS; i++)
        next[i] = (i * 69069U + 12345U) % CELLS;
}

/* Each load misses the cache, and needs the one before. */
__attribute__((noinline)) static void look_up(void)
{
    at = next[next[next[next[next[next[at]]]]]];
}

static void spin(uint64_t ns)
{
    for (uint64_t start = stepwatch_now_ns(); stepwatch_now_ns() - start < ns;)
        continue;
}

static void regions(void)
{
    for (int i = 0; i < CALLS; i++) {
        stepwatch_begin("lookup");
        look_up();
        stepwatch_end("lookup");
        STEPWATCH_SCOPE("add");
        sum += at;
    }
}

static void steps(void)
{
    for (int i = 0; i < CALLS; i++) {
        stepwatch_step("lookup");
        look_up();
        stepwatch_step("add");
        sum += at;
    }
}

/* The lookup belongs to the parent, and not to the region that follows it. */
static void parent(void)
{
    for (int i = 0; i < CALLS; i++) {
        STEPWATCH_SCOPE("lookup");
        look_up();
        STEPWATCH_SCOPE("add");
        sum += at;
    }
}

/* Enough empty calls to turn the fences off come first. */
static void late(void)
{
    for (int i = -CALLS / 2; i < CALLS; i++) {
        stepwatch_begin("lookup");
        if (i >= 0)
            look_up();
        stepwatch_end("lookup");
        STEPWATCH_SCOPE("add");
        sum += at;
    }
}

/* Prints how many laps gave the lookup most of the time. */
static void timers(void)
{
    stepwatch_timer *lookup = stepwatch_timer_new(NULL);
    stepwatch_timer *add = stepwatch_timer_new(NULL);
    int right = 0;

    for (int i = 0; i < CALLS; i++) {
        stepwatch_timer_start(lookup);
        look_up();
        stepwatch_timer_pause(lookup);
        stepwatch_timer_start(add);
        sum += at;
        stepwatch_timer_pause(add);
        right += stepwatch_timer_elapsed(lookup) > 4 * stepwatch_timer_elapsed(add);
    }
    printf("%d\n", right * 100 / CALLS);
    stepwatch_timer_free(lookup);
    stepwatch_timer_free(add);
}

/* Calls "sampled" `calls` times, of which those that `is_slow` picks take `slow_ns`. */
static void sample(long calls, int (*is_slow)(long call), uint64_t slow_ns)
{
    uint64_t total_ns = 0;

    for (long i = 0; i < calls; i++) {
        STEPWATCH_SCOPE_SAMPLED("sampled");

        if (is_slow(i)) {
            uint64_t start = stepwatch_now_ns();

            spin(slow_ns);
            total_ns += stepwatch_now_ns() - start;
        }
    }
    /* The same again outside it, which it must not be given. */
    spin(200000000);
    printf("%" PRIu64 "\n", total_ns);
}

static int is_late(long call)
{
    return call >= 400000;
}

static int is_rare(long call)
{
    return call % 20000 == 19999;
}

static int is_midway(long call)
{
    return call == 200000;
}

/* The lookups do not depend on one another, so many are in flight at once. */
static void overlap(void)
{
    uint64_t total = 0;
    uint64_t start = stepwatch_now_ns();

    for (uint32_t i = 0; stepwatch_now_ns() - start < 300000000;) {
        for (int k = 0; k < 4096; k++, i++) {
            STEPWATCH_SCOPE_SAMPLED("sampled");
            total += next[i * 2654435761U % CELLS];
        }
    }
    sum = total;
    printf("%" PRIu64 "\n", stepwatch_now_ns() - start);
    spin(200000000);
}

/* The region is looked at from outside, until there are too many newer ones. */
static void crowd_out(void)
{
    for (uint64_t start = stepwatch_now_ns(); stepwatch_now_ns() - start < 150000000;) {
        for (int i = 0; i < 100; i++) {
            STEPWATCH_SCOPE_SAMPLED("sampled");
        }
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    for (int i = 0; i < 1000; i++) {
        char name[16];

        snprintf(name, sizeof name, "%d", i);
        STEPWATCH_SCOPE_SAMPLED(name);
    }
    nanosleep(&(struct timespec){.tv_nsec = 400000000}, NULL);
    sample(400000, is_midway, 300000000);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } modes[] = {{"regions", regions}, {"steps", steps},   {"parent", parent},
                 {"late", late},       {"timers", timers}, {"overlap", overlap}};
    const char *mode = argc > 1 ? argv[1] : "";

    if (strcmp(mode, "slow-phase") == 0)
        sample(400000 + 400, is_late, 1000000);
    if (strcmp(mode, "rare-calls") == 0)
        sample(400000, is_rare, 20000000);
    if (strcmp(mode, "crowded-out") == 0)
        crowd_out();
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        if (strcmp(mode, modes[i].name) == 0) {
            fill();
            modes[i].run();
        }
    }
    return EXIT_SUCCESS;
}
