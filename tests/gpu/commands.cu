// A CUDA program that knows nothing of stepwatch, for check-cuda to time. It is linked with the
// static runtime. For each case it prints what it measured itself, as "name value" lines.
#include <cublas_v2.h>
#include <nvtx3/nvToolsExt.h>
#include <signal.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (int error = (call)) {                                                                  \
            std::fprintf(stderr, "%s: error %d\n", #call, error);                                  \
            std::exit(1);                                                                          \
        }                                                                                          \
    } while (0)

template <int Milliseconds> __global__ void spin()
{
    unsigned long long start, now;

    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < Milliseconds * 1000000ULL);
}

__global__ void nothing()
{
}

struct Range {
    explicit Range(const char *name)
    {
        nvtxRangePushA(name);
    }
    ~Range()
    {
        nvtxRangePop();
    }
};

static cudaStream_t new_stream()
{
    cudaStream_t stream;

    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return stream;
}

static void graph()
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;

    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    spin<1><<<1, 1, 0, stream>>>();
    usleep(600000); // Flushing the records must not break a capture.
    spin<1><<<1, 1, 0, stream>>>();
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));

    Range range("graph");

    for (int i = 0; i < 5; i++)
        CHECK(cudaGraphLaunch(executable, stream));
}

static void mixed()
{
    const int side = 4096;
    const size_t bytes = sizeof(float) * side * side;
    const float one = 1;
    void *host = std::calloc(bytes, 1);
    float *a, *b;
    cublasHandle_t blas;
    int devices;

    CHECK(cudaMalloc(&a, bytes));
    CHECK(cudaMalloc(&b, bytes));
    {
        Range range("copies");

        CHECK(cudaMemcpy(a, host, bytes, cudaMemcpyHostToDevice));
        CHECK(cudaMemset(b, 0, bytes));
        CHECK(cudaMemcpy(host, b, bytes, cudaMemcpyDeviceToHost));
    }
    graph();
    CHECK(cublasCreate(&blas));
    {
        Range range("cublas");

        CHECK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, side, a, side,
                          &one, b, side));
    }
    CHECK(cudaGetDeviceCount(&devices));
    for (int i = 0; i < devices; i++) {
        Range range("devices");

        CHECK(cudaSetDevice(i));
        spin<10><<<1, 1>>>();
        CHECK(cudaDeviceSynchronize());
    }
    std::printf("devices %d\nbytes %zu\n", devices, bytes);
}

static void streams()
{
    cudaStream_t first = new_stream(), second = new_stream();

    spin<100><<<1, 1, 0, first>>>();
    spin<100><<<1, 1, 0, second>>>();
    CHECK(cudaDeviceSynchronize());
}

static void launches()
{
    const int count = 1000000;

    nothing<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());

    auto start = std::chrono::steady_clock::now();

    for (int i = 1; i < count; i++)
        nothing<<<1, 1>>>();
    CHECK(cudaDeviceSynchronize());

    std::chrono::duration<double, std::nano> ns = std::chrono::steady_clock::now() - start;

    std::printf(
        "launch_ns %f\nended_ns %lld\n", ns.count() / count,
        (long long)std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch())
            .count());
}

int main(int argc, char **argv)
{
    std::string name = argc > 1 ? argv[1] : "";

    if (name == "mixed") {
        mixed();
    } else if (name == "streams") {
        streams();
    } else if (name == "launches") {
        launches();
    } else if (name == "reset") {
        for (int i = 0; i < 2; i++) {
            spin<10><<<1, 1>>>();
            CHECK(cudaDeviceSynchronize());
            CHECK(cudaDeviceReset());
        }
    } else if (name == "killed") {
        for (int i = 0; i < 500; i++)
            spin<10><<<1, 1>>>();
        sleep(3);
        raise(SIGKILL);
    } else {
        return 2;
    }
    return 0;
}
