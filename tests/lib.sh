# shellcheck shell=bash
# What the shell tests share. A test is a function named test_*; each runs in a folder and a home
# of its own, with no GPU in sight unless its file sets WANTS_GPU. ONLY=PATTERN picks some of them.
# They share one cache of compilations: that of tests/run, or else one for the file.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CUWHY=$(cd "$ROOT" && cd "${BUILD:-build}" && pwd)/cuwhy
export PRETEND=${CUWHY%/*}/tests/pretend
# The nvcc of make deps is not on the PATH.
if [[ -s ${CUWHY%/*}/nvcc-path && -x $(<"${CUWHY%/*}/nvcc-path") ]] && ! nvcc --version &>/dev/null; then
    PATH=$(dirname "$(<"${CUWHY%/*}/nvcc-path")"):$PATH
fi
SKIPPED=77

export LC_ALL=C.UTF-8
unset NO_COLOR CUWHY_WORKER CUWHY_TRACER CUWHY_PATIENCE CUWHY_CACHE_MB XDG_STATE_HOME XDG_CACHE_HOME TMUX
[[ ${WANTS_GPU-} ]] || export CUDA_VISIBLE_DEVICES=

fail() {
    printf '%s\n' "$1" "--- output" "${out:0:6000}" "--- errors" "${err:0:6000}"
    exit 1
}

skip() {
    echo "$1"
    exit "$SKIPPED"
}

# Runs cuwhy, and leaves $status, $out and $err.
cuwhy() {
    status=0
    out=$(timeout 300 "$CUWHY" "$@" 2>"$HOME/errors") || status=$?
    err=$(<"$HOME/errors")
    [[ $err != *Sanitizer* && $err != *'runtime error:'* ]] || fail "a sanitizer spoke"
    # Only trace passes on the status of another program.
    ((status < 124)) || [[ " $* " == *' trace '* ]] || fail "it crashed or hung, with status $status"
}

# Runs each argument as a line of a script, after the options that come first.
script() {
    local options=()
    while [[ $1 == --* ]]; do
        options+=("$1")
        shift
    done
    cuwhy "${options[@]}" < <(printf '%s\n' "$@")
}

status_is() { [[ $status == "$1" ]] || fail "exit status $status, not $1"; }
has() { for text; do [[ $out == *"$text"* ]] || fail "the output lacks: $text"; done; }
lacks() { for text; do [[ $out != *"$text"* ]] || fail "the output has: $text"; done; }
complains() { for text; do [[ $err == *"$text"* ]] || fail "the errors lack: $text"; done; }
count_is() { [[ $(grep -cF -- "$2" <<<"$out") == "$1" ]] || fail "not $1 lines with: $2"; }

# Waits up to 20 s for a command to succeed.
eventually() {
    for _ in {1..400}; do
        "$@" && return
        sleep 0.05
    done
    fail "never happened: $*"
}

# Each process that a test starts has that test's home.
processes_of() { grep -lzxF "HOME=$1" /proc/[0-9]*/environ 2>/dev/null | cut -d / -f 3; }
strays() { processes_of "$HOME" | xargs -I PID grep -s ^cuwhy /proc/PID/comm; }
none_stray() { [[ -z $(strays) ]]; }
no_strays() { eventually none_stray; }

# The toolkit is not on every PATH. Only the tests that call its programs add it, so that the others
# prove that cuwhy finds it alone.
use_toolkit() { PATH=$PATH:/usr/local/cuda/bin; }

needs_tool() {
    use_toolkit
    command -v "$1" >/dev/null || skip "there is no $1"
}

needs_gpu() {
    cuwhy --gpu 0 gpu
    [[ $status != 3 ]] || skip "there is no usable GPU"
}

# Stands in for cuwhy-gpu; tests/workers/scripted lists the ways to behave.
use_worker() {
    export CUWHY_WORKER=$ROOT/tests/workers/scripted ON_DETECT=$1 ON_TRIAL=${2-finish}
}

# noise SEED BYTES
noise() { LC_ALL=C awk -v seed="$1" -v count="$2" 'BEGIN { srand(seed); while (count--) printf "%c", 1 + int(rand() * 255) }'; }

# Prints this many seeded runs of copy3D and loopTest on small volumes.
random_volumes() {
    awk -v count="$1" 'function upto(n) { return 1 + int(rand() * n) }
         function maybe(text) { return rand() < 0.4 ? " " text : "" }
         BEGIN { srand(2)
           for (i = 0; i < count; i++) {
             fold = upto(3); x = upto(60)
             print "reset\nrun " (i % 3 ? "copy3D" : "loopTest") " fence=off fold=" fold \
               " grid=" upto(5) "," upto(4) * fold "," upto(3) " block=" upto(16) "," upto(6) "," upto(3) \
               " size=" x "," upto(20) "," upto(9) maybe("pitch=" x + upto(9)) maybe("guard=off") \
               maybe("ghost=" upto(3) - 1) (i % 2 ? "" : maybe("index=stride")) maybe("dropz=on") (i % 5 ? "" : " wide=on") } }'
}

# Ends what a test has left running, and waits for it: a server may still write in the test's
# folder as it stops. What outlasts SIGTERM by a second is killed.
end_processes_of() {
    local round processes
    for round in {1..400}; do
        mapfile -t processes < <(processes_of "$1")
        ((${#processes[@]} > 0)) || return 0
        if ((round == 1)); then
            kill -TERM "${processes[@]}" 2>/dev/null
        elif ((round > 20)); then
            kill -KILL "${processes[@]}" 2>/dev/null
        fi
        sleep 0.05
    done
}

run_tests() {
    local number=0 name folder report own_cache
    own_cache=$(mktemp -d)
    for name in $(compgen -A function test_ | grep -e "${ONLY-}"); do
        folder=$(mktemp -d)
        report=$(
            exec 2>&1
            set -e
            export HOME=$folder XDG_CACHE_HOME=${TEST_CACHE:-$own_cache}
            cd "$folder"
            "$name"
        )
        case $? in
        0) echo "ok $((++number)) - $name" ;;
        "$SKIPPED") echo "ok $((++number)) # SKIP $name: $report" ;;
        *) printf 'not ok %d - %s\n%s\n' $((++number)) "$name" "$report" ;;
        esac
        end_processes_of "$folder"
        rm -rf "$folder"
    done
    rm -rf "$own_cache"
}
