/* cc opencl.c -lOpenCL $(pkg-config --cflags --libs stepwatch) && stepwatch -- ./a.out */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdlib.h>

#include <stepwatch.h>

static const char *source = "kernel void halve(global float *x) { x[get_global_id(0)] /= 2; }";

static void check(cl_int error, const char *what)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", what, error);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    const size_t count = 1 << 20;
    const float one = 1;
    cl_platform_id platform;
    cl_device_id device;
    cl_event filled;
    cl_int error;

    stepwatch_step("set up");
    check(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");

    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL);
    cl_mem numbers = clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof one, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);

    check(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "build the kernel");

    cl_kernel halve = clCreateKernel(program, "halve", &error);

    check(error, "make the kernel");
    check(clSetKernelArg(halve, 0, sizeof(cl_mem), &numbers), "pass the buffer");

    /* One command, by its own event. */
    stepwatch_step("run");
    check(clEnqueueFillBuffer(queue, numbers, &one, sizeof one, 0, count * sizeof one, 0, NULL,
                              &filled),
          "fill the buffer");
    stepwatch_opencl_event("fill", filled);
    clReleaseEvent(filled);

    /* Whatever is queued between begin and end. */
    for (int round = 0; round < 20; round++) {
        stepwatch_opencl_begin("halve", queue);
        check(clEnqueueNDRangeKernel(queue, halve, 1, NULL, &count, NULL, 0, NULL, NULL), "launch");
        stepwatch_work(2.0 * (double)(count * sizeof one), "B");
        stepwatch_opencl_end("halve", queue);
    }
    check(clFinish(queue), "finish");

    stepwatch_step("clean up");
    clReleaseKernel(halve);
    clReleaseProgram(program);
    clReleaseMemObject(numbers);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return EXIT_SUCCESS;
}
