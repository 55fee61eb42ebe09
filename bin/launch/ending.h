/* What the end of a command means for its run, and for stepwatch's own exit status. */
#ifndef STW_ENDING_H
#define STW_ENDING_H

#include "model/model.h"

/* Says why the command could not be started, and returns the status for that. */
int refuse_command(const char *word, int error, bool may_be_subcommand);

/* As a shell gives it, or EXIT_TIMED_OUT. */
int status_of_run(const struct stw_run *run);

/* Whether a call of this region is open, and none of a region inside it. */
bool is_innermost_open(const struct stw_row *region);

/* Notes in the run which regions are open in a copy of it so far. */
void note_open_at_timeout(struct stw_run *run, const struct stw_run *so_far);

#endif
