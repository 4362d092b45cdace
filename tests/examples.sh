# shellcheck shell=bash
# Runs the examples of the README and the manual as a reader would. An example's kind says what it
# needs. In the README that is the word after the fence, and in a page a comment above the display.

# example PAGE KIND N; prints the Nth example of that kind. A display with no comment is "console".
example() {
    awk -v wanted="$2" -v n="$3" '
        /^```/ { on = $0 == "```" wanted && ++seen == n; next }
        /^\.\\" / { kind = $2; next }
        /^\.Bd/ { getline; on = (kind ? kind : /^\$ / ? "console" : "text") == wanted && ++seen == n; kind = "" }
        /^\.Ed/ { on = 0 }
        on { sub(/^\\&\.\.\./, "…"); gsub(/\\e/, "\\"); print }' "$ROOT/$1"
}

# Runs a line of shell, and leaves $status and $out.
# shellcheck disable=SC2034 # the tests read it
shell() {
    status=0
    out=$(use_toolkit && PATH=${CUWHY%/*}:$PATH bash -c "$1" 2>&1 </dev/null) || status=$?
}

# is_true EXAMPLE FILTER; each "$ COMMAND" is followed by its output, in which … stands for any lines.
is_true() {
    local rest=$'\n'$1 step pattern
    while [[ $rest ]]; do
        rest=${rest#$'\n$ '}
        step=${rest%%$'\n$ '*}
        rest=${rest:${#step}}
        shell "${step%%$'\n'*}"
        pattern=$(sed 1d <<<"$step" | "$2" | sed 's/[][\\*?()]/\\&/g')
        pattern=${pattern//$'…\n'/*}
        pattern=${pattern//$'\n…'/*}
        # shellcheck disable=SC2053 # it is a pattern
        [[ $("$2" <<<"$out") == ${pattern//…/*} ]] || fail "the manual has: $step"
    done
}

# all_are_true KIND FILTER; runs every example of that kind beside the example programs.
all_are_true() {
    local page n text count=0
    mkdir cuda && cp -r "$ROOT/cuda/examples" cuda && cp cuda/examples/* .
    for page in "$ROOT/README.md" "$ROOT"/man/*; do
        for ((n = 1; ; n++, count++)); do
            text=$(example "${page#"$ROOT"/}" "$1" "$n")
            [[ $text ]] || break
            is_true "$text" "$2"
        done
    done
    ((count > 0)) || fail "there are no examples"
}
