/* Starting a command. The folder of each operating system implements this, and has the rest. */
#ifndef STW_LAUNCH_H
#define STW_LAUNCH_H

#include "base/buffer.h"

enum {
    LAUNCH_INHERIT = -1
};

/* A command, and what it starts with. */
struct invocation {
    char *const *words;         /* ends with NULL; the first is looked up in PATH */
    char *const *environment;   /* the user's NAME=value settings, ending with NULL; may be NULL */
    struct stw_buffer settings; /* stepwatch's own settings, each ended by a NUL */
    int streams[3];             /* descriptors for its standard streams, or LAUNCH_INHERIT */
    unsigned counters;          /* the set of hardware counters to read */
    bool own_group;             /* it leads a new process group */
    bool is_traced;             /* all of its processes are followed */
    int trace_log;              /* the descriptor of the log for that */
};

/* Why a command cannot be traced here, or NULL if it can. Ask before opening a launcher. */
const char *tracer_refusal(void);

/* If a stepwatch around this one traces it, makes that leave this one's children alone, so that
 * they can be traced from here. tracer_refusal() does this too. */
void tracer_leave_outer(void);

/* Replaces this process by the command. Returns only with the errno of a failure. */
int launch_instead(char *const *command);

/* Ends stepwatch by this signal, so that a shell loop around it stops too. */
_Noreturn void launch_die_of(int signal);

#endif
