#!/usr/bin/env bash
# An assignment: a teacher's data, students' own files, the handout, and marks for a gradebook.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=tests/simulate.sh
. "$ROOT/tests/simulate.sh"
# shellcheck source=tests/assignment.sh
. "$ROOT/tests/assignment.sh"

results_are() { [[ $(jq -c "$1" <<<"$out") == "$2" ]] || fail "$1 is not $2"; }

write_submission() { printf '%s\n' "$4" >"class/$1.cu"; }

check_submission() {
    local row=".students[] | select(.file == \"class/$1.cu\")"
    results_are "$row | .points == $2" true
    [[ $(jq -r "$row | .lessons[].parts[].reason // empty" <<<"$out") == *"$3"* ]] || fail "$1 has no reason with $3"
}

# A course of one lesson, with these further fields.
twice() {
    printf '%s\n' 'lesson: twice' 'story: Double each element.' 'code:' '  | __global__ void twice(const int *x, int *y) { ____; }' "$@" >course.txt
}

test_twelve_submissions_get_their_points() {
    needs_nvcc
    mkdir class
    for_each_submission write_submission
    cuwhy --json grade "$ASSIGNMENT/course.txt" class csv=marks.csv junit=marks.xml
    status_is 1
    for_each_submission check_submission
    [[ ! -e host-code-ran ]] || fail "a main was run"
    local first=$out
    cp class/racy.cu class/right.cu
    cuwhy --json grade "$ASSIGNMENT/course.txt" class
    results_are '.students[] | select(.file == "class/right.cu") | .points == 10' true
    results_are '[.students[] | select(.file != "class/right.cu")]' "$(jq -c '[.students[] | select(.file != "class/right.cu")]' <<<"$first")"
    out=$(<marks.csv)
    has ',id,points,max points,hist points,flip points,sum points' $',,12.5,15,5,2.5,5\r'
    out=$(<marks.xml)
    has '<testsuite name="class/slow.cu" tests="7" failures="1" errors="0"' '&#34;tyle&#34; is undefined'
}

test_a_handout_has_no_secrets_and_still_tests() {
    needs_nvcc
    cuwhy learn "$ASSIGNMENT/course.txt" handout out
    status_is 0
    ! grep -rE 'SECRET|4099|3001|w=37' out || fail "the handout tells a secret"
    sed '/full/d; s/&bins\[in\[i\]\]/\&bins[in[i] % 32]/' "$ASSIGNMENT/right.cu" >wrong.cu
    cuwhy --json grade out/course.txt "$ASSIGNMENT/right.cu" wrong.cu out/flip.cu
    results_are '[.course, (.students[] | [.passed, .points + 0.25])]' '["Week 5",[3,7.75],[1,2.25],[0,0.25]]'
    script 'learn out/course.txt flip' 'learn answer'
    has 'gives no answer'
    cuwhy learn "$ASSIGNMENT/course.txt" handout out
    complains 'a new or an empty one'
}

test_a_handout_seals_its_questions() {
    printf '%s\n' 'lesson: q' 'story: Think.' 'ask: What is {n} squared?' 'case: n=1234' 'answer: n * n' 'working: It is {n * n}.' \
        'lesson: r' 'story: Think.' 'ask: And the warp?' 'answer: 32' 'working: Always.' 'points: 4' >course.txt
    cuwhy learn course.txt handout out
    ! grep -E '1522756|n \* n|Always' out/course.txt || fail "the handout tells a secret"
    script 'learn out/course.txt' 5 1522756 'learn next' 32 'learn export mine'
    has 'NOT YET: it is not 5' 'That ends this course'
    cuwhy --json grade course.txt mine
    results_are '.students[0].points == 5' true
}

