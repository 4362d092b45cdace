#!/usr/bin/env bash
# Plays every built-in lesson, and writes code as a student would.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
# shellcheck source=tests/plays.sh
. "$ROOT/tests/plays.sh"

# answers LESSON ANSWER, with no progress so far
answers() {
    rm -rf .local
    answer_text "$1" "$2" >answer.cu
    if [[ $2 == s/* ]]; then script "learn $1" 'learn submit answer.cu'; else script "learn $1" "$2"; fi
}

play() {
    local answer
    [[ $(code_of "$1") ]] && kind=code || kind=other
    [[ $kind == "$WANTED" ]] || return 0
    for answer in "$2" "$3"; do
        answers "$1" "$answer"
        [[ $status == 0 && $out == *PASSED* ]] || fail "$1 refuses $answer"
    done
    answers "$1" "$4"
    [[ $out == *'NOT YET'* && $out != *PASSED* && $out != *'not compile'* ]] || fail "$1 misjudges $4"
    answers "$1" "$5"
    [[ ($status != 0 || $out == *'NOT YET'*) && $out != *PASSED* && $out != *'not compile'* ]] || fail "$1 misjudges $5"
}

test_every_lesson_is_played() {
    [[ $(grep -v '^#' "$ROOT/tests/data/plays.txt" | cut -d' ' -f1) == "$(sed -n 's/^lesson: //p' "$ROOT"/src/learn/{failures,basics,patterns}.txt)" ]] ||
        fail "plays.txt has other lessons"
}

test_the_lessons_that_ask_for_a_launch_or_a_value() { WANTED=other for_each_play play; }

test_the_lessons_that_ask_for_code() {
    needs_nvcc
    WANTED=code for_each_play play
}

test_wrong_code_gets_its_finding_and_its_map() {
    needs_nvcc
    script 'learn bounds' 'i <= n' 'i < n - 1' 'i < m' 'grid=4' 'if (i < n) // the guard'
    has 'hazard[out-of-bounds]' '1 out of bounds' '1 element of data is wrong; data[999]' '"m" is undefined' PASSED
    complains 'launches of its own'
}

test_the_editor_keeps_the_last_try() {
    needs_nvcc
    echo 's/= data\[i\];/& __syncwarp();/; t; s/  */ /' >first.sed
    echo 's/syncwarp/syncthreads/' >second.sed
    VISUAL='' EDITOR='sed -i -f first.sed' script 'learn barrier' edit
    has 'hazard[race]'
    VISUAL='' EDITOR='sed -i -f second.sed' script 'learn barrier' edit
    has PASSED
    VISUAL='' EDITOR=absent-editor script 'learn barrier' edit
    complains 'cannot start the editor absent-editor'
}

test_the_data_of_a_lesson_has_negative_floats() {
    needs_nvcc
    sed -n '/^course:/,/^\.Ed/p' "$ROOT/man/cuwhy-lessons.5" | sed '$d; s/^answer: a \* x\[i\]/answer: fmaxf(x[i], 0)/' >course.txt
    script 'learn course.txt scale' 'x[i]'
    has 'NOT YET'
    script 'learn course.txt scale' 'x[i] < 0 ? 0 : x[i]'
    has PASSED
}

test_the_manuals_question_and_code() {
    needs_nvcc
    sed -n '/^course:/,/^\.Ed/p' "$ROOT/man/cuwhy-lessons.5" | sed '$d' >course.txt
    script 'learn course.txt blocks' 7 63 'learn scale' 'a * x[i]'
    count_is 2 PASSED
    sed -i 's/^answer: a \* x\[i\]/answer: a * x[i + 1]/' course.txt
    script 'learn course.txt scale' 'a * x[i]'
    complains 'the answer that lesson scale gives is itself wrong'
}

run_tests
