#!/usr/bin/env bash
# Each text of tests/data/verdicts.txt gets the answer that stands above it.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/cases.sh
. "$ROOT/tests/cases.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

test_each_case() {
    needs_nvcc
    skips_cache
    each_case simulate verdicts.txt 15
    leaves_nothing || fail "files are left"
}

run_tests
