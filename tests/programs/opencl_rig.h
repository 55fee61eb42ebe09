/* An OpenCL device with a kernel that spins, for tests and benchmarks. */
#ifndef OPENCL_RIG_H
#define OPENCL_RIG_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include "expect.h"

static cl_device_id device;
static cl_context context;
static cl_kernel kernel;

static inline void open_device(void)
{
    const char *source = "kernel void spin(global uint *x, int n)"
                         "{ uint v = *x; while (n--) v = v * v + 1; *x = v; }";
    cl_platform_id platform;

    EXPECT(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS);
    EXPECT(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);

    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_mem cell = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_uint), NULL, NULL);

    EXPECT(clBuildProgram(program, 0, NULL, NULL, NULL, NULL) == CL_SUCCESS);
    kernel = clCreateKernel(program, "spin", NULL);
    EXPECT(clSetKernelArg(kernel, 0, sizeof(cl_mem), &cell) == CL_SUCCESS);
}

static inline cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_command_queue queue = clCreateCommandQueue(context, device, properties, NULL);

    EXPECT(queue);
    return queue;
}

/* `event` may be NULL. */
static inline void spin(cl_command_queue queue, cl_int turns, cl_event *event)
{
    const size_t one = 1;

    clSetKernelArg(kernel, 1, sizeof turns, &turns);
    EXPECT(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, event) == 0);
}

#endif
