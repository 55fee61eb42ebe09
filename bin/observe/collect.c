#include "config.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "model/ledger_read.h"
#include "observe/collect.h"
#include "os/file_name.h"
#include "os/os.h"
#include "util/cli.h"

/* A ledger that was left in place. */
struct sighting {
    uint64_t started_ns;
    int64_t pid;
    uint64_t seen_ns; /* its process was alive then */
    bool was_closed;
};

/* One walk through the directory. */
struct pass {
    struct collector *collector;
    uint64_t now_ns;
    bool last;            /* the run ended at now_ns */
    struct stw_run *copy; /* takes the ledgers in use, if there is one */
    struct sighting *sightings;
    size_t sighting_count;
    size_t folded;
};

static char *outer_path(const struct collector *collector, const char *name)
{
    struct stw_buffer path = {0};

    stw_putf(&path, "%s/%s", collector->outer, name);
    need(!path.failed);
    return path.data;
}

static void share(const struct collector *collector, const char *name, bool is_marker)
{
    if (!collector->outer)
        return;

    char *path = outer_path(collector, name);

    if (is_marker)
        stw_os_leave_marker(path);
    else
        directory_link(collector->directory.path, collector->outer, name);
    free(path);
}

void collector_open(struct collector *collector)
{
    const char *outer = stw_os_getenv(STW_ENV_DIRECTORY);

    *collector = (struct collector){.outer = outer && *outer ? outer : NULL, .journal = -1};
    directory_open(&collector->directory, collector->outer);
}

/* A run inside another is a scope of that one, and the two read the same journal. */
static void join_outer(struct collector *collector)
{
    struct call call = {
        .kind = CALL_OPEN, .scope = collector->steps.top, .outer = journal_own_scope()};
    char *path = outer_path(collector, JOURNAL_NAME);
    struct stat before;
    off_t start = stat(path, &before) == 0 ? before.st_size : 0;

    journal_write(collector->outer, call, NULL);
    if (collector->journal < 0 &&
        directory_link(collector->outer, collector->directory.path, JOURNAL_NAME)) {
        collector->journal = directory_read(&collector->directory, JOURNAL_NAME);
        lseek(collector->journal, start, SEEK_SET);
    }
    free(path);
}

void collector_begin(struct collector *collector, struct stw_run *run, size_t most_events,
                     struct stw_buffer *settings)
{
    const char *outer_events = collector->outer ? getenv(STW_ENV_TRACE) : NULL;

    collector->steps =
        (struct steps){.run = run, .top = journal_new_scope(), .most_events = most_events};
    if (!collector->directory.path)
        return;
    if (collector->outer)
        join_outer(collector);
    stw_putf(settings, STW_ENV_DIRECTORY "=%s%c" STW_ENV_SCOPE "=%" PRIu64 "%c",
             collector->directory.path, 0, collector->steps.top, 0);
    if (most_events > (outer_events ? strtoull(outer_events, NULL, 10) : 0))
        stw_putf(settings, STW_ENV_TRACE "=%zu%c", most_events, 0);
}

static void read_journal(struct pass *pass)
{
    struct collector *collector = pass->collector;
    const char *name;
    struct call call;

    collector->read_ns = stw_system_clock_ns();
    if (collector->journal < 0)
        collector->journal = directory_read(&collector->directory, JOURNAL_NAME);
    else
        lseek(collector->journal, 0, SEEK_CUR); /* or Wine keeps to the end that it has seen */
    while (collector->journal >= 0 && journal_fill(&collector->calls, collector->journal)) {
        while (journal_next(&collector->calls, &call, &name)) {
            /* What was left running goes on after the end, where its regions were cut off. */
            if (pass->last && call.at_ns > pass->now_ns) {
                if (call.kind <= CALL_OPEN)
                    continue;
                call.kind = CALL_KILLED;
                call.at_ns = pass->now_ns;
            }
            steps_take(&collector->steps, &call, name);
        }
    }
}

