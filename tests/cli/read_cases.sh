#!/usr/bin/env bash
# Each text of tests/data/reading.txt gets the answer that stands above it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/cases.sh
. "$ROOT/tests/cases.sh"

test_each_case() { each_case read reading.txt 47; }

test_a_crash_or_a_timeout_meets_no_expectation() {
    local wish
    for wish in not-legal no-alarm 'says half' 'never wrong'; do
        status=3 out='half an answer' err='' holds "$wish" || fail "an incomplete run is not $wish"
        ! status=3 out='half an answer; the simulator crashed' err='' holds "$wish" || fail "the simulator's crash is $wish"
        for status in 124 134 139; do
            ! out='half an answer' err='' holds "$wish" || fail "exit status $status is $wish"
        done
    done
    ! status=0 out=text err='' holds 'never (' 2>/dev/null || fail "a broken pattern holds"
}

test_a_case_may_have_several_files() {
    printf '%s\n' '=== a.cu | | legal | Why.' one '--- a.h' two '=== a.cu | | faulty | Why.' three >text
    [[ $(unpack_cases text | wc -l) == 2 && $(cat case-1/a.cu case-1/a.h case-2/*) == $'one\ntwo\nthree' ]] || fail "the files are others"
}

run_tests
