#!/usr/bin/env bash
# make install, uninstall and dist, and the completion that is installed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

unset MAKEFLAGS CFLAGS BUILD
BUILT=$(dirname "$CUWHY")

test_an_installed_cuwhy_finds_its_companions_and_uninstalls_cleanly() {
    local place=(DESTDIR="$PWD/stage" PREFIX='/opt/my tools')
    make -s -C "$ROOT" -o all BUILD="$BUILT" "${place[@]}" install
    CUWHY='stage/opt/my tools/bin/cuwhy' cuwhy -e check trace -- true
    has LEGAL
    [[ ! -e $BUILT/cuwhy-gpu || $err != *'cuwhy-gpu is missing'* ]] || fail "no worker"
    [[ ! -e $BUILT/libcuwhy-trace.so ]] || complains 'CUDA never started'
    [[ -s 'stage/opt/my tools/share/man/man7/cuwhy-rules.7' ]] || fail "no manual"
    if [[ -e $RUNTIME ]]; then
        needs_nvcc
        CUWHY='stage/opt/my tools/bin/cuwhy' simulate 'stage/opt/my tools/share/cuwhy/examples/saxpy.cu'
        has 'hazard[out-of-bounds]'
    fi
    make -s -C "$ROOT" "${place[@]}" uninstall
    [[ -z $(find stage -type f) ]] || fail "files are left"
}

test_the_tarball_builds_without_nvcc_and_needs_no_source_afterwards() {
    make -s -C "$ROOT" BUILD="$PWD" dist
    mkdir 'my source'
    tar -xf cuwhy-*.tar.gz -C 'my source' --strip-components=1
    # shellcheck disable=SC2088 # as sh and zsh pass it
    out=$(make -s -j4 -C 'my source' NVCC= CFLAGS=-O0 'PREFIX=~/my tools' install)
    has 'There is no nvcc'
    rm -r 'my source'
    CUWHY='my tools/bin/cuwhy' cuwhy -e 'run copy3D grid=4 block=32' learn 1
    has SIMULATED 'all 128 bytes verified' 'Lesson 1 of'
    complains 'cuwhy-gpu is missing'
}

# Runs make deps with these stand-ins, and no toolkit in sight.
deps_with() {
    local name
    mkdir -p bin
    for name in bash sh env cat grep dirname mkdir cp make nproc "${CC:-cc}" g++ tmux pgrep jq; do ln -sf "$(command -v "$name")" bin/; done
    printf '%s\n' '#!/bin/sh' 'echo "release 13.0, V13.0.1"' >nvcc && chmod +x nvcc
    while (($#)); do
        printf '#!/bin/sh\n%s\n' "$2" >"bin/$1" && chmod +x "bin/$1"
        shift 2
    done
    out=$(env -u NVCC -u MAMBA_EXE -u CONDA_EXE CUDA_HOME=/absent XDG_DATA_HOME="$PWD/data" PATH="$PWD/bin" make -s -C "$ROOT" deps 2>&1) || fail "it failed"
}

# shellcheck disable=SC2016 # the stand-in expands it
test_deps_gets_nvcc_or_says_how() {
    command -v g++ >/dev/null || skip "there is no g++"
    deps_with nvcc 'echo "release 11.5, V11.5.1"' apt-cache 'echo "  Candidate: 11.8.89"' apt-get 'echo apt-get was run' sudo '"$@"'
    has 'could not be installed' conda-forge.org/download
    lacks 'apt-get was run'
    deps_with apt-cache 'echo "  Candidate: 12.0.140~12.0.1-4"'
    has 'Installing nvidia-cuda-toolkit' 'apt-get was run'
    deps_with mamba "mkdir -p \"\${5:?}/bin\" && cp '$PWD/nvcc' \"\$5/bin\""
    has "from conda-forge into $PWD/data/cuwhy/nvcc"
    lacks 'apt-get was run' 'could not be installed'
    deps_with
    [[ -z $out ]] || fail "it installs again"
}

# completes TYPED RESULT; each @ is a Tab.
completes() {
    press C-u
    types "${1//@/$'\t'}."
    sees "shell$ $2."
}

test_bash_completes_from_the_programs_tables() {
    touch 'my log.txt'
    make -s -C "$ROOT" -o all BUILD="$BUILT" PREFIX="$PWD/usr" install
    open_shell 120 24
    # shellcheck disable=SC2016 # the shell in the terminal expands it
    enter 'PATH=~/usr/bin:$PATH; . usr/share/bash-completion/completions/cuwhy'
    completes 'cuwhy --js@ru@co@blo@8 gpu=gtx27@index=s@' 'cuwhy --json run copy3D block=8 gpu=gtx275 index=stride '
    completes 'cuwhy --gpu rtx588@--col@ne@expl@smem-o@' 'cuwhy --gpu rtx5880ada --color=never explain smem-optin '
    completes 'cuwhy --gp@a10g@doc@ex@8' 'cuwhy --gpu=a10g doctor expect=8'
    completes 'cuwhy -e "let n=1" rea@my@' 'cuwhy -e "let n=1" read my\ log.txt '
    completes 'cuwhy trac@sy@-- cuwh@my@' 'cuwhy trace sync -- cuwhy my\ log.txt '
    completes 'cuwhy sim@my@' 'cuwhy simulate my\ log.txt '
    completes 'cuwhy aud@my@' 'cuwhy audit my\ log.txt '
    completes 'cuwhy grad@bas@my@' 'cuwhy grade basics my\ log.txt '
    completes 'cuwhy doc@mem@' 'cuwhy doctor memory '
    completes 'cuwhy check my@' 'cuwhy check my'
}

run_tests
