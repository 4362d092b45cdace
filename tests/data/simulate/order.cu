/*
 * Sound and faulty ways to order work, one after another. A comment with a rule's name marks each
 * line that must be reported, and no other line may be. With an argument, only the sound ones run,
 * and print what a GPU does.
 */
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_pipeline.h>

#include <condition_variable>
#include <fcntl.h>
#include <mutex>
#include <semaphore.h>
#include <stdio.h>
#include <thread>
#include <unistd.h>

#pragma nv_diag_suppress static_var_with_dynamic_init
namespace cg = cooperative_groups;
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
enum { N = 128, BYTES = N * sizeof(int) };

static cudaStream_t one, two;
static int host[4 * N];
__constant__ int factor;
__managed__ int answer;

__global__ void fill(int *data, int value, int stride = 1)
{
    data[INDEX * stride] = value;
}

__global__ void add_to(const int *from, int *to)
{
    to[INDEX] += from[INDEX] * (factor + 1);
}

__global__ void count(int *counter)
{
    atomicAdd(counter, 1);
}

__global__ void count_with_host(int *counter)
{
    atomicAdd_system(counter, 1);
}

__global__ void answers(void)
{
    answer = 42;
}

__global__ void publishes(int *data, int *flag)
{
    *data = 7;
    __threadfence_system();
    atomicExch_system(flag, 1);
}

__global__ void announces(int *data, volatile int *flag)
{
    *data = 7;
    *flag = 1;
}

__global__ void prints(void)
{
    printf("lost\n");
}

static int *on_device(void)
{
    int *data;
    cudaMalloc(&data, 4 * BYTES);
    cudaMemcpy(data, host, 4 * BYTES, cudaMemcpyHostToDevice);
    return data;
}

static int *managed(void)
{
    int *data;
    cudaMallocManaged(&data, 4 * BYTES);
    memset(data, 0, 4 * BYTES);
    return data;
}

static void show(const char *name, const int *data)
{
    int first;
    cudaDeviceSynchronize();
    cudaMemcpy(&first, data, sizeof first, cudaMemcpyDefault);
    printf("%s %d\n", name, first);
}

static void increments(void *data)
{
    ++*(int *)data;
}

static void fills(void *data)
{
    for (int i = 0; i < N; i++)
        ((int *)data)[i] = i;
}

static void sound_streams(void)
{
    int *data = on_device();
    fill<<<1, N, 0, one>>>(data, 1, 2);
    fill<<<1, N, 0, two>>>(data + 1, 2, 2);
    show("interleaved", data);
    count<<<2, N, 0, one>>>(data);
    count<<<2, N, 0, two>>>(data);
    show("atomics", data);
    add_to<<<1, N, 0, one>>>(data, data + N);
    add_to<<<1, N, 0, two>>>(data, data + 2 * N);
    show("readers", data + N);
    fill<<<1, 1, 0, one>>>(data, 9);
    fill<<<1, 1, 0, two>>>(data, 9);
    show("one flag", data);
}

static void sound_host(void)
{
    int *data = managed();
    const int zeros = open("/dev/zero", O_RDONLY);
    add_to<<<1, N, 0, one>>>(data, data + N);
    data[2 * N] = data[0] + 5;
    printf("same page %d, read %zd\n", data[2 * N], read(zeros, data + 3 * N, BYTES));
    cudaStreamSynchronize(one);
    data = managed();
    publishes<<<1, 1, 0, one>>>(data, data + 1);
    while (!((volatile int *)data)[1])
        continue;
    printf("polled %d\n", data[0]);
    count_with_host<<<1, N, 0, one>>>(data = managed());
    __sync_fetch_and_add(data, 5);
    show("atomics of the host", data);
    static sem_t done;
    sem_init(&done, 0, 0);
    fill<<<1, N, 0, one>>>(data + N, 3);
    cudaLaunchHostFunc(
        one, [](void *) { sem_post(&done); }, NULL);
    sem_wait(&done);
    printf("told by a host function %d\n", data[N]);
    cudaMallocHost(&data, 4 * BYTES);
    for (int part = 0; part < 4; part++) {
        const cudaStream_t stream = part % 2 ? one : two;
        fill<<<1, N, 0, stream>>>(data + part * N, part);
        cudaLaunchHostFunc(stream, increments, data + part * N);
        count<<<1, N, 0, stream>>>(data + part * N);
    }
    while (cudaStreamQuery(one) == cudaErrorNotReady)
        continue;
    printf("host functions on one page %d, %d\n", data[3 * N], cudaGetLastError());
    announces<<<1, 1, 0, one>>>(data + N, data + N + 1);
    for (;;) {
        if (((volatile int *)data)[N + 1] == 1)
            break;
    }
    show("flag with no fence", data + N);
}

