#!/usr/bin/env bash
# Notebooks, sanitizer reports, errors, long logs and JSON that was pretty-printed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

test_a_notebook_with_both_languages_and_an_output() {
    jq -n '{nbformat: 4, cells: [{cell_type: "markdown", source: ["k<<<1, 9999>>>();"]},
        {cell_type: "code", source: ["from numba import cuda\n", "t = 64"], outputs: []},
        {cell_type: "code", source: "%%writefile a.cu\nconst int t = 128;\nint main() { c<<<1, t>>>(); }", outputs: []},
        {cell_type: "code", source: ["!nvcc a.cu\n", "p[1, t](a)"], outputs: [{text: ["CUDA error: invalid device symbol\n"]}]}]}' >lab.ipynb
    cuwhy --json --gpu=t4 read lab.ipynb
    [[ $(jq -cs '[.[] | .read.kernel, .launch.block[0]]' <<<"$out") == '["c",128,"p",64]' ]] || fail "other launches"
    has 'code cell 3, line 2' cudaErrorInvalidSymbol
    head -c 200 lab.ipynb >cut.ipynb
    cuwhy read cut.ipynb
    status_is 2
    complains 'notebook is damaged'
}

test_each_tool_of_the_sanitizer() {
    local name wanted
    while read -r name wanted; do
        cuwhy --gpu=h100 read "$ROOT/tests/data/sanitizer/$name.txt"
        status_is 1
        grep -qzP "(?s)$wanted" <<<"$out" || fail "$name lacks $wanted"
    done <<'END'
saxpy.memcheck out-of-bounds.*saxpy.bad.cu:7.*thread \(232, 0, 0\).*element 1000 of.*blocks of 256.*guard
dot.memcheck out-of-bounds.*dot.bad.cu:8.*third value
audio-gain.memcheck misaligned.*multiple of 16
add-bias.memcheck cudaErrorInvalidValue
matmul.racecheck race.*matmul.bad.cu:14 and matmul.bad.cu:17.*__syncthreads
centre-rows.synccheck barrier.*centre-rows.bad.cu:26.*inside a guard
vector-add.initcheck unwritten.*from 39936 on.*rounds down
END
    printf '========= %s\n' COMPUTE-SANITIZER 'ERROR SUMMARY: 0 errors' >clean
    cuwhy read clean
    status_is 0
}

test_every_error_of_the_toolkit_is_known() {
    local include name
    needs_tool nvcc
    # nvcc may be a script that starts the real one, so it is asked where its headers are.
    include=$(nvcc --dryrun -x cu -c /dev/null 2>&1 | sed -n 's/^.. INCLUDES="-I\([^"]*\)".*/\1/p')
    [[ -e $include/driver_types.h ]] || skip "there are no CUDA headers"
    grep -q '^#define CUDA_VERSION 1300' "$include/cuda.h" || skip "the table is that of CUDA 13.0"
    grep -ohP '^ +\K(cudaError|CUDA_ERROR_)\w+(?= += +[1-9])' "$include"/{driver_types,cuda}.h >names
    (($(wc -l <names) > 200)) || fail "the headers were not understood"
    cuwhy --gpu=h100 < <(sed 's/^/explain /' names)
    while read -r name; do
        has "$name"
    done <names
}

test_errors_by_their_text() {
    cuwhy explain invalid resource handle
    has cudaErrorInvalidResourceHandle 'another GPU'
    cuwhy --json read - <<<$'config.yaml: file not found\nthe device not ready yet\nCUDA error: operation not permitted when stream is capturing'
    [[ $(jq -c '[.errors[].code]' <<<"$out") == '[900]' ]] || fail "other errors"
    cuwhy --gpu=gtx275 explain 9
    has 'More than 512 threads'
    cuwhy --gpu=t4 explain 9
    status_is 0
    lacks 512 grid.x
}

test_a_long_log_that_quotes_a_launch() {
    { seq 200000 | sed 's/.*/step &: the loss is 0.5, and it does not fall/' && echo 'failed: blur<<<1, 2048>>>(a)' && echo 'CUDA error: "invalid argument"'; } >log
    cuwhy --gpu=t4 read log
    status_is 1
    has 'log:200001: a launch of blur' 'is what this launch gives'
}

test_json_that_was_pretty_printed() {
    "$CUWHY" --json limits a100 | jq . >profile.json
    cuwhy --json read profile.json
    has A100 '"sm_count": 108'
    cuwhy --json read "$ROOT/tests/data/trace-1.jsonl"
    local plain=$out
    jq . "$ROOT/tests/data/trace-1.jsonl" >trace.json
    cuwhy --json read trace.json
    [[ $out == "$plain" && $out == *'"verdict"'* ]] || fail "the layout matters"
}

test_a_kernel_with_no_launch() {
    cuwhy read - <<<'__global__ void blur(float *a) { a[threadIdx.x] = 0; }'
    status_is 2
    complains 'has the kernel blur, but no launch' 'blur<<<grid, block>>>'
}

run_tests
