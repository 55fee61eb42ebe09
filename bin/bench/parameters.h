/* --parameter-scan and --parameter-list. Whatever makes no sense is a failure. */
#ifndef STW_BENCH_PARAMETERS_H
#define STW_BENCH_PARAMETERS_H

#include "model/model.h"

enum {
    MOST_COMMANDS = 10000
};

struct parameter {
    const char *name;
    char **values;
    size_t count;
};

/* `step` may be NULL. The values are exact decimals. */
struct parameter parameter_scan(const char *name, const char *least, const char *most,
                                const char *step);

/* Values parted by commas; \, is a comma and \\ a backslash. */
struct parameter parameter_list(const char *name, const char *values);

void parameter_clear(struct parameter *parameter);

/* The text with each {name} replaced by its value in this result, to free. */
char *substitute(const char *text, const struct stw_result *result);

bool mentions(const char *text, const char *name);

#endif
