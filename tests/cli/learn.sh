#!/usr/bin/env bash
# Moving through a course, and a teacher's own.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/terminal.sh
. "$ROOT/tests/terminal.sh"

example_course() {
    sed -n '/^course:/,/^moral:/p' "$ROOT/man/cuwhy-lessons.5"
}

test_locks_hold_against_every_command() {
    script 'learn flat-grid' 'gpu h100' gpu=h100 gpu=none size=4 ghost=200 'learn hint size=4' 'plan size=8' \
        'map size=none' reset 'check grid=8,16 block=32,16'
    [[ $(grep -c 'this lesson locks' <<<"$err") == 8 ]] || fail "not 8 refusals"
    has 'on GeForce GTX 275' 'hazard[uncovered]'
    lacks PASSED
    script 'learn flat-grid' 'check gpu=gtx275 size=256,256,256 grid=8,16 block=32,16 index=stride' gpu=t4
    has PASSED 'on Tesla T4'
}

test_progress_is_remembered_and_reset() {
    cuwhy learn 1 grid=4
    cuwhy learn next
    has 'Lesson 2 of'
    printf '\0\0damage' >>.local/state/cuwhy/progress
    cuwhy learn guard guard=on
    cuwhy --json learn
    [[ $(grep -o '"passed": true' <<<"$out" | wc -l) == 2 ]] || fail "not two passes"
    cuwhy learn reset
    cuwhy learn progress
    has '0 of 11'
}

test_progress_without_a_home() {
    touch file
    XDG_STATE_HOME=$PWD/file script 'learn 1 grid=4' 'learn list'
    complains 'only until cuwhy ends'
    has PASSED '1 of 11'
}

test_a_teachers_course_as_people_save_it() {
    example_course >clean.txt
    script 'learn clean.txt' 'learn answer' 'grid=120,68 block=16,16' 'grid=60,34 block=32,32'
    has 'Lesson 1 of 1: A full HD image' '    image[x + 1920 * y] += 10;' 'at least 32, and this has 16' PASSED
    local clean=$out
    { printf '\xef\xbb\xbf' && example_course | sed 's/^  /\t/; s/$/ \r/'; } >'my course.txt'
    script 'learn "my course.txt"' 'learn answer' 'grid=120,68 block=16,16' 'grid=60,34 block=32,32'
    [[ $out == "$clean" ]] || fail "differs from the clean file"
    example_course | sed 's/^ *|/|/' >bars.txt
    script 'learn bars.txt' 'learn answer' 'grid=120,68 block=16,16' 'grid=60,34 block=32,32'
    [[ $out == "$clean" ]] || fail "code in the first column differs"
    cuwhy learn list
    has '0 of 11'
}

test_a_mistake_in_a_course_is_named_with_its_line() {
    local pair
    for pair in 's/^hint/hnit/|line 10: there is no field' 's/^  The/The/|line 9: expected a field' \
        's/gpu=t4/gpu=t5/|line 5: "t5"' 's/^answer: grid=60/answer: grid=6/|line 11: this answer does not pass' \
        's/>= 32/big/|line 6: a goal is' 's/^course.*/format: 2/|format 1' '/^start/d|line 3: lesson image has no start' \
        's/block=64,64/block=64,64 grid=60,135 block=32,8/|passes it already' 'd|there is no "lesson'; do
        example_course | sed "${pair%%|*}" >course.txt
        script 'learn 1' 'learn course.txt' grid=4
        status_is 2
        complains "${pair#*|}"
        has 'PASSED: A thread for every element'
    done
}

test_a_line_that_fails_leaves_the_open_course_and_lesson() {
    script 'learn guard' "learn $ROOT/tests/data/seeds/course/example.txt nothing" guard=on
    complains 'no such lesson'
    has PASSED
}

test_cuda_and_bare_words_work_in_a_lesson() {
    script 'learn first-launch' hint '<<<4,256>>>' next 'dim3 block(16, 16);' 'dim3 grid(33, 33);' guard=on
    has 'Hint 1 of 2' 'PASSED: A thread for every element' 'Lesson 2 of 11' 'PASSED: 514'
    lacks 'ghost' 'pitch'
}

test_json_keeps_the_repair_of_a_lesson_to_itself() {
    script --json 'learn dim3' check map 'thread 0 0' occupancy why 'run empty' 'learn stop' 'check block=2048'
    [[ $(jq -c 'select(.fix)' <<<"$out" | wc -l) == 1 ]] || fail "not one repair"
}

test_a_wrong_value_gets_its_working_and_another_question() {
    script 'learn element' 777 778
    has 'it is 778, and not 777' '3 × 256 + 10 = 778' 'thread 5 of block 2' 'it is 261, and not 778'
    lacks PASSED
    script 'learn element' 'what is a block' 'Element 383.'
    has 'thread 63 of block 5' PASSED
}

test_without_nvcc_a_lesson_says_what_it_needs() {
    CUWHY_NVCC=$PWD/absent script 'learn index' threadIdx.x next grid=20
    has 'nvcc, which is not installed' 'PASSED: Enough blocks'
    complains 'nvcc, which is not installed'
}

test_a_teachers_lesson_may_have_the_name_of_a_newer_order() {
    example_course | sed 's/^lesson: image/lesson: export/' >basics
    script 'learn ./basics' 'learn export' 'grid=60,135 block=32,8' 'learn export mine.txt'
    has 'PASSED: A full HD image' 'Wrote your answers to 1 lesson'
}

test_f7_offers_the_first_course() {
    open_cuwhy 80 24 --gpu=t4
    press F7
    sees 'learn basics list' 'Threads and blocks'
    enter 'learn next'
    sees 'Lesson 1 of 14'
    enter 1024
    sees 'PASSED: Threads and blocks'
}

test_a_student_who_comes_back_goes_on_with_the_basics() {
    script 'learn basics' 1024
    has 'PASSED: Threads and blocks'
    cuwhy learn next
    has 'Lesson 1 of 11'
    open_cuwhy 80 24 --gpu=t4
    enter 'learn next'
    sees 'Lesson 2 of 14'
}

test_a_bare_number_in_a_lesson() {
    script learn 'learn round-up' 20 'learn limits' 120,68 'learn image' 'if (x < 514)' 'grid=120,68,2' 'learn threads' 2.59 '4 x 256 # so many'
    has 'New to CUDA? learn basics' 'PASSED: Enough blocks' 'a grid that fits the image' 'PASSED: Threads'
    complains 'type grid=120,68 or block=120,68' 'this lesson takes settings' 'expected a whole number'
    lacks 'PASSED: A thread for each pixel'
    script 'learn limits' '120 68'
    complains 'type grid=120,68 or block=120,68'
    for line in '120 68' 120x68 120,68; do
        script 'learn image' "$line"
        has 'PASSED: A thread for each pixel'
    done
    lacks 'ends this course'
}

test_a_student_who_is_stuck_gets_a_hint() {
    script 'learn image' "I don't know" 'I am stuck'
    has 'Hint 1 of 2' 'Hint 2 of 2'
}

run_tests
