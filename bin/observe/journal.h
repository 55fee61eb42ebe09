/* The journal: the calls of a run's scripts, in the order in which they were made.
 *
 * A scope is a stack of open regions with a number of its own. A run has one, and so has each
 * `stepwatch region` in it. A process finds its scope in the environment.
 */
#ifndef STW_JOURNAL_H
#define STW_JOURNAL_H

#include "base/buffer.h"

#define JOURNAL_NAME "journal"
/* Of the directory that stands for a call for which the journal had no room. */
#define JOURNAL_LOST_ENDING ".unwritten"

enum call_kind {
    CALL_BEGIN,
    CALL_END,
    CALL_STEP,
    CALL_OPEN,   /* a scope, which is a region too if it has a name */
    CALL_CLOSE,  /* it, as its command has exited */
    CALL_KILLED, /* or has been killed */
    CALL_KINDS
};

struct call {
    uint32_t mark;
    uint32_t kind;
    uint64_t scope;
    uint64_t outer;         /* for CALL_OPEN: the scope around the new one */
    uint64_t pid_namespace; /* for CALL_OPEN */
    uint64_t at_ns;
    int32_t pid;
    uint32_t name_size; /* of the name that follows, with its NUL; 0 for none */
};

/* A number that no other scope has. */
uint64_t journal_new_scope(void);

/* The scope of this process. 0 stands for that of the run. */
uint64_t journal_own_scope(void);

void journal_put(struct stw_buffer *out, struct call call, const char *name);

/* Adds a call, made now by this process, to the journal of the run around it. False if no run can
 * be reached. */
bool journal_write(struct call call, const char *name);

/* Whether the environment names a run whose stepwatch is in another PID namespace. */
bool journal_run_is_in_other_namespace(void);

/* All zeros is a valid start. */
struct journal_reader {
    struct stw_buffer unread;
    size_t at;
    bool damaged;
};

/* Reads from the descriptor once. False at its end. */
bool journal_fill(struct journal_reader *reader, int fd);

/* The next whole call, if there is one. `*name` lasts until the next fill, and may be NULL. */
bool journal_next(struct journal_reader *reader, struct call *call, const char **name);

#endif
