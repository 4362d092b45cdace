# shellcheck shell=bash
# Reads tests/data/plays.txt, for the tests and the benchmark of the courses.

# Calls a function with the name and the four answers of each lesson.
for_each_play() {
    local line fields
    while IFS= read -r -u 3 line; do
        IFS=$'\t' read -ra fields <<<"${line// @ /$'\t'}"
        "$1" "${fields[@]}"
    done 3< <(grep -v '^#' "$ROOT/tests/data/plays.txt")
}

code_of() {
    awk -v name="$1" '/^[a-z]+:/ { lesson = $1 == "lesson:" ? $2 : lesson; field = $1; next }
                      lesson == name && field == "code:" { print substr($0, 5) }' "$ROOT"/src/learn/{basics,patterns}.txt
}

# answer_text LESSON ANSWER
answer_text() { if [[ $2 == s/* ]]; then code_of "$1" | sed "$2"; else printf '%s\n' "$2"; fi; }

is_basic() { grep -qx "lesson: $1" "$ROOT/src/learn/basics.txt"; }
