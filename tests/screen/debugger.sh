#!/usr/bin/env bash
# The debugger's panes, keys and clicks at 80 x 24, and the way from a map to a value's origin.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"

# Clicks on the first character of a text on the screen.
click_on() {
    local row line
    look
    row=$(grep -nF -m 1 -- "$1" <<<"$out" | cut -d: -f1)
    line=$(sed -n "${row}p" <<<"$out")
    line=${line%%"$1"*}
    types "$(printf '\e[<0;%d;%dM\e[<0;%d;%dm' $((${#line} + 1)) "$row" $((${#line} + 1)) "$row")"
}

test_keys_and_clicks_move_the_debugger() {
    needs_nvcc
    cp "$ROOT/cuda/examples/pairs.cu" .
    open_cuwhy 80 24 "--gpu=t4 -e 'let in[100]=1000+i' debug pairs.cu"
    sees 'thread 0 of block 0 of pairs' '5>' simulated
    enter n
    sees '6>' 'i = 0'
    press Enter
    sees '7>' 1000
    press F3
    sees 'thread 1 of block 0 of pairs' 't = 1'
    press F8
    sees '6>'
    click_on 'tile[32] ='
    sees 'B   8'
    press F5
    sees 'thread 31 of block 0 of pairs' '8>' '30~'
    click_on '17~'
    sees 'thread 17 of block 0 of pairs' 'never comes to line 8'
    press F10
    sees 'F10 Quit'
}

test_a_cell_of_the_map_leads_to_its_origin() {
    needs_nvcc
    cp "$ROOT/cuda/examples/pairs.cu" .
    open_cuwhy 80 24 --gpu=t4
    enter 'let in[100]=1000+i'
    enter 'simulate pairs.cu'
    sees 'NO FAULT FOUND'
    enter map
    sees 'out[0] = 2001'
    press Right
    sees 'out[1] = 2003'
    press Enter
    sees 'written by thread 1 of block 0'
}

run_tests
