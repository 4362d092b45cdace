__global__ void reverse(float *data)
{
    extern __shared__ float tile[];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    data[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}

cudaMalloc(&d_data, 64 * sizeof(float));
reverse<<<1, 64, 64>>>(d_data);
