/* Each form of paste, with the launch, error or kernel that it must give. */
#include "support.h"

#include "cuwhy/parse/formulas.h"
#include "cuwhy/read/code_launch.h"
#include "cuwhy/read/reader.h"

#include <string.h>

typedef const char *const Pair[2];

static void write_site(Text *found, const LaunchSite *site)
{
    const ValueFlags *flags = &site->launch.flags;
    text_add(found, found->length ? "; " : "");
    for (int i = 0; i < site->missing_count; i++)
        text_format(found, "%s?%s", i ? " " : "", site->missing[i].name);
    if (site->status >= SITE_SKIPPED)
        text_add(found, site->status == SITE_SKIPPED ? "skipped" : "unreadable");
    if (site->status == SITE_KNOWN)
        text_format(found, "%s%s%s%s", support_settings(&site->launch),
                    flags->comma ? " COMMA" : "", flags->wrapped ? " WRAP" : "",
                    flags->floated ? " FLOAT" : "");
}

/* Everything that a text holds, in one line. It is fed a byte at a time, and n is 1000. */
static void summarise(const char *text, Text *found)
{
    static Names names;
    Case h100;
    Reader reader = {0};
    Problem problem;
    support_judge(&h100, "");
    assert_true(formulas_set_name(&names, "n", 1000, "", 0, &problem));
    for (const char *at = text; *at; at++)
        reader_feed(&reader, at, 1);
    if (!reader_finish(&reader, NULL, &names, &problem))
        text_add(found, problem.message);
    Evaluator evaluator = {&reader.code.terms, &h100.gpu, .names = &names};
    for (size_t i = 0; i < reader.code.count; i++) {
        LaunchSite site;
        code_launch_describe(&evaluator, &reader.code.sites[i], &site);
        write_site(found, &site);
        site_free(&site);
    }
    evaluator_free(&evaluator);
    for (size_t i = 0; i < reader.logged.count; i++)
        write_site(found, &reader.logged.items[i].site);
    for (int i = 0; i < reader.errors.count; i++)
        text_format(found, "%serror %d", found->length ? "; " : "",
                    reader.errors.items[i].error->code);
    for (size_t i = 0; i < reader.compiler.kernels.count; i++) {
        Launch launch = launch_default();
        kernel_list_apply(&reader.compiler.kernels, &reader.compiler.kernels.items[i], &h100.gpu,
                          &launch);
        text_format(found, "%s%s: %s", found->length ? "; " : "",
                    reader.compiler.kernels.items[i].symbol, support_settings(&launch));
    }
    reader_free(&reader);
}

static void expect_all(const Pair *cases, size_t count)
{
    int wrong = 0;
    for (size_t i = 0; i < count; i++) {
        Text found = {0};
        summarise(cases[i][0], &found);
        if (strcmp(text_string(&found), cases[i][1]) != 0) {
            print_error("%.300s\n  gives \"%s\", not \"%s\"\n", cases[i][0], text_string(&found),
                        cases[i][1]);
            wrong++;
        }
        text_free(&found);
    }
    assert_int_equal(wrong, 0);
}