static void sound_threads(void)
{
    int *data = on_device();
    std::mutex mutex;
    std::condition_variable changed;
    bool is_filled = false;
    std::thread second([&] {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [&] { return is_filled; });
        add_to<<<1, N, 0, two>>>(data, data + N);
    });
    fill<<<1, N, 0, one>>>(data, 4);
    cudaStreamSynchronize(one);
    mutex.lock();
    is_filled = true;
    mutex.unlock();
    changed.notify_one();
    second.join();
    show("condition variable", data + N);
}

__global__ void last_block(int *data)
{
    __shared__ bool is_last;
    data[N + INDEX] = 1;
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        is_last = atomicAdd(&data[1], 1) == gridDim.x - 1;
    __syncthreads();
    if (is_last)
        atomicAdd(data, data[N + threadIdx.x]);
    if (is_last && threadIdx.x == 0)
        data[1] = 0;
}

__global__ void acquires(int *data)
{
    cuda::atomic_ref<int, cuda::thread_scope_device> turn(data[1]);
    while (turn.load(cuda::memory_order_acquire) != blockIdx.x)
        continue;
    data[0] = 2 * data[0] + 1;
    turn.store(blockIdx.x + 1, cuda::memory_order_release);
}

__global__ void two_stages(int *data)
{
    __shared__ int stages[2][32];
    int sum = 0;
    __pipeline_memcpy_async(&stages[0][threadIdx.x], &data[N + threadIdx.x], sizeof(int));
    __pipeline_commit();
    for (int round = 0; round < 4; round++) {
        __pipeline_memcpy_async(&stages[~round & 1][threadIdx.x], &data[N + threadIdx.x],
                                sizeof(int));
        __pipeline_commit();
        __pipeline_wait_prior(1);
        __syncthreads();
        sum += stages[round & 1][31 - threadIdx.x] + 1;
        __syncthreads();
    }
    __pipeline_wait_prior(0);
    data[threadIdx.x] = sum;
}

__global__ void with_barrier(int *data)
{
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
    __shared__ int stage[64];
    if (threadIdx.x == 0)
        init(&barrier, blockDim.x);
    data[N + threadIdx.x] = threadIdx.x;
    __syncthreads();
    cuda::memcpy_async(cg::this_thread_block(), stage, data + N, sizeof stage, barrier);
    barrier.arrive_and_wait();
    data[threadIdx.x] = stage[63 - threadIdx.x];
}

__global__ void with_pipeline(int *data)
{
    __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 1> state;
    __shared__ int stage[64];
    const auto block = cg::this_thread_block();
    auto pipeline = cuda::make_pipeline(block, &state);
    int sum = 0;
    for (int round = 0; round < 3; round++) {
        pipeline.producer_acquire();
        cuda::memcpy_async(block, stage, data + N, sizeof stage, pipeline);
        pipeline.producer_commit();
        pipeline.consumer_wait();
        sum += stage[63 - threadIdx.x] + 1;
        pipeline.consumer_release();
    }
    data[threadIdx.x] = sum;
}

__global__ void wide_tiles(int *data)
{
    const auto tile = cg::tiled_partition<64>(cg::this_thread_block());
    data[N + threadIdx.x] = threadIdx.x;
    tile.sync();
    data[threadIdx.x] = data[N + (threadIdx.x ^ 32)];
}

