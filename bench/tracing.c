/* The cost of the region calls while each call is kept for a timeline. */
#include <stepwatch.h>

#include "bench.h"

static void flat(long repeats)
{
    for (long i = 0; i < repeats; i++) {
        stepwatch_begin("assemble");
        stepwatch_end("assemble");
    }
}

static void nested(long repeats)
{
    for (long i = 0; i < repeats; i += 2) {
        STEPWATCH_SCOPE("frame");
        STEPWATCH_SCOPE("physics");
    }
}

int main(void)
{
    static const struct bench_case cases[] = {
        {"floor: two bare counter reads", bench_floor, 0},
        {"begin + end, traced", flat, 1.5},
        {"nested scopes, traced", nested, 1.5},
    };

    /* Rounds this long each pay for the ledger's growth, so that the median includes it. */
    bench_run(cases, sizeof cases / sizeof *cases, 100000);
    return EXIT_SUCCESS;
}