TEST(forms_of_c)
{
    static Pair cases[] = {
        {"#define TILE 16\nconst int w = 1920, h = 1080;\ndim3 blk(TILE, TILE);\n"
         "dim3 grd((w + blk.x - 1) / blk.x, h / blk.y);\nwork<float, 4><<<grd, blk, TILE * TILE * "
         "sizeof(float), stream>>>(p);",
         "grid=120,67 block=16,16 smem=1024 size=1920,1080"},
        {"constexpr unsigned N = 1u << 20; k<<<N / 256, 256>>>();", "grid=4096 block=256"},
        {"dim3 g = {1, n / 2, 1}; auto b = dim3(2, 3, 4); k<<<g, b>>>();",
         "grid=1,500 block=2,3,4"},
        {"dim3 g{4, 5}, b; b.x = b.y = 8; g.z = 40 / b.x; k<<<g, b>>>();", "grid=4,5,5 block=8,8"},
        {"uint3 u = make_uint3(16, 16, 1); k<<<1, u>>>();", "grid=1 block=16,16"},
        {"grd.x = 4; grd.z = 2;\nthreads = 64;\nk<<<grd, threads>>>();", "grid=4,1,2 block=64"},
        {"dim3 oops = (32, 32); k<<<1, oops>>>();", "grid=1 block=32 COMMA"},
        {"k<<<(2, 3), (4, 5)>>>(p);", "grid=3 block=5 COMMA"},
        {"__global__ void __launch_bounds__(256, 2) __cluster_dims__(2, 1, 1) work(float *p);\n"
         "cudaFuncSetAttribute(work, cudaFuncAttributeMaxDynamicSharedMemorySize, 96 * 1024);\n"
         "work<<<2, 1>>>(p); other<<<2, 1>>>(p);",
         "grid=2 block=1 optin=98304 bounds=256 cluster=2; grid=2 block=1"},
        {"work << <4, 256 >> > (p); work&lt;&lt;&lt;8, 256&gt;&gt;&gt;(p);",
         "grid=4 block=256; grid=8 block=256"},
        {"k<<<ceil(n / 256), 256>>>();", "grid=3 block=256 size=1000"},
        {"k<<<ceil(n / (float)256), 256>>>(); k<<<std::ceil(n / 256.0), 256>>>();",
         "grid=4 block=256; grid=4 block=256"},
        {"k<<<1 + (n - 1) / 256, 256>>>(); k<<<n / 256 + 1, 256>>>();",
         "grid=4 block=256; grid=4 block=256"},
        {"k<<<dim3(ceil_div(n, 3), CEIL_DIV(n, 7), divUp(n, 999)), std::min(cdiv(n, 2), max(4, "
         "8))>>>();",
         "grid=334,143,2 block=8"},
        {"x = gridDim.x; k<<<n / 256, 256>>>();", "grid=3 block=256"},
        {"#define N 100 + 28\n#define TWICE(x) x * 2\nk<<<N * 2, TWICE(N)>>>();",
         "grid=156 block=156"},
        {"int w = 70000; k<<<w * w / 256, 256>>>();", "grid=2363409 block=256 WRAP"},
        {"unsigned a = 3; k<<<a - 4, 1>>>();", "grid=4294967295 block=1 WRAP"},
        {"size_t w = 70000; k<<<w * w / 256, 256>>>();", "grid=19140625 block=256"},
        {"CHECK(cudaLaunchKernel((void *)k<int, 2>, dim3(3), 64, args, 128, 0));",
         "grid=3 block=64 smem=128"},
        {"cuLaunchKernel(f, 1, 2, 3, 4, 5, 6, 7, 0, args, 0);", "grid=1,2,3 block=4,5,6 smem=7"},
        {"enum { T = 0x40 }; int b = 010; b *= 2; b++; k<<<b, T>>>();", "grid=17 block=64"},
    };
    expect_all(cases, COUNT_OF(cases));
}

