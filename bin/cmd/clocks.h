/* The GPU rows of `stepwatch clocks`: one for each device, or one that says why there is none. */
#ifndef STW_CLOCKS_H
#define STW_CLOCKS_H

#include "render/table.h"

void add_cuda_rows(struct stw_table *table);
void add_opencl_rows(struct stw_table *table);

#endif
