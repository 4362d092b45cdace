// A submission that earns every point. tests/assignment.sh makes the others from it.
#include <cstdio>
#include <cuda_runtime.h>
#include <vector>

#define TILE 16
constexpr int threads = 128;

__device__ int at(int row, int column, int width)
{
    return row * width + column;
}

__global__ void hist(const unsigned char *in, unsigned *bins, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(&bins[in[i]], 1);
}

__global__ void flip(const float *in, float *out, int w, int h)
{
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE, y = blockIdx.y * TILE, tx = threadIdx.x, ty = threadIdx.y;
    if (x + tx < w && y + ty < h)
        tile[ty][tx] = in[at(y + ty, x + tx, w)];
    __syncthreads(); // full
    if (y + tx < h && x + ty < w)
        out[at(x + ty, y + tx, h)] = tile[tx][ty];
}

__global__ void sum(const float *x, float *total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float v = i < n ? x[i] : 0;
    for (int half = 16; half > 0; half /= 2)
        v += __shfl_down_sync(0xffffffff, v, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, v);
}

int main()
{
    const int n = 1000;
    std::vector<unsigned char> data(n);
    unsigned char *in;
    unsigned *bins;
    fclose(fopen("host-code-ran", "w"));
    cudaMalloc(&in, n);
    cudaMalloc(&bins, 256 * sizeof *bins);
    hist<<<(n + threads - 1) / threads, threads>>>(in, bins, n);
}