TEST(scope_and_what_is_never_guessed)
{
    static Pair cases[] = {
        {"void f() { int m = 5; } void g() { k<<<m, 1>>>(); }", "?m"},
        {"int m = 5; void g(int m) { k<<<m, 1>>>(); } void h() { k<<<m, 1>>>(); }",
         "?m; grid=5 block=1"},
        {"int m = 5; void g() { { int m = 6; } k<<<m, 1>>>(); }", "grid=5 block=1"},
        {"int m = 5; void g() { k<<<m, 1>>>(); } void h() { m = 6; }", "?m"},
        {"int m; int main() { m = 7; k<<<m, 1>>>(); }", "grid=7 block=1"},
        {"int m = 5; if (x) m = 6; k<<<m, 1>>>();", "?m"},
        {"int m = 5; if (x) { m = 6; k<<<m, 1>>>(); }", "grid=6 block=1"},
        {"int m = 5; while (x) { k<<<m, 1>>>(); m *= 2; }", "?m"},
        {"for (int t = 32; t < 2048; t *= 2) k<<<1, t>>>();", "?t"},
        {"int m = 5; for (int i = 0; i < 9; i++) { int t = m * 2; k<<<m, t>>>(); }",
         "grid=5 block=10"},
        {"int m = 1; switch (x) { case 1: m = 2; break; case 2: k<<<m, 1>>>(); }",
         "grid=1 block=1"},
        {"int m = 1; switch (x) { case 1: m = 2; case 2: k<<<m, 1>>>(); }", "?m"},
        {"int m = 5; scanf(\"%d\", &m); k<<<m, 1>>>();", "?m"},
        {"int m = 5; std::cin >> m; k<<<m, 1>>>();", "?m"},
        {"int m = 64; int h = m >> 1; k<<<m, h>>>();", "grid=64 block=32"},
        {"int m = atoi(argv[1]); k<<<(m + 255) / 256, 256>>>();", "?m"},
        {"k<<<(a.size() + 255) / 256, cfg->threads>>>();", "?a.size() ?cfg->threads"},
        {"void f(dim3 g) { k<<<g, 1>>>(); }", "?g.x ?g.y ?g.z"},
        {"#ifdef BIG\n#define T 1024\n#else\n#define T 32\n#endif\nk<<<1, T>>>();", "?T"},
        {"#ifndef T\n#define T 64\n#endif\n#if T > 100\nk<<<1, 1>>>();\n#else\nk<<<2, "
         "T>>>();\n#endif",
         "grid=2 block=64"},
        {"struct S { int m = 4; static constexpr int T = 8; void go() { k<<<m, T>>>(); k<<<1, "
         "T>>>(); } };",
         "?m; grid=1 block=8"},
        {"template <int T> void go() { k<T><<<1, T>>>(); }", "?T"},
        {"int m = 3; DISPATCH(x, [&] { int t = 64; k<<<m, t>>>(); });", "grid=3 block=64"},
        {"k<<<1 / 0, 1>>>();", "?"},
        {"// k<<<1, 1>>>();\n/* grid=(4,1,1), block=(8,1,1) */ puts(\"k<<<2, 2>>>(); CUDA error: "
         "invalid argument\");",
         ""},
        {"if (e == cudaErrorInvalidValue) return;\ndim3 grid(4, 1, 1), block(8, 1, 1);\nk<<<grid, "
         "block>>>();",
         "grid=4 block=8"},
        {"My kernel doesn't work (why?\ndim3 b(8, 8);\nand then\nk<<<1, b>>>(a);\nIt says "
         "\"invalid argument\"",
         "grid=1 block=8,8"},
    };
    expect_all(cases, COUNT_OF(cases));
}

TEST(forms_of_python_and_julia)
{
    static Pair cases[] = {
        {"tpb = (16, 16); bpg = (n // tpb[0] + 1, math.ceil(n / tpb[1]))\nwork[bpg, tpb](a)",
         "grid=63,63 block=16,16"},
        {"work[(3, triton.cdiv(n, 64))](a, num_warps=8)", "grid=3,16 block=256"},
        {"grid = lambda meta: (triton.cdiv(n, meta['B']),)\nk[grid](x, B=128)", "grid=8 block=128"},
        {"work((64,), (256,), (a, b), shared_mem=100000)", "grid=64 block=256 smem=100000"},
        {"work(a, block=(32, 1, 1), grid=(2, 2))", "grid=2,2 block=32"},
        {"@cuda threads=(16, 16) blocks=cld(n, 16) work(a)", "grid=63 block=16,16"},
        {"t = 2^8\n@cuda threads=t blocks=ceil(Int, n / t) shmem=64 work(a)",
         "grid=4 block=256 smem=64"},
        {"k[n / 250, 250](a)", "grid=4 block=250 FLOAT"},
        {"k[np.ceil(n / 256), 256](a)", "grid=4 block=256 FLOAT"},
        {"k[int(n / 256), 256](a)", "grid=3 block=256 size=1000"},
        {"k[-(-n // 256), 2 ** 8, stream, 64](a)", "grid=4 block=256 smem=64"},
        {"w, h = 64, 32\nk[w, h](a)", "grid=64 block=32"},
        {"T = 64\ndef f(m):\n    t = 8\n    k[m, T](a)\n    k[t, T](a)\nk[t, T](a)",
         "?m; grid=8 block=64; ?t"},
        {"t = 8\nif x:\n    t = 9\nk[1, t](a)", "?t"},
        {"t = 8\nfor i in r:\n    k[i, t](a)\n    t *= 2", "?i ?t"},
        {"rows, cols = a.shape\nk[rows, a.shape[1]](a)", "?rows ?a.shape[1]"},
        {"import x\n# k[1, 1](a)\ns = 'k[1, 1](a)'\nhandlers[name](a)\nnp.pad((1, 2), (3, 4), (5, "
         "6))",
         ""},
    };
    expect_all(cases, COUNT_OF(cases));
}

