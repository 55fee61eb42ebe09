/* The gate of `bench` and `compare`. It adds its checks to the report, which every format shows. */
#ifndef STW_GATE_H
#define STW_GATE_H

#include "analysis/gate_options.h"
#include "analysis/judge.h"

/* Checks each limit on the two results of each of the report's verdicts. `samples` has the runs
 * to judge by, and may be the report itself. Nothing is done if there is no limit. */
void gate_apply(const struct gate *gate, struct stw_report *report,
                const struct stw_report *samples, const struct compare_options *options);

/* Adds a check that keeps the gate from passing, for a reason that it cannot see itself. */
STW_PRINTF(3, 4)
void gate_cannot_judge(struct stw_report *report, const char *command, const char *format, ...);

/* Whether more runs could still put a figure of this candidate on the other side of its limit. */
bool gate_is_open(const struct gate *gate, const struct stw_report *report, size_t candidate,
                  const struct compare_options *options);

/* That of the report's worst check. */
enum stw_outcome gate_outcome(const struct stw_report *report);

#endif
