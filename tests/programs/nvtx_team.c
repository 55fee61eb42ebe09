/* NVTX ranges in an OpenMP team. */
#include <nvtx3/nvToolsExt.h>

int main(void)
{
    for (int round = 0; round < 100; round++) {
        nvtxRangePushA(round % 2 ? "odd" : "even");
#pragma omp parallel num_threads(4)
        {
            nvtxRangePushA("kernel");
            nvtxRangePop();
            nvtxRangeEnd(nvtxRangeStartA("request"));
        }
        nvtxRangePop();
    }
    return 0;
}
