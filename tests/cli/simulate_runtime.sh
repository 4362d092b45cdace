#!/usr/bin/env bash
# The stand-in runtime refuses what CUDA refuses, and knows where the host's memory ends.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

test_arguments_get_the_answers_of_an_h200() {
    needs_nvcc
    skips_cache
    grep -q 'CUDA runtime 13' "$RUNTIME" || skip "they were recorded with CUDA 13"
    prints_as_recorded runtime-arguments
    json_is '[.findings[] | select(.message | test("not permitted|initialization error")) | .severity] | index("hazard") != null' true
}

test_the_cards_memory_is_enforced() {
    needs_nvcc
    program '' 'for (int i = 0; i < 2; i++) printf("%d", cudaMalloc(&data, 9ULL << 30)); puts("");' >a.cu
    GPU=t4 simulate a.cu
    status_is 3
    has 02 'cudaMalloc fails: out of memory' 'holds 9 GiB already' 'at most 16 GiB'
    GPU=sm_75 simulate a.cu
    status_is 0
    cuwhy --gpu=t4 limits
    has 'up to 16 GiB'
}

test_an_ignored_refusal_is_advice() {
    needs_nvcc
    program '' 'cudaStreamAttachMemAsync(0, data); unsigned flags; cudaHostGetFlags(&flags, data);' >a.cu
    simulate a.cu
    status_is 0
    has 'advice[bad-argument]: cudaStreamAttachMemAsync fails: invalid argument'
    lacks 'cudaHostGetFlags fails'
}

test_copies_that_overrun_the_hosts_memory() {
    local source=$PROGRAMS/host-copies.cu
    needs_nvcc
    simulate "$source"
    status_is 0
    ! grep -q __asan_init "$RUNTIME" || skip "AddressSanitizer has the program's blocks to itself"
    simulate --json "$source" -- too-far
    status_is 1
    complains 'intact 7'
    [[ $(findings) == "$(grep -n '// too far' "$source" | sed 's/:.*/:bad-copy/')" ]] || fail "not each marked line has a finding"
    has 'past the end of global' 'past the end of table' 'past the end of kept' \
        "host-copies.cu:$(grep -n 'numbers(100)' "$source" | cut -d : -f 1))"
}

run_tests
