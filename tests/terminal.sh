# shellcheck shell=bash
# A real terminal for the screen tests: tmux on a private socket, with a shell in it.

tm() { tmux -u -S "$HOME/tmux" -f /dev/null "$@"; }

# cuwhy is killed first: the SIGCONT of a hang-up can deadlock LeakSanitizer as it exits.
close_shell() {
    local shell
    if shell=$(tm display -p '#{pane_pid}' 2>/dev/null); then
        pkill -KILL -P "$shell" || true
        tm kill-server
    fi
}

# open_shell COLUMNS ROWS
open_shell() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    trap close_shell EXIT
    touch "$HOME/inputrc"
    export INPUTRC=$HOME/inputrc HISTFILE=/dev/null CUWHY
    tm new-session -d -x "$1" -y "$2" "PS1='shell$ ' bash --norc --noprofile"
    tm set -g status off
    tm resize-window -x "$1" -y "$2"
    sees 'shell$'
}

# open_cuwhy COLUMNS ROWS [OPTIONS]
open_cuwhy() {
    open_shell "$1" "$2"
    enter "\"\$CUWHY\" ${3-}"
    sees 'cuwhy>'
}

look() { out=$(tm capture-pane -p); }
shows() { look && [[ $out == *"$1"* ]]; }
hides() { look && [[ $out != *"$1"* ]]; }
sees() { for text; do eventually shows "$text"; done; }
loses() { eventually hides "$1"; }
press() { tm send-keys "$@"; }
types() { tm send-keys -l -- "$1"; }
enter() { types "$1" && press Enter; }
pastes() { printf '%s' "$1" | tm load-buffer - && tm paste-buffer -p; }

# The last row but one, which is where the prompt is.
prompt_shows() { look && [[ $(tail -n 2 <<<"$out" | head -n 1) == " cuwhy>${1:+ }$1" ]]; }
prompt_is() { eventually prompt_shows "$1"; }

# The process id of cuwhy, and of its worker.
cuwhy_pid() { pgrep -P "$(tm display -p '#{pane_pid}')"; }
worker_pid() { pgrep -P "$(cuwhy_pid)"; }

# cuwhy has gone with this status, and has left the terminal as a shell needs it.
has_left() {
    loses 'F10 Quit'
    # shellcheck disable=SC2016 # the shell in the terminal expands it
    enter 'echo "status $?, $(stty -a | grep -cE "[^-]icanon.* echo ") sane"'
    sees "status $1, 1 sane"
    [[ $(tm display -p '#{alternate_on}') == 0 ]] || fail "still on the alternate screen"
}
