#!/usr/bin/env bash
# After a whole program, `map`, `thread` and `fix` run its launch again on the data that it had.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
skips_cache

write_gather() {
    cat >a.cu <<'END'
__constant__ int shift;
__device__ int limit = 1;
__global__ void gather(int **rows, int *index, int *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < limit) out[i] = rows[1][index[i]++ + shift];
}
int main(int count, char **) {
    int host[1000], *index, *rows[2], **d_rows, *out, n = 1000, five = 5;
    for (int i = 0; i < n; i++) host[i] = 900 - i % 900;
    cudaMalloc(&index, count > 2 ? 300 << 20 : sizeof host);
    cudaMemcpy(index, host, sizeof host, cudaMemcpyDefault);
    cudaMalloc(&rows[1], sizeof host);
    cudaMemcpy(rows[1], host, sizeof host, cudaMemcpyDefault);
    cudaMalloc(&d_rows, sizeof rows);
    cudaMemcpy(d_rows, rows, sizeof rows, cudaMemcpyDefault);
    cudaMalloc(&out, sizeof host);
    cudaMemcpyToSymbol(shift, &five, 4);
    cudaMemcpyToSymbol(limit, &n, 4);
    gather<<<count > 1 ? 1 : 4, count > 1 ? 2048 : 256>>>(d_rows, index, out);
    cudaMemset(index, 0, sizeof host);
}
END
}

test_thread_follows_the_programs_own_indices_and_pointers() {
    needs_nvcc
    write_gather
    script --gpu=t4 'simulate a.cu' 'thread 2 8' 'map out'
    status_is 0
    has 'index[520]' "byte $((4 * (900 - 520 + 5))) of" 'out[520]' 'wrote 1000' "the program's own data"
    lacks made-up
}

test_fix_tries_a_refused_launch_on_the_programs_data() {
    needs_nvcc
    write_gather
    script --gpu=t4 'simulate a.cu -- wide' fix
    has 'error[block-limit]' FIXED
    lacks made-up
}

test_buffers_too_large_to_record_are_made_up_and_labelled() {
    needs_nvcc
    program 'data[data[threadIdx.x] + 64] = 1;' 'cudaMalloc(&data, 300 << 20); cudaMemset(data, 0, 256); work<<<1, 32>>>(data);' >a.cu
    script --gpu=t4 'simulate a.cu' 'thread 0 3'
    has 'were not recorded' made-up
}

test_the_launch_that_went_wrong_is_the_recorded_one() {
    needs_nvcc
    program 'data[1 + (data[0] += 20)] = 1;' 'for (int i = 0; i < 6; i++) work<<<1, 1>>>(data);' >a.cu
    script --gpu=t4 'simulate a.cu' 'thread 0 0' fix
    count_is 3 'data[81]'
}

test_an_atomic_returns_what_it_did_in_the_program() {
    needs_nvcc
    program 'data[1 + atomicAdd(data, 1)] = 1;' 'work<<<64, 1>>>(data);' >a.cu
    script --gpu=t4 'simulate a.cu' 'thread 63 0'
    has 'writes data[64], which is out of bounds'
}

test_lengths_count_from_where_an_argument_points() {
    needs_nvcc
    program 'data[threadIdx.x] = 1;' 'work<<<1, 32>>>(data + 40);' >a.cu
    script --gpu=t4 'simulate a.cu' fix
    has 'data[24]; data has 24 ints from where the argument points'
}

test_blocks_of_one_warp_with_no_loop_can_be_stopped() {
    needs_nvcc
    program 'if (blockIdx.y > 70000) *data = 1;' 'work<<<dim3(1 << 30, 60000), 32>>>(data);' >a.cu
    simulate --json a.cu timeout=0.2
    status_is 3
    # A launch that has to be killed leaves no time.
    json_is '.simulation.kernel_seconds > 0' true
}

test_a_run_that_cannot_end_says_so_early() {
    needs_nvcc
    program 'data[((size_t)blockIdx.x * 32 + threadIdx.x) * 64] = 1;' \
        'cudaMalloc(&data, 280ULL << 30); work<<<35000000, 32>>>(data);' >a.cu
    GPU=sm_90 simulate a.cu timeout=1.5
    status_is 3
    complains 'this run will not end in time: work needs about'
    has 'this launch needs about'
    (($(awk '/MemAvailable/ { print $2 }' /proc/meminfo) < 100 << 20)) || skip "this machine has the memory"
    complains 'memory will not last'
}

run_tests