#define KERNEL(name, grid, block)                                                                  \
    do {                                                                                           \
        int *data = on_device();                                                                   \
        name<<<grid, block>>>(data);                                                               \
        show(#name, data);                                                                         \
    } while (false)

__global__ void waits_too_little(int *data)
{
    __shared__ int stages[2][32];
    for (int i = 0; i < 2; i++) {
        __pipeline_memcpy_async(&stages[i][threadIdx.x], &data[N + threadIdx.x], sizeof(int));
        __pipeline_commit();
    }
    __pipeline_wait_prior(1);
    data[threadIdx.x] = stages[0][threadIdx.x];
    data[32 + threadIdx.x] = stages[1][threadIdx.x]; // missing-sync
}

__global__ void waits_alone(int *data)
{
    __shared__ int stage[64];
    __pipeline_memcpy_async(&stage[threadIdx.x], &data[N + threadIdx.x], sizeof(int)); // race
    __pipeline_commit();
    __pipeline_wait_prior(0);
    data[threadIdx.x] = stage[63 - threadIdx.x];
}

__global__ void fences_its_block(int *data)
{
    data[N + blockIdx.x] = 1;
    __threadfence_block();
    if (atomicAdd(&data[1], 1) == 1) {
        __threadfence();
        data[0] = data[N]; // race
    }
}

__global__ void reads_another_flag(int *data)
{
    data[N + blockIdx.x] = 1;
    __threadfence();
    if (atomicAdd(&data[1 + blockIdx.x], 1) == 0 && blockIdx.x == 1) {
        __threadfence();
        data[0] = data[N]; // race
    }
}

__global__ void locks_with_a_barrier(int *data)
{
    while (threadIdx.x == 0 && atomicCAS(&data[N], 0, 1) != 0)
        continue;
    __syncthreads();
    data[threadIdx.x] += 1; // race
    __threadfence();
    __syncthreads();
    if (threadIdx.x == 0)
        atomicExch(&data[N], 0);
}

static void faulty_streams(void)
{
    int *data = on_device();
    cudaMemset(data, 0, BYTES);
    count<<<1, N, 0, one>>>(data); // missing-sync
    cudaDeviceSynchronize();
    add_to<<<1, N, 0, one>>>(data = on_device(), on_device());
    cudaMemcpyToSymbolAsync(factor, host, 4, 0, cudaMemcpyDefault, two); // missing-sync
    cudaMallocAsync(&data, BYTES, one);
    fill<<<1, N, 0, two>>>(data, 1); // missing-sync
    cudaMallocAsync(&data, BYTES, one);
    fill<<<1, N, 0, one>>>(data, 1);
    cudaFree(data); // missing-sync
    fill<<<1, N, 0, one>>>(data = on_device(), 1);
    cudaMemcpy(host + N, data, BYTES, cudaMemcpyDefault); // missing-sync
    static int large[1 << 15];
    cudaMalloc(&data, sizeof large);
    cudaMemcpy(data, large, sizeof large, cudaMemcpyHostToDevice);
    fill<<<256, N, 0, one>>>(data, 1); // missing-sync
}

static void faulty_host(void)
{
    int *data = managed();
    int sum = 0;
    fill<<<1, N, 0, one>>>(data, 1);
    fill<<<1, N, 0, two>>>(data + N, 1);
    cudaStreamSynchronize(one);
    for (int i = 0; i < 2 * N; i++)
        sum += data[i]; // missing-sync
    cudaMallocHost(&data, BYTES);
    cudaMemcpyAsync(on_device(), data, BYTES, cudaMemcpyDefault, one);
    sum += data[0];
    data[N - 1] = sum; // missing-sync
    fill<<<1, N>>>(data = managed(), 1);
    fwrite(data, 1, BYTES, fopen("/dev/null", "w")); // missing-sync
    answers<<<1, 1>>>();
    host[N] = answer; // missing-sync
    cudaHostRegister(data = (int *)aligned_alloc(4096, 4096), 4096, 0);
    cudaMemcpyAsync(data, on_device(), BYTES, cudaMemcpyDefault, two);
    host[N] = data[3]; // missing-sync
    data = managed();
    std::thread([=] { fill<<<1, N, 0, cudaStreamPerThread>>>(data, 1); }).join();
    host[N] = data[0]; // missing-sync
    cudaLaunchHostFunc(one, increments, data = managed());
    count<<<1, 1, 0, two>>>(data); // missing-sync
    cudaLaunchHostFunc(one, fills, data = managed());
    host[N] = data[N / 2]; // missing-sync
    fill<<<1, N, 0, one>>>(data = managed(), 1);
    cudaLaunchHostFunc(two, increments, data + 5); // missing-sync
    fill<<<1, N, 0, one>>>(data = managed(), 1);
    cudaStreamQuery(one);
    host[N] = data[0]; // missing-sync
    data = managed();
    announces<<<1, 1, 0, one>>>(data, data + 1);
    while (!((volatile int *)data)[1])
        continue;
    host[N] = data[0]; // missing-sync
}

int main(int count, char **)
{
    cudaStreamCreateWithFlags(&one, cudaStreamNonBlocking);
    cudaStreamCreateWithFlags(&two, cudaStreamNonBlocking);
    sound_streams();
    sound_host();
    sound_threads();
    KERNEL(last_block, 4, 64);
    KERNEL(acquires, 4, 1);
    KERNEL(two_stages, 1, 32);
    KERNEL(with_barrier, 1, 64);
    KERNEL(with_pipeline, 1, 64);
    KERNEL(wide_tiles, 1, 128);
    if (count > 1)
        return 0;
    KERNEL(waits_too_little, 1, 32);
    KERNEL(waits_alone, 1, 64);
    KERNEL(fences_its_block, 2, 1);
    KERNEL(reads_another_flag, 2, 1);
    KERNEL(locks_with_a_barrier, 3, 32);
    faulty_streams();
    faulty_host();
    prints<<<1, 1>>>(); // missing-sync
}
