#!/usr/bin/env bash
# What follows the simulation of a kernel alone: traffic, map, thread, fix, run and sweep.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"

KERNELS=$ROOT/tests/data/kernels
GUARDED='__global__ void fill(float *a, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i] = 1; }'

start() {
    needs_nvcc
    cp "$ROOT/cuda/examples/clear.cu" .
}

test_a_change_of_block_shows_in_the_traffic() {
    start
    script --gpu=t4 --json 'let side=512' 'simulate clear.cu block=32,8' block=4,32 simulate
    [[ $(jq -cs '[.[] | select(.simulate) | [.launch.grid[0:2], (.simulate.traffic[0] | .sectors_per_request, .least_sectors_per_request)]]' <<<"$out") == \
        '[[[16,64],4,4],[[128,16],8,4]]' ]] || fail "the traffic is another"
    simulate "$KERNELS/patterns.cu" shared_column
    has '31 bank conflicts'
}

test_the_map_and_the_threads_of_a_faulty_kernel() {
    start
    script --gpu=t4 'simulate clear.cu' map 'thread 32,0 2,0' 'thread a[514]' 'thread element 0,1' 'map b'
    has 'a: 264196 elements in rows of 514' 'wrote 264196 (7182 by several threads), 7210 out of bounds' \
        $'thread (2,0) of block (32,0) in clear: 1 access; simulated with made-up contents\n    7 | a[y * side + x] = 0;\n        writes a[514]'
    count_is 2 'thread (0,1) of block (0,0) writes a[514]'
    complains 'clear uses no buffer b' 'it uses a'
    script --gpu=t4 'simulate clear.cu' 'check grid=2 block=32' map
    has '2 blocks of 32'
}

test_a_whole_program_leaves_its_launch_for_the_map_and_for_fix() {
    start
    script --gpu=t4 --json "simulate '$PROGRAMS/faulty/vector-add.bad.cu'" map fix
    [[ $(jq -c 'select(.map) | .map | [.length, .written]' <<<"$out") == '[10000,9984]' ]] || fail "the map is another"
    json_is '[.launch.grid[0], .kernel_changes]' '[40,false]'
}

# fixes TEXT NEW_LINE
fixes() {
    printf '%s\n' "$1" >a.cu
    script --gpu=t4 'simulate a.cu' fix
    has FIXED "+ $2"
}

test_fix_changes_the_users_own_lines() {
    start
    fixes "$GUARDED"$'\nint n = 1000, threads = 256;\nint blocks = n / threads;\nfill<<<blocks, threads>>>(d, n);' \
        'int blocks = (n + threads - 1) / threads;'
    has 'The kernel stays as it is' 'wrote 1000 of 1000'
    fixes "$GUARDED"$'\nint n = 5000, threads = 2048;\nfill<<<(n + threads - 1) / threads, threads>>>(d, n);' 'int n = 5000, threads = 1024;'
    has 'grid=5 block=1024'
    lacks 'stays as it is'
    fixes $'__global__ void k(int *a) { extern __shared__ int s[]; s[threadIdx.x] = 1; __syncthreads(); a[threadIdx.x] = s[63 - threadIdx.x]; }\nk<<<1, 64>>>(a);' \
        'k<<<1, 64, 64 * sizeof(int)>>>(a);'
}

test_fix_keeps_the_grid_of_a_kernel_with_a_block_for_each_row() {
    local launch=$'\nint rows = 8, n = 3000;\ncudaMalloc(&a, rows * n * 4);\nk<<<rows, 2048>>>(a, n);'
    start
    fixes "__global__ void k(float *a, int n) { for (int i = threadIdx.x; i < n; i += blockDim.x) a[blockIdx.x * n + i] = 1; }$launch" \
        'k<<<rows, 1024>>>(a, n);'
    echo "__global__ void k(float *a, int n) { a[blockIdx.x * n + threadIdx.x] = 1; }$launch" >a.cu
    script --gpu=t4 'simulate a.cu' fix
    has 'THE CODE HAS TO CHANGE TOO'
    lacks 'keep the grid' 'rows = 16'
}

