/* Reports from files. */
#ifndef STW_INPUT_H
#define STW_INPUT_H

#include "analysis/read.h"
#include "format/output.h"

/* Gives each report in the file ("-" is standard input) to the receiver. Fails if the file cannot
 * be read, is too large or wrong, or is one of the outputs. A last report that was cut short after
 * whole ones, and an empty file if that is allowed, get a warning. */
void input_read(const char *path, bool may_be_empty, const struct outputs *outputs,
                const struct receiver *receiver);

#endif
