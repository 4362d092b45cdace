#!/usr/bin/env bash
# The examples in the README and the manual are true.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"
# shellcheck source=tests/examples.sh
. "$ROOT/tests/examples.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

test_the_readmes_screen() {
    open_cuwhy 80 23 --gpu=h100
    enter "$(example README.md screen 1 | sed -n 's/^ cuwhy> //p')"
    sees 'CUDA 13 and the driver'
    prompt_is ''
    diff <(example README.md screen 1) - <<<"$out" || fail "the screen is another"
}

test_the_readmes_debugger() {
    needs_nvcc
    cp "$ROOT/cuda/examples/pairs.cu" .
    open_cuwhy 80 24 "--gpu=t4 -e 'let in[100]=10*i' debug pairs.cu"
    enter 'break 11 if i == 31'
    enter continue
    sees 'Breakpoint 1: thread 31'
    prompt_is ''
    diff <(example README.md debugger 1) - <<<"$out" || fail "the screen is another"
}

test_the_examples_that_need_nothing() {
    all_are_true console cat
}

test_the_examples_that_need_nvcc() {
    needs_nvcc
    all_are_true nvcc cat
}

test_the_example_programs_are_as_faulty_as_they_say() {
    local program
    needs_nvcc
    for program in saxpy:1 saxpy-fixed:0 sum:1 sum-fixed:0 clear:1 transpose:0 pairs:0; do
        simulate "$ROOT/cuda/examples/${program%:*}.cu"
        status_is "${program#*:}"
    done
    simulate "$ROOT/cuda/examples/batch.cu" -- 100
    status_is 0
    simulate "$ROOT/cuda/examples/batch.cu" -- 65536
    has 'error[grid-limit]'
}

test_each_page_starts_with_an_example_and_is_in_the_readme() {
    local page
    for page in "$ROOT"/man/*; do
        sed -n '/^\.Sh DESCRIPTION/,/^\.S[hs]/p' "$page" | grep -q '^\$ ' || fail "$page has no example"
        grep -qF "(man/${page##*/})" "$ROOT/README.md" || fail "the README lacks $page"
    done
}

# tests/gpu runs it.
test_the_traced_launch_is_judged_as_the_manual_shows() {
    example man/cuwhy-trace.1 torch 1 >log
    cuwhy read log
    has "$(grep '^error' log)"
    lacks "no error" "in process 0"
}

test_the_example_course() {
    example man/cuwhy-lessons.5 text 1 >course
    cuwhy learn ./course image "$(sed -n '/^answer: /{s///p;q}' course)"
    has PASSED
}

test_the_cluster_example() {
    command -v mpirun >/dev/null || skip "there is no mpirun"
    use_worker one gpu
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    shell "$(example man/cuwhy-doctor.1 cluster 1)"
    status_is 1
    has '1 host with 1 GPU; 0 failed' '15 hosts of 16 silent'
}

run_tests