test_fix_says_when_the_fault_is_in_the_kernel() {
    start
    script --gpu=t4 'simulate clear.cu' fix
    has 'THE FAULT IS NOT IN THE LAUNCH'
    lacks 'stays as it is' FIXED
}

test_an_edited_file_and_a_new_value_are_taken_up() {
    start
    printf '%s\n' "$GUARDED" 'fill<<<1, 32>>>(d, 10);' >a.cu
    cuwhy --gpu=t4 -e 'simulate a.cu' -e 'let n=20' -e simulate -e "trace -- sed -i 's/i < n/i <= n/' a.cu" -e run
    has 'wrote 10 elements' 'wrote 20 elements' 'wrote 21 elements'
}

test_each_launch_of_a_text_is_simulated_until_one_is_faulty() {
    start
    printf '%s\n' "$GUARDED" 'cudaMalloc(&d, 400);' 'fill<<<1, 128>>>(d, 100);' 'fill<<<1, 128>>>(d, 101);' 'fill<<<1, 128>>>(d, 99);' >a.cu
    simulate --json a.cu
    status_is 1
    json_is '.simulation | [.launches, .complete]' '[2,false]'
}

test_the_lengths_and_floats_of_let() {
    script 'let w=4 out[w*2], gain=-0.5 x.shape[0]=3 big=1.5M' 'let w=5' let 'check grid=gain'
    has 'out[] = w*2 = 10' 'gain = -0.5' 'x.shape[0] = 3'
    complains gain
}

test_without_nvcc_run_says_that_it_launched_a_sample() {
    cp "$ROOT/cuda/examples/clear.cu" .
    CUWHY_NVCC=$PWD/absent script --gpu=t4 'read clear.cu' run
    status_is 0
    has 'That was the sample kernel empty'
}

test_a_sweep_adopts_its_best_row_and_never_a_wrong_one() {
    use_worker one gpu
    script --json --gpu=0 'sweep copy3D size=64,64,64' check
    status_is 0
    [[ $(jq -cs '[.[0].rows[0].launch == .[1].launch, .[0].ok, .[0].library[0].name]' <<<"$out") == '[true,true,"cudaMemcpy"]' ]] || fail "the best is another"
    use_worker one corrupt
    cuwhy sweep copy3D size=64,64,64
    status_is 1
    has WRONG
    lacks best
}

test_a_launch_that_hangs_fails_a_sweep() {
    use_worker one hang-running
    cuwhy sweep copy3D size=64,64,64 timeout=0.2
    status_is 1
    has 'still running after the timeout'
}

test_a_worker_that_dies_costs_a_kernels_run_nothing_else() {
    start
    use_worker one die-running
    script --gpu=0 'run clear.cu' run
    status_is 1
    has 'the worker died' 'predicted  cudaErrorIllegalAddress' 'NOT as predicted'
}

test_a_paste_and_f5_and_the_map_on_the_screen() {
    start
    open_cuwhy 100 40 --gpu=t4
    pastes "$(<clear.cu)"
    press F5
    sees '7406 threads of clear write past the end'
    press F4
    sees '@ a[264196], at x = 0, y = 514: out of bounds'
    press Enter
    sees 'thread (0,2) of block (0,32) writes a[264196], which is out of bounds'
}

test_fix_keeps_the_users_data_and_words() {
    start
    fixes "$GUARDED"$'\nint n = 5000;\nfill<<<1, n>>>(d, n);' 'fill<<<(n + 625 - 1) / 625, 625>>>(d, n);'
    fixes "$GUARDED"$'\nint n = 5000, threads = n;\ncudaMalloc(&d, n * 4);\nfill<<<1, threads>>>(d, 5000);' 'int n = 5000, threads = 625;'
    fixes "$GUARDED"$'\nint n = 1 << 20, threads = 256, blocks = n / threads;\nfill<<<threads, blocks>>>(d, n);' 'fill<<<blocks, threads>>>(d, n);'
    fixes "$GUARDED"$'\nint n = 5000;\nfill<<<(n + 2047) / 2048, 2048>>>(d, n);' 'fill<<<(n + 1023) / 1024, 1024>>>(d, n);'
    fixes $'__global__ void k(float *a, int w, int h) { int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y; if (x < w && y < h) a[y * w + x] = 1; }
int w = 64, h = 80;\ncudaMalloc(&a, w * h * 4);\ndim3 grid(h / 16, w / 16);\nk<<<grid, dim3(16, 16)>>>(a, w, h);' 'dim3 grid(w / 16, h / 16);'
    fixes $'__global__ void k(float *a) { extern __shared__ float s[]; s[threadIdx.x] = 1; __syncthreads(); a[threadIdx.x] = s[63 - threadIdx.x]; }
int threads = 64;\nk<<<1, threads, threads>>>(a);' 'k<<<1, threads, threads * sizeof(float)>>>(a);'
}

