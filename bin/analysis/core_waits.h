/* The time that a figure lost to other work on the machine: its wait for a core. The activity does
 * not count as such the time in which a command's own threads kept all its cores busy. */
#ifndef STW_CORE_WAITS_H
#define STW_CORE_WAITS_H

#include "analysis/metric.h"

/* From 0 to 1; 0 for a figure that such waits do not add to. NaN if it was not measured. */
double core_wait_share(const struct metric *metric, const struct stw_run *run);

/* In nanoseconds, over the runs that count. NaN if most of them lack it. */
double median_core_wait(const struct metric *metric, const struct stw_result *result);

#endif
