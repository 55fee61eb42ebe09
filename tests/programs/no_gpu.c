/* The GPU calls in a program that links no driver. Prints why each timer cannot be had. */
#include <errno.h>

#include <stepwatch.h>

int main(void)
{
    stepwatch_cuda_begin("cuda", NULL);
    stepwatch_opencl_begin("opencl", NULL);
    stepwatch_opencl_event("event", NULL);
    stepwatch_opencl_end("opencl", NULL);
    stepwatch_cuda_end("cuda", NULL);
#ifndef STEPWATCH_DISABLE
    if (stepwatch_timer_new_cuda(NULL, NULL) || errno != ENODEV)
        return 1;
    puts(stepwatch_gpu_error());
    if (stepwatch_timer_new_opencl(NULL, NULL) || errno != ENODEV)
        return 1;
    puts(stepwatch_gpu_error());
#endif
    return stepwatch_gpu_flush();
}
