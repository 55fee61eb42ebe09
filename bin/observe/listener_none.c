/* Without abstract sockets, the run's directory is the only way in. */
#include "config.h"

#include "observe/listener.h"

void listener_open(struct listener *listener, uint64_t pid_namespace)
{
    (void)pid_namespace;
    *listener = (struct listener){.socket = -1};
}

void listener_serve(struct listener *listener, const struct directory *directory,
                    struct stw_reply reply, struct stw_run *run)
{
    (void)listener;
    (void)directory;
    (void)reply;
    (void)run;
}

void listener_find_unreached(struct listener *listener, const struct process_tree *tree,
                             struct stw_run *run)
{
    (void)listener;
    (void)tree;
    (void)run;
}

void listener_close(struct listener *listener)
{
    (void)listener;
}
