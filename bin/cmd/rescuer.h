/* When a job aborts, its launcher kills each rank's process group, and stepwatch with it. The
 * rescuer is a process outside that group. It sleeps until stepwatch has ended, and if the report
 * was not written, writes it from the run's directory as `report --recover` would. */
#ifndef STW_RESCUER_H
#define STW_RESCUER_H

#include "format/output.h"

/* All zeros stands for none. */
struct rescuer {
    int pid;
    int socket;
};

/* Call it before a launcher is opened. The report has one run, which is still empty. */
struct rescuer rescuer_start(const struct outputs *outputs, struct stw_report *report);

/* Tells it the run's directory. */
struct launcher;
void rescuer_watch(const struct rescuer *rescuer, const struct launcher *launcher);

/* Tells it that only the directory is left to remove. */
void rescuer_note_written(const struct rescuer *rescuer);

/* Waits for it to end. Call it after the launcher is closed. */
void rescuer_dismiss(const struct rescuer *rescuer);

#endif