test_fix_changes_a_define_that_the_block_and_the_kernel_share() {
    start
    fixes $'#define TILE 64
__global__ void k(float *a, int w) { a[(blockIdx.y * TILE + threadIdx.y) * w + blockIdx.x * TILE + threadIdx.x] = 1; }
cudaMalloc(&a, 128 * 64 * 4);\nk<<<dim3(128 / TILE, 64 / TILE), dim3(TILE, TILE)>>>(a, 128);' '#define TILE 32'
    has 'grid=4,2 block=32,32' 'wrote 8192 of 8192'
    sed -i 's/TILE 64/TILE 32/; s/dim3(TILE, TILE)/dim3(16, 16)/' a.cu
    script --gpu=t4 'simulate a.cu' fix
    has 'Only part of a is written'
    has 'NO FAULT FOUND'
}

test_a_buffer_with_an_element_for_each_block_follows_the_grid() {
    start
    printf '%s\n' '__global__ void k(float *sums) { if (threadIdx.x == 0) sums[blockIdx.x] = 1; }' \
        'int n = 4096, threads = 2048, blocks = (n + threads - 1) / threads;' 'cudaMalloc(&sums, blocks * sizeof(float));' 'k<<<blocks, threads>>>(sums);' >a.cu
    script --gpu=t4 'simulate a.cu' fix 'simulate block=128'
    has FIXED 'wrote 4 of 4' 'wrote 32 of 32'
    lacks hazard
}

test_a_repaired_launch_follows_its_names_and_keeps_its_lengths() {
    start
    printf '%s\n' '__global__ void diff(const float *in, float *out, int m) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i > 0 && i < m) out[i] = in[i] - in[i - 1]; }' \
        'int m = 1000;' 'diff<<<m / 128, 128>>>(in, out, m);' >a.cu
    script --gpu=t4 'simulate a.cu' fix map 'let m=5000' simulate
    has 'hazard[uncovered]' '+ diff<<<(m + 128 - 1) / 128, 128>>>' 'out: 1000 elements' 'diff<<<40, 128>>>' 'wrote 4999 of 5000'
}

test_a_let_for_one_file_only_fills_the_gaps_of_another() {
    start
    printf '%s\n' "$GUARDED" 'int n = 10;' 'fill<<<1, 64>>>(d, n);' | tee a.cu >b.cu
    script --gpu=t4 'simulate a.cu' 'let n=20' 'simulate b.cu'
    count_is 2 'wrote 10 elements'
}

test_map_and_fix_read_an_edited_file_again() {
    start
    printf '%s\n' "$GUARDED" 'fill<<<1, 32>>>(d, 10);' >a.cu
    cuwhy --gpu=t4 -e 'simulate a.cu' -e "trace -- sed -i 's/10)/12)/' a.cu" -e map -e "trace -- sed -i 's/12)/14)/' a.cu" -e fix
    has 'wrote 12 (' 'wrote 14 elements'
}

test_another_launch_of_the_text_stays_with_its_kernel() {
    start
    printf '%s\n' "$GUARDED" 'fill<<<1, 32>>>(d, 10);' 'fill<<<1, 32>>>(d, 20);' >a.cu
    script --gpu=t4 'simulate a.cu' 'launch 1' map
    has 'wrote 10 ('
}

