/* stepwatch's side of ledger/request.h: serving processes that cannot open the run's directory. */
#ifndef STW_LISTENER_H
#define STW_LISTENER_H

#include "ledger/request.h"
#include "model/model.h"
#include "observe/directory.h"
#include "observe/tree.h"

struct listener {
    int socket; /* -1 if there is none */
    char name[64];
    int *suspects; /* processes that had the library but no ledger at the last look */
    size_t suspect_count;
};

void listener_open(struct listener *listener, uint64_t pid_namespace);

/* Serves one request, if one is waiting. A process that is refused becomes a note. */
void listener_serve(struct listener *listener, const struct directory *directory,
                    struct stw_reply reply, struct stw_run *run);

/* Notes those of the run's processes that use the library in a sandbox with no way out. */
void listener_find_unreached(struct listener *listener, const struct process_tree *tree,
                             struct stw_run *run);

void listener_close(struct listener *listener);

#endif
