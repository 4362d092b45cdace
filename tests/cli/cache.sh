#!/usr/bin/env bash
# The cache of compilations saves a compiler's run, and never gives what the compiler would not.
# Most tests use a stand-in for nvcc that compiles C in a moment, since the cache treats all alike.
# shellcheck disable=SC2016 # the wrappers expand these dollars
# shellcheck disable=SC2031 # each test runs inside the subshell that sets its home
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

# wrap LINE...; makes the compiler a script that counts its runs and then has these lines.
wrap() {
    printf '%s\n' '#!/bin/sh' "echo \"\$*\" >>'$HOME/runs'" "$@" >"$HOME/bin/wrapper"
    chmod +x "$HOME/bin/wrapper"
    export CUWHY_NVCC=$HOME/bin/wrapper
}

use_nvcc() {
    needs_nvcc
    use_toolkit
    mkdir bin
    export XDG_CACHE_HOME=$HOME/cache
    ENTRIES=$XDG_CACHE_HOME/cuwhy/compiled
    wrap "exec '${CUWHY_NVCC-nvcc}' \"\$@\""
}

# a.c then prints VALUE, which second/value.h defines.
use_quick_compiler() {
    use_nvcc
    mkdir first second
    cp "$ROOT/tests/workers/nvcc-for-c" bin/inner
    wrap "exec '$HOME/bin/inner' \"\$@\""
    echo '#define VALUE 1' >second/value.h
    printf '%s\n' '#include <stdio.h>' '#include <value.h>' 'int main(void) { printf("value %d\n", VALUE); }' >a.c
    STAND_IN_VERSION=$(grep -aoP -m 1 'CUDA runtime \K\d+' "$RUNTIME")
    export STAND_IN_VERSION
    FLAGS="-I$HOME/first -I$HOME/second"
}

# Runs a command, and leaves the compiler's runs in $runs.
counted() {
    : >"$HOME/runs"
    "$@"
    runs=$(<"$HOME/runs")
}
compiles() {
    counted "$@"
    [[ $runs == *--output-file* ]] || fail "nothing was compiled for: $*"
}
reuses() {
    counted "$@"
    [[ -z $runs ]] || fail "the compiler ran for: $*"$'\n'"$runs"
}

# prints VALUE [FILE...]
prints() {
    simulate "$HOME/a.c" "${@:2}" nvcc="$FLAGS"
    has "value $1"$'\n'
}
# The first run after a change compiles, and the second does not.
now_prints() { compiles prints "$@" && reuses prints "$@"; }

test_a_program_is_compiled_once_and_its_findings_stay() {
    local first
    use_nvcc
    echo '__device__ void put(int *data) { data[64] = 1; }' >put.h
    { echo '#include "put.h"' && program 'put(data);'; } >a.cu
    compiles simulate a.cu
    has '--> put.h:1' 'at a.cu:8'
    first=$out
    reuses simulate a.cu
    [[ $out == "$first" ]] || fail "the first run said: $first"
    sed -i '1i // a line more' put.h
    compiles simulate a.cu
    has '--> put.h:2'
    compiles cuwhy --gpu=l4 simulate a.cu
    [[ $runs == *compute_89*-cudart* || $runs == *-cudart*compute_89* ]] || fail "it was not compiled for the new target: $runs"
    leaves_nothing || fail "files are left"
}

test_a_paste_keeps_its_lines_in_another_workspace() {
    local first
    use_nvcc
    { echo '#include <assert.h>' && program 'assert(threadIdx.x < 9);' 'cudaFree(words); work<<<1, 32>>>(data);'; } >text
    compiles simulate - nvcc=-Xcompiler=-gz <text
    has '--> pasted:5' '--> pasted:8' 'assert(threadIdx.x < 9);'
    first=$out
    mkdir pmt
    TMPDIR=$HOME/pmt reuses simulate - nvcc=-Xcompiler=-gz <text
    [[ $out == "$first" ]] || fail "the first run said: $first"
}

test_a_kernel_alone_follows_its_header_within_a_session() {
    use_nvcc
    echo '#define PLACE 3' >place.h
    printf '%s\n' '#include <place.h>' '__global__ void put(int *data) { data[PLACE] = 1; }' >put.cu
    local lines=(--gpu=t4 'let data[4]' 'simulate put.cu put grid=1 block=1')
    compiles script "${lines[@]}"
    status_is 0
    cuwhy --gpu=t4 < <(
        printf '%s\n' "${lines[@]:1}" "trace -- sed -i s/3/4/ place.h" "${lines[2]}"
    )
    has 'NO FAULT FOUND' 'hazard[out-of-bounds]' '--> put.cu:2'
    reuses script "${lines[@]}"
    has 'hazard[out-of-bounds]' '--> put.cu:2'
}

