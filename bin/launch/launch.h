/* Running a command and measuring it. One file for each operating system implements this. */
#ifndef STW_LAUNCH_H
#define STW_LAUNCH_H

#include "report/model.h"

enum {
    LAUNCH_INHERIT = -1
};

struct job {
    char *const *command;     /* ends with NULL; its first word is looked up in PATH */
    char *const *environment; /* further NAME=value settings, ending with NULL; may be NULL */
    int streams[3];           /* descriptors for its standard streams, or LAUNCH_INHERIT */
    int64_t timeout_ns;       /* 0: none */
    size_t most_events;       /* to keep for a timeline; 0: no tracing */
};

#define JOB_DEFAULTS ((struct job){.streams = {LAUNCH_INHERIT, LAUNCH_INHERIT, LAUNCH_INHERIT}})

struct launcher;

/* Takes over the signals that would end stepwatch, until launcher_close(). Open it while stepwatch
 * is still small: its memory then is the least that a command's peak can read. */
struct launcher *launcher_open(void);

/* Runs the job to its end, and fills in the run and its regions. Returns 0, or the errno for which
 * the command could not be started. */
int launcher_run(struct launcher *launcher, const struct job *job, struct stw_run *run);

/* The signal by which stepwatch was asked to stop since it opened the launcher, or 0. */
int launcher_interrupted(const struct launcher *launcher);

void launcher_close(struct launcher *launcher);

/* Ends stepwatch by this signal, so that a shell loop around it stops too. */
_Noreturn void launch_die_of(int signal);

#endif
