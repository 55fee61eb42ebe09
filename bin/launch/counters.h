/* Hardware counters of a command and all its descendants, in user space. A set of counters has bit
 * `1 << counter` for each. */
#ifndef STW_COUNTERS_H
#define STW_COUNTERS_H

#include "model/model.h"

enum {
    ALL_COUNTERS = (1 << STW_COUNTERS) - 1
};

struct counter {
    int fd;
    int error; /* the errno for which it could not be opened or read */
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns; /* less than enabled_ns if it had to take turns with other counters */
};

struct counters {
    unsigned wanted;
    struct counter each[STW_COUNTERS];
};

/* Call this in the command's parent, before the command is started. Counting begins at exec. */
void counters_start(struct counters *counters, unsigned wanted);

/* Reads and closes them. */
void counters_stop(struct counters *counters);

/* Adds the counts to the run, and a note for each that is missing. */
void counters_store(const struct counters *counters, struct stw_run *run);

/* Those of the wanted ones that this machine gives. */
unsigned counters_available(unsigned wanted);

/* Fails with the reason unless the machine gives at least one of them. */
void counters_require(unsigned wanted);

/* linux/counters.c or generic/counters.c implements the rest. */

void counter_open(struct counter *counter, enum stw_counter which);
void counter_close(struct counter *counter);

/* What an error of those two means. */
const char *counter_explain(int error);

#endif
