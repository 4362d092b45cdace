/*
 * One small fault after another, each in a process of its own. A comment with a rule's name marks
 * each line that must be reported, and no other line may be.
 */
#include <assert.h>
#include <cooperative_groups.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
enum { N = 1000 };
static int *in, *out, *fresh, host[4 * N];

__constant__ int weights[4];
__device__ int table[8], flag, total;

__global__ void before(const int *a, int *b)
{
    const int i = INDEX;
    b[i] = a[i - 1]; // out-of-bounds
}

__global__ void one_too_far(int *b, int n)
{
    if (INDEX <= n)
        b[INDEX] = 1; // out-of-bounds
}

__global__ void too_many(int *b, int n)
{
    for (int i = INDEX; i < n; i += blockDim.x * gridDim.x)
        b[i] = 1; // out-of-bounds
}

__global__ void plane(int *b, int width)
{
    const int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
    b[y * width + x] = x; // out-of-bounds
}

__global__ void constants(int *b)
{
    b[INDEX] = weights[INDEX]; // out-of-bounds
}

__global__ void variables(void)
{
    table[INDEX] = 1; // out-of-bounds
}

__global__ void locals(const int *a, int *b)
{
    int counts[8] = {0};
    counts[a[0] + INDEX] = 1; // out-of-bounds
    b[INDEX] = counts[a[1]];
}

__global__ void wraps(char *b, int step)
{
    b[(int)INDEX * step] = 1; // index-overflow
}

__global__ void elements_for_bytes(int *b)
{
    extern __shared__ int stage[];
    stage[threadIdx.x] = 1; // smem-too-small
    __syncthreads();
    b[INDEX] = stage[0];
}

__global__ void accumulate(int *b)
{
    b[INDEX] += 1; // unwritten
}

__global__ void count(int *b)
{
    atomicAdd(b, 1); // unwritten
}

__global__ void half_filled(int *b)
{
    __shared__ int stage[64];
    if (threadIdx.x < 40)
        stage[threadIdx.x] = 1;
    __syncthreads();
    b[INDEX] = 2 * stage[63 - threadIdx.x]; // unwritten
}

__global__ void doubled(const int *a, int *b)
{
    b[INDEX] = 2 * a[INDEX]; // unwritten
}

__global__ void no_barrier(int *b)
{
    __shared__ int stage[64];
    stage[threadIdx.x] = threadIdx.x; // race
    b[INDEX] = stage[63 - threadIdx.x];
}

__global__ void in_place(int *b)
{
    b[INDEX] = b[(INDEX + 32) % 64] + 1; // race
}

__global__ void histogram(const int *a, int *b)
{
    b[a[INDEX]]++; // race
}

__global__ void last_wins(int *b)
{
    *b = INDEX; // race
}

__global__ void clears_late(int *b)
{
    if (INDEX == 0)
        *b = 0;
    atomicAdd(b, 1); // race
}

__global__ void warp_in_step(int *b)
{
    __shared__ volatile int sums[64];
    sums[threadIdx.x] = sums[threadIdx.x + 32] = 1;
    __syncthreads();
    for (int step = 16; step > 0; step /= 2)
        sums[threadIdx.x] += sums[threadIdx.x + step]; // race
    b[INDEX] = sums[threadIdx.x];
}

__global__ void no_fence(int *b)
{
    b[blockIdx.x] = 1;
    if (atomicAdd(&total, 1) == 1)
        b[2] = b[0] + b[1]; // race
}

__global__ void volatile_data(volatile int *b)
{
    b[INDEX] = 1; // race
    b[INDEX + 64] = b[INDEX ^ 32];
}

__global__ void volatile_stores(volatile int *b)
{
    *b = blockIdx.x; // race
}

__global__ void withdraws(int *b)
{
    if (*b >= 0) // race
        atomicSub(b, 1);
}

