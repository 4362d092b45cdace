#!/usr/bin/env bash
# How `simulate` builds a program, runs it and stops it.
# shellcheck disable=SC2016 # nothing may expand these dollars
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"

FOR_EVER='for (int i = 0; data[1] == 0; i++) ((volatile int *)data)[2 + threadIdx.x] = i;'

test_files_flags_arguments_and_input() {
    needs_nvcc
    mkdir 'my include'
    echo '__device__ int twice(int); int first(void);' >'my include/parts.h'
    echo '__device__ int twice(int x) { return 2 * x; }' >twice.cu
    echo 'int first(void) { return FIRST; }' >first.cpp
    {
        printf '\xef\xbb\xbf#include "parts.h"\n'
        program 'printf("%d\n", twice(21));' 'work<<<1, 1>>>(data); cudaDeviceSynchronize();
            printf("%d %s %s %c\n", first(), words[1], words[2], getchar()); return 7;'
    } | sed 's/$/\r/' >'$(touch made) main.txt'
    simulate '$(touch made) main.txt' timeout=60 twice.cu nvcc="-I'my include' -DFIRST=(1+2) -rdc=true -o made -lcudart" \
        first.cpp -- --json 'a b' <<<z
    status_is 1
    has $'42\n3 --json a b z' 'at $(touch made) main.txt:8' 'exited with status 7'
    [[ ! -e made ]] || fail "a file was made"
    leaves_nothing || fail "files are left"
}

test_json() {
    needs_nvcc
    program 'data[blockIdx.x * 32 + threadIdx.x] = 1;' 'for (int i = 2; i < 8; i++) work<<<2 + i / 7, 32>>>(data);
        cudaFree(words); puts("text");' | { simulate --json -; [[ $status == 1 && $err == text ]] || fail "not so"; echo "$out" >json; }
    out=$(<json)
    json_is '.simulation | [.complete, .launches, .exit_status]' '[true,6,0]'
    json_is '.findings[0] | [.rule, .file, .line]' '["bad-pointer","pasted",8]'
    out=$(head -n 2 json)
    json_is '[.verdict, .launch.grid, .simulate.times]' '["legal",[3,1,1],1]'
    json_is '.findings[-1] | [.rule, .line, .count, .block, .thread]' '["out-of-bounds",4,32,[2,0,0],[0,0,0]]'
}

test_lines_that_are_not_understood() {
    needs_nvcc
    program '' >a.cu
    iconv -t UTF-16 a.cu >wide.cu
    script --gpu=t4 simulate 'simulate absent.cu' 'simulate a.cu -O3' 'simulate a.cu grid=4' 'simulate a.cu tiemout=3' \
        'simulate wide.cu' 'simulate a.cu nvcc="-DX=$(true)"' 'simulate -' 'simulate .'
    status_is 2
    complains 'expected a file' 'cannot read absent.cu' 'flags go in nvcc=' 'grid has no effect' 'did you mean timeout' \
        'not source code in UTF-8' 'to a shell' 'input is already in use' 'no ordinary file'
}

test_code_that_does_not_compile() {
    needs_nvcc
    program 'data[0] = nothing;' >typo.cu
    program 'asm("add.s32 nothing;");' >ptx.cu
    printf '#include <stdio.h>\nvoid alone(void) {}\n' >alone.cu
    GPU=t4 simulate typo.cu
    status_is 2
    complains 'typo.cu(4): error: identifier "nothing" is undefined'
    GPU=t4 simulate ptx.cu
    status_is 2
    complains "instruction 'add'"
    simulate alone.cu
    status_is 2
    complains 'has no main'
    leaves_nothing || fail "files are left"
}

test_a_launch_inside_a_kernel_names_the_flag() {
    needs_nvcc
    {
        echo '__global__ void child(int *data) { data[0] = 1; }'
        program 'child<<<gridDim.x, blockDim.x>>>(data);' 'work<<<1, 1>>>(data);'
    } >nested.cu
    simulate nested.cu
    status_is 2
    complains 'the program does not compile' 'needs nvcc=-rdc=true'
    simulate nested.cu work
    status_is 2
    complains 'work does not compile' 'needs nvcc=-rdc=true'
    simulate nested.cu nvcc=-rdc=true
    status_is 0
    has 'child<<<1, 1>>> at nested.cu:5'
}

