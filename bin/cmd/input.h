/* Reports from files. */
#ifndef STW_INPUT_H
#define STW_INPUT_H

#include "analysis/read.h"
#include "format/output.h"

/* Gives each report in the file ("-" is standard input) to the receiver. Fails if the file cannot
 * be read, is too large or wrong, or is one of the outputs. */
void input_read(const char *path, const struct outputs *outputs, const struct receiver *receiver);

#endif
