#!/usr/bin/env bash
# audit, on small projects.
# shellcheck source=tests/lib.sh
. "$(dirname "$0")/../lib.sh"

write() { mkdir -p "$(dirname "$1")" && printf '%s\n' "${@:2}" >"$1"; }

test_lines_as_a_compiler_writes_them() {
    write src/a.cu 'void f(int B) {' '    k<<<dim3(1, B * 32), 128>>>();' '}'
    cuwhy audit src gpu=t4
    status_is 0
    [[ ${out%%$'\n'*} == 'src/a.cu:2:5: warning: grid.y is B * 32, which passes 65535 from B = 2048 on [grid-limit]' ]] || fail "another line"
    write src/b.py 'from numba import cuda' 'k[1, (32, 64)](a)'
    write src/.hidden/c.cu 'k<<<0, 0>>>();'
    cuwhy audit . src/b.py gpu=t4
    status_is 1
    has 'src/b.py:2:1: error: 32 × 64 = 2048 threads' '[block-threads]' '1 error, 1 warning' '2 launches in 2 files'
    cuwhy --json audit src absent gpu=t4
    status_is 2
    has '"error": "cannot read absent' '"file": "src/a.cu", "line": 2, "column": 5' '"first_bad": 2048' '"errors": 1'
}

test_only_what_can_plausibly_break() {
    write a.cu 'void f(size_t n, int cap, dim3 g) {' 'k<<<n, 256>>>(); k<<<n / 256, 256>>>(); k<<<1, min(n, cap)>>>();' \
        'k<<<1, THREADS>>>(); k<<<1, best_size(n)>>>(); k<<<g, 1>>>(); }' 'template <int T> void t() { k<<<1, T>>>(); }'
    cuwhy --json audit a.cu gpu=t4
    has '"launches": 7' '"not_followed": 3' '"warnings": 0'
    cuwhy audit a.cu gpu=c2050
    has 'grid.x is n, which passes 65535'
}

test_a_cap_that_is_too_high_and_a_function_that_others_call() {
    write a.cu 'void f(int n) { assert(n <= 65536); k<<<dim3(1, n), 1>>>(); }' 'void go(int n) { k<<<1, n>>>(); }' \
        'static void own(int n) { k<<<1, n>>>(); }' 'void warm() { go(1); own(1); }'
    cuwhy audit a.cu gpu=t4
    has 'a.cu:1:37: warning' 'a.cu:2:18: warning' '2 warnings'
}

test_includes_are_followed() {
    write include/lib/sizes.h '#pragma once' '#define SIDE 64' 'template <int N> void go() { k<<<1, dim3(N, N)>>>(); }'
    write src/local.h 'const int ROWS = 70000;'
    write src/a.cu '#include "lib/sizes.h"' '#include "local.h"' '#include "absent.h"' 'void f() { k<<<dim3(1, ROWS), 1>>>(); go<SIDE>(); }'
    write src/b.cu '#include "lib/sizes.h"' 'void g() { go<SIDE>(); }'
    cuwhy audit . gpu=t4
    has 'src/a.cu:4:12: error: grid.y is 70000' 'include/lib/sizes.h:3:30: error: 64 × 64' '(as called at src/a.cu:4)' '2 errors' '2 launches'
}

test_a_comment_silences_a_rule() {
    write a.cu 'k<<<0, 1>>>(); // cuwhy: ignore[zero-dim]' '' '/* cuwhy: ignore[swapped, grid-limit] */' 'k<<<dim3(0, 70000), 1>>>();' 'k<<<dim3(1, 70000), 1>>>();'
    cuwhy audit a.cu gpu=t4
    has 'a.cu:4:1: error: grid.x is 0' 'a.cu:5:1: error: grid.y' '2 errors, 0 warnings, 2 ignored'
}

test_files_as_people_save_them() {
    printf '\xef\xbb\xbf#define T \\\r\n 2048\r\n\tk<<<1,\xc2\xa0T>>>();\r\n' >'a b.cu'
    printf 'k\0<\0<\0<\0' >wide.cu
    : >empty.cu
    cuwhy audit . gpu=t4
    status_is 2
    has 'a b.cu:3:2: error: block.x is 2048'
    complains 'wide.cu is binary or UTF-16'
}

# audits TEXT...: of one file a.cu, on a T4
audits() { write a.cu "$@" && cuwhy audit a.cu gpu=t4 unfollowed=on; }

