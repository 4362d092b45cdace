/* Gives each item of a batch a block. It breaks when the batch, its argument, passes 65535. */
#include <stdio.h>
#include <stdlib.h>

__global__ void mark(int *marks)
{
    marks[blockIdx.y * blockDim.x + threadIdx.x] = 1;
}

int main(int count, char **words)
{
    if (count != 2) {
        puts("give the size of the batch");
        return 2;
    }
    int batch = atoi(words[1]);
    int *marks;
    cudaMalloc(&marks, batch * 32 * sizeof(int));
    mark<<<dim3(1, batch), 32>>>(marks);
    cudaDeviceSynchronize();
    puts("done, and nothing was checked for errors");
    cudaFree(marks);
    return 0;
}
