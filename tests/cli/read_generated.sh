#!/usr/bin/env bash
# On generated programs, `read` gives the value that the compiled program launches with, or says that
# it does not know. PROGRAMS sets how many there are, and FIRST the first seed.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# What the reader is not shown.
prelude() {
    cat <<'END'
#include <algorithm>
#include <cstdio>
struct dim3 { unsigned x, y, z; dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {} };
static int input() { static unsigned state = 1; return (state = state * 1103515245 + 12345) >> 16 & 7; }
static void fill(int *value) { *value = input(); }
#line 1
END
}

# Prints "LINE VALUE" for each launch that runs.
observe() {
    { prelude && sed -E 's/^k<<<(.*), 1>>>\(\);$/printf("%d %lld\\n", __LINE__, (long long)(\1));/' "$1.cu"; } |
        g++ -std=c++17 -w -fwrapv "${@:2}" -x c++ -o "$1" - && "./$1" | sort -u
}

test_the_reader_never_gives_another_value() {
    local seed counts known=0 open=0
    command -v g++ >/dev/null || skip "there is no g++"
    for seed in $(seq "${FIRST-1}" $((${FIRST-1} + ${PROGRAMS-24} - 1))); do
        "${CUWHY%/*}/tests/host-program" "$seed" >program.cu
        observe program "-D$( ((seed % 2)) && echo EXTRA || echo PLAIN)" >observed || fail "program $seed does not compile"
        cuwhy --json --gpu=h100 read program.cu
        ((status <= 2)) || fail "program $seed ends cuwhy with status $status"
        jq -r '"\(.read.line) \(if .read.not_run then "none" else .launch.grid[0] // "?" end)"' <<<"$out" >answers
        out=$(awk 'NR == FNR { said[$0]; next } ($1 " ?") in said { open++; next } $0 in said { known++; next }
                   { print "line " $1 " launches " $2 } END { print known + 0, open + 0 >"tally" }' answers observed)
        [[ -z $out ]] || fail "program $seed is read wrongly"
        read -ra counts <tally
        known=$((known + counts[0])) open=$((open + counts[1]))
    done
    ((known * 10 > open)) || fail "only $known values were known, and $open were not"
}

run_tests
