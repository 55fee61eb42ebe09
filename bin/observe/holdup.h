/* Finding which of many waiting threads is the reason that nothing runs, on Linux. */
#ifndef STW_HOLDUP_H
#define STW_HOLDUP_H

#include "observe/balance.h"
#include "observe/tree.h"
#include "observe/waits.h"

/* What is kept about a thread from one look to the next. */
struct thread_notes {
    struct wait wait;
    char state;          /* the thread's, when that was read */
    int64_t ran_ns;      /* its all_ran_ns then */
    uint64_t read_ns;    /* and the time */
    uint64_t stalled_ns; /* when a look into a region last found it blocked */
};

/* Makes them if it has none yet. */
struct thread_notes *thread_notes(struct thread *thread);

/* What the thread itself waits for. */
struct wait holdup_of_thread(const struct process *process, struct thread *thread);

/* Sets the stall in the demand of a process and its descendants, of which none was runnable. */
void holdup_explain(const struct process_tree *tree, struct process *process,
                    struct demand *demand);

#endif