__global__ void races_for_its_bound(int *b)
{
    for (int round = 0; __syncthreads(), true; round++) {
        if (threadIdx.x == 32)
            *b = round + 1;
        if (*b >= 3) // race
            return;
    }
}

__global__ void transposed(int *b, int width, int height)
{
    const int x = blockIdx.y * 8 + threadIdx.x, y = blockIdx.x * 8 + threadIdx.y;
    if (x < width && y < height)
        b[y * width + x] = 1;
}

__global__ void given_a_symbol(int *b)
{
    *b = 1; // bad-pointer
}

__global__ void narrow_mask(int *b)
{
    b[INDEX] = __shfl_sync(0xffff, INDEX, 0); // barrier
}

__global__ void one_byte_cleared(float *b)
{
    b[1] = b[0] * 2; // unwritten
}

__global__ void two_barriers(int *b)
{
    if (threadIdx.x < 32) {
        b[INDEX] = 1;
        __syncthreads(); // barrier
        b[INDEX + 64] = 2;
    }
    b[INDEX + 128] = 3;
    __syncthreads();
    b[INDEX + 256] = 4;
}

__global__ void wide_mask(int *b)
{
    if (threadIdx.x < 16)
        b[INDEX] = __shfl_down_sync(~0U, b[INDEX], 1); // barrier
    __syncthreads();
    b[INDEX + 32] = 1;
}

__global__ void waits_for_all(void)
{
    atomicAdd(&flag, 1);
    while (atomicAdd(&flag, 0) < gridDim.x) // barrier
        continue;
}

__global__ void null(int *b)
{
    b[INDEX] = 1; // bad-pointer
}

__global__ void freed(int *b)
{
    b[INDEX] = 2; // bad-pointer
}

struct Holder {
    int *data;
};

__global__ void shallow(Holder holder)
{
    holder.data[0] = 1; // bad-pointer
}

__global__ void heap(int *b)
{
    int *own = (int *)malloc(4 * sizeof *own);
    own[b[0] + 4] = 1; // out-of-bounds
    *(int **)(b + 2) = own;
}

__global__ void mixed_types(double *b, int odd)
{
    extern __shared__ int words[];
    volatile double *reals = (double *)(words + odd);
    reals[0] = 1; // misaligned
    *b = reals[0];
}

__global__ void asserts(int n)
{
    assert(INDEX < n); // aborted
}

__global__ void syncs_grid(void)
{
    cooperative_groups::this_grid().sync(); // aborted
}

__global__ void fill(int *b)
{
    b[INDEX] = 1;
}

__global__ void columns(int *b)
{
    b[threadIdx.x * 32 + blockIdx.x] = 1; // uncoalesced
}

__global__ void banks(int *b)
{
    __shared__ int tile[32][32];
    tile[threadIdx.y][threadIdx.x] = 1;
    __syncthreads();
    b[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y]; // bank-conflict
}

static int *allocated(size_t bytes)
{
    int *pointer;
    cudaMalloc(&pointer, bytes);
    cudaMemset(pointer, 0, bytes);
    return pointer;
}

static void copy_back(void)
{
    fill<<<N / 256, 256>>>(fresh);
    cudaMemcpy(host, fresh, N * sizeof(int), cudaMemcpyDeviceToHost); // unwritten
}

static void copy_back_transposed(void)
{
    transposed<<<dim3(4, 2), dim3(8, 8)>>>(fresh, 32, 16);
    cudaMemcpy(host, fresh, 2048, cudaMemcpyDeviceToHost); // unwritten
}

static void copy_to_pointer(void)
{
    cudaMemcpy(&fresh, host, 4, cudaMemcpyHostToDevice); // bad-copy
    doubled<<<1, 1>>>(fresh, out);
}

static int *spare, *square;

/* CUDA is of no use in a process that was forked after it started, so each case starts it. */
static void prepare(void)
{
    in = allocated(N * sizeof(int));
    out = allocated(N * sizeof(int));
    spare = allocated(N * sizeof(int));
    square = allocated(1024 * sizeof(int));
    cudaMalloc(&fresh, N * sizeof(int));
}

