/* Gathering a run's regions from its ledgers and its journal, during the run and after it. */
#ifndef STW_COLLECT_H
#define STW_COLLECT_H

#include "observe/backup.h"
#include "observe/ledger_file.h"
#include "observe/listener.h"

/* Hears of the ledgers that are in use, which stay in place until the next pass begins. */
struct ledger_watcher {
    void (*begin_pass)(void *context);
    void (*add)(void *context, const struct ledger_file *file, const struct ledger *ledger);
    void *context;
};

struct collector {
    struct directory directory;
    const char *outer; /* the directory of a run around this one, which gets all that this does */
    uint64_t pid_namespace;
    struct listener listener;
    int journal; /* -1 until there is one */
    struct journal_reader calls;
    uint64_t read_ns; /* the journal has been read up to this moment */
    struct steps steps;
    int64_t changed_us; /* the directory, as of the last collector_catch_up() */
    struct known_ledgers known;
    struct backup backup;
    struct ledger_watcher watcher; /* all zeros if there is none */
};

void collector_open(struct collector *collector);

/* Prepares for a run, and puts the settings that its command needs, each ended by a NUL. With a
 * `plan`, the run can be recovered; it must then be the collector's only one. */
void collector_begin(struct collector *collector, struct stw_run *run, size_t most_events,
                     const struct stw_buffer *plan, struct stw_buffer *settings);

/* Call it when the listener's socket is readable. */
void collector_serve(struct collector *collector);

/* The rest need the run's pid and steps.origin_ns to be set. */

/* Folds the ledgers of processes that have ended into the run and removes them. Returns how many.
 */
size_t collector_pass(struct collector *collector);

/* Takes the calls that scripts have made since the last pass. Returns whether files have come or
 * gone since it was last called, so that a pass would find news. */
bool collector_catch_up(struct collector *collector);

/* Fills an empty run with the regions and notes up to now, the open ones too. */
void collector_copy(struct collector *collector, struct stw_run *copy, uint64_t now_ns);

/* Folds in all the rest. `ending` is CALL_CLOSE or CALL_KILLED. */
void collector_finish(struct collector *collector, enum call_kind ending, uint64_t ended_ns);

/* Removes the directory, unless it is to be kept. */
void collector_close(struct collector *collector, bool keep);

/* Opens the directory of a run whose stepwatch was killed. False if it is none. */
bool collector_open_killed(struct collector *collector, const char *path);

/* Fills an empty run from it. Returns whether any of its processes are still running. */
bool collector_recover(struct collector *collector, struct stw_run *run);

#endif