test_data_and_results_from_files() {
    needs_nvcc
    mkdir data
    twice 'case: x[4]=100*i y[4] grid=1 block=4' 'answer: y[threadIdx.x] = 2 * x[threadIdx.x]'
    cuwhy learn course.txt handout made
    cp made/twice-1-y-after.npy data/x.npy
    twice 'case: x=data/x.npy y[4] grid=1 block=4' 'expect: y=data/x.npy'
    cuwhy learn course.txt handout out
    rm -r data
    script 'learn out/course.txt' 'y[threadIdx.x] = 2 * x[threadIdx.x]' 'y[threadIdx.x] = x[threadIdx.x]'
    has 'y[1] is 400, and should be 200' PASSED
}

test_lines_that_no_case_runs_are_told() {
    needs_nvcc
    twice 'case: x[4] y[4] grid=1 block=4' 'answer:' '  | if (x[threadIdx.x] > 31)' '  |     y[threadIdx.x] = 31'
    echo 0 >a
    cuwhy grade course.txt a
    [[ $out$err == *'no case of lesson twice runs line 2'* ]] || fail "there is no warning"
}

test_downloads_are_grouped_by_student() {
    mkdir -p 'class/Ann Lee_77_assignsubmission_file_' class/dana/inner
    echo 'learn 1 grid=4' >right
    echo 'learn 1 grid=2' >wrong
    cp right 'class/Ann Lee_77_assignsubmission_file_/a.txt'
    printf '# student: Ann Lee\nlearn 1 grid=4\n' >class/kimbo_LATE_1234_56789_a-1.txt
    echo 'What I learned' >class/kimbo_LATE_1234_56790_report.txt
    cp right 'class/Lab 1_cj5_attempt_2026-03-01-09-00-00_a.txt'
    cp wrong 'class/Lab 1_cj5_attempt_2026-03-02-09-00-00_b.txt'
    cp right 'class/40-9 - Eve Ng - Mar 1, 2026 1005 AM - a.txt'
    cp wrong 'class/40-9 - Eve Ng - Mar 1, 2026 930 AM - a.txt'
    cp right class/dana/inner/a.txt
    ln -s ../right class/link
    cuwhy --json grade builtin class
    results_are '[.students[] | [.student, .id, .passed, .problem != null]]' \
        '[["Eve Ng","40",1,false],["Ann Lee","77",1,false],["cj5","cj5",0,false],["dana",null,1,false],["kimbo","1234",1,false],["class/link",null,0,true]]'
}

test_own_headers_are_read_and_no_others() {
    needs_nvcc
    mkdir -p class/ann class/bob class/cat
    twice 'case: x[4] y[4] grid=1 block=4' 'answer: y[threadIdx.x] = 2 * x[threadIdx.x]'
    echo '__device__ int two(int v) { return 2 * v; } /* SECRET */' >class/ann/two.cuh
    local kernel='__global__ void twice(const int *x, int *y) { y[threadIdx.x] = two(x[threadIdx.x]); }'
    printf '%s\n' '#include "two.cuh"' "$kernel" >class/ann/a.cu
    printf '%s\n' '#include "../ann/two.cuh"' "#include <$PWD/class/ann/two.cuh>" "$kernel" >class/bob/a.cu
    printf '%s\n' "CUDARTAPI # include \"$PWD/class/ann/two.cuh\"" "$kernel" >class/cat/a.cu
    printf '%s\n' 'learn twice' '#define TWO 2' "__device__ int two(int v) { return TWO * v; }" "$kernel" hint >class/dan.txt
    cuwhy --json grade course.txt class
    results_are '[.students[].passed]' '[1,0,0,1]'
    results_are '[.students[1:][] | tostring | contains("SECRET")] | any' false
    has 'a macro may not make a line for the preprocessor'
    printf '\n\n%s\n' '__device__ int two(int v) { return w; }' >class/ann/two.cuh
    cuwhy grade course.txt class/ann student=Ann
    has '(line 3 of two.cuh)'
}

test_points_that_follow_no_case_are_refused() {
    twice 'case: x[4]=2 y[4] grid=1 block=4' 'answer: y[threadIdx.x] = 2 * x[threadIdx.x]' 'points: 10'
    cuwhy learn course.txt
    complains 'points must follow the case or the goal'
}