/* Copied rather than mapped, so that a program that cuts its file short cannot crash us. */
static char *load(int fd, size_t *size)
{
    struct stat file;

    *size = 0;
    if (fstat(fd, &file) != 0 || !S_ISREG(file.st_mode) || file.st_size > STW_LEDGER_MAX_SIZE ||
        lseek(fd, 0, SEEK_SET) != 0)
        return NULL;

    char *copy = malloc((size_t)file.st_size + 1);

    need(copy);
    while (*size < (size_t)file.st_size) {
        ssize_t got = read(fd, copy + *size, (unsigned)((size_t)file.st_size - *size));

        if (got <= 0)
            break;
        *size += (size_t)got;
    }
    return copy;
}

static void read_ledger(struct pass *pass, int fd, const struct stw_ledger_header *header,
                        struct stw_run *run, uint64_t until_ns, bool exact)
{
    struct collector *collector = pass->collector;
    struct steps *steps = &collector->steps;
    struct stw_fate fate = {steps->origin_ns, until_ns, exact,
                            run == steps->run ? steps->most_events : 0};
    struct stw_row *under = NULL;

    if (header && header->started_ns >= collector->read_ns)
        read_journal(pass);
    /* Otherwise it is from a process that an earlier run left behind. */
    if (header && !steps_place(steps, header->scope, header->started_ns, &under))
        return;

    size_t size;
    char *ledger = load(fd, &size);

    need(stw_ledger_read(ledger, size, &fate, run, twin_region(run, under)));
    free(ledger);
}

