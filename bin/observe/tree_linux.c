/* A run's processes, from /proc. */
#include "config.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "observe/tree.h"
#include "os/linux.h"
#include "util/cli.h"

/* As proc(5) counts the fields of a stat line. */
enum {
    FLAGS = 9,
    MINOR_FAULTS = 10, /* each of these two is followed by that of its children */
    MAJOR_FAULTS = 12,
    USER_TICKS = 14,
    SYSTEM_TICKS = 15,
    CHILD_USER_TICKS = 16,
    CHILD_SYSTEM_TICKS = 17,
    THREADS = 20,
};

enum {
    FORKED_WITHOUT_EXEC = 0x40, /* among the flags */
    BLOCK_BYTES = 512,
    LONGEST_NAME = 120,
    NAMING_NS = 10000000,
};

const bool tree_can_sample = true;

bool tree_needs_group(void)
{
    return false;
}

static int state_in(const char *stat)
{
    const char *name_end = stat ? strrchr(stat, ')') : NULL;

    return name_end && name_end[1] ? name_end[2] : 'X';
}

static bool has_ended(const char *stat)
{
    /* A process whose first thread has ended shows as a zombie while the others run. */
    return strchr("ZX", state_in(stat)) && stw_linux_stat_field(stat, THREADS) <= 1;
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
static void add_children(struct process_tree *tree, size_t parent, int64_t thread_count)
{
    int id = tree->processes[parent].id;
    char path[32];

    if (thread_count == 1) {
        add_thread_children(tree, id, id, parent);
        return;
    }
    snprintf(path, sizeof path, "/proc/%d/task", id);

    DIR *threads = opendir(path);

    for (const struct dirent *entry; threads && (entry = readdir(threads));)
        if (entry->d_name[0] != '.')
            add_thread_children(tree, id, strtol(entry->d_name, NULL, 10), parent);
    if (threads)
        closedir(threads);
}

/* Fills in what the process's stat line says, and returns the number of its threads. */
static int64_t read_stat(struct process *process)
{
    char *stat = stw_linux_read_proc(process->id, "stat", NULL);
    int64_t thread_count = stw_linux_stat_field(stat, THREADS);

    process->has_ended = has_ended(stat);
    process->is_fork = stw_linux_stat_field(stat, FLAGS) & FORKED_WITHOUT_EXEC;
    process->minor_faults = stw_linux_stat_field(stat, MINOR_FAULTS);
    free(stat);
    return thread_count;
}

void tree_walk(struct process_tree *tree, int keeper, int command)
{
    (void)command;
    tree->count = 0;
    add_thread_children(tree, keeper, keeper, SIZE_MAX);
    for (size_t i = 0; i < tree->count; i++)
        add_children(tree, i, read_stat(&tree->processes[i]));
}

bool tree_is_alive(int pid)
{
    char *stat = stw_linux_read_proc(pid, "stat", NULL);
    bool alive = !has_ended(stat);

    free(stat);
    return alive;
}

static void add_cpu_time(int pid, const char *line, struct stw_run *run)
{
    int64_t tick_ns = 1000000000 / sysconf(_SC_CLK_TCK);
    int64_t user = stw_linux_stat_field(line, USER_TICKS) * tick_ns;
    int64_t system = stw_linux_stat_field(line, SYSTEM_TICKS) * tick_ns;
    struct timespec used;
    clockid_t clock;

    /* Its clock has the part of a tick that the line leaves out. */
    if (clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0)
        user = (int64_t)used.tv_sec * 1000000000 + used.tv_nsec - system;
    run->user_ns += user + stw_linux_stat_field(line, CHILD_USER_TICKS) * tick_ns;
    run->system_ns += system + stw_linux_stat_field(line, CHILD_SYSTEM_TICKS) * tick_ns;
}

static void add_usage(int pid, struct stw_run *run)
{
    char *line = stw_linux_read_proc(pid, "stat", NULL);
    char *status = stw_linux_read_proc(pid, "status", NULL);
    char *io = stw_linux_read_proc(pid, "io", NULL);
    int64_t peak = stw_linux_labelled(status, "\nVmHWM:") * 1024;

    add_cpu_time(pid, line, run);
    for (int children = 0; children < 2; children++) {
        run->minor_faults += stw_linux_stat_field(line, MINOR_FAULTS + children);
        run->major_faults += stw_linux_stat_field(line, MAJOR_FAULTS + children);
    }
    run->max_rss_bytes = peak > run->max_rss_bytes ? peak : run->max_rss_bytes;
    run->voluntary_switches += stw_linux_labelled(status, "\nvoluntary_ctxt_switches:");
    run->involuntary_switches += stw_linux_labelled(status, "\nnonvoluntary_ctxt_switches:");
    run->blocks_in += stw_linux_labelled(io, "\nread_bytes:") / BLOCK_BYTES;
    run->blocks_out += stw_linux_labelled(io, "\nwrite_bytes:") / BLOCK_BYTES;
    free(line);
    free(status);
    free(io);
}

static void name_leftover(int pid, struct stw_run *run)
{
    size_t size;
    char *name = stw_linux_read_proc(pid, "cmdline", &size);

    /* There are no arguments in the middle of an exec. */
    if (name && !size) {
        free(name);
        name = stw_linux_read_proc(pid, "comm", &size);
    }
    if (name && size) {
        name[size - 1 < LONGEST_NAME ? size - 1 : LONGEST_NAME] = '\0';
        for (size_t i = 0; i + 1 < size && i < LONGEST_NAME; i++)
            if (!name[i])
                name[i] = ' ';
        need(stw_run_note(run, STW_NOTE_STILL_RUNNING, name, 1));
    }
    free(name);
}

/* Parents first: a child that is waited for meanwhile may be missed, but is not counted twice. */
void tree_add_usage(const struct process_tree *tree, struct stw_run *run)
{
    for (size_t i = 0; i < tree->count; i++)
        add_usage(tree->processes[i].id, run);
}

static bool is_busy_fork(int pid)
{
    char *line = stw_linux_read_proc(pid, "stat", NULL);
    bool busy =
        strchr("RD", state_in(line)) && stw_linux_stat_field(line, FLAGS) & FORKED_WITHOUT_EXEC;

    free(line);
    return busy;
}

void tree_note_leftovers(const struct process_tree *tree, struct stw_run *run)
{
    uint64_t limit_ns = stw_system_clock_ns() + NAMING_NS;

    for (size_t i = 0; i < tree->count; i++) {
        int pid = tree->processes[i].id;

        /* What a script starts in its last line still bears the name of the shell for a moment. */
        while (stw_system_clock_ns() < limit_ns && is_busy_fork(pid))
            nanosleep(&(struct timespec){.tv_nsec = NAMING_NS / 50}, NULL);
        if (tree_is_alive(pid))
            name_leftover(pid, run);
    }
}
