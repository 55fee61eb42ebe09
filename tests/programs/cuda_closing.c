/* Each way to destroy a context, through the toolkit's own headers, with spans still pending. */
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stepwatch.h>

#include "fake_cuda.h"

static CUcontext launch(void)
{
    CUcontext context = fake_context(0);

    fake_delay(20);
    stepwatch_cuda_begin("kernel", CU_STREAM_PER_THREAD);
    fake_kernel(FAKE_PER_THREAD, 1000000);
    stepwatch_cuda_end("kernel", cudaStreamPerThread);
    stepwatch_cuda_begin("kernel", CU_STREAM_LEGACY);
    fake_kernel(NULL, 1000000);
    stepwatch_cuda_end("kernel", cudaStreamLegacy);
    return context;
}

int main(void)
{
    cuCtxDestroy(launch());
    launch();
    cuDevicePrimaryCtxReset(0);
    launch();
    cuDevicePrimaryCtxRelease(0);
    launch();
    return (int)cudaDeviceReset();
}
