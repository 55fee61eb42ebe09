/* Valid C89 and C++98 that uses, for its own ends, the names that stepwatch.h uses. */
#include <stdio.h>
#ifdef WITH_CUDA
#include <cuda.h>
#include <cuda_runtime_api.h>
#endif

#define amount 1
#define argument 1
#define call 1
#define calls 1
#define cleanup 1
#define context 1
#define device 1
#define event 1
#define format 1
#define function 1
#define high 1
#define length 1
#define low 1
#define max_seconds 1
#define mean 1
#define name 1
#define object 1
#define options 1
#define path 1
#define queue 1
#define result 1
#define samples 1
#define scope 1
#define seconds 1
#define size 1
#define stream 1
#define throughput 1
#define timer 1
#define unit 1
#define unused 1
#define visibility 1
#define warmup_seconds 1
#define work 1

struct table {
    void (*stepwatch_begin)(const char *);
    void (*stepwatch_cuda_end)(const char *, void *);
#ifdef WITH_CUDA
    CUresult (*cuCtxDestroy)(CUcontext);
    cudaError_t (*cudaDeviceReset)(void);
#endif
};

#include <stepwatch.h>

#if calls + high + low + max_seconds + mean + name + samples + seconds + throughput + unit +       \
        warmup_seconds + work !=                                                                   \
    12
#error "the header took a macro away"
#endif

#ifdef __cplusplus
#define GLOBAL ::
namespace own
{
inline int stepwatch_step(int a, int b)
{
    return a + b;
}
inline int cudaDeviceReset()
{
    return 0;
}
} /* namespace own */
extern "C" {
#else
#define GLOBAL
#endif
void stepwatch_end(const char *); /* NOLINT(readability-redundant-declaration) */
#ifdef WITH_CUDA
CUresult cuCtxDestroy(CUcontext);
cudaError_t cudaDeviceReset(void);
#endif
#ifdef __cplusplus
}
#endif

#ifdef __x86_64__
/* The compiler will inline nothing here that was written for another processor. */
__attribute__((target("arch=haswell"))) void tuned(void (*body)(void *))
{
    stepwatch_measurement measured;

    if (stepwatch_measure("tuned", body, NULL, NULL, &measured) == 0)
        stepwatch_measurement_print(&measured, stdout);
    stepwatch_begin("tuned");
    stepwatch_end("tuned");
}
#endif

int main(int count, char **words)
{
    STEPWATCH_SCOPE("all");
    struct table table;

    table.stepwatch_begin = stepwatch_begin;
    table.stepwatch_cuda_end = &stepwatch_cuda_end;
    table.stepwatch_begin("member");
    GLOBAL stepwatch_work(1, "item");
    GLOBAL stepwatch_end("member");
    if (count > 1) {
        table.stepwatch_cuda_end(words[1], NULL);
#ifdef WITH_CUDA
        table.cuCtxDestroy = cuCtxDestroy;
        table.cudaDeviceReset = cudaDeviceReset;
        table.cuCtxDestroy(NULL);
        table.cudaDeviceReset();
        GLOBAL cuCtxDestroy(NULL);
        GLOBAL cudaDeviceReset();
#endif
    }
#ifdef __cplusplus
    return own::stepwatch_step(1, -1) + own::cudaDeviceReset();
#else
    return 0;
#endif
}
