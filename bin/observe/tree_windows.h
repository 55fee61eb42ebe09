/* The processes of a run on Windows: a job object. */
#ifndef STW_TREE_WINDOWS_H
#define STW_TREE_WINDOWS_H

#include "os/windows_api.h"

#include "model/model.h"

/* A new job that holds this process and all that it starts, or NULL. Closing it ends nothing. */
HANDLE job_object_create(HANDLE process);

/* Ends all of its processes, and waits for a while until they are gone. */
void job_object_terminate(HANDLE job);

/* Fills in the CPU time and the memory of the job, which `command` began. */
void job_object_store_usage(HANDLE job, HANDLE command, struct stw_run *run);

/* Gives the run a `still_running` note for each process that has not ended. */
void job_object_note_leftovers(HANDLE job, struct stw_run *run);

#endif
