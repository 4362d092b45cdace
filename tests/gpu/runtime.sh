#!/usr/bin/env bash
# The stand-in runtime answers right and wrong arguments as device 0 does.
WANTS_GPU=1
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

test_the_runtimes_answers_to_arguments() {
    needs_gpu
    needs_nvcc
    grep -q 'CUDA runtime 13' "$RUNTIME" || skip "the program needs CUDA 13"
    use_toolkit
    nvcc -arch=native -o real "$PROGRAMS/runtime-arguments.cu" &
    GPU=0 simulate --json "$PROGRAMS/runtime-arguments.cu" nvcc=-arch=native
    wait $!
    diff <(timeout 120 ./real) - <<<"$err" || fail "the GPU answers otherwise"
}

run_tests
