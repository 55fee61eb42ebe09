/* Leaves a ledger with most kinds of entry, for the fuzzer to start from. */
#include <stdlib.h>
#include <stepwatch.h>

int main(int argc, char **argv)
{
    for (int i = 0; i < 5; i++) {
        stepwatch_begin("solve");
        stepwatch_begin("solve");
        stepwatch_step("load");
        stepwatch_work(1024, "B");
        stepwatch_step("fft");
        {
            STEPWATCH_SCOPE_SAMPLED("hot");
        }
        stepwatch_end("solve");
        stepwatch_end("solve");
    }
    stepwatch_end("stray");
    stepwatch_begin("open");
    if (argc > 1 && argv[1][0] % 2)
        _Exit(EXIT_SUCCESS);
    return EXIT_SUCCESS;
}
