/* The modules that an option turns on. Commands load them because the environment names them. */
#ifndef STW_MODULES_H
#define STW_MODULES_H

#include "model/model.h"

enum module {
    MODULE_MPI = 1,
    MODULE_GPU = 2,
};

/* Sets the environment for these modules, or fails with the reason. Call it before a launcher is
 * opened. */
void modules_turn_on(unsigned modules);

/* Notes each module that was turned on and recorded nothing in this run. */
void modules_note_unused(struct stw_run *run);

#endif
