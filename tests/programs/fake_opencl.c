/* An OpenCL driver for tests, built as libOpenCL.so.1, with the faults of real ones. A marker or a
 * fill takes a millisecond and a kernel five, and none is done until the queue is flushed.
 * FAKE_FAULT chooses the fault. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROFILING = 2,
    GPU = 4,
    COMPLETE = 0,
    QUEUED = 3,
    OUT_OF_RESOURCES = -5,
    DEVICE_TYPE = 0x1000,
    DEVICE_VENDOR_ID = 0x1001,
    COMMAND_END = 0x1283,
    MS = 1000000,
};

static uintptr_t placed, done;
static uint64_t idle_at = MS;
static struct {
    uint64_t start;
    uint64_t end;
} times[1024];

/* How many references to buffers the program holds. */
int fake_buffers;

static bool has_fault(const char *name)
{
    const char *fault = getenv("FAKE_FAULT");

    return fault && strcmp(fault, name) == 0;
}

static int answer(uint64_t number, size_t size, void *value)
{
    if (size == sizeof(uint32_t))
        *(uint32_t *)value = (uint32_t)number;
    if (size == sizeof(uint64_t))
        *(uint64_t *)value = number;
    return 0;
}

static int enqueue(uint64_t ns, uintptr_t *event)
{
    *event = ++placed;
    if (placed == sizeof times / sizeof *times)
        abort();
    times[placed].start = idle_at;
    times[placed].end = idle_at += ns;
    return 0;
}

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count)
{
    (void)platforms;
    *count = getenv("FAKE_NO_DEVICE") ? 0 : 1;
    return (int)room;
}

int clGetDeviceInfo(void *device, unsigned what, size_t size, void *value, void *used)
{
    (void)device, (void)used;
    if (what == DEVICE_VENDOR_ID)
        return answer(has_fault("intel") ? 0x8086 : 0x10de, size, value);
    return what == DEVICE_TYPE ? answer(GPU, size, value) : 0;
}

/* The answer also serves as the handle of a context or a device. */
int clGetCommandQueueInfo(void *queue, unsigned what, size_t size, void *value, void *used)
{
    (void)queue, (void)what, (void)used;
    return answer(PROFILING, size, value);
}

/* Intel's GPU driver stamps markers in order, but without waiting for the work before them. */
int clEnqueueMarkerWithWaitList(void *queue, unsigned count, const void *list, uintptr_t *event)
{
    (void)queue, (void)count, (void)list;
    enqueue(MS, event);
    if (has_fault("intel"))
        times[placed].start = times[placed].end = 1000 * placed;
    return 0;
}

int clEnqueueFillBuffer(void *queue, void *buffer, const void *pattern, size_t pattern_size,
                        size_t at, size_t size, unsigned count, const void *list, uintptr_t *event)
{
    (void)queue, (void)pattern, (void)at, (void)count, (void)list;
    if (buffer != &fake_buffers || pattern_size & (pattern_size - 1) || size % pattern_size)
        abort();
    return enqueue(MS, event);
}

int clEnqueueTask(void *queue, void *kernel, unsigned count, const void *list, uintptr_t *event)
{
    (void)queue, (void)kernel, (void)count, (void)list;
    return enqueue(5 * MS, event);
}

void *clCreateBuffer(void)
{
    fake_buffers++;
    return &fake_buffers;
}

int clRetainMemObject(void)
{
    fake_buffers++;
    return 0;
}

int clReleaseMemObject(void)
{
    fake_buffers--;
    return 0;
}

int clFlush(void *queue)
{
    (void)queue;
    done = placed;
    return 0;
}

int clGetEventInfo(uintptr_t event, unsigned what, size_t size, int32_t *status, void *used)
{
    (void)what, (void)size, (void)used;
    *status = event > done ? QUEUED : has_fault("failure") ? OUT_OF_RESOURCES : COMPLETE;
    return 0;
}

/* An unfinished marker has a time too, but a wrong one. */
int clGetEventProfilingInfo(uintptr_t event, unsigned what, size_t size, uint64_t *ns, void *used)
{
    uint64_t time = what == COMMAND_END ? times[event].end : times[event].start;

    (void)size, (void)used;
    *ns = has_fault("zeroes") ? 0 : event > done ? event : time;
    return 0;
}

#define IDLE(name)                                                                                 \
    int name(void)                                                                                 \
    {                                                                                              \
        return 0;                                                                                  \
    }

/* clang-format off */
IDLE(clCreateCommandQueue) IDLE(clCreateContext) IDLE(clFinish) IDLE(clGetDeviceIDs)
IDLE(clReleaseCommandQueue) IDLE(clReleaseContext) IDLE(clReleaseEvent)
IDLE(clRetainCommandQueue) IDLE(clRetainEvent)
