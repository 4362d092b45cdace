#!/usr/bin/env bash
# Commands whose programs are already built, the driver API and NVRTC.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

# Its kernel overruns the buffer if it has an argument.
write_program() {
    needs_commands
    program 'data[threadIdx.x] = 1;' 'work<<<1, 63 + count>>>(data); cudaDeviceSynchronize();' >main.cu
}

# builds NAME FLAG...
builds() { nvcc -Wno-deprecated-gpu-targets -o "$1" main.cu "${@:2}"; }

test_one_report_names_the_process_and_the_line() {
    write_program
    builds app -cudart=shared -lineinfo -g
    simulate --json -- sh -c './app & ./app & ./app one; wait'
    status_is 1
    [[ $(findings) == 4:out-of-bounds ]] || fail "not the one finding"
    [[ $(jq -r '.findings[] | select(.rule == "out-of-bounds") | "\(.process) \(.file)"' <<<"$out") == './app one main.cu' ]] || fail "not its process"
    json_is .simulation.launches 3
    simulate -- ./app
    status_is 0
    has 'at main.cu:7 in ./app' 'the command exited with status 0'
    simulate -- sh -c './app; exit 4'
    status_is 1
    has 'PROGRAM FAILED'
    leaves_nothing || fail "files are left"
}

test_packed_code_and_a_library() {
    write_program
    sed -i 's/int main/extern "C" void run/' main.cu
    echo 'void run(int, char **); int main(int n, char **w) { run(n, w); }' >caller.c
    local mode
    for mode in speed size; do
        builds libwork.so -cudart=shared -shared -Xcompiler -fPIC -Xfatbin=-compress-all "--compress-mode=$mode"
        ! grep -q 'st.global' libwork.so || fail "it is not packed"
        cc -o app caller.c ./libwork.so "-Wl,-rpath-link=$(toolkit_libraries)"
        simulate -- ./app one
        status_is 1
        has 'hazard[out-of-bounds]' 'of libwork.so:' 'st.global' 'add -lineinfo -g'
    done
}

test_a_launch_inside_a_kernel() {
    needs_commands
    {
        echo '__global__ void child(int *data) { data[0] = 1; }'
        program 'child<<<1, 1>>>(data);' 'work<<<1, 1>>>(data); cudaDeviceSynchronize();'
    } >main.cu
    builds app -cudart=shared -lineinfo -rdc=true
    simulate -- ./app
    status_is 0
    has 'child<<<1, 1>>> at main.cu:5'
}

test_a_build_that_cannot_be_simulated_gets_its_flag() {
    write_program
    builds static
    builds machine -cudart=shared -gencode=arch=compute_90,code=sm_90
    simulate -- sh -c './static; true'
    status_is 3
    has 'static has the static CUDA runtime' -cudart=shared -DCMAKE_CUDA_RUNTIME_LIBRARY=Shared
    simulate -- ./machine
    status_is 3
    has 'machine has no PTX' 'code=compute_90' -DCMAKE_CUDA_ARCHITECTURES=90
    simulate -- true
    status_is 3
    has 'none of its processes used CUDA'
    simulate -- ./absent
    complains 'cannot start ./absent'
}

test_a_process_that_is_ended_in_a_kernel_is_no_failure() {
    needs_commands
    program 'for (long i = 0; i < 1L << 40; i++) atomicAdd(data, 1);' >main.cu
    builds app -cudart=shared -lineinfo
    simulate -- sh -c 'timeout -s KILL 4 ./app'
    status_is 3
    has 'was still in a kernel'
}

test_the_recipe_for_cmake() {
    write_program
    needs_tool cmake
    printf '%s\n' 'cmake_minimum_required(VERSION 3.18)' 'project(p CUDA)' 'enable_testing()' 'add_executable(app main.cu)' \
        'add_test(sound app)' 'add_test(faulty app one)' >CMakeLists.txt
    # shellcheck disable=SC2016 # the dollars are sed's
    sed -n '/^\.Ss Continuous integration/,/^\.Ed/p' "$ROOT/man/cuwhy-simulate.1" | sed '1,/^\.Bd/d; $d; s/\\e/\\/; s/^cuwhy /"$CUWHY" /' >recipe
    status=0
    out=$(CUWHY=$CUWHY bash -e recipe 2>&1) || status=$?
    status_is 1
    has '100% tests passed' 'main.cu:4' 'app one'
}

test_the_driver_answers_as_on_the_gpu() {
    needs_nvcc
    prints_as_recorded driver
    simulate "$PROGRAMS/driver.cu"
    has 'cuModuleGetFunction finds no kernel named absent' 'this thread has no context' 'error[block-limit]'
}

test_code_from_nvrtc_has_its_lines() {
    needs_nvcc
    needs_header nvrtc.h
    cat >main.cu <<'END'
#include <cuda.h>
#include <nvrtc.h>
#include <stdlib.h>
int main() {
    nvrtcProgram program; size_t size; CUmodule module; CUfunction kernel; float *data;
    const char *options[] = {"-arch=sm_90"};
    nvrtcCreateProgram(&program, "extern \"C\" __global__ void fill(float *a) {\n a[threadIdx.x] = 1;\n}", "made.cu", 0, 0, 0);
    nvrtcCompileProgram(program, 1, options);
    nvrtcGetCUBINSize(program, &size);
    char *code = (char *)malloc(size);
    nvrtcGetCUBIN(program, code);
    cudaMalloc(&data, 124);
    void *arguments[] = {&data};
    cuModuleLoadData(&module, code);
    cuModuleGetFunction(&kernel, module, "fill");
    return cuLaunchKernel(kernel, 1, 1, 1, 32, 1, 1, 0, 0, arguments, 0);
}
END
    LD_LIBRARY_PATH=$(toolkit_libraries) simulate main.cu nvcc=-lnvrtc
    status_is 1
    has 'made.cu:2' 'a[threadIdx.x] = 1;' 'fill<<<1, 32>>> at main.cu:16'
}

run_tests
