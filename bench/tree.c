/* tree REGIONS FAN: three calls each of that many regions, each with up to FAN children. */
#include <stdio.h>
#include <stdlib.h>

#include <stepwatch.h>

static void visit(long parent, long regions, long fan)
{
    for (long i = parent * fan + 1; i <= parent * fan + fan && i <= regions; i++) {
        char name[48];

        snprintf(name, sizeof name, "mesh::refine_patch_%ld", i);
        stepwatch_begin(name);
        if (i <= regions / fan)
            visit(i, regions, fan);
        stepwatch_end(name);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return EXIT_FAILURE;
    for (int round = 0; round < 3; round++)
        visit(0, strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
    return EXIT_SUCCESS;
}
