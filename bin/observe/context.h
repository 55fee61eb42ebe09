/* What is saved with a run so that it can be told from others: the user's labels, and the context
 * in which it ran. */
#ifndef STW_CONTEXT_H
#define STW_CONTEXT_H

#include "model/model.h"

/* Takes the value of --label, or fails. */
void labels_add(struct stw_pairs *labels, const char *text);

/* Gives a run that is about to begin its labels, context and load. `environment` has further
 * NAME=value settings of the command, and may be NULL. */
void context_record(struct stw_run *run, const struct stw_pairs *labels, char *const *environment);

/* One file for each operating system implements the rest. */

/* Sets those of "processor", "cores", "usable_cores" and "affinity" that the system tells. */
void machine_describe(struct stw_pairs *context);

/* The load average of the last minute, or NaN. */
double machine_load(void);

/* For those files. It sets nothing unless the count is above 0. */
void context_set_count(struct stw_pairs *context, const char *name, long count);

#endif
