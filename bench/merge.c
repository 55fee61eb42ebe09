/* For merge.sh: a rank's work, copies of real reports as further ranks, and jansson by itself. */
#include <jansson.h>
#include <stepwatch.h>
#include <string.h>

#include "bench.h"

static char text[64 << 20];

/* Regions in groups of ten, with calls of uneven length that fill a histogram. */
static int work(long regions, long calls)
{
    uint64_t random = (uint64_t)bench_now_ns();
    char name[40];

    for (long i = 0; i < regions * calls; i++) {
        snprintf(name, sizeof name, i % 10 ? "kernel_%ld" : "phase_%ld", i % regions);
        stepwatch_begin(name);
        random = random * UINT64_C(6364136223846793005) + 1;
        bench_floor(20 + (long)(random >> 59));
        if (i % 10)
            stepwatch_end(NULL);
        if (i % 10 == 9)
            stepwatch_end(NULL);
    }
    return 0;
}

static size_t load(const char *path)
{
    FILE *file = fopen(path, "rb");

    if (!file)
        exit(EXIT_FAILURE);

    size_t size = fread(text, 1, sizeof text - 1, file);

    text[size] = '\0';
    fclose(file);
    return size;
}

static int parse(char **paths)
{
    for (; *paths; paths++) {
        json_t *report = json_loadb(text, load(*paths), 0, NULL);

        if (!report)
            return EXIT_FAILURE;
        json_decref(report);
    }
    return 0;
}

/* Writes RANKS/RANK.json for each rank, from the models in turn. */
static int multiply(long ranks, char **models, long count)
{
    for (long rank = 0; rank < ranks; rank++) {
        char path[64];

        load(models[rank % count]);
        snprintf(path, sizeof path, "%ld/%ld.json", ranks, rank);

        const char *rest = strstr(text, "\"wall_ns\"");
        FILE *file = rest ? fopen(path, "wb") : NULL;

        if (!file)
            return EXIT_FAILURE;
        fprintf(file, "%.*s\"rank\": %ld, \"ranks\": %ld, %s", (int)(rest - text), text, rank,
                ranks, rest);
        if (fclose(file) != 0)
            return EXIT_FAILURE;
    }
    return 0;
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "work") == 0)
        return work(strtol(argv[2], NULL, 10), strtol(argv[3], NULL, 10));
    if (argc > 3 && strcmp(argv[1], "multiply") == 0)
        return multiply(strtol(argv[2], NULL, 10), argv + 3, argc - 3);
    return argc > 2 ? parse(argv + 2) : EXIT_FAILURE;
}