test_an_error_is_certain() {
    local big='cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000)' text
    for text in 'void f(int a) { if (a) k<<<1, 2048>>>(); }' \
        'void go() { k<<<1, 2048>>>(); } void f(int a) { if (a) go(); }' \
        'static void go(int n) { k<<<1, n>>>(); } void f(int a) { if (a) go(2048); else if (a < 0) go(2048); }' \
        $'void f() {\n#ifdef WIDE\nk<<<1, 2048>>>();\n#endif\n}' \
        "void f(int major) { assert(major >= 8); $big; k<<<1, 1, 90000>>>(); }" \
        "void f() { if ($big != cudaSuccess) return; k<<<1, 1, 90000>>>(); }"; do
        audits "$text"
        status_is 0
        has '0 errors, 1 warning' 'if this launch is reached'
    done
    for text in 'void f() { for (int i = 0; i < 9; i++) k<<<1, 2048>>>(); }' 'void f(int n) { assert(n > 0); k<<<n, 2048>>>(); }' \
        'void go() { k<<<1, 2048>>>(); } void f(int a) { if (a) go(); go(); }' "void f() { $big; k<<<1, 1, 90000>>>(); }" \
        'int main() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); if (p.maxThreadsPerBlock > 512) k<<<1, 2048>>>(); }'; do
        audits "$text"
        status_is 1
    done
}

test_what_may_be_capped_is_not_followed() {
    local text
    for text in 'void f(int n) { int per = 4; while (n / per > 65535) per *= 2; k<<<dim3(1, n / per), 1>>>(); }' \
        'void plan(Job &j) { j.parts = min(j.n, 64); } void f(Job j) { k<<<dim3(1, j.parts), 1>>>(); }' \
        'void f(int n, int m) { k<<<dim3(1, n / m), 1>>>(); }' 'void Model::run() { k<<<1, config.steps>>>(); }' \
        'void f(int n) { CHECK(cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, n)); k<<<1, 1, n>>>(); }'; do
        audits "$text"
        has 'a.cu:1:' 'note: this launch is not followed, since' '0 warnings' '1 that could not be followed'
    done
}

test_one_cause_gives_one_warning_and_the_soonest_comes_first() {
    audits 'void f(int n, int a, int b) {' '  int rows = (n + 15) / 16;' '  dim3 g(1, rows), h(1, rows, a * b);' \
        '  if (a) k<<<g, 1>>>(); else k<<<g, 2>>>();' '  k<<<h, 1>>>();' '  FOR_TYPES(t, { k<<<1, b>>>(); }); }'
    [[ $(cut -d' ' -f1-3 <<<"$out" | head -3 | xargs) == 'a.cu:3:3: warning: grid.z a.cu:6:18: warning: block.x a.cu:2:3: warning: grid.y' ]] || fail "another order"
    has 'when each size in it is 256' '(launched on line 4 and in 2 other places)' '3 warnings'
    sed -i '2s,$, // cuwhy: ignore[grid-limit],' a.cu
    cuwhy audit a.cu gpu=t4
    lacks grid.y
}

test_a_launch_keeps_its_line_through_two_macros() {
    audits '#define ONE(...) { __VA_ARGS__(); }' '#define ALL(...) ONE(__VA_ARGS__)' 'void f() { ALL([&] {' 'k<<<1, 2048>>>();' '}); }'
    has 'a.cu:4:1: error'
}

test_a_projects_own_check_is_a_cap() {
    audits '#define MY_CHECK_LE(a, b) while (auto text = compare(a, b)) Logger(text)' 'void f(int n) { MY_CHECK_LE(n, 1024); k<<<1, n>>>(); }'
    has '0 warnings'
}

test_guards_that_stand_apart() {
    local text big='cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000)'
    for text in 'void check(int d) { TORCH_CHECK(d <= 1024); } void f(int n) { check(n); k<<<1, n>>>(); }' \
        'void f(int n) { if (n > 1024) { LOG(FATAL) << n; } k<<<1, n>>>(); }' \
        'class N { void f() { k<<<1, n>>>(); } const int n; };' \
        "void f() { cudaDeviceProp p; cudaGetDeviceProperties(&p, 0); if (p.major < 8) return; $big; k<<<1, 1, 90000>>>(); }"; do
        audits "$text"
        has '0 errors, 0 warnings'
    done
    audits "void f(cudaDeviceProp p) { if (p.major == 7 && p.minor == 5) { $big; k<<<1, 1, 90000>>>(); } }"
    status_is 1
}

test_an_optin_may_stand_in_another_file() {
    write a.cu 'void f() { k<<<1, 1, 60000>>>(); }' 'void g() { other<<<1, 1, 60000>>>(); }'
    write b.cu 'void init() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000); }'
    cuwhy audit . gpu=t4
    has 'a.cu:2:12: error' '1 error, 0 warnings' '1 that could not be followed'
}

test_each_faulty_caller_counts() {
    write go.h 'template <int N> void go() { k<<<1, N>>>(); }'
    write a.cu '#include "go.h"' 'void f() { go<2048>(); // cuwhy: ignore[block-limit]' 'go<3000>(); }'
    write b.cu '#include "go.h"' 'void g() { go<4096>(); }'
    cuwhy audit . gpu=t4
    has 'block.x is 3000' 'block.x is 4096' '2 errors, 0 warnings, 1 ignored'
}

