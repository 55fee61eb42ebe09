/* The figures of a run that can be compared. */
#ifndef STW_METRIC_H
#define STW_METRIC_H

#include "base/buffer.h"
#include "model/model.h"

enum metric_kind {
    METRIC_WALL,
    METRIC_CPU,
    METRIC_MEMORY,
    METRIC_USER, /* these two are shown, but --metric does not take them */
    METRIC_SYSTEM,
    METRIC_ROW, /* its total: on the device, where it has spans there */
};

/* All zeros is the wall time. */
struct metric {
    enum metric_kind kind;
    enum stw_row_kind row_kind;
    const char *path;          /* of a row; not owned */
    const struct stw_row *row; /* instead of the path: a row of any tree */
};

#define METRIC(which) (&(const struct metric){.kind = (which)})

/* Reads wall, cpu, memory or a row such as region:PATH, as in --metric and in a comparison. */
bool metric_read(const char *text, struct metric *metric);
/* The same, or a failure that names --metric. */
struct metric metric_parse(const char *text);

/* The text that metric_read() takes, to free. */
char *metric_name(const struct metric *metric);

/* In nanoseconds or bytes. NaN if the run has no such figure. */
double metric_value(const struct metric *metric, const struct stw_run *run);

#endif
