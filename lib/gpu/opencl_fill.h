/* Timestamps for Intel's GPU driver. That stamps a marker as it enters the pipeline, while the work
 * before it still runs. A command that does something is stamped in its turn, so a tiny fill of a
 * buffer takes the marker's place there. */
#ifndef STW_OPENCL_FILL_H
#define STW_OPENCL_FILL_H

#include <stdbool.h>

#include "gpu/opencl_driver.h"

bool stw_opencl_stamps_markers_early(stw_cl_queue queue);

/* Returns 0 or an error. Call it without the GPU lock. */
int32_t stw_opencl_enqueue_fill(stw_cl_queue queue, stw_cl_event *event);

/* Releases the buffers, which keep their contexts alive. Call it with the GPU lock held. */
void stw_opencl_release_fill_buffers(void);

#endif
