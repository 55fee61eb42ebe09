/* Walking a run's processes in /proc. */
#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "observe/procfs.h"
#include "observe/tree.h"
#include "os/linux.h"
#include "util/cli.h"

enum {
    FORKED_WITHOUT_EXEC = 0x40 /* PF_FORKNOEXEC, among a process's flags */
};

const bool tree_can_sample = true;

bool tree_needs_group(void)
{
    return false;
}

/* Asks the kernel without /proc. Where pidfd_open() is not to be had, a zombie counts as alive. */
static bool is_alive_by_pid(int pid)
{
    struct pollfd ending = {open_pidfd(pid), POLLIN, 0};

    if (ending.fd >= 0) {
        poll(&ending, 1, 0);
        close(ending.fd);
        return !ending.revents;
    }
    return kill(pid, 0) == 0 || errno != ESRCH;
}

void tree_update_process(struct process *process)
{
    char *stat = stw_linux_read_proc(process->id, "stat", NULL);
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    int state = name_end && name_end[1] ? name_end[2] : 'X';

    process->is_hidden =
        !stat && (procfs()->depth ? procfs()->may_hide : is_alive_by_pid(process->id));
    process->thread_count = stw_linux_stat_field(stat, STAT_THREADS);
    /* A process whose first thread has ended shows as a zombie while the others run. */
    process->has_ended = !process->is_hidden && strchr("ZX", state) && process->thread_count <= 1;
    process->is_busy = strchr("RD", state);
    process->is_fork = stw_linux_stat_field(stat, STAT_FLAGS) & FORKED_WITHOUT_EXEC;
    process->minor_faults = stw_linux_stat_field(stat, STAT_MINOR_FAULTS);
    free(stat);
}

static void add_process(struct process_tree *tree, int id, size_t parent)
{
    need(STW_APPEND(tree->processes, tree->count));
    tree->processes[tree->count - 1] = (struct process){.id = id, .parent = parent};
}

static void add_thread_children(struct process_tree *tree, int id, long thread, size_t parent)
{
    char name[48];

    snprintf(name, sizeof name, "task/%ld/children", thread);

    char *text = stw_linux_read_proc(id, name, NULL);
    long child;

    for (char *at = text; at && (child = strtol(at, &at, 10)) > 0;)
        add_process(tree, (int)child, parent);
    free(text);
}

/* Each thread has a list of its own of the children that it made. */
static void add_listed_children(struct process_tree *tree, struct process process, size_t index)
{
    char path[32];

    if (process.thread_count == 1) {
        add_thread_children(tree, process.id, process.id, index);
        return;
    }
    snprintf(path, sizeof path, "/proc/%d/task", process.id);

    DIR *threads = opendir(path);

    for (const struct dirent *entry; threads && (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            add_thread_children(tree, process.id, strtol(entry->d_name, NULL, 10), index);
    if (threads)
        closedir(threads);
}

/* Where a process's lists cannot be read, its children are found by scanning /proc, once a walk. */
static void add_children(struct process_tree *tree, struct process process, size_t index,
                         bool *scanned)
{
    if (procfs()->has_children && !process.is_hidden) {
        add_listed_children(tree, process, index);
        return;
    }
    if (!tree->all)
        need((tree->all = calloc(1, sizeof *tree->all)));
    if (!*scanned)
        procfs_scan(tree->all);
    *scanned = true;
    for (size_t i = 0; i < tree->all->count; i++) {
        struct procfs_entry *entry = &tree->all->entries[i];

        if (entry->parent == process.id) {
            add_process(tree, entry->id, index);
            entry->parent = 0; /* so that ids reused during the scan cannot form a loop */
        }
    }
}

/* The root is stepwatch or a keeper, and has one thread. */
static void list_descendants(struct process_tree *tree, int root)
{
    bool scanned = false;

    tree->count = 0;
    tree->is_partial = !root || (!procfs()->has_children && procfs()->may_hide);
    if (root)
        add_children(tree, (struct process){.id = root, .thread_count = 1}, SIZE_MAX, &scanned);
    for (size_t i = 0; i < tree->count; i++) {
        tree_update_process(&tree->processes[i]);
        tree->is_partial |= tree->processes[i].is_hidden;
        add_children(tree, tree->processes[i], i, &scanned);
    }
}

void tree_walk(struct process_tree *tree, int keeper, int command)
{
    (void)command;
    if (!tree->keeper_id)
        tree->keeper_id = procfs_id(keeper);
    list_descendants(tree, tree->keeper_id);
}

void tree_clear(struct process_tree *tree)
{
    if (tree->all)
        free(tree->all->entries);
    free(tree->all);
    free(tree->processes);
}

int tree_pid(const struct process *process)
{
    return procfs_pid(process->id);
}

bool tree_is_alive(int pid)
{
    struct process process = {.id = pid};

    if (!procfs()->own_id || procfs()->depth)
        return is_alive_by_pid(pid);
    tree_update_process(&process);
    return !process.has_ended;
}