TEST(forms_of_logs)
{
    static Pair cases[] = {
        {"grid=(4,1,1), block=(1024,1,1)", "grid=4 block=1024"},
        {"BlockDim 64 8 1 GridDim 4 32 100", "grid=4,32,100 block=64,8"},
        {"Grid [200x1x1] | Block [512x1x1]", "grid=200 block=512"},
        {"gridDim: (4, 2, 1)\nblockDim: (8, 8, 1)", "grid=4,2 block=8,8"},
        {"CUDA kernel launch with 196 blocks of 256 threads", "grid=196 block=256"},
        {"Failed to launch CUDA kernel: k with block dimensions: 128x1x1 and grid dimensions: "
         "2x1x90000 and shared memory size: 32768",
         "grid=2,1,90000 block=128 smem=32768"},
        {"Failed to launch CUDA kernel: k; cluster dims: 1x2x1; block dims: 256x1x1; grid dims: "
         "16x16x1; shared memory size: 150000",
         "grid=16,16 block=256 smem=150000 cluster=1,2"},
        {"OutOfResources: out of resource: shared memory, Required: 120000, Hardware limit: "
         "101376.",
         "smem=120000"},
        {"  work(float *, int) (33, 33, 1)x(16, 16, 1), Context 1, Stream 7, Device 0, CC 9.0",
         "grid=33,33 block=16,16"},
        {"0x1000 in work<<<(40,30,1),(16,16,1)>>> ()", "grid=40,30 block=16,16"},
        {"[17:02:03.826][1397][CUDA][E] Grid Dimension Y of 65536 exceeds maximum value of 65535",
         "grid=1,65536"},
        {"Block Dimensions (1025,1,1) include one or more values that exceed the device limit of "
         "(1024,1024,64)",
         "block=1025"},
        {"=========     by thread (0,4,0) in block (0,32,0)", ""},
        {"[Switching focus to CUDA kernel 0, grid 1, block (0,0,0), thread (0,0,0), device 0]", ""},
        {"RuntimeError: CUDA error: invalid configuration argument", "error 9"},
        {"cuLaunchKernel failed: invalid argument", "error 1"},
        {"CUDA error 701", "error 701"},
        {"CUDA_ERROR_INVALID_VALUE", "error 1"},
        {"cuda runtime error (7)\nCUDA error: 11", "error 701; error 1"},
        {"CUDA error at a.cu:9 code=9(cudaErrorInvalidConfiguration) \"cudaGetLastError()\"",
         "error 9"},
        {"k<<<1, 1>>>();\nGPUassert: \"too many resources requested for launch\"",
         "grid=1 block=1; error 701"},
        {"open failed: Invalid argument\nerror code 9\nKilled: out of memory", ""},
    };
    expect_all(cases, COUNT_OF(cases));
}

TEST(forms_of_compiler_output)
{
    static Pair cases[] = {
        {"ptxas info    : Compiling entry function '_Z4tileILi1024EEvPfi' for 'sm_90'\n"
         "    48 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads\n"
         "ptxas info    : Used 14 registers, used 1 barriers, 4096 bytes smem\n"
         "ptxas info    : Function properties for helper\n    999 bytes stack frame, 0 bytes spill "
         "stores",
         "_Z4tileILi1024EEvPfi: static=4096 regs=14 stack=48"},
        {"ptxas info : Used 9 registers, 2064+16 bytes smem", "kernel: static=2064 regs=9"},
        {"ptxas error   : Entry function 'k' uses too much shared data (0xd000 bytes, 0xc000 max)",
         "k: static=53248"},
        {" Function k:\n  REG:14 STACK:0 SHARED:5120 LOCAL:0 CONSTANT[0]:540 TEXTURE:0 SURFACE:0 "
         "SAMPLER:0",
         "k: static=4096 regs=14"},
        {"arch = sm_80\n Function k:\n  REG:12 STACK:0 SHARED:4096 LOCAL:0",
         "k: static=4096 regs=12"},
        {"arch = sm_90\n Function k:\n  REG:20 STACK:0 SHARED:0\narch = sm_100\n Function k:\n  "
         "REG:30 STACK:0 SHARED:0",
         "k: regs=20"},
    };
    expect_all(cases, COUNT_OF(cases));
}

