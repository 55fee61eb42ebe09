/* Reports from files. */
#ifndef STW_INPUT_H
#define STW_INPUT_H

#include "analysis/read.h"
#include "format/output.h"

/* Gives each report in the file to the receiver, or fails with the reason. A path of "-" is
 * standard input. As one of many, an empty file is left out with a warning, and a timeline is
 * passed over, for which alone the result is false. A last report that was cut short is left out
 * with a warning, which `is_cut` tells unless it is NULL. */
bool input_read(const char *path, bool is_one_of_many, const struct outputs *outputs,
                const struct receiver *receiver, bool *is_cut);

#endif
