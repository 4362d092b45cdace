#!/usr/bin/env bash
# A kernel is compared with a reference: the cases of tests/data/references.txt, and those of tests/data/wrong.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/cases.sh
. "$ROOT/tests/cases.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

test_each_case() {
    needs_nvcc
    each_case simulate references.txt 20
    leaves_nothing || fail "files are left"
}

# The first line of each file has its let and its settings.
test_faults_that_hide_at_round_sizes() {
    local file first settings
    needs_nvcc
    for file in smooth:11:'one more than a multiple of 64' row-max:10:'negative values' transpose:8:'only when w equals h' softmax:10:'inf or a NaN'; do
        first=$(head -n 1 "$ROOT/tests/data/wrong/${file%%:*}.cu" | cut -c 4-)
        read -ra settings <<<"${first#*;}"
        cuwhy --gpu=t4 -e "${first%%;*}" simulate "$ROOT/tests/data/wrong/${file%%:*}.cu" bad against=reference "${settings[@]}"
        status_is 1
        has 'hazard[wrong-result]' ".cu:$(cut -d: -f2 <<<"$file")" "${file##*:}"
        cuwhy --gpu=t4 -e "${first%%;*}" simulate "$ROOT/tests/data/wrong/${file%%:*}.cu" good against=reference "${settings[@]}"
        status_is 0
    done
}

test_a_parameter_in_capitals_is_a_size_too() {
    needs_nvcc
    cat >k.cu <<'END'
__global__ void k(const float *x, float *y, int N) {
    int i = blockIdx.x * 64 + threadIdx.x;
    if (i < N / 4 * 4) y[i] = 2 * x[i];
}
void serial(const float *x, float *y, int N) { for (int i = 0; i < N; i++) y[i] = 2 * x[i]; }
END
    script --gpu=t4 'let N=256 x[N] y[N]' 'simulate k.cu grid=cdiv(N,64) block=64 against=serial' fix
    has 'hazard[wrong-result]' 'N=1' 'did not check the result; simulate against=serial'
    sed -i '1i const int N = 256;' k.cu
    script --gpu=t4 'let N=256 x[N] y[N]' 'simulate k.cu grid=cdiv(N,64) block=64 against=serial'
    has 'hazard[wrong-result]'
}

test_the_smallest_case_is_what_later_commands_see() {
    needs_nvcc
    script --gpu=t4 --json "simulate $ROOT/cuda/examples/pairs.cu against=serial" 'print n'
    [[ $(jq -c '.simulate.comparison | values | [.smallest_case, .wrong.index, .wrong.count, .wrong.origin.line]' <<<"$out") == '["n=33",31,1,11]' ]] ||
        fail "another case"
    json_is .print.value 33
    script --gpu=t4 "simulate $ROOT/cuda/examples/pairs.cu against=serial vary=none" 'print n' map let
    has 'n = 100' '3 wrong' 'no names yet'
}

run_tests
