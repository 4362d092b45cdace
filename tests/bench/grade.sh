#!/usr/bin/env bash
# How long a class takes to grade. No two of its files have the same code.
# shellcheck source=tests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
ROOT=$(realpath "$(dirname "$0")/../..")
# shellcheck source=tests/plays.sh
. "$ROOT/tests/plays.sh"
# shellcheck source=tests/assignment.sh
. "$ROOT/tests/assignment.sh"

# shellcheck disable=SC2317 # for_each_play calls it
write_answer() {
    is_basic "$1" || return 0
    echo "learn $1"
    answer_text "$1" "$2" | if [[ $(code_of "$1") ]]; then sed "\$s,\$, /* $student */,"; else cat; fi
}

# shellcheck disable=SC2317 # for_each_submission calls it
write_submission() {
    ((++student > 200)) || printf '%s\n' "${4//blockIdx.x/(blockIdx.x + 0 * $student)}" >"$folder/assignment/$student.cu"
}

# shellcheck disable=SC2317 # seconds_of calls it
grade_assignment() { "$CUWHY" grade "$ASSIGNMENT/course.txt" "$folder/assignment" || (($? == 1)); }

if [[ ! -e ${CUWHY%/*}/libcuwhy-cudart.so ]]; then
    echo 'grade: skipped, since there is no nvcc'
    exit
fi
mkdir "$folder/class"
for student in {1..60}; do
    for_each_play write_answer >"$folder/class/$student.txt"
done
report 'grade 60 files of the first course' "$(seconds_of "$CUWHY" grade basics "$folder/class")" s '<' 120

mkdir "$folder/assignment"
for ((student = 0; student < 200; )); do
    for_each_submission write_submission
done
first=$(seconds_of grade_assignment)
report 'grade 200 submissions of three kernels' "$first" s '<' 300
echo '// changed' >>"$folder/assignment/1.cu"
report '  again, with one changed' "$(seconds_of grade_assignment) / $first" times '<' 0.2
exit $missed