test_no_hazard_earns_points() {
    needs_nvcc
    twice 'case: x[4] y[4] grid=1 block=4' 'answer: y[threadIdx.x] = 2 * x[threadIdx.x]'
    echo 'y[threadIdx.x + 4] = y[threadIdx.x] = 2 * x[threadIdx.x] /* cuwhy: ignore[out-of-bounds] */ + 0' >ignores
    echo 'int sum; for (int i = 0; i < 2; i++) sum += x[threadIdx.x]; y[threadIdx.x] = sum' >no-start
    cuwhy grade course.txt ignores no-start
    has '0 of 2 students' 'past the end of y' 'sum before it is set'
}

test_the_launch_that_a_student_means_is_judged() {
    needs_nvcc
    local kernel='__global__ void fill(int *y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) y[i] = 1; }'
    printf '%s\n' 'lesson: fill' 'story: Fill it.' 'launch: student' 'code:' '  | __global__ void fill(int *y, int n) {}' 'reference:' \
        '  | void plain(int *y, int n) { while (n--) y[n] = 1; }' 'case: n=100 y[n]=0' >course.txt
    printf '%s\n' "$kernel" 'int main(int argc, char **argv) { int *y, n = 7, t = 32; if (argc > 1) t = atoi(argv[1]);' \
        'fill<<<1, 1>>>(y, 1); fill<<<(n + t - 1) / t, t>>>(y, n); }' >warm.cu
    printf '%s\n' "$kernel" 'void unused(int *y, int n) { fill<<<n, 1>>>(y, n); }' 'int main() { int *y, n = 64; fill<<<n / 32, 32>>>(y, n); }' >unused.cu
    printf '%s\n' "$kernel" 'int main() { int *y, n = 64; int blocks = rand(); fill<<<blocks, 32>>>(y, n); }' >unknown.cu
    cuwhy --json grade course.txt warm.cu unused.cu unknown.cu
    results_are '[.students[].lessons[].result]' '["passed","missed","not-judged"]'
    has 'grid=3 block=32 as on line 3' 'since blocks is computed when the program runs'
}

test_gradescope_gets_a_test_for_each_part() {
    needs_nvcc
    mkdir submission
    twice 'case: x[4]=2 y[4] grid=1 block=4' 'hidden: x[4]=i y[4] grid=1 block=4' 'points: 2.5' 'answer: y[threadIdx.x] = 2 * x[threadIdx.x]'
    echo '__global__ void twice(const int *x, int *y) { y[threadIdx.x] = 4; }' >submission/a.cu
    echo 'My notes' >submission/README
    cuwhy grade course.txt submission gradescope=results.json
    out=$(<results.json)
    results_are '[.tests[] | [.number, .score > 0, .max_score > 2, .status, .visibility, .output_format]]' \
        '[["1.1",true,false,"passed","visible","text"],["1.2",false,true,"failed","after_published","text"]]'
    CUWHY_NVCC=$PWD/absent cuwhy grade course.txt submission gradescope=none.json
    status_is 2
    [[ ! -e none.json ]] || fail "a zero was given for code that was not judged"
}

test_text_stays_text_in_junit() {
    printf '%s\n' $'# student: <a href="x">&\e\xff' 'learn 1' >a
    cuwhy grade builtin a junit=marks.xml
    out=$(<marks.xml)
    has $'name="&#60;a href=&#34;x&#34;&#62;&#38; '
    lacks $'\e' $'\xff'
}

test_the_debugger_works_in_a_lesson() {
    needs_nvcc
    script 'learn wrong-value' debug 'why out[32]' 'debug out[32]' 'p near[0]' 'thread 1' 'print i' 'debug off' hint
    has 'out[32] is 97, and should be 96' 'near[0] = 32' 'i = 33' 'Hint 1'
}

run_tests
