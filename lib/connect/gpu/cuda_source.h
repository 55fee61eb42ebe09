/* Between the two halves of the CUDA source: cuda_calls.c follows the program's calls of the
 * driver, and cuda_records.c reads what CUPTI records of the commands, some time later. The two
 * are tied by a correlation id, which CUPTI gives to each call. */
#ifndef STW_CUDA_SOURCE_H
#define STW_CUDA_SOURCE_H

#include "connect/gpu/tally.h"

/* The region that was open at the call with this id, or NULL if that is not known. */
struct stw_node *stw_cuda_region_of(uint32_t correlation);

/* Has CUPTI record commands. Returns 0 or its error. */
unsigned stw_cuda_start_records(void);

/* Adds the commands whose records are complete. With `last`, the others count as lost. */
void stw_cuda_flush_records(bool last);

#endif
