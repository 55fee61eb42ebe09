/* The progress bar: a line on standard error, drawn only between runs. */
#ifndef STW_BENCH_PROGRESS_H
#define STW_BENCH_PROGRESS_H

#include "bench/stop.h"
#include "format/words.h"

struct progress {
    unsigned width; /* 0: there is no bar */
    enum time_unit unit;
    bool drawn;
    uint64_t next_ns;
};

/* Does nothing while the line is still fresh. */
void progress_show(struct progress *progress, const struct series *series);

void progress_say(struct progress *progress, const char *doing, const char *name);

void progress_erase(struct progress *progress);

#endif
