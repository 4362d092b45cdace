/* A kernel with a few lines around it, as in a question. It has no guard. */
#define BLOCK 16

__global__ void clear(float *a, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    a[y * side + x] = 0;
}

int side = 514;
cudaMalloc(&d_a, sizeof(float) * side * side);
dim3 block(BLOCK, BLOCK), grid((side + block.x - 1) / block.x, (side + block.y - 1) / block.y);
clear<<<grid, block>>>(d_a, side);