#define CASE(...)                                                                                  \
    if (fork() == 0) {                                                                             \
        prepare();                                                                                 \
        __VA_ARGS__;                                                                               \
        exit(0);                                                                                   \
    }                                                                                              \
    wait(NULL)

int main(void)
{
    CASE(before<<<2, 32>>>(in, out));
    CASE(one_too_far<<<4, 256>>>(out, N));
    CASE(too_many<<<4, 256>>>(out, N * sizeof(int)));
    CASE(plane<<<dim3(3, 2), dim3(16, 16)>>>(out, 40));
    CASE(constants<<<1, 5>>>(out));
    CASE(variables<<<1, 9>>>());
    CASE(locals<<<1, 9>>>(in, out));
    CASE(wraps<<<1, 3>>>((char *)allocated(3UL << 30), 1 << 30));
    CASE(elements_for_bytes<<<1, 64, 64>>>(out));
    CASE(accumulate<<<1, 64>>>(fresh));
    CASE(count<<<1, 64>>>(fresh));
    CASE(half_filled<<<1, 64>>>(out));
    CASE(cudaMemcpy(fresh, host, N, cudaMemcpyHostToDevice); doubled<<<10, 100>>>(fresh, out));
    CASE(copy_back());
    CASE(no_barrier<<<1, 64>>>(out));
    CASE(in_place<<<2, 32>>>(out));
    CASE(histogram<<<2, 32>>>(in, out));
    CASE(last_wins<<<2, 1>>>(out));
    CASE(clears_late<<<2, 32>>>(out));
    CASE(warp_in_step<<<1, 32>>>(out));
    CASE(no_fence<<<2, 1>>>(out));
    CASE(volatile_data<<<1, 64>>>(out));
    CASE(volatile_stores<<<2, 1>>>(out));
    CASE(withdraws<<<2, 1>>>(out));
    CASE(races_for_its_bound<<<1, 64>>>(out));
    CASE(narrow_mask<<<1, 32>>>(out));
    CASE(cudaMemset(fresh, 0, 1); one_byte_cleared<<<1, 1>>>((float *)fresh));
    CASE(copy_back_transposed());
    CASE(given_a_symbol<<<1, 1>>>(&total));
    CASE(two_barriers<<<1, 64>>>(out));
    CASE(wide_mask<<<1, 32>>>(out));
    CASE(waits_for_all<<<5000, 1>>>());
    CASE(null<<<1, 2>>>(NULL));
    CASE(cudaFree(out); freed<<<1, 2>>>(out));
    CASE(shallow<<<1, 1>>>({host}));
    CASE(heap<<<1, 1>>>(out));
    CASE(mixed_types<<<1, 1, 64>>>((double *)out, 1));
    CASE(asserts<<<1, 64>>>(60));
    CASE(syncs_grid<<<2, 32>>>());
    CASE(columns<<<32, 32>>>(square));
    CASE(banks<<<1, dim3(32, 32)>>>(square));
    CASE(fill<<<N / 64, 64>>>(spare));                     // uncovered
    CASE(fill<<<0, 64>>>(out));                            // zero-dim
    CASE(host[0] = in[3]);                                 // bad-pointer
    CASE(cudaFree(in); cudaFree(in));                      // bad-pointer
    CASE(cudaFree(host));                                  // bad-pointer
    CASE(cudaMemcpy(host, in, 4, cudaMemcpyHostToDevice)); // bad-copy
    CASE(copy_to_pointer());
    CASE(cudaMemset(in + 1, 0, N * sizeof(int)));                      // bad-copy
    CASE(cudaMemcpyToSymbol(weights, host, 20));                       // bad-copy
    CASE(cudaMemcpyToSymbol("weights", host, 4));                      // bad-copy
    CASE(cudaMemcpy2D(in, 8, host, 8, 16, 2, cudaMemcpyHostToDevice)); // bad-copy
}