test_without_a_fitting_nvcc() {
    needs_nvcc
    program '' >a.cu
    CUWHY_NVCC=$PWD/absent simulate a.cu
    status_is 3
    complains 'cannot find it' 'make deps'
    printf '#!/bin/sh\necho -D__CUDACC_VER_MAJOR__=11 -D__CUDACC_VER_MINOR__=8\n' >old && chmod +x old
    CUWHY_NVCC=$PWD/old simulate a.cu
    status_is 3
    complains 'nvcc is from CUDA 11.8'
    mkdir bin && mv old bin/nvcc
    CUWHY_NVCC='' PATH=$PWD/bin:$PATH simulate a.cu
    [[ $err != *'CUDA 11.8'* ]] || fail "the nvcc that it was built with is not found again"
}

test_what_is_not_supported_is_named_when_it_is_reached() {
    needs_nvcc
    program 'if (data) asm("txq.width.b32 %0, [%1];" : "=r"(*data) : "l"(data));' \
        'work<<<1, 1>>>(NULL); puts("so far"); cudaIpcMemHandle_t handle; if (count > 1) cudaIpcGetMemHandle(&handle, data);
        work<<<1, 1>>>(data);' >a.cu
    simulate a.cu
    status_is 3
    has 'so far' 'cannot simulate the PTX instruction txq.width' '--> a.cu:4'
    simulate --json a.cu -- share
    status_is 3
    json_is '.simulation | [.complete, .exit_status, .line]' '[false,null,7]'
    has 'cannot simulate cudaIpcGetMemHandle'
}

test_the_time_runs_out_in_a_kernel_or_on_the_host() {
    needs_nvcc
    program "$FOR_EVER" 'if (count > 1) { cudaFree(words); signal(SIGTERM, SIG_IGN); fork(); for (;;) pause(); }
        work<<<3, 32>>>(data);' >a.cu
    simulate a.cu timeout=1
    status_is 3
    has 'the time ran out' 'work had done 0 of 3 blocks' '--> a.cu:4'
    simulate a.cu timeout=1 -- host
    status_is 1
    has bad-pointer "the host's code was running"
    eventually no_programs
}

no_programs() { ! pgrep -f "^$TMPDIR/" >/dev/null; }
has_begun() { ! leaves_nothing; }

test_a_crash_is_placed() {
    needs_nvcc
    program '' '*(volatile int *)8 = 0;' >a.cu
    simulate a.cu
    status_is 1
    has 'crashed (Segmentation fault)' '--> a.cu:7'
}

test_nothing_is_left_when_cuwhy_is_killed() {
    needs_nvcc
    program "$FOR_EVER" >a.cu
    "$CUWHY" --gpu=t4 simulate a.cu &
    eventually has_begun
    kill -KILL $!
    eventually leaves_nothing
    no_strays
}

test_a_file_that_was_only_read_is_run_only_after_yes() {
    needs_nvcc
    program '' 'fclose(fopen("ran", "w")); work<<<3, 32>>>(data);' >a.cu
    open_cuwhy 100 40 --gpu=t4
    enter 'read a.cu'
    sees LEGAL
    press F5
    sees 'Run a.cu?'
    enter no
    sees 'Nothing was run'
    enter run
    [[ ! -e ran ]] || fail "it ran"
    enter yes
    sees 'NO FAULT FOUND: 1 launch' 'F10 Quit'
    rm ran
    enter simulate
    eventually test -e ran
}

test_a_paste_is_run_only_after_yes_and_ctrl_c_returns_to_the_prompt() {
    needs_nvcc
    open_cuwhy 100 40 --gpu=t4
    pastes "$(program "$FOR_EVER" 'fclose(fopen("ran", "w")); work<<<3, 32>>>(data);')"
    press Enter
    sees INCOMPLETE
    enter simulate
    sees 'Type yes or no'
    enter no
    sees 'Nothing was run'
    [[ ! -e ran ]] || fail "it ran"
    enter simulate
    enter yes
    sees 'work has done 0 of 3 blocks'
    press C-c
    sees 'F10 Quit' 'the program was stopped' '--> pasted:4'
    pastes $'int main() {\nlater<<<1, 2048>>>();\n}'
    press Enter
    sees 'F10 Quit' 'pasted:2: a launch of later'
    eventually leaves_nothing
}

run_tests
