/* What stepwatch keeps in the run's directory so that `report --recover` can finish its work.
 *
 * The journal and the ledgers that have not been removed are there anyway. Three files add the
 * rest. "run" describes the run, and its figures are overwritten in place at each pass.
 * "checkpoint" has the regions that were folded in, and "looks" the activity; each is replaced
 * whole. A ledger is removed only after a checkpoint has it, and a checkpoint lists the ledgers it
 * has, so each is counted exactly once.
 */
#ifndef STW_BACKUP_H
#define STW_BACKUP_H

#include "model/model.h"
#include "observe/directory.h"
#include "observe/steps.h"

#define BACKUP_STATE_NAME "run"

enum ledger_stage {
    LEDGER_IN_USE,
    LEDGER_CLOSED, /* by the command itself, whose time of death is still to come */
    LEDGER_FOLDED, /* into the run */
    LEDGER_SAVED,  /* in a checkpoint too, if the run keeps any */
};

/* A ledger that is still in the directory. */
struct known_ledger {
    uint64_t started_ns;
    int64_t pid;
    uint64_t alive_ns; /* its process was last seen alive; 0 if it never was */
    uint64_t stage;
};

/* In order of started_ns and pid. */
struct known_ledgers {
    struct known_ledger *list;
    size_t count;
};

/* The start of the file "run". Figures are as in a struct stw_run. */
struct run_state {
    uint64_t magic;
    uint64_t scope;
    uint64_t pid_namespace;
    uint64_t most_events;
    uint64_t origin_ns;
    uint64_t alive_ns;     /* the last pass */
    uint64_t unchanged_ns; /* the last pass at which the checkpoint was up to date */
    int64_t incomplete;    /* ledgers were removed although the checkpoint could not be written */
    int64_t
        outputs_as_of_us; /* an output file that was written later is not this run's to replace */
    int64_t started_us;
    int64_t pid;
    int64_t rank;
    int64_t ranks;
    int64_t job;
    int64_t user_ns;
    int64_t system_ns;
    int64_t max_rss_bytes;
    int64_t tree_memory_bytes;
};

struct backup {
    char *path; /* of the file "run"; NULL if this run keeps no backup */
    struct run_state state;
    struct stw_buffer plan;   /* read back only: what backup_begin() was given */
    struct stw_report report; /* holds `folded` */
    struct stw_run *folded;   /* the regions of folded ledgers, and finished steps of --step-on */
    const struct steps *line_steps; /* those steps; may be NULL */
    uint64_t line_step_ns;          /* when the open one began, as of the last checkpoint */
    char *line_step;                /* read back only: its name */
    bool changed;                   /* since the last checkpoint */
    uint64_t due_ns;                /* no checkpoint is written before this */
};

/* `plan` says what to do with the report, in terms that only cmd/recover.c knows. */
void backup_begin(struct backup *backup, const struct directory *directory,
                  const struct steps *steps, const struct stw_buffer *plan);

/* Takes the process figures that the next update will save. */
void backup_set_usage(struct backup *backup, const struct stw_run *so_far);

/* Saves a run that has the programs so far, and as its regions what the looks have seen of them. */
void backup_save_looks(const struct backup *backup, const struct directory *directory,
                       struct stw_run *so_far);

/* Gives those figures to a run that backup_restore() has completed. */
void backup_restore_looks(const struct directory *directory, struct stw_run *run);

/* After a pass. Ledgers go from LEDGER_FOLDED to LEDGER_SAVED here. */
void backup_update(struct backup *backup, const struct directory *directory,
                   const struct steps *steps, struct known_ledgers *known, uint64_t now_ns);

void backup_write_state(const struct backup *backup);

/* False if the directory has no backup that this version can read. */
bool backup_read(struct backup *backup, const struct directory *directory,
                 struct known_ledgers *known);

/* Completes a recovered run, whose last sign of life was at `end_ns`, with all but its regions. */
void backup_restore(struct backup *backup, struct stw_run *run, uint64_t end_ns);

void backup_clear(struct backup *backup);

/* Removes directories beside this one that killed runs left, unless they have a backup that is less
 * than a day old. Of very many, it looks at a random few. */
void backup_sweep(const struct directory *directory);

#endif
