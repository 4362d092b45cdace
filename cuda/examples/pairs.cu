/* A result should be the sum of an element and the next. The kernel is legal, but wrong. */
__global__ void pairs(const int *in, int *out, int n)
{
    __shared__ int tile[33];
    int t = threadIdx.x, i = blockIdx.x * 32 + t;
    tile[t] = i < n ? in[i] : 0;
    if (t == 31)
        tile[32] = i + 1 < n ? in[i] : 0;
    __syncthreads();
    if (i < n)
        out[i] = tile[t] + tile[t + 1];
}

void serial(const int *in, int *out, int n)
{
    for (int i = 0; i < n; i++)
        out[i] = in[i] + (i + 1 < n ? in[i + 1] : 0);
}

int n = 100;
cudaMalloc(&d_in, n * sizeof(int));
cudaMalloc(&d_out, n * sizeof(int));
pairs<<<(n + 31) / 32, 32>>>(d_in, d_out, n);
