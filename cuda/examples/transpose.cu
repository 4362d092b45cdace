/* A sound kernel with a poor block. Simulate it with block=8,8 too, and compare the sectors. */
__global__ void transpose(const float *in, float *out, int side)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < side && y < side)
        out[x * side + y] = in[y * side + x];
}

int side = 1024;
cudaMalloc(&d_in, sizeof(float) * side * side);
cudaMalloc(&d_out, sizeof(float) * side * side);
dim3 block(1, 64), grid((side + block.x - 1) / block.x, (side + block.y - 1) / block.y);
transpose<<<grid, block>>>(d_in, d_out, side);
