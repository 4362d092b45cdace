#!/usr/bin/env bash
# The code keeps to the layout that tests/data/layers.txt describes. A use is an #include, or a symbol that one
# object file takes from another, which also shows what arrives through a third folder's header.
# shellcheck disable=SC2016 # the dollars are awk's
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

# Prints "USER OWNER SYMBOL" for each symbol that a source file takes from another.
symbol_uses() {
    cd "${CUWHY%/*}/obj" || exit
    (cd "$ROOT" && find src -name '*.c' -printf '%p.o\n') | xargs nm -AP | sed 's/\.o: / /' | awk '$3 == "U" { used[$1 " " $2] } $3 ~ /^[TDRB]$/ { owner[$2] = $1 }
                END { for (use in used) { split(use, part, " "); if (part[2] in owner) print part[1], owner[part[2]], part[2] } }'
}

test_each_folder_uses_only_what_is_listed() {
    local folder row uses used above=' base '
    uses=$(symbol_uses)
    cd "$ROOT" || exit
    for folder in src/*/ cuda/*/; do
        grep -q "^.It Pa ${folder%/} Ta " man/cuwhy-develop.7 || fail "the manual lacks $folder"
        grep -qE "^${folder%/}( |$)" tests/data/layers.txt || fail "layers.txt lacks $folder"
    done
    while read -r folder row; do
        used=$({
            grep -rhsoP '#include "cuwhy/\K[a-z]+' "$folder" "include/cuwhy/${folder#src/}"
            grep -oP "^$folder/\S* src/\K[a-z]+" <<<"$uses"
        } | grep -vx "base\|${folder#src/}" | sort -u)
        [[ $used == "$(grep -oE '[a-z]+' <<<"$row" | sort)" ]] || fail "$folder uses: ${used//$'\n'/ }"
        for row in $used; do
            [[ $above == *" $row "* ]] || fail "$folder uses $row, which stands below it"
        done
        above+="${folder#src/} "
    done < <(sed 1d tests/data/layers.txt)
}

# A table names the functions of its rows, which in turn may look things up in it.
test_no_files_use_each_other_in_a_circle() {
    out=$(symbol_uses | grep -v '^src/model/rules.c \|^src/commands/table.c ' | cut -d' ' -f1,2 | tsort 2>&1 >/dev/null) ||
        fail "these form a circle"
}

test_reports_do_not_judge_and_readers_do_not_print() {
    local uses
    uses=$(symbol_uses)
    out=$(grep -E '^src/report/.* (verdict_judge.*|judgement_.*|incident_judge|repair_find|plan_find|results_of_.*)$' <<<"$uses" || true)
    [[ -z $out && $uses == *'src/read/results.c src/model/judgement.c judgement_make'* ]] || fail "a report judges"
    out=$(grep -rlE 'session(->|\.)json' "$ROOT/src" | grep -v 'session/output.c' || true)
    [[ -z $out ]] || fail "only session/output.c chooses between text and JSON"
}

run_tests
