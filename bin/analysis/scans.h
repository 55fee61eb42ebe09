/* Scans: one command at several values of a number, such as a count of threads. */
#ifndef STW_SCANS_H
#define STW_SCANS_H

#include "model/model.h"

struct scan_point {
    double number;
    const char *text; /* the number as it was written */
    size_t result;
};

/* It borrows its texts from the report. */
struct scan {
    const char *name;          /* of the parameter, label or variable */
    struct scan_point *points; /* two or more, from the least number up */
    size_t count;
};

struct scans {
    struct scan *items;
    size_t count;
};

/* Those along a benchmark's parameters, or along the lines of a series. */
struct scans scans_find(const struct stw_report *report);
void scans_clear(struct scans *scans);

/* Whether the points of a series are values of a number that counts something. */
bool is_scan_series(const struct stw_report *report);

#endif
