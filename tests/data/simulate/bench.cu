/* The workloads on which `simulate` is timed: "add COUNT" and "multiply SIDE", which print their
 * peak megabytes, and "allocate COUNT", which prints its seconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

enum { TILE = 16, BLOCK = 256 };

__global__ void add(const float *a, const float *b, float *c, int count)
{
    const int i = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    if (i < count)
        c[i] = a[i] + b[i];
}

__global__ void multiply(const float *a, const float *b, float *c, int side)
{
    __shared__ float left[TILE][TILE];
    __shared__ float right[TILE][TILE];
    const int x = (int)threadIdx.x;
    const int y = (int)threadIdx.y;
    const int column = (int)blockIdx.x * TILE + x;
    const int row = (int)blockIdx.y * TILE + y;
    float sum = 0;
    for (int start = 0; start < side; start += TILE) {
        left[y][x] = a[row * side + start + x];
        right[y][x] = b[(start + y) * side + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++)
            sum += left[y][k] * right[k][x];
        __syncthreads();
    }
    c[row * side + column] = sum;
}

static int allocate(int count)
{
    void **buffers = (void **)calloc((size_t)count, sizeof *buffers);
    struct timespec times[2];
    int errors = 0;
    clock_gettime(CLOCK_MONOTONIC, &times[0]);
    for (int i = 0; i < count; i++)
        errors += cudaMalloc(&buffers[i], 64) != cudaSuccess;
    for (int i = 0; i < count; i++)
        errors += cudaFree(buffers[i]) != cudaSuccess;
    clock_gettime(CLOCK_MONOTONIC, &times[1]);
    printf("%f\n", (double)(times[1].tv_sec - times[0].tv_sec) +
                       1e-9 * (double)(times[1].tv_nsec - times[0].tv_nsec));
    return errors > 0;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    const bool adds = strcmp(argv[1], "add") == 0;
    const int size = (int)strtol(argv[2], NULL, 10);
    if (strcmp(argv[1], "allocate") == 0)
        return allocate(size);
    const size_t count = adds ? (size_t)size : (size_t)size * (size_t)size;
    float *host = (float *)malloc(count * sizeof(float));
    float *buffers[3];
    for (size_t i = 0; i < count; i++)
        host[i] = 2;
    for (int i = 0; i < 3; i++)
        cudaMalloc((void **)&buffers[i], count * sizeof(float));
    for (int i = 0; i < 2; i++)
        cudaMemcpy(buffers[i], host, count * sizeof(float), cudaMemcpyHostToDevice);
    if (adds)
        add<<<(size + BLOCK - 1) / BLOCK, BLOCK>>>(buffers[0], buffers[1], buffers[2], size);
    else
        multiply<<<dim3(size / TILE, size / TILE), dim3(TILE, TILE)>>>(buffers[0], buffers[1],
                                                                       buffers[2], size);
    cudaMemcpy(host, buffers[2], count * sizeof(float), cudaMemcpyDeviceToHost);
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++)
        wrong += host[i] != (adds ? 4 : 4 * (float)size);
    free(host);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%.1f\n", (double)usage.ru_maxrss * 1024 / 1e6);
    return wrong > 0;
}
