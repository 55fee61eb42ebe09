/* Whether the commands' set-ups can all be in force at once, as rounds need. */
#ifndef STW_BENCH_SETUPS_H
#define STW_BENCH_SETUPS_H

#include "bench/plan.h"

/* Call it once they have run. Returns a command whose set-up another may have undone, or NULL.
 * Set-ups that differ are taken to do so, unless each has a file of its own: one that exists, that
 * it and its command name, and that no other set-up does. */
const struct contender *find_overwritten_setup(const struct plan *plan);

#endif