test_a_project_declares_ranges() {
    write src/a.cu 'void f(P p, int batch, int n) { k<<<dim3(1, p.num_heads * batch), n>>>(); }'
    printf '\xef\xbb\xbf# Our models\r\n*heads <= 256\r\n\t1 <= batch < 256 # so far\r\nn<=2048\r\n' >.cuwhy-ranges
    cuwhy audit src/a.cu gpu=t4
    has '1 warning' 'block.x is n, which can reach 2048'
    echo 'heads = 3' >.cuwhy-ranges
    cuwhy audit src gpu=t4
    status_is 2
    complains '.cuwhy-ranges, line 1: expected a range'
}

test_a_baseline_survives_lines_that_move() {
    write 'my src/a.cu' 'void f(int n[]) { k<<<dim3(1, n.size()), 1>>>();' 'k<<<1, 2048>>>(); }'
    cuwhy audit . gpu=t4 sarif=known.sarif
    status_is 1
    [[ $(jq -c '[.version, (.runs[0] | .tool.driver.rules[].id, (.results[] | .level, .ruleIndex, (.locations[0].physicalLocation | .artifactLocation.uri, .region.startLine)))]' known.sarif) == '["2.1.0","block-limit","grid-limit","error",0,"my%20src/a.cu",2,"warning",1,"my%20src/a.cu",1]' ]] ||
        fail "the log differs"
    sed -i '1i\\n\n' 'my src/a.cu'
    cuwhy audit "$PWD" baseline=known.sarif gpu=t4
    status_is 0
    has '0 errors, 0 warnings, 2 in the baseline'
    echo 'void g(X x) { k<<<dim3(1, x.shape[0]), 1>>>(); }' >>'my src/a.cu'
    cuwhy audit . gpu=t4 baseline=known.sarif sarif=known.sarif
    status_is 1
    [[ $(jq -r '.runs[0].results[] | select(.baselineState == "new") | .message.text' known.sarif) == 'grid.y is x.shape\[0\], '* ]] || fail "the new finding differs"
    cuwhy audit . gpu=t4 'baseline=my src/a.cu'
    complains 'is no SARIF log'
}

test_empty_grids_on_request() {
    write a.cu 'void f(int n) { k<<<(n + 255) / 256, 256>>>(); }' 'void g(int n) { if (n > 0) k<<<n, 1>>>(); k<<<n / 9 + 1, 1>>>(); k<<<max(n, 1), 1>>>(); }' \
        'void h(T x) { if (x.numel() == 0) return; k<<<x.size(0), 1>>>(); }' 'void i(T x) { if (!x.empty()) k<<<x.size(), 1>>>(); }' \
        'void j(int n) { if (!n) return; k<<<n, 1>>>(); }' 'void l(T x) { CHECK(x.size(1) == 3); k<<<min(x.size(0), 99), 1>>>(); }'
    cuwhy audit a.cu gpu=t4
    has '0 warnings'
    cuwhy audit a.cu gpu=t4 empty=on
    has 'a.cu:1:17: warning: grid.x is (n + 255) / 256, which is 0 for empty input [zero-dim]' 'a.cu:6:' '2 warnings'
}

test_what_both_sides_of_an_ifdef_give_is_known() {
    write common.h '#pragma once' 'constexpr int ROWS = 70000;'
    write one.h '#include "common.h"' '#define WIDE 2048' '#define DEEP 65'
    write two.h '#include "common.h"' '#define WIDE 2048' '#define DEEP 1'
    audits '#ifdef OTHER' '#include "two.h"' '#else' '#include "one.h"' '#endif' \
        'void f() { k<<<dim3(1, ROWS), 1>>>(); k<<<1, WIDE>>>(); k<<<1, dim3(1, 1, DEEP)>>>(); }'
    has 'grid.y is 70000' 'block.x is 2048' '2 errors, 0 warnings'
}

test_a_shared_header_gives_each_file_what_it_needs() {
    local name
    write inner.h '#define UNUSED 1' '#define BASE 1024' 'enum { EXTRA = 1 };'
    write outer.h '#include "inner.h"' '__global__ void k() {}' 'inline int unused() { return 3; }' \
        'inline void prepare() { cudaFuncSetAttribute(k, cudaFuncAttributeMaxDynamicSharedMemorySize, 60000); }' \
        'constexpr int width()' '{' '    return BASE + EXTRA;' '}' 'template <int N> void go() { k<<<N, 0>>>(); }'
    for name in a b; do write "$name.cu" '#include "outer.h"' 'void f() { k<<<1, width()>>>(); k<<<1, 1, 60000>>>(); }'; done
    write c.cu '#include "outer.h"' 'void g() { go<1>(); }'
    cuwhy audit b.cu a.cu c.cu gpu=t4
    has 'a.cu:2:12: error: block.x is 1025' 'b.cu:2:12: error: block.x is 1025' 'outer.h:9:30: error' '3 errors, 0 warnings'
}

run_tests
