#!/usr/bin/env bash
# A file or a pipe with a question in it ends in one verdict, and later commands speak of that.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/cases.sh
. "$ROOT/tests/cases.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

RACE='__global__ void total(const int *v, int *sum) { *sum += v[threadIdx.x]; }
int main() { int *v, *sum; cudaMalloc(&v, 128); cudaMalloc(&sum, 4); fopen("ran", "w");
  total<<<1, 32>>>(v, sum); }'

test_each_question() {
    needs_nvcc
    CASE_GPU='' each_case '' questions.txt 31
}

test_a_pipe_gets_the_verdict_of_a_file_and_no_host_code_runs() {
    needs_nvcc
    cuwhy --gpu=t4 --json - <<<"$RACE"
    status_is 1
    [[ $(tail -n 1 <<<"$out" | jq -c '.conclusion | [.result, .faults[0].rule, .faults[0].line]') == '["faulty","race",1]' ]] ||
        fail "the conclusion is another"
    [[ ! -e ran ]] || fail "the host's code ran"
}

test_later_commands_speak_of_the_verdict() {
    local command
    needs_nvcc
    echo "$RACE" >race.cu
    for command in why explain 'why is my result wrong' kernel; do
        script --gpu=t4 race.cu clear "$command"
        [[ ${out#*The working} == *total* ]] || fail "$command does not speak of the kernel"
        lacks 'LEGAL on' tail-wave
    done
}

test_edit_answers_again() {
    needs_nvcc
    echo "$RACE" >race.cu
    printf '#!/bin/sh\nsed -i "s/.sum += v.threadIdx.x./atomicAdd(sum, 1)/" race.cu\n' >editor
    chmod +x editor
    VISUAL='' EDITOR=./editor script --gpu=t4 race.cu edit
    count_is 1 FAULTY
    has 'breaks no rule'
}

test_an_edit_outdates_the_failure_in_the_text() {
    needs_nvcc
    printf 'The sum differs each time.\n__global__ void total(int *sum) { *sum += 1; }\ntotal<<<1, 32>>>(sum);\n' >race.cu
    printf '#!/bin/sh\nsed -i "s/.sum += 1/atomicAdd(sum, 1)/" race.cu\n' >editor
    chmod +x editor
    VISUAL='' EDITOR=./editor script --gpu=t4 race.cu edit
    has INCOMPLETE 'since you have edited'
    lacks UNCERTAIN
}

test_fix_does_not_pass_a_fault_of_the_host() {
    echo 'float h[16], *d; cudaMalloc(&d, 64);
cudaMemcpy(d, h, 16, cudaMemcpyHostToDevice);' >copy.cu
    script --gpu=t4 copy.cu fix
    has 'No other launch mends this'
    lacks 'NOTHING TO FIX'
}

test_sound_programs_raise_no_alarm() {
    local program
    needs_nvcc
    for program in "$ROOT"/cuda/examples/{saxpy-fixed,sum-fixed,transpose}.cu; do
        cuwhy --gpu=t4 "$program"
        holds no-alarm || fail "$program raises an alarm"
    done
}

# In each row, ⏎ parts the lines. The answer has some settings, or says or never says a pattern.
test_lines_that_are_easily_misread() {
    local typed means lines wishes wish
    while IFS=$'\t' read -r typed means; do
        mapfile -t lines <<<"${typed// ⏎ /$'\n'}"
        script --gpu=t4 "${lines[@]}"
        out=${out//$'\n'/ }
        IFS=';' read -ra wishes <<<"${means//; /;}"
        for wish in "${wishes[@]}"; do
            [[ $wish == says* || $wish == never* ]] || wish="says $wish\b"
            holds "$wish" || fail "$typed: not $wish"
        done
    done < <(tail -n +2 "$ROOT/tests/data/misread.tsv")
}

run_tests
