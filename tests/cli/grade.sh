#!/usr/bin/env bash
# learn export, and grade.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
# shellcheck source=tests/plays.sh
. "$ROOT/tests/plays.sh"

# results_are FILTER JSON
results_are() { [[ $(jq -c "$1" <<<"$out") == "$2" ]] || fail "$1 is not $2"; }
ANSWERED='[.students[].lessons[] | select(.answer) | [.name, .result, .saw_answer]]'

test_an_export_is_judged_again() {
    script 'learn 1' grid=2 grid=4 'learn guard' 'learn answer' guard=on 'learn dim3' block=256 'learn batch' grid=70000 \
        'learn shared' fix check 'learn element' 5 261 'learn export ada.txt Ada Byron'
    has 'answers to 6 lessons'
    cuwhy --json grade builtin ada.txt
    status_is 1
    results_are "$ANSWERED" '[["first-launch","passed",false],["guard","passed",true],["dim3","missed",false],["batch","passed",false],["shared","passed",true]]'
    results_are '.students[0] | [.student, .passed]' '["Ada Byron",4]'
    CUWHY_NVCC=$PWD/absent cuwhy --json grade basics ada.txt
    results_are "$ANSWERED" '[["element","passed",false]]'
    sed -i 's/^grid=4$/grid=2 # PASSED/' ada.txt
    cuwhy grade builtin ada.txt
    has '1 first-launch: 488 of 1000 elements are never written' '3 dim3: '
}

test_the_lines_that_a_student_would_type() {
    printf '%s\r\n' $'\xef\xbb\xbflearn next' 'let n=1000' 'grid=cdiv(n,256)' 'cuwhy> next' hint 'guard=on' 'learn 3' 'dim3 g(10000), b(256);' 'k<<<g, b>>>();' \
        'cuwhy learn shared optin=96K' 'learn registers' regs=32 'learn ghosts' grid=2,11 undo grid.y=12 >typed.txt
    cuwhy --json grade builtin typed.txt
    results_are '[.students[].lessons[] | select(.passed) | .name]' '["first-launch","guard","dim3","ghosts","shared"]'
    results_are '.students[0].lessons[7].reason' '"that would change regs, which this lesson locks"'
}

write_play() {
    if is_basic "$1"; then echo "learn $1" && answer_text "$1" "$3"; fi
}

test_a_whole_course_passes_with_status_0() {
    needs_nvcc
    for_each_play write_play >all.txt
    cuwhy grade basics all.txt
    status_is 0
    has '1 of 1 student passed all 14 lessons'
}

test_code_survives_an_export() {
    needs_nvcc
    answer_text barrier 's/= data\[i\];/&\n#pragma unroll\nfor (int j = 0; j < 1; j++) __syncthreads(); \/\/ # wait/' >k.cu
    script 'learn barrier' 'learn submit k.cu' 'learn bounds' 'i <= n' 'learn export a.txt'
    cuwhy --json grade basics a.txt
    results_are "$ANSWERED" '[["bounds","missed",false],["barrier","passed",false]]'
    CUWHY_NVCC=$PWD/absent cuwhy --json grade basics a.txt
    results_are '.students[0].lessons[5].result' '"not-judged"'
}

test_a_students_file_is_only_data() {
    needs_nvcc
    mkdir class
    echo 'i < n /* SECRET */' >secret
    printf '%s\n' 'learn round-up' 'save made' 'source secret' 'trace -- touch made' 'learn export made' 'learn reset' 'gpu=secret' 'simulate secret' >class/1
    printf '%s\n' 'learn bounds' '|' "| #include \"$PWD/secret\"" '|' >class/2
    printf '%s\n' 'learn bounds' '| /**/' "| /* */ %:include \"$PWD/secret\"" '|' >class/3
    printf '%s\n' 'learn bounds' "i < n) asm(\"}\\n.file 9 \\\"$PWD/secret\\\"\\n.func f() {\"); if (i < n" >class/4
    { echo 'learn bounds' && code_of bounds | sed 's/____/i < n/; s/^/| /' && echo '| extern "C" int system(const char *); int host = system("touch made");'; } >class/5
    printf '%s\n' 'learn stride' 0 'learn idle' 24 >class/6
    cuwhy --json grade basics class
    results_are '[.students[].passed]' '[0,0,0,0,1,1]'
    lacks SECRET
    has 'does not compile'
    [[ ! -e made && ! -e .local ]] || fail "a file was written"
    no_strays
}

test_a_damaged_file_gets_its_own_row() {
    echo 'learn 1 grid=4' >good
    noise 1 3000 >./noise
    printf '\xff\xfel\0e\0' >wide
    mkfifo pipe
    touch empty
    head -c 2000000 /dev/zero | tr '\0' x >large
    cuwhy --json grade builtin noise wide absent pipe empty large good
    status_is 1
    results_are '[.students[] | [.problem != null, .passed]]' '[[true,0],[true,0],[true,0],[true,0],[true,0],[true,0],[false,1]]'
    cuwhy grade builtin
    status_is 2
}

test_names_and_answers_stay_text_in_a_spreadsheet() {
    printf '%s\n' '# student: =HYPERLINK("x", "y")' 'learn 1' '=1+1' >a
    printf '%s\n' $'# student: 007\e[31m' 'learn 1 grid=4' >b
    echo mine >notes
    cuwhy grade builtin a b csv=marks.csv
    lacks $'\e'
    out=$(<marks.csv)
    has 'student,file,passed,lessons,problem,first-launch,' $'\n"\'=HYPERLINK(""x"", ""y"")","a",0,11,"",missed,"\'=1+1"' $'\n"\'007 [31m","b",1,11,"",passed,"grid=4"'
    cuwhy grade builtin a csv=notes
    status_is 2
    [[ $(<notes) == mine ]] || fail "another file was replaced"
}

test_more_files_than_a_line_holds() {
    local i
    for i in {1..300}; do echo 'learn 1 grid=4' >"a-student-with-a-long-name-$i.txt"; done
    cuwhy --json grade builtin ./*.txt
    results_are '[.students[].passed] | add' 300
}

test_a_line_that_makes_no_sense_is_named() {
    printf '%s\n' '#Student: Ann' 'learn threads' '1024 # 4 * 256' 'learn warp' 2 >typo
    printf '%s\n' '# course: Week three' 'learn warps' 2 >other
    CUWHY_NVCC=$PWD/absent cuwhy --json grade basics typo other
    results_are '[.students[] | .student, .passed, .problem]' \
        '["Ann",1,"line 4 names no lesson of this course: learn warp","other",0,"it answers another course, Week three"]'
}

test_a_reset_does_not_hide_a_shown_answer() {
    script 'learn 1' 'learn answer' 'learn reset' 'learn 1 grid=4' 'learn export a'
    cuwhy --json grade builtin a
    results_are "$ANSWERED" '[["first-launch","passed",true]]'
}

run_tests
