#!/usr/bin/env bash
# Scripts that were written against a release keep working, and its stored files keep opening.
# Each folder in tests/compat was recorded with that release's own build, and changes only
# where a wrong result is corrected. Its profile, doctor record and trace logs come from real GPUs;
# the record's UUID was blanked. Two launches in cuda.txt have unknown values, and are held to the
# verdict that their known parts give, where the release only asked. Inside a lesson `fix` is null,
# where the release gave the answer away.
# The recording of 0.2.0 has a scripted GPU's doctor record. It leaves out times, tags, notes, long
# texts, the registers that ptxas chose, and the empty findings of a map of a faulty kernel.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

COMPARE=${CUWHY%/*}/tests/compare
RELEASES=$ROOT/tests/compat

replay_agrees() {
    "$RELEASES/replay" "$RELEASES/$1" "$CUWHY" >actual
    "$COMPARE" "$RELEASES/$1" actual
}

history_opens() {
    mkdir -p .local/state
    cp -r "$RELEASES/$1/state" .local/state/cuwhy
    open_cuwhy 80 24
    while IFS= read -r line; do
        press Up
        prompt_is "$line"
    done < <(tac "$RELEASES/$1/state/history")
}

test_the_commands_and_stored_files_of_release_0_1_0() { replay_agrees 0.1.0/transcript; }
test_the_history_of_release_0_1_0() { history_opens 0.1.0; }
test_the_commands_and_stored_files_of_release_0_2_0() { replay_agrees 0.2.0/transcript; }
test_the_history_of_release_0_2_0() { history_opens 0.2.0; }

test_the_commands_of_release_0_2_0_that_compile() {
    needs_nvcc
    replay_agrees 0.2.0/transcript-nvcc
}

# shellcheck disable=SC2016 # the dollar is for sed
test_the_comparison_notices_each_kind_of_break() {
    local change recorded=$RELEASES/0.1.0/transcript
    for change in 's/"max_block_threads"/"max_threads"/' 's/"zero-dim"/"zero"/' 's/^status 3/status 2/' \
        's/"grid": \[0, 1, 1\]/"grid": [0, 1]/' 's/"code": 701/"code": 7/' '$d'; do
        ! "$COMPARE" "$recorded" <(sed "$change" "$recorded") >/dev/null || fail "unseen: $change"
    done
    "$COMPARE" "$recorded" <(sed 's/^{/{"added": 1, /; s/"message": "/&reworded /' "$recorded")
}

run_tests
