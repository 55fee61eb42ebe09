/* The Kokkos entry points: regions, and each parallel for, reduce and scan by its label. */
#include "config.h"

#include "connect/module.h"

/* The first member of Kokkos_Tools_ToolSettings. */
struct settings {
    bool requires_global_fencing;
};

STW_ENTRY_POINT void kokkosp_init_library(int sequence, uint64_t version, uint32_t device_count,
                                          void *devices);
STW_ENTRY_POINT void kokkosp_request_tool_settings(uint32_t count, struct settings *settings);
STW_ENTRY_POINT void kokkosp_push_profile_region(const char *name);
STW_ENTRY_POINT void kokkosp_pop_profile_region(void);

/* Their addresses are the domains. */
static char regions, kernels;

static bool connected;

void kokkosp_init_library(int sequence, uint64_t version, uint32_t device_count, void *devices)
{
    (void)sequence, (void)version, (void)device_count, (void)devices;
    connected = stw_connect();
}

/* Unless a tool declines, Kokkos waits for the device before and after each kernel. */
void kokkosp_request_tool_settings(uint32_t count, struct settings *settings)
{
    if (count > 0)
        settings->requires_global_fencing = false;
}

static void push(const void *domain, const char *name)
{
    if (connected)
        stw_push(domain, name && *name ? name : "(unnamed)");
}

static void pop(const void *domain)
{
    if (connected)
        stw_pop(domain);
}

void kokkosp_push_profile_region(const char *name)
{
    push(&regions, name);
}

void kokkosp_pop_profile_region(void)
{
    pop(&regions);
}

/* A kernel's begin and end come in one thread and nest, so its id is not needed. */
#define KERNEL(kind)                                                                               \
    STW_ENTRY_POINT void kokkosp_begin_parallel_##kind(const char *name, uint32_t device,          \
                                                       uint64_t *id);                              \
    STW_ENTRY_POINT void kokkosp_end_parallel_##kind(uint64_t id);                                 \
    void kokkosp_begin_parallel_##kind(const char *name, uint32_t device, uint64_t *id)            \
    {                                                                                              \
        (void)device;                                                                              \
        *id = 0;                                                                                   \
        push(&kernels, name);                                                                      \
    }                                                                                              \
    void kokkosp_end_parallel_##kind(uint64_t id)                                                  \
    {                                                                                              \
        (void)id;                                                                                  \
        pop(&kernels);                                                                             \
    }

KERNEL(for)
KERNEL(reduce)
KERNEL(scan)
