/* Watching over one run from its start to its end, on POSIX systems. */
#ifndef STW_WATCH_H
#define STW_WATCH_H

#include "launch/posix/signals.h"
#include "observe/collect.h"
#include "observe/launcher.h"
#include "observe/processes.h"

struct launcher {
    struct keeper keeper;
    struct signals signals;
    struct collector collector;
    struct process_budget process_budget;
    bool measures; /* if not, it has no collector */
    bool swept;    /* it has removed what killed runs left behind */
};

/* As launcher_run(). */
int watch_run(struct launcher *launcher, const struct job *job, struct stw_run *run);

#endif