test_the_compilers_messages_are_kept_until_the_code_is_mended() {
    use_nvcc
    program 'data[0] = nothing;' >a.cu
    compiles cuwhy --gpu=t4 simulate a.cu
    reuses cuwhy --gpu=t4 simulate a.cu
    status_is 2
    complains 'a.cu(4): error: identifier "nothing" is undefined'
    sed -i 's/nothing/1234567/' a.cu
    compiles cuwhy --gpu=t4 simulate a.cu
    status_is 0
}

test_device_code_is_linked_when_only_a_variable_asks_for_it() {
    use_nvcc
    export NVCC_APPEND_FLAGS=-rdc=true
    program 'data[64] = 1;' >a.cu
    compiles simulate a.cu
    reuses simulate a.cu
    has 'hazard[out-of-bounds]' '--> a.cu:4'
}

test_a_header_that_changes_appears_or_goes() {
    use_quick_compiler
    now_prints 1
    cp -p second/value.h old
    echo '#define VALUE 2' >second/value.h
    touch -r old second/value.h
    now_prints 2
    printf '%s\n' '#if __has_include("more.h")' '#define VALUE 4' '#else' '#define VALUE 3' '#endif' >first/value.h
    now_prints 3
    touch second/more.h
    now_prints 4
    ln -sf ../old first/value.h
    now_prints 1
    rm first/value.h
    now_prints 2
    touch first/unrelated.h
    reuses prints 2
}

test_a_system_header_behind_a_link() {
    use_quick_compiler
    echo '#define VALUE 5' >a
    echo '#define VALUE 6' >b
    FLAGS="-isystem $HOME/first"
    ln -s ../a first/value.h
    now_prints 5
    ln -sf ../b first/value.h
    now_prints 6
}

test_objects_and_libraries() {
    use_quick_compiler
    object_of() { echo "int value = $1;" | cc -c -x c -o value.o -; }
    printf '%s\n' 'extern int value;' '#define VALUE value' >second/value.h
    object_of 1
    now_prints 1 value.o
    object_of 2
    now_prints 2 value.o
    FLAGS+=" -L$HOME/first -L$HOME/second -lvalue"
    ar qc second/libvalue.a value.o
    now_prints 2
    object_of 3
    ar qc first/libvalue.a value.o
    now_prints 3
}

test_flags_variables_and_the_working_folder() {
    use_quick_compiler
    echo '#define VALUE 2' >first/value.h
    FLAGS=-Isecond now_prints 1
    FLAGS=-Ifirst now_prints 2
    FLAGS=-O1
    CPATH=$HOME/second now_prints 1
    CPATH=$HOME/first now_prints 2
    NVCC_APPEND_FLAGS=-Isecond now_prints 1
    NVCC_APPEND_FLAGS=-Ifirst now_prints 2
    NVCC_APPEND_FLAGS=-Ifirst TERM=another SSH_TTY=another reuses prints 2
    FLAGS=-I.
    cd first && now_prints 2
    cd ../second && now_prints 1
    wrap "exec '$HOME/bin/inner' \"\$@\" \"-I\$PWD\""
    FLAGS=-O1
    now_prints 1
    cd ../first && now_prints 2
}

test_the_wrapper_the_compiler_behind_it_and_the_runtime() {
    use_quick_compiler
    PATH=$HOME/bin:$PATH
    printf '%s\n' '#ifndef VALUE' '#define VALUE 1' '#endif' >second/value.h
    now_prints 1
    printf '#!/bin/sh\nexec "%s" -DVALUE=2 "$@"\n' "$(command -v cc)" >bin/cc
    chmod +x bin/cc
    now_prints 2
    sed -i s/VALUE=2/VALUE=3/ bin/cc
    now_prints 3
    echo >>bin/inner
    now_prints 3
    echo >>bin/wrapper
    now_prints 3
    cp "$RUNTIME" runtime
    export CUWHY_RUNTIME=$HOME/runtime
    now_prints 3
    echo >>runtime
    now_prints 3
}

