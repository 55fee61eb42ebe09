/* Prints the nanoseconds of a short OpenCL kernel, in a loop that waits after each hundred. With
 * "events" it asks for each kernel's event, reads its times and releases it. */
#include "../tests/programs/opencl_rig.h"
#include "bench.h"

enum {
    BATCH = 100,
    BATCHES = 300
};

int main(int argc, char **argv)
{
    const size_t one = 1;
    int reads = argc > 1 && strcmp(argv[1], "events") == 0;
    double ns[BATCHES];

    open_device();

    cl_command_queue queue = new_queue(reads ? CL_QUEUE_PROFILING_ENABLE : 0);

    spin(queue, 1, NULL);
    for (size_t batch = 0; batch < BATCHES; batch++) {
        cl_event events[BATCH];
        cl_ulong time;
        double start = bench_now_ns();

        for (size_t i = 0; i < BATCH; i++)
            clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL,
                                   reads ? &events[i] : NULL);
        clFinish(queue);
        for (size_t i = 0; reads && i < BATCH; i++) {
            clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof time, &time,
                                    NULL);
            clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
            clReleaseEvent(events[i]);
        }
        ns[batch] = (bench_now_ns() - start) / BATCH;
    }
    printf("%.1f\n", bench_median(ns, BATCHES));
    return EXIT_SUCCESS;
}
