/* Computes y = a * x + y. A guard stops the threads that have no element. */
#include <stdio.h>

__global__ void saxpy(int n, float a, const float *x, float *y)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

int main(void)
{
    enum { N = 1000 };
    float x[N], y[N], *d_x, *d_y;
    for (int i = 0; i < N; i++) {
        x[i] = i;
        y[i] = 3;
    }
    cudaMalloc(&d_x, sizeof x);
    cudaMalloc(&d_y, sizeof y);
    cudaMemcpy(d_x, x, sizeof x, cudaMemcpyHostToDevice);
    cudaMemcpy(d_y, y, sizeof y, cudaMemcpyHostToDevice);
    saxpy<<<(N + 255) / 256, 256>>>(N, 2, d_x, d_y);
    cudaMemcpy(y, d_y, sizeof y, cudaMemcpyDeviceToHost);
    printf("y[%d] = %g\n", N - 1, y[N - 1]);
    cudaFree(d_x);
    cudaFree(d_y);
    return 0;
}