test_fix_before_a_simulation_says_what_it_has_not_done() {
    printf '%s\n' "$GUARDED" 'fill<<<1, 32>>>(d, 10);' >a.cu
    script --gpu=t4 'read a.cu' fix
    has 'your kernel was not run'
    printf '%s\n' 'fill<<<n / 32, 32>>>(d, n);' >a.cu
    script --gpu=t4 'read a.cu' fix
    complains 'still needs a value for n'
    lacks 'NOTHING TO FIX'
}

test_stray_readers_are_not_counted_as_writers() {
    start
    printf '%s\n' '__global__ void k(float *a) { int i = threadIdx.x; float x = a[i + 8]; __syncthreads(); a[i] = x; }' 'cudaMalloc(&a, 60 * 4);' 'k<<<1, 64>>>(a);' >a.cu
    simulate a.cu
    has '12 threads of k read or write past the end'
    printf '%s\n' '__global__ void k(float *a) { a[threadIdx.x] = 1; }' 'cudaMalloc(&a, 64 * 4);' 'k<<<1, 256>>>(a);' >a.cu
    simulate a.cu
    has 'nothing stops the extra ones'
}

test_a_neighbours_read_needs_no_more_sectors_than_its_own_data() {
    start
    printf '%s\n' '__global__ void k(const float *a, float *b) { int i = threadIdx.x; b[i] = a[i + 1] + a[i + 2]; }' 'k<<<1, 64>>>(a, b);' >a.cu
    simulate --json a.cu
    [[ $(jq -c 'select(.simulate) | .simulate.traffic[0] | [.sectors_per_request, .least_sectors_per_request]' <<<"$out") == '[5,4]' ]] || fail "the traffic is another"
}

test_f5_takes_a_paste_that_has_no_launch_of_its_own() {
    start
    open_cuwhy 100 40 --gpu=t4
    pastes $'# Why is this wrong?\nk = cp.RawKernel(r"""\nextern "C" '"$GUARDED"$'\n""", "fill")\nk((2,), (32,), (a, 40))'
    press F5
    sees 'wrote 40 elements'
}

test_a_length_in_terms_of_the_kernels_parameters() {
    start
    printf '%s\n' '__global__ void fill(float *grid, int n) { if (threadIdx.x < n) grid[threadIdx.x] = 1; }' 'fill<<<1, 64>>>(d, 20);' >a.cu
    script --gpu=t4 'simulate a.cu' 'let grid[n*2]' simulate 'let n=30' 'map grid[]' 'let grid[m]'
    has 'wrote 20 of 40' 'grid: 60 elements'
    complains 'm has no value'
}

PLANE='__global__ void k(float *a, int rows, int cols) { int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y; if (x < cols && y < rows) a[y * cols + x] = 1; }
int rows = 100, cols = 1100;'

test_fix_writes_a_grid_that_suits_any_size_or_says_that_it_does_not() {
    start
    local call=$'\ncudaMalloc(&a, rows * cols * 4);\nk<<<grid, block>>>(a, rows, cols);'
    local grid='grid((cols + block.x - 1) / block.x, (rows + block.y - 1) / block.y);'
    fixes "$PLANE"$'\ndim3 block(16, 16), grid(rows / block.x + 1, cols / block.y + 1);'"$call" "dim3 block(16, 16), $grid"
    lacks 'only this size'
    fixes "$PLANE"$'\ndim3 block(cols / 32, cols / 32), grid(rows / 12, rows / 12);'"$call" "dim3 block(16, 16), $grid"
    fixes "$GUARDED"$'\nfill<<<1, 4096>>>(d, 4096);' 'fill<<<4, 1024>>>(d, 4096);'
    has 'suits only this size'
    printf '%s\n' "$PLANE" 'k<<<dim3(7, 69), dim3(16, 16)>>>(a, rows, cols);' >a.cu
    script --gpu=t4 'simulate a.cu' fix
    has 'hazard[uncovered]' "a[110000] (from the kernel's guard)" '+ k<<<dim3(69, 7), dim3(16, 16)>>>'
}

test_fix_fits_the_block_to_a_shared_array() {
    start
    fixes $'__global__ void k(float *a) { __shared__ float s[16][16]; int i = (blockIdx.y * blockDim.y + threadIdx.y) * 64 + blockIdx.x * blockDim.x + threadIdx.x;
s[threadIdx.y][threadIdx.x] = a[i]; __syncthreads(); a[i] = s[threadIdx.x][threadIdx.y]; }
dim3 block(32, 32);\nk<<<dim3(64 / block.x, 64 / block.y), block>>>(a);' 'dim3 block(16, 16);'
}

