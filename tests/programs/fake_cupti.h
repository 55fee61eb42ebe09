/* How a test program plays the CUDA driver to the CUPTI of fake_cupti.c. */
#ifndef FAKE_CUPTI_H
#define FAKE_CUPTI_H

#include <cupti.h>

/* A command starts when the one before it on its stream ends, and the first when CUPTI was loaded.
 * It is finished once the real clock has passed its end. */
struct fake_command {
    CUpti_ActivityKind kind;
    unsigned stream; /* below 8 */
    uint64_t ns;
    const char *name;
    CUpti_ActivityMemcpyKind direction;
    uint64_t bytes;
};

struct fake_gpu {
    /* A call of this function of the driver, which enqueues these commands. One whose name has
     * "Synchronize" waits for all streams. */
    void (*call)(CUpti_CallbackId function, CUresult result, const struct fake_command *commands,
                 size_t count);
    /* Destroys the context, and with it the records that have not been delivered. */
    void (*destroy_context)(void);
    /* Has all streams sit idle until now. */
    void (*catch_up)(void);
};

#endif
