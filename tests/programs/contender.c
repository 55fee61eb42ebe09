/* contender SLEEP_MS MEBIBYTES: a program with regions, for `stepwatch bench` to compare.
 * contender measure: one that measures a function. */
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <stepwatch.h>

static void touch(void *memory)
{
    stepwatch_do_not_optimize(memory);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return stepwatch_measure(
            "touch", touch, argv,
            &(stepwatch_measure_options){.calls = 5000, .work = 3, .unit = "rows"}, NULL);

    size_t size = strtoul(argv[2], NULL, 10) << 20;

    stepwatch_begin("solve");
    stepwatch_step("wait");
    nanosleep(&(struct timespec){0, strtol(argv[1], NULL, 10) * 1000000}, NULL);
    stepwatch_step(NULL);
    stepwatch_end("solve");
    if (size) {
        STEPWATCH_SCOPE("fill");
        char *memory = malloc(size);

        if (memory)
            touch(memset(memory, 1, size));
        free(memory);
    }
    return 0;
}