TEST(what_editors_and_web_pages_do_changes_nothing)
{
    static Pair cases[] = {
        {"\xef\xbb\xbf#define\tT\u00a016\r\nk<<<1,\tT>>>();\r", "grid=1 block=16"},
        {"```cuda\nint t = 16;\n\u2026\nputs(\u201ck<<<9, 9>>>()\u201d);\nk<<<1, "
         "t>>>(\u2026);\n```",
         "grid=1 block=16"},
        {"$ cat a.cu\n  1  #define T 16\n  2  int m = 2;\n  3  k<<<m, T>>>();", "grid=2 block=16"},
        {">>> t = 16\n>>> k[1, t](a)", "grid=1 block=16"},
        {"me@box:~$ ./a.out\n\033[31mgrid=(4,1,1),\033[0m\tblock=(8,1,1)", "grid=4 block=8"},
    };
    expect_all(cases, COUNT_OF(cases));
}

static void expect_refusal(const char *start, const char *piece, int times, const char *end,
                           const char *why)
{
    Text text = {0};
    Text found = {0};
    text_add(&text, start);
    text_repeat(&text, piece, times);
    text_add(&text, end);
    summarise(text.data, &found);
    assert_non_null(strstr(text_string(&found), why));
    text_free(&text);
    text_free(&found);
}

TEST(limits_are_refused)
{
    expect_refusal("dim3 g;", "{", 300, "k<<<1, 1>>>();", "nest 200 deep");
    expect_refusal("k<<<", "-", 1001, " 1, 1>>>();", "?");
    expect_refusal("k<<<", "- ", 300, "1, 1>>>();", "nest 200 deep");
    expect_refusal("#define A(x) x x x x x x x x\n", "A(", 20,
                   "1)))))))))))))))))))) k<<<1, 1>>>();", "macros may expand");
    expect_refusal("k<<<1, 1>>>();\n", "int a = 1; // and so on, and so on\n", 130000, "", "4 MiB");
}

static void expect_item(Language language, const char *list, int number, const char *expected)
{
    const Span item = scanner_item(language, list, (Span){0, strlen(list)}, number);
    assert_int_equal(item.end - item.start, strlen(expected));
    assert_memory_equal(list + item.start, expected, strlen(expected));
}

TEST(the_items_of_a_list)
{
    const char *list = " f(a, b) /* x, y */, t[1, 2] ,\")\", 1'024) + g(c, d)";
    expect_item(LANGUAGE_C, list, 0, "f(a, b)");
    expect_item(LANGUAGE_C, list, 1, "t[1, 2]");
    expect_item(LANGUAGE_C, list, 2, "\")\"");
    expect_item(LANGUAGE_C, list, 3, "1'024");
    expect_item(LANGUAGE_C, list, 4, "");
    expect_item(LANGUAGE_C, "n // 2, 3", 0, "n");
    expect_item(LANGUAGE_PYTHON, "n // 2, 3", 0, "n // 2");
    expect_item(LANGUAGE_C, "src/*.cu, it's", 1, "it's");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_of_c),
        cmocka_unit_test(scope_and_what_is_never_guessed),
        cmocka_unit_test(forms_of_python_and_julia),
        cmocka_unit_test(forms_of_logs),
        cmocka_unit_test(forms_of_compiler_output),
        cmocka_unit_test(what_editors_and_web_pages_do_changes_nothing),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(the_items_of_a_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
