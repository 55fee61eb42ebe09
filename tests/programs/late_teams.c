/* Records a region, and only then loads an OpenMP runtime with the library of teams.c. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <stepwatch.h>

int main(int argc, char **argv)
{
    int (*run_case)(const char *);

    STEPWATCH_SCOPE("main");

    void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    void *function = library ? dlsym(library, "run_case") : NULL;

    memcpy(&run_case, &function, sizeof run_case);
    return function ? run_case(argv[2]) : EXIT_FAILURE;
}
