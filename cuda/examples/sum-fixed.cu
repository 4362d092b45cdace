/* Adds up 256 numbers in shared memory. A barrier ends each round. */
#include <stdio.h>

enum { N = 256 };

__global__ void sum(const int *numbers, int *total)
{
    __shared__ int part[N];
    part[threadIdx.x] = numbers[threadIdx.x];
    __syncthreads();
    for (int half = N / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            part[threadIdx.x] += part[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        *total = part[0];
}

int main(void)
{
    int numbers[N], total, *d_numbers, *d_total;
    for (int i = 0; i < N; i++)
        numbers[i] = i + 1;
    cudaMalloc(&d_numbers, sizeof numbers);
    cudaMalloc(&d_total, sizeof total);
    cudaMemcpy(d_numbers, numbers, sizeof numbers, cudaMemcpyHostToDevice);
    sum<<<1, N>>>(d_numbers, d_total);
    cudaMemcpy(&total, d_total, sizeof total, cudaMemcpyDeviceToHost);
    printf("the sum is %d, and should be %d\n", total, N * (N + 1) / 2);
    cudaFree(d_numbers);
    cudaFree(d_total);
    return 0;
}
