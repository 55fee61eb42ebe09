#include "config.h"

#include "base/hash.h"
#include "gpu/opencl_fill.h"
#include "gpu/timestamps.h"
#include "record/commands.h"

enum {
    INTEL = 0x8086
};

/* A buffer for each of the contexts in use, by a hash of the context. */
static struct target {
    void *context;
    stw_cl_memory buffer;
} targets[16];

bool stw_opencl_stamps_markers_early(stw_cl_queue queue)
{
    void *device = NULL;
    uint32_t vendor = 0;
    uint64_t type = 0;

    stw_opencl.queue_info(queue, STW_CL_QUEUE_DEVICE, sizeof device, &device, NULL);
    stw_opencl.device_info(device, STW_CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    if (vendor == INTEL)
        stw_opencl.device_info(device, STW_CL_DEVICE_TYPE, sizeof type, &type, NULL);
    return type & STW_CL_DEVICE_TYPE_GPU;
}

static void release(struct target *target)
{
    if (target->buffer)
        stw_opencl.release_memory(target->buffer);
    *target = (struct target){0};
}

/* The caller releases it. NULL if it cannot be made. */
static stw_cl_memory buffer_of(void *context, int32_t *error)
{
    struct target *target = &targets[stw_mix((uintptr_t)context) % STW_COUNT(targets)];

    stw_gpu_lock();
    stw_gpu_disable_cancel();
    if (target->context != context || !target->buffer) {
        release(target);
        target->context = context;
        target->buffer = stw_opencl.create_buffer(context, STW_CL_MEM_READ_WRITE,
                                                  sizeof STW_TIMESTAMP_PATTERN, NULL, error);
    }

    stw_cl_memory buffer = target->buffer;

    if (buffer)
        stw_opencl.retain_memory(buffer);
    stw_gpu_unlock();
    return buffer;
}

int32_t stw_opencl_enqueue_fill(stw_cl_queue queue, stw_cl_event *event)
{
    void *context = NULL;
    int32_t error =
        stw_opencl.queue_info(queue, STW_CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    stw_cl_memory buffer = error ? NULL : buffer_of(context, &error);

    if (!buffer)
        return error;
    error = stw_opencl.fill(queue, buffer, STW_TIMESTAMP_PATTERN, sizeof STW_TIMESTAMP_PATTERN, 0,
                            sizeof STW_TIMESTAMP_PATTERN, 0, NULL, event);
    stw_opencl.release_memory(buffer);
    return error;
}

void stw_opencl_release_fill_buffers(void)
{
    for (size_t i = 0; i < STW_COUNT(targets); i++)
        release(&targets[i]);
}
