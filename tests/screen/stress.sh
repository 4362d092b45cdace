#!/usr/bin/env bash
# Rough treatment at a terminal. STRESS=N makes the seeded tests N times as long.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"

HISTORY=.local/state/cuwhy/history

# With no PATH, no word that it types can start a program. Readline drops an undo list now and then.
let_the_monkey_type() {
    local seed
    echo leak:libreadline >readlines_own
    export LSAN_OPTIONS=suppressions=readlines_own:print_suppressions=0
    for seed in $(seq "${STRESS:-1}"); do
        out=$(TERM=xterm-256color INPUTRC=/dev/null ASAN_OPTIONS=log_path=report UBSAN_OPTIONS=log_path=report \
            PATH=$PWD/nothing "${CUWHY%/*}/tests/monkey" "$seed" "$1" "$CUWHY" "${@:2}") ||
            fail "seed $seed: $(cat report.* 2>/dev/null)"
        has "$1 steps"
    done
    no_strays
}

test_random_keys_and_resizes() { let_the_monkey_type 1200; }
test_random_keys_at_the_plain_prompt() { let_the_monkey_type 400 --plain; }

test_a_paste_of_a_megabyte() {
    open_cuwhy 80 24 --gpu=t4
    pastes "$(yes 'step 1 of 9: loss 0.25 漢字' | head -n 36000)"$'\ngrid=(1,70000,1) block=(32,1,1)'
    sees 'block=(32,1,1)'
    press Enter
    sees '(36001 lines)' 'grid.y is 70000'
    pastes "$(head -c 1048576 /dev/zero | tr '\0' x)end"
    sees xxend
    press Enter
    sees 'at most 4096 bytes'
    enter quit
    has_left 0
    [[ $(<"$HISTORY") == quit ]] || fail "a paste is in the history"
}

test_a_paste_or_a_key_that_never_ends() {
    local start
    open_cuwhy 80 24 --gpu=t4
    for start in $'\e[200~grid=' $'\e['; do
        types "$start"
        sleep 0.2
        press C-c
        sleep 0.2
        types block=7
        prompt_is block=7
    done
    types $'\e[200~grid='
    sleep 0.2
    kill -TERM "$(cuwhy_pid)"
    has_left 143
}

test_the_plain_prompt_in_two_cells() {
    open_cuwhy 80 24 '--plain --gpu=t4'
    tm resize-window -x 2 -y 1
    sleep 0.3
    enter block=2048
    eventually grep -sq block=2048 "$HISTORY"
    tm resize-window -x 80 -y 24
    enter block=9
    sees 'of 9 threads'
}

test_a_line_that_is_edited_between_searches() {
    mkdir -p "${HISTORY%/*}"
    printf '%s\n' grid=1 grid=2 grid=3 >"$HISTORY"
    echo '"\C-o": history-search-backward' >inputrc
    open_cuwhy 80 24 --gpu=t4
    press Up C-o 7 Up
    prompt_is grid=2
    press C-c
    prompt_is ''
    press Up Enter
    enter block=9
    sees 'of 9 threads'
}

test_a_huge_repeat_count() {
    open_cuwhy 80 24 --gpu=t4
    types $'\e999999×'
    press Home
    types 'end'
    sees 'cuwhy> end××'
    press End
    types .
    sees '×.'
    count_is 3 ××
}

test_two_copies_keep_each_others_history() {
    local i
    mkdir -p "${HISTORY%/*}"
    seq -f 'grid=%g' 90000 >"$HISTORY"
    open_cuwhy 80 24 --gpu=t4
    seq -f 'grid=%g' 90000 >>"$HISTORY"
    # The second shortens the file while the first is adding to it.
    tm new-window -d -n second "$CUWHY --gpu=t4"
    for i in {1..40}; do
        enter "block=$i"
        tm send-keys -t second "smem=$i" Enter
    done
    eventually grep -qx block=40 "$HISTORY"
    eventually grep -qx smem=40 "$HISTORY"
    out=$(<"$HISTORY")
    count_is 40 block=
    count_is 40 smem=
    has grid=90000
    ((${#out} < 300000)) || fail "it was not shortened"
}

test_a_damaged_history() {
    mkdir -p "${HISTORY%/*}"
    { noise 1 20000 && printf '\ngrid=1\r\n\0\0\0grid=2\n\e]0;owned\a\n%05000d\ngrid=3' 0; } >"$HISTORY"
    open_cuwhy 80 24 --gpu=t4
    press Up Up Up Up
    prompt_is grid=1
    press C-u
    enter block=4
    eventually grep -aqx block=4 "$HISTORY"
    grep -aqx grid=3 "$HISTORY" || fail "the last line is spoiled"
    [[ $(tm display -p '#{pane_title}') != owned ]] || fail "the terminal obeyed the history"
}

test_history_with_nowhere_to_go() {
    local place
    mkdir -p folder/cuwhy/history pipe/cuwhy full/cuwhy
    mkfifo pipe/cuwhy/history
    ln -s /dev/full full/cuwhy/history
    open_shell 80 24
    for place in '-u HOME' HOME=/proc/absent XDG_STATE_HOME="$PWD"/{folder,pipe,full}; do
        enter "clear; env $place \"\$CUWHY\" --gpu=t4"
        prompt_is ''
        enter block=2048
        press Up
        prompt_is block=2048
        press F10
        has_left 0
    done
}

test_ctrl_z_stops_a_traced_program_and_cuwhy_together() {
    export CUWHY_TRACER=$PRETEND
    open_shell 80 24
    # shellcheck disable=SC2016 # the shell in the terminal expands them
    enter '"$CUWHY" trace -- "$PRETEND"'
    enter start
    enter 'refuse blur y=70000'
    sees 'grid.y is 70000'
    press C-z
    sees Stopped
    enter fg
    enter 'launch later'
    press C-d
    sees '2 launches; 1 refused'
    has_left 1
}

run_tests