test_a_launch_inside_a_string_of_python() {
    start
    printf '%s\n' 'import torch' 'source = r"""' "$GUARDED" 'void f(float *d, int n) { fill<<<n / 256, 256>>>(d, n); }' '"""' >a.py
    script --gpu=t4 'simulate a.py' fix 'let n=1000' 'simulate a.py' fix
    complains 'needs a value for n' 'the last simulate failed'
    has 'fill<<<3, 256>>> at a.py:4' '+ void f(float *d, int n) { fill<<<(n + 256 - 1) / 256, 256>>>(d, n); }'
}

test_fix_rounds_up_a_floor_division_of_python() {
    start
    printf '%s\n' 'import cupy as cp' 'k = cp.RawKernel(r"""' "extern \"C\" $GUARDED" '""", "fill")' 'n = 1000' 'k((n // 256,), (256,), (a, n))' >a.py
    script --gpu=t4 'simulate a.py' fix
    has '+ k(((n + 256 - 1) // 256,), (256,), (a, n))'
}

test_what_a_kernel_alone_cannot_be_given() {
    start
    printf '%s\n' 'struct Row { float *cells; }; __global__ void k(Row *rows) { rows[threadIdx.x].cells[0] = 1; }' 'k<<<1, 32>>>(r);' >a.cu
    simulate a.cu
    status_is 3
    has 'follows a pointer that lies in a buffer'
    printf '%s\n' '.version 8.0' '.target sm_90' '.address_size 64' '.visible .entry k() { ret; }' >a.ptx
    cuwhy simulate a.ptx gpu=t4 grid=1 block=32
    status_is 1
    has 'error[no-image]'
}

test_a_programs_grid_that_is_rounded_down() {
    start
    cat >a.cu <<'END'
#define I (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void twice(float *a, int first, int n) { if (first + I < n) a[first + I] *= 2; }
__global__ void sum(const float *a, float *total, int n) { if (I < n) atomicAdd(total, a[I]); }
__global__ void loop(float *a, float *own, int n) { own[I] = 0; for (int i = I; i < n; i += gridDim.x * blockDim.x) own[I] += a[i]; }
__global__ void cube(float *a, int n) { int y = blockIdx.y * 4 + threadIdx.y, z = blockIdx.z * 4 + threadIdx.z; if (I < n && y < n && z < n) a[(z * n + y) * n + I] = 1; }
float *make(int n) { float *a; cudaMalloc(&a, n * 4); cudaMemset(a, 0, n * 4); return a; }
int main() {
    float *a = make(1000), *b = make(900);
    twice<<<1000 / 256, 256>>>(make(1000), 0, 1000);
    sum<<<1000 / 256, 256>>>(make(1000), make(1), 1000);
    cube<<<dim3(2, 2, 2), dim3(4, 4, 4)>>>(make(1000), 10);
    sum<<<1000 / 32, 32>>>(make(4096), make(1), 1000);
    twice<<<1000 / 128, 128>>>(a, 0, 1000);
    twice<<<1, 128>>>(a, 896, 1000);
    sum<<<900 / 64, 64>>>(b, make(1), 900);
    for (int i = 900 - 900 % 64; i < 900; i++) continue; // the host's share
    loop<<<2, 64>>>(make(1024), make(1024), 1024);
    twice<<<768 / 256, 256>>>(make(1000), 0, 768);
}
END
    simulate --json a.cu
    [[ $(jq -cs '[.[].findings[] | select(.severity == "hazard") | [.rule, .line]]' <<<"$out") == \
        '[["uncovered",9],["uncovered",10],["uncovered",11],["uncovered",12]]' ]] || fail "the hazards are others"
}

test_the_readmes_faulty_example_stays_faulty_alone() {
    start
    simulate "$ROOT/cuda/examples/saxpy.cu" saxpy
    status_is 1
    has 'y[1000]'
}

run_tests
