/* Gathering a run's regions from its ledgers and its journal, during the run and after it. */
#ifndef STW_COLLECT_H
#define STW_COLLECT_H

#include "observe/directory.h"
#include "observe/steps.h"

struct sighting;

struct collector {
    struct directory directory;
    const char *outer; /* the directory of a run around this one, which gets all that this does */
    int journal;       /* -1 until there is one */
    struct journal_reader calls;
    uint64_t read_ns; /* the journal has been read up to this moment */
    struct steps steps;
    struct sighting *sightings; /* of the ledgers in use at the last pass, in order */
    size_t sighting_count;
};

void collector_open(struct collector *collector);

/* Prepares for a run, and puts the settings that its command needs, each ended by a NUL. */
void collector_begin(struct collector *collector, struct stw_run *run, size_t most_events,
                     struct stw_buffer *settings);

/* The rest need the run's pid and steps.origin_ns to be set. */

/* Folds the ledgers of processes that have ended into the run and removes them. Returns how many.
 */
size_t collector_pass(struct collector *collector);

/* Fills an empty run with the regions and notes up to now, the open ones too. */
void collector_copy(struct collector *collector, struct stw_run *copy, uint64_t now_ns);

/* Folds in all the rest. `ending` is CALL_CLOSE or CALL_KILLED. */
void collector_finish(struct collector *collector, enum call_kind ending, uint64_t ended_ns);

void collector_close(struct collector *collector);

#endif
