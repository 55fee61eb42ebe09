/* OpenCL programs for the layer of --gpu to time. Those that print give their own events' times. */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <signal.h>
#include <stepwatch.h>

#include "opencl_rig.h"

static cl_ulong take_time(cl_event event)
{
    cl_ulong start = 0, end = 0;

    EXPECT(clWaitForEvents(1, &event) == CL_SUCCESS);
    EXPECT(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL));
    EXPECT(!clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    clReleaseEvent(event);
    return end - start;
}

static void commands(void)
{
    static char data[1 << 20];
    const size_t origin[3] = {0}, box[3] = {16, 8, 1};
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 16, .image_height = 8};
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_mem a = clCreateBuffer(context, 0, sizeof data, NULL, NULL);
    cl_mem b = clCreateBuffer(context, 0, sizeof data, NULL, NULL);
    cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
    cl_event write, first, second;

    stepwatch_begin("load");
    EXPECT(!clEnqueueWriteBuffer(queue, a, CL_FALSE, 0, sizeof data, data, 0, NULL, &write));
    EXPECT(!clEnqueueCopyBuffer(queue, a, b, 0, 0, 1000, 0, NULL, NULL));
    EXPECT(!clEnqueueFillBuffer(queue, b, data, 1, 0, 2000, 0, NULL, NULL));
    EXPECT(clEnqueueFillBuffer(queue, NULL, data, 1, 0, 2000, 0, NULL, NULL) != CL_SUCCESS);
    /* This is how libstepwatch places a timestamp on Intel's driver. It is no row. */
    EXPECT(!clEnqueueFillBuffer(queue, b, "stepwatch stamp", 16, 0, 16, 0, NULL, NULL));
    stepwatch_end("load");
    stepwatch_begin("solve");
    spin(queue, 1000000, &first);
    spin(queue, 1000000, &second);
    stepwatch_end("solve");
    EXPECT(!clEnqueueReadImage(queue, image, CL_TRUE, origin, box, 0, 0, data, 0, NULL, NULL));

    void *mapped = clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 8, 0, NULL, NULL, NULL);

    EXPECT(!clEnqueueUnmapMemObject(queue, a, mapped, 0, NULL, NULL));
    clFinish(queue);
    printf("%lu ", (unsigned long)take_time(write));
    printf("%lu\n", (unsigned long)(take_time(first) + take_time(second)));
}

static void describe(cl_command_queue queue)
{
    cl_queue_properties properties = 0, list[8] = {0};
    size_t size = 0;
    cl_event event;
    cl_ulong ns;

    spin(queue, 1, &event);
    clFinish(queue);
    printf("%d ", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 8, &properties, NULL));
    printf("%d ", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, 1, &properties, NULL));
    printf("%d ", clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, 64, list, &size));
    printf("%d %zu %d %d ", (int)properties, size, (int)list[0], (int)list[1]);
    printf("%d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof ns, &ns, NULL));
    clReleaseEvent(event);
    clReleaseCommandQueue(queue);
}

/* Prints all that a program can learn about its queues. */
static void properties(void)
{
    static const cl_queue_properties lists[][3] = {
        {0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0},
        {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
    };

    describe(new_queue(0));
    describe(new_queue(CL_QUEUE_PROFILING_ENABLE));
    describe(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
    for (size_t i = 0; i < 3; i++)
        describe(clCreateCommandQueueWithProperties(context, device, lists[i], NULL));
}

static void marked(void)
{
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);

    stepwatch_opencl_begin("marked", queue);
    spin(queue, 1000000, NULL);
    stepwatch_opencl_end("marked", queue);
    clFinish(queue);
}

/* One kernel can never start, and one behind it in an out-of-order queue has run. */
static void stalled(void)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event never = clCreateUserEvent(context, NULL), other;
    const size_t one = 1;

    spin(queue, 1, NULL);
    clFinish(queue);
    stepwatch_begin("stalled");
    EXPECT(!clEnqueueFillBuffer(queue, clCreateBuffer(context, 0, 8, NULL, NULL), &one, 1, 0, 8, 1,
                                &never, NULL));
    stepwatch_end("stalled");
    spin(queue, 1, &other);
    clWaitForEvents(1, &other);
}

/* It learns that the kernel is done in a way that the layer does not see. */
static void killed(void)
{
    cl_command_queue queue = new_queue(0);
    cl_int status = CL_QUEUED;
    cl_event event;

    spin(queue, 1000000, &event);
    clFlush(queue);
    while (status > CL_COMPLETE && usleep(1000) == 0)
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    sleep(1);
    raise(SIGKILL);
}

static void *launch_many(void *unused)
{
    cl_command_queue queue = new_queue(0);
    const size_t one = 1;

    stepwatch_begin("worker");
    for (int i = 1; i <= 10000; i++) {
        EXPECT(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, NULL, 0, NULL, NULL));
        if (i % 1000 == 0)
            clFinish(queue);
    }
    stepwatch_end("worker");
    clReleaseCommandQueue(queue);
    return unused;
}

/* An event that the layer kept would hold a reference to the context. */
static void threads(void)
{
    cl_uint before, after = UINT32_MAX;

    clSetKernelArg(kernel, 1, sizeof(cl_int), &(cl_int){1});
    /* A driver may keep the last queue that used a buffer. */
    launch_many(NULL);
    clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof before, &before, NULL);
    in_threads(2, launch_many, NULL);
    for (int tries = 0; after > before && tries < 1000 && usleep(10000) == 0; tries++)
        clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof after, &after, NULL);
    EXPECT(after <= before);
}

int main(int argc, char **argv)
{
    static const struct test_case cases[] = {
        {CASE(commands)}, {CASE(properties)}, {CASE(marked)}, {CASE(stalled)},
        {CASE(killed)},   {CASE(threads)},    {NULL, NULL},
    };

    open_device();
    return run_case(cases, argv[argc > 1]);
}
