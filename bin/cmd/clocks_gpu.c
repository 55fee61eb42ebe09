#include "config.h"

#include "clock/clock.h"
#include "cmd/clocks.h"
#include "gpu/cuda_driver.h"
#include "gpu/opencl_driver.h"

enum {
    MARKS = 200,
    MOST_DEVICES = 64,
    CUDA_RESOLUTION_NS = 500, /* as its manual gives it */
};

static void add_row(struct clock_table *table, const char *backend, double resolution_ns,
                    double cost_ns, const char *device, const char *reason)
{
    stw_putf(clock_table_add(table, (struct clock_row){backend, resolution_ns, .cost_ns = cost_ns}),
             "%susable: %s%s%s", reason ? "not " : "", device, *device && reason ? ": " : "",
             reason ? reason : "");
}

static unsigned time_events(int number, double *cost_ns)
{
    stw_cu_context context;
    stw_cu_event event;
    unsigned error = stw_cuda_primary(number, &context);

    if (error || (error = stw_cuda.push(context)))
        return error;
    error = stw_cuda.create_event(&event, STW_CU_EVENT_DEFAULT);
    if (!error)
        error = stw_cuda.record(event, NULL);

    uint64_t start = stw_system_clock_ns();

    for (int i = 0; !error && i < MARKS; i++)
        error = stw_cuda.record(event, NULL);
    *cost_ns = error ? 0 : (double)(stw_system_clock_ns() - start) / MARKS;
    stw_cuda.pop(&context);
    return error;
}

void add_cuda_rows(struct clock_table *table)
{
    const char *reason = stw_cuda_load();
    int count = 0;

    if (reason)
        add_row(table, "cuda", 0, 0, "", reason);
    else
        stw_cuda.device_count(&count);
    for (int number = 0, device; number < count; number++) {
        char name[256] = "";
        double cost_ns = 0;
        unsigned error = time_events(number, &cost_ns);

        if (stw_cuda.device(&device, number) == 0)
            stw_cuda.device_name(name, sizeof name - 1, device);
        add_row(table, "cuda", CUDA_RESOLUTION_NS, cost_ns, name,
                error ? stw_cuda_explain(error) : NULL);
    }
}

/* 0 if the device takes no markers. */
static double time_markers(stw_cl_device device)
{
    stw_cl_context context = stw_opencl.create_context(NULL, 1, &device, NULL, NULL, NULL);
    stw_cl_queue queue =
        context ? stw_opencl.create_queue(context, device, STW_CL_QUEUE_PROFILING_ENABLE, NULL)
                : NULL;
    uint64_t start = stw_system_clock_ns();
    int placed = 0;

    for (stw_cl_event event; queue && placed < MARKS && !stw_opencl.marker(queue, 0, NULL, &event);
         placed++)
        stw_opencl.release_event(event);

    double cost_ns = placed == MARKS ? (double)(stw_system_clock_ns() - start) / MARKS : 0;

    if (queue) {
        stw_opencl.finish(queue);
        stw_opencl.release_queue(queue);
    }
    if (context)
        stw_opencl.release_context(context);
    return cost_ns;
}

static void add_opencl_row(struct clock_table *table, stw_cl_device device)
{
    char name[1024] = "";
    size_t resolution_ns = 0;
    double cost_ns = time_markers(device);

    stw_opencl.device_info(device, STW_CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    stw_opencl.device_info(device, STW_CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution_ns,
                           &resolution_ns, NULL);
    add_row(table, "opencl", (double)resolution_ns, cost_ns, name,
            cost_ns > 0 ? NULL : "it gives no queue with profiling");
}

void add_opencl_rows(struct clock_table *table)
{
    const char *reason = stw_opencl_load();
    stw_cl_platform platforms[MOST_DEVICES];
    uint32_t platform_count = 0;
    unsigned rows = 0;

    if (!reason)
        stw_opencl.platforms(MOST_DEVICES, platforms, &platform_count);
    for (uint32_t i = 0; i < platform_count && i < MOST_DEVICES; i++) {
        stw_cl_device devices[MOST_DEVICES];
        uint32_t count = 0;

        if (stw_opencl.devices(platforms[i], STW_CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count))
            continue;
        for (uint32_t j = 0; j < count && j < MOST_DEVICES; j++, rows++)
            add_opencl_row(table, devices[j]);
    }
    if (!rows)
        add_row(table, "opencl", 0, 0, "", reason ? reason : "the OpenCL drivers find no device");
}
