/* What is missing on this machine, for a run in which --gpu timed no command. */
#ifndef STW_GPU_DRIVERS_H
#define STW_GPU_DRIVERS_H

const char *why_no_cuda(void);

/* OPENCL_LAYERS must name this module already. */
const char *why_no_opencl(const char *module);

#endif