test_a_header_that_is_edited_during_the_compilation() {
    use_quick_compiler
    wrap "'$HOME/bin/inner' \"\$@\" || exit" "case \$* in *--output-file*) echo '#define VALUE 2' >second/value.h; esac"
    compiles prints 1
    compiles prints 2
}

test_a_program_that_knows_when_it_was_compiled() {
    use_quick_compiler
    echo '#define VALUE (int)sizeof __TIME__' >second/value.h
    compiles prints 9
    compiles prints 9
    echo '#define VALUE (int)sizeof WHEN' >second/value.h
    FLAGS+=' -DWHEN=__DATE__'
    compiles prints 12
    compiles prints 12
}

test_a_failure_that_may_pass_is_not_kept() {
    local failure
    use_quick_compiler
    for failure in 'echo No space left on device' 'echo 1 error detected in the compilation of a.c; sh -c "kill -9 \$\$"'; do
        wrap "case \$* in *--output-file*) $failure; exit 1; esac" "exec '$HOME/bin/inner' \"\$@\""
        compiles simulate a.c
        compiles simulate a.c
        status_is 2
    done
}

test_a_compiler_that_cannot_be_observed_still_compiles() {
    needs_tool strace
    use_quick_compiler
    wrap "exec strace -o /dev/null '$HOME/bin/inner' \"\$@\""
    compiles prints 1
    compiles prints 1
}

test_a_compiler_that_asks_a_server_is_always_run() {
    needs_tool tmux
    use_quick_compiler
    wrap "tmux -S '$HOME/socket' has-session 2>/dev/null" "exec '$HOME/bin/inner' \"\$@\""
    compiles prints 1
    compiles prints 1
}

test_a_damaged_or_unusable_cache_only_costs_time() {
    local entry
    use_quick_compiler
    now_prints 1
    for entry in "$ENTRIES"/*; do
        printf damaged | dd of="$entry" bs=1 seek=$(($(stat -c %s "$entry") - 20)) conv=notrunc status=none
    done
    now_prints 1
    truncate -s 100 "$ENTRIES"/*
    now_prints 1
    for entry in "$ENTRIES"/*; do rm "$entry" && mkdir "$entry"; done
    compiles prints 1
    [[ -z $(find "$ENTRIES" -type f) ]] || fail "a draft is left"
    XDG_CACHE_HOME=$HOME/a.c compiles prints 1
    [[ -z $err ]] || fail "it complains"
}

test_the_cache_is_the_users_alone() {
    use_quick_compiler
    unset XDG_CACHE_HOME
    export SECRET=password-of-the-test
    umask 0
    now_prints 1
    out=$(find .cache -perm /077)
    [[ -z $out ]] || fail "others have access"
    ! grep -rq "$SECRET" .cache || fail "it holds the environment"
    chmod g+w .cache/cuwhy/compiled
    compiles prints 1
}

bytes() { cat "$ENTRIES"/* | wc -c; }
prints_with() { FLAGS="$FLAGS -DN=$1" prints 1; }

test_what_was_used_least_recently_goes_first() {
    local size
    use_quick_compiler
    CUWHY_CACHE_MB=0 compiles prints_with 1
    [[ ! -e $XDG_CACHE_HOME ]] || fail "it is not switched off"
    compiles prints_with 1
    compiles prints_with 2
    size=$(($(bytes) + 2000))
    export CUWHY_CACHE_MB=${size}e-6
    # A file's time may be as coarse as a second.
    touch -d '1 minute ago' "$ENTRIES"/*
    reuses prints_with 1
    compiles prints_with 3
    (($(bytes) <= size)) || fail "it has $(bytes) bytes, and may have $size"
    reuses prints_with 1
    compiles prints_with 2
}

test_copies_run_at_once_and_some_are_killed() {
    local copy copies=()
    use_quick_compiler
    for copy in {1..8}; do
        timeout -s KILL "$((copy % 2 ? 300 : 0)).$((copy / 2))" "$CUWHY" --gpu=h200 simulate "$HOME/a.c" nvcc="$FLAGS" >"$copy.out" 2>&1 &
        copies+=($!)
    done
    wait "${copies[@]}" || true
    no_strays
    for copy in 1 3 5 7; do
        out=$(<"$copy.out")
        has 'value 1'
    done
    reuses prints 1
    eventually leaves_nothing
}

run_tests
