# shellcheck shell=bash
# Runs the README's examples as a reader would.

# block KIND N; prints the Nth fenced block of that kind.
block() { awk -v kind="$1" -v n="$2" '/^```/ { on = $0 == "```" kind && ++seen == n; next } on' "$ROOT/README.md"; }

# Runs a line of shell, and leaves $status and $out.
# shellcheck disable=SC2034 # the tests read it
shell() {
    status=0
    out=$(PATH=${CUWHY%/*}:$PATH bash -c "$1" 2>&1 </dev/null) || status=$?
}

# is_true EXAMPLE FILTER...; an example is "$ COMMAND" and its output, in which … stands for any lines.
is_true() {
    local command=${1%%$'\n'*} pattern
    shell "${command#$ }"
    pattern=$("${@:2}" <<<"${1#*$'\n'}" | sed 's/[][\\*?()]/\\&/g')
    pattern=${pattern//$'…\n'/*}
    # shellcheck disable=SC2053 # it is a pattern
    [[ $("${@:2}" <<<"$out") == ${pattern//…/*} ]] || fail "the README has: $1"
}
