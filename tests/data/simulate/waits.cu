/*
 * Which calls wait for a kernel that is running. Each case starts a slow kernel, makes one call,
 * and looks for the kernel's result. On a GPU it prints the lines at which that is not there yet,
 * and `simulate` is to report just those.
 */
#include <stdio.h>
#include <stdlib.h>

enum { BYTES = 256 };
__device__ char variable[BYTES];
static char pageable[2][BYTES];
static char *pinned[2], *managed[2], *device[2];
static cudaStream_t blocking, other, nonblocking;

__global__ void slow(int *result)
{
    for (const long long start = clock64(); clock64() - start < 100000000;)
        continue;
    *result = 1;
}

__global__ void empty(void)
{
}

static int *start(cudaStream_t stream)
{
    int *result;
    cudaDeviceSynchronize();
    cudaMallocHost(&result, sizeof *result);
    *result = 0;
    slow<<<1, 1, 0, stream>>>(result);
    return result;
}

#define CASE(stream, ...)                                                                          \
    if (const volatile int *result = start(stream); (__VA_ARGS__), !*result)                       \
    printf("%d\n", __LINE__)
#define COPY(to, from) cudaMemcpy(to, from, BYTES, cudaMemcpyDefault)
#define ASYNC(to, from) cudaMemcpyAsync(to, from, BYTES, cudaMemcpyDefault, blocking)

static void memory(void)
{
    void *fresh;
    CASE(blocking, cudaMalloc(&fresh, BYTES));
    CASE(blocking, cudaFree(fresh));
    CASE(blocking, cudaFree(NULL));
    CASE(blocking, cudaMallocHost(&fresh, BYTES));
    CASE(nonblocking, cudaFreeHost(fresh));
    CASE(blocking, cudaMallocManaged(&fresh, BYTES));
    CASE(nonblocking, cudaFree(fresh));
    CASE(blocking, cudaHostRegister(fresh = aligned_alloc(4096, 4096), 4096, 0));
    CASE(nonblocking, cudaHostUnregister(fresh));
    CASE(blocking, cudaMallocAsync(&fresh, BYTES, other));
    CASE(blocking, cudaFreeAsync(fresh, other));
    cudaMallocAsync(&fresh, BYTES, other);
    CASE(blocking, cudaFree(fresh));
}

static void synchronous_copies(void)
{
    CASE(blocking, COPY(device[0], pageable[0]));
    CASE(blocking, COPY(device[0], pinned[0]));
    CASE(blocking, COPY(pageable[0], device[0]));
    CASE(blocking, COPY(pinned[0], device[0]));
    CASE(blocking, COPY(device[1], device[0]));
    CASE(blocking, COPY(pageable[1], pageable[0]));
    CASE(blocking, COPY(pinned[1], pinned[0]));
    CASE(blocking, COPY(device[0], managed[0]));
    CASE(blocking, COPY(managed[0], device[0]));
    CASE(blocking, COPY(managed[1], managed[0]));
    CASE(nonblocking, COPY(pageable[0], device[0]));
    CASE(blocking, cudaMemcpy(pageable[0], device[0], 0, cudaMemcpyDefault));
    CASE(blocking, cudaMemcpyToSymbol(variable, pageable[0], BYTES));
    CASE(blocking, cudaMemcpyFromSymbol(pageable[0], variable, BYTES));
    CASE(blocking, cudaMemset(device[0], 0, BYTES));
    CASE(blocking, cudaMemset(pinned[0], 0, BYTES));
    CASE(blocking, cudaMemset(managed[0], 0, BYTES));
}

static void asynchronous_copies(void)
{
    CASE(blocking, ASYNC(device[0], pageable[0]));
    CASE(blocking, ASYNC(device[0], pinned[0]));
    CASE(blocking, ASYNC(pageable[0], device[0]));
    CASE(blocking, ASYNC(pinned[0], device[0]));
    CASE(blocking, ASYNC(pageable[1], pageable[0]));
    CASE(blocking, ASYNC(pinned[1], pinned[0]));
    CASE(blocking, ASYNC(pinned[0], pageable[0]));
    CASE(blocking, ASYNC(pageable[0], pinned[0]));
    CASE(blocking, ASYNC(managed[0], pageable[0]));
    CASE(blocking, ASYNC(pageable[0], managed[0]));
    CASE(blocking, ASYNC(managed[0], device[0]));
    CASE(blocking, ASYNC(pinned[0], managed[0]));
    CASE(other, ASYNC(pageable[0], device[0]));
    CASE(blocking, cudaMemsetAsync(pinned[0], 0, BYTES, blocking));
    CASE(blocking, cudaMemsetAsync(managed[0], 0, BYTES, blocking));
}

static void streams(void)
{
    cudaStream_t fresh;
    cudaEvent_t event;
    cudaEventCreate(&event);
    CASE(blocking, cudaStreamSynchronize(blocking));
    CASE(blocking, cudaStreamSynchronize(other));
    CASE(blocking, cudaStreamSynchronize(0));
    CASE(nonblocking, cudaStreamSynchronize(0));
    CASE(cudaStreamPerThread, cudaStreamSynchronize(0));
    CASE(0, cudaStreamSynchronize(blocking));
    CASE(0, cudaStreamSynchronize(cudaStreamPerThread));
    CASE(0, cudaStreamSynchronize(nonblocking));
    CASE(0, empty<<<1, 1, 0, other>>>(), cudaStreamSynchronize(other));
    CASE(blocking, empty<<<1, 1>>>(), empty<<<1, 1, 0, other>>>(), cudaStreamSynchronize(other));
    CASE(blocking, cudaEventSynchronize(event));
    CASE(blocking, cudaEventRecord(event), cudaEventSynchronize(event));
    CASE(0, cudaEventRecord(event, blocking), cudaEventSynchronize(event));
    CASE(nonblocking, cudaEventRecord(event), cudaEventSynchronize(event));
    CASE(nonblocking, cudaDeviceSynchronize());
    CASE(blocking, cudaStreamCreate(&fresh));
    CASE(fresh, cudaStreamDestroy(fresh));
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        cudaMallocHost(&pinned[i], BYTES);
        cudaMallocManaged(&managed[i], BYTES);
        cudaMalloc(&device[i], BYTES);
        cudaMemset(device[i], 0, BYTES);
    }
    cudaStreamCreate(&blocking);
    cudaStreamCreate(&other);
    cudaStreamCreateWithFlags(&nonblocking, cudaStreamNonBlocking);
    /* The first use of a kernel or a variable loads it, which may wait. */
    empty<<<1, 1>>>();
    cudaMemcpyToSymbol(variable, pageable[0], BYTES);
    start(0);
    memory();
    synchronous_copies();
    asynchronous_copies();
    streams();
    return cudaDeviceSynchronize();
}
