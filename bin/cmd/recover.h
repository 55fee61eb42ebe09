/* stepwatch report --recover */
#ifndef STW_RECOVER_H
#define STW_RECOVER_H

#include "format/output.h"

/* Puts what a recovery must know of a run that is about to start: its command and its outputs. */
void recover_put_plan(struct stw_buffer *plan, const struct stw_report *report,
                      const struct outputs *outputs);

/* Writes the report of each run whose stepwatch was killed: to `outputs` if they name a file or a
 * format, and else where the run would have. Clears them, and returns the exit status. */
int recover_all(struct outputs *outputs);

#endif
