#!/usr/bin/env bash
# Under `simulate`, programs print what they printed on a GPU, and correct ones raise no alarm.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
skips_cache

test_correct_programs() {
    local file
    needs_nvcc
    for file in "$PROGRAMS"/correct/*.cu; do
        prints_as_recorded "correct/$(basename "$file" .cu)"
        status_is 0
    done
}

test_correct_programs_with_debug_code() {
    needs_nvcc
    prints_as_recorded correct/device-calls nvcc=-G
    status_is 0
    prints_as_recorded correct/reduce-last-block nvcc=-G
    status_is 0
}

test_idioms_that_look_like_faults() {
    needs_nvcc
    prints_as_recorded idioms
    status_is 0
}

test_instructions_between_threads_and_on_memory() {
    needs_nvcc
    prints_as_recorded instructions nvcc=--extended-lambda
    status_is 0
}

test_the_runtimes_answers() {
    needs_nvcc
    grep -q 'CUDA runtime 13' "$RUNTIME" || skip "they were recorded with CUDA 13"
    prints_as_recorded runtime-calls
}

run_tests
