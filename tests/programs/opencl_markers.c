/* A hundred empty regions on the queue of the test driver, and ten around a kernel. */
#include <stdint.h>
#include <stdlib.h>
#include <stepwatch.h>

extern int fake_buffers;
int clEnqueueTask(void *queue, void *kernel, unsigned count, const void *list, uintptr_t *event);

int main(void)
{
    char queue;
    uintptr_t event;

    for (int i = 0; i < 100; i++) {
        stepwatch_opencl_begin("empty", &queue);
        stepwatch_opencl_end("empty", &queue);
    }
    for (int i = 0; i < 10; i++) {
        stepwatch_opencl_begin("kernel", &queue);
        clEnqueueTask(&queue, NULL, 0, NULL, &event);
        stepwatch_opencl_end("kernel", &queue);
    }
    /* Then no buffer of the library's may be left to keep the context alive. */
    if (getenv("FLUSH"))
        stepwatch_gpu_flush();
    return fake_buffers;
}
