/* The exit status that stands for the way in which a command ended. */
#ifndef STW_STATUS_H
#define STW_STATUS_H

#include "model/model.h"

/* Says why the command could not be started, and returns the status for that. */
int refuse_command(const char *word, int error);

/* As a shell gives it, or EXIT_TIMED_OUT. */
int status_of_run(const struct stw_run *run);

#endif
