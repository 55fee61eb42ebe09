/* The floor for a CUPTI client: it asks for the same records as --gpu, and throws them away. */
#include <cupti.h>
#include <stdlib.h>

int InitializeInjection(void);

static void request(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *size = 1 << 20;
    *buffer = malloc(*size);
    *most_records = 0;
}

static void discard(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream, (void)size, (void)used;
    free(buffer);
}

int InitializeInjection(void)
{
    if (cuptiActivityRegisterCallbacks(request, discard) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY2) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET))
        abort();
    return 1;
}
