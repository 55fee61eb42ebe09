/* A run's processes, as far as plain POSIX can find them: for a time-out, by asking ps. */
#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "observe/tree.h"
#include "util/cli.h"

struct row {
    long pid;
    long parent;
    long group;
};

const bool tree_can_sample = false;

/* The group holds on to orphans, but would cut the command off from a terminal. */
bool tree_needs_group(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

    if (terminal >= 0)
        close(terminal);
    return terminal < 0;
}

static bool has(const struct members *members, long pid)
{
    for (size_t i = 0; i < members->count; i++)
        if (members->list[i].pid == pid)
            return true;
    return false;
}

/* Every process that has not ended. */
static struct row *read_rows(size_t *count)
{
    /* NOLINTNEXTLINE(cert-env33-c): a fixed command, from the system's own path */
    FILE *ps = popen("command -p ps -A -o pid= -o ppid= -o pgid= -o stat= 2>/dev/null", "r");
    struct row *rows = NULL;
    char line[128];

    *count = 0;
    while (ps && fgets(line, sizeof line, ps)) {
        struct row row;
        char *at = line;

        row.pid = strtol(at, &at, 10);
        row.parent = strtol(at, &at, 10);
        row.group = strtol(at, &at, 10);
        if (row.pid > 0 && !strchr(at, 'Z')) {
            need(STW_APPEND(rows, *count));
            rows[*count - 1] = row;
        }
    }
    if (ps)
        pclose(ps);
    return rows;
}

void tree_list(struct members *members, int keeper, int command)
{
    struct members found = {0};
    size_t count;
    struct row *rows = read_rows(&count);

    for (size_t before = SIZE_MAX; before != found.count;) {
        before = found.count;
        for (const struct row *row = rows; rows && row < rows + count; row++) {
            if (!has(&found, row->pid) && (row->parent == keeper || row->group == command ||
                                           has(members, row->pid) || has(&found, row->parent))) {
                need(STW_APPEND(found.list, found.count));
                found.list[found.count - 1] = (struct member){(int)row->pid, SIZE_MAX};
            }
        }
    }
    free(rows);
    free(members->list);
    *members = found;
}

bool tree_is_alive(int pid)
{
    return kill(pid, 0) == 0 || errno != ESRCH;
}

void tree_add_usage(const struct members *members, struct stw_run *run)
{
    (void)members;
    (void)run;
}

void tree_name_living(const struct members *members, struct stw_run *run)
{
    (void)members;
    (void)run;
}

bool tree_resident(int pid, struct footprint *footprint)
{
    (void)pid;
    (void)footprint;
    return false;
}

bool tree_proportional(int pid, struct footprint *footprint)
{
    return tree_resident(pid, footprint);
}

int64_t tree_faulted(int pid)
{
    (void)pid;
    return 0;
}

bool tree_is_fork(int pid)
{
    (void)pid;
    return true;
}