static int by_start(const void *first, const void *second)
{
    const struct sighting *a = first;
    const struct sighting *b = second;

    if (a->started_ns != b->started_ns)
        return a->started_ns < b->started_ns ? -1 : 1;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

/* Returns whether the ledger is done with. */
static bool visit_ledger(struct pass *pass, int fd, const char *name)
{
    struct collector *collector = pass->collector;
    struct stw_run *run = collector->steps.run;
    struct stw_ledger_header start = {0};
    ssize_t size = read(fd, &start, sizeof start);
    const struct stw_ledger_header *header = stw_ledger_header(&start, size < 0 ? 0 : (size_t)size);

    /* The magic number comes last: until then, testing the lock could keep the writer from it. */
    if (!header) {
        if (pass->last && start.magic)
            read_ledger(pass, fd, NULL, run, 0, false);
        return pass->last;
    }

    struct sighting now = {.started_ns = header->started_ns, .pid = header->pid};
    const struct sighting *before =
        collector->sighting_count
            ? bsearch(&now, collector->sightings, collector->sighting_count, sizeof now, by_start)
            : NULL;
    bool in_use = stw_os_file_is_mapped(fd, header->pid);
    bool is_command = header->pid == run->pid;

    if (!before)
        share(collector, name, false);
    now.seen_ns = in_use ? pass->now_ns : before ? before->seen_ns : 0;
    now.was_closed = !in_use;
    if (pass->last && (in_use || is_command)) {
        read_ledger(pass, fd, header, run, pass->now_ns, true);
        return true;
    }
    /* The command's own may have been closed by its death, of which the exact time is to come. */
    if (!in_use && (!is_command || (before && before->was_closed))) {
        read_ledger(pass, fd, header, run, now.seen_ns, false);
        return true;
    }
    need(STW_APPEND(pass->sightings, pass->sighting_count));
    pass->sightings[pass->sighting_count - 1] = now;
    if (pass->copy)
        read_ledger(pass, fd, header, pass->copy, now.seen_ns, in_use);
    return false;
}

static void visit(struct pass *pass, const char *name)
{
    struct collector *collector = pass->collector;
    struct stw_run *run = collector->steps.run;
    bool lost_ledger = stw_has_ending(name, STW_LOST_ENDING);

    if (lost_ledger || stw_has_ending(name, JOURNAL_LOST_ENDING)) {
        need(lost_ledger ? stw_run_note(run, STW_NOTE_PROCESS_DROPPED, NULL, 1)
                         : stw_run_note(run, STW_NOTE_NO_ROOM, NULL, 1));
        share(collector, name, true);
        directory_remove(&collector->directory, name, true);
    } else if (stw_has_ending(name, STW_LEDGER_ENDING)) {
        int fd = directory_read(&collector->directory, name);

        if (fd < 0 && pass->last)
            need(stw_run_note(run, STW_NOTE_PROCESS_UNREADABLE, strerror(errno), 1));
        if (fd < 0 ? pass->last : visit_ledger(pass, fd, name))
            pass->folded += directory_remove(&collector->directory, name, false);
        if (fd >= 0)
            close(fd);
    }
}

static void walk(struct pass *pass)
{
    struct collector *collector = pass->collector;
    DIR *stream = collector->directory.stream;

    if (!stream)
        return;

    /* Most runs leave the directory empty, and then there is no journal to look for. */
    bool has_read = collector->journal >= 0;

    if (has_read)
        read_journal(pass);
    rewinddir(stream);
    for (const struct dirent *entry; (entry = readdir(stream));) {
        if (entry->d_name[0] == '.')
            continue;
        if (!has_read)
            read_journal(pass);
        has_read = true;
        visit(pass, entry->d_name);
    }
    if (pass->sighting_count)
        qsort(pass->sightings, pass->sighting_count, sizeof *pass->sightings, by_start);
    free(collector->sightings);
    collector->sightings = pass->sightings;
    collector->sighting_count = pass->sighting_count;
}

size_t collector_pass(struct collector *collector)
{
    struct pass pass = {.collector = collector, .now_ns = stw_system_clock_ns()};

    walk(&pass);
    steps_check_alive(&collector->steps, pass.now_ns);
    return pass.folded;
}

void collector_copy(struct collector *collector, struct stw_run *copy, uint64_t now_ns)
{
    const struct stw_run *run = collector->steps.run;

    walk(&(struct pass){.collector = collector, .now_ns = now_ns, .copy = copy});
    need(stw_tree_merge(&copy->trees[STW_REGIONS], &run->trees[STW_REGIONS]));
    for (const struct stw_note *note = run->notes; note && note < run->notes + run->note_count;
         note++)
        need(stw_run_add_note(copy, note));
    steps_check_alive(&collector->steps, now_ns);
    steps_add_open(&collector->steps, copy, now_ns);
}

void collector_finish(struct collector *collector, enum call_kind ending, uint64_t ended_ns)
{
    struct stw_run *run = collector->steps.run;

    walk(&(struct pass){.collector = collector, .now_ns = ended_ns, .last = true});
    if (collector->directory.path && access(collector->directory.path, F_OK) != 0)
        need(stw_run_note(run, STW_NOTE_DIRECTORY_REMOVED, NULL, 1));
    if (!collector->directory.path)
        need(stw_run_note(run, STW_NOTE_NO_DIRECTORY, strerror(collector->directory.error), 1));
    else if (collector->outer)
        journal_write(collector->outer,
                      (struct call){.kind = ending, .scope = collector->steps.top}, NULL);
    need(stw_run_note(run, STW_NOTE_DAMAGED, NULL, collector->calls.damaged));
    steps_finish(&collector->steps, ending, ended_ns);
    steps_clear(&collector->steps);
    collector->calls.damaged = false;
    /* The next run starts a journal of its own, so that the space does not grow with their number.
     */
    if (collector->journal >= 0) {
        close(collector->journal);
        directory_remove(&collector->directory, JOURNAL_NAME, false);
        collector->journal = -1;
    }
    stw_buffer_clear(&collector->calls.unread);
    collector->calls.at = 0;
}

void collector_close(struct collector *collector)
{
    directory_close(&collector->directory);
}
