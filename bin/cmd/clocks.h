/* The GPU rows of `stepwatch clocks`: one for each device, or one that says why there is none. */
#ifndef STW_CLOCKS_H
#define STW_CLOCKS_H

#include "base/buffer.h"

/* Figures of 0 are unknown. */
struct clock_row {
    const char *name;
    double resolution_ns;
    double cost_ns;
    double mhz;
    bool is_default;
    struct stw_buffer status;
};

struct clock_table {
    struct clock_row *rows;
    size_t count;
};

/* Returns the new row's status, to be written. */
struct stw_buffer *clock_table_add(struct clock_table *table, struct clock_row row);

void add_cuda_rows(struct clock_table *table);
void add_opencl_rows(struct clock_table *table);

#endif
