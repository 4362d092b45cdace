/* Settings as people type them, and what is said about those that cannot be read. */
#include "support.h"

#include "cuwhy/commands/call.h"

#include <string.h>

static Call call;
static State edited;

static bool understands(const char *text)
{
    edited = (State){.launch = launch_default()};
    return line_split(&call.line, text, &call.problem) && call_read(&call, NULL, &edited);
}

TEST(forms_that_mean_the_same)
{
    static const char *const cases[][2] = {
        {"block=32,16", "block=32,16"},
        {"block=32x16", "block=32,16"},
        {"block=32 × 16", "block=32,16"},
        {"block=(32, 16, 1)", "block=32,16"},
        {"block=dim3(32,16)", "block=32,16"},
        {"block=[32 16]", "block=32,16"},
        {"BLOCK 32 16", "block=32,16"},
        {"block = 32, 16", "block=32,16"},
        {"block=\u201c32,\u00a016\u201d", "block=32,16"},
        {"block=32 block.y=16 # why", "block=32,16"},
        {"cuwhy> check block=32,16", "block=32,16"},
        {"grid=8,block=32", "grid=8 block=32"},
        {"grid=0x10,0x20", "grid=16,32"},
        {"grid=32x0x4", "grid=32,0,4"},
        {"grid=(1000+255)/256", "grid=4"},
        {"grid=cdiv(1920,16),cdiv(1080, 16)", "grid=120,68"},
        {"smem=min(4,100)*sizeof(double)", "smem=32"},
        {"grid=2**3**1,-7/2,7//2", "grid=8,-3,3"},
        {"grid=1<<10>>2", "grid=256"},
        {"grid=-1", "grid=-1"},
        {"grid=1e6", "grid=1000000"},
        {"smem=49,152", "smem=49152"},
        {"smem=48K", "smem=49152"},
        {"smem=48 KiB", "smem=49152"},
        {"smem=1.5kb", "smem=1536"},
        {"smem=1M", "smem=1048576"},
        {"size=514,514", "size=514,514"},
        {"smem=1 smem=none", ""},
        {"coop", "coop=on"},
        {"guard=No", "guard=off"},
        {"timeout=250ms", "timeout=0.25"},
        {"arch=8.6+PTX", "arch=sm_86,compute_86"},
        {"grid=18446744073709551615", "grid=18446744073709551615"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        if (!understands(cases[i][0]))
            fail_msg("%s: %s", cases[i][0], call.problem.message);
        assert_string_equal(support_settings(&edited.launch), cases[i][1]);
    }
}

TEST(a_problem_names_its_cause_and_its_place)
{
    static const char *const cases[][3] = {
        {"block=1,024", "024", "thousands"},
        {"block=1.024", "1.024", "thousands"},
        {"block=1,2,3,4", "4", "three axes"},
        {"block=2.5", "2.5", "whole number"},
        {"block=(32", "(", "never closed"},
        {"grid=18446744073709551616", "18446744073709551616", "64 bits"},
        {"grid=1<<200", "1<<200", "64 bits"},
        {"grid=1/0", "1/0", "zero"},
        {"check blok=3", "blok", "no setting"},
        {"grid=8 blok 32", "blok", "no setting"},
        {"grid=n+1", "n", "has no value"},
        {"grid=ceil(9/2)", "ceil", "no function"},
        {"regs=-1", "-1", "at least 0"},
        {"size=0", "0", "at least 1"},
        {"index=fast", "fast", "direct or stride"},
        {"gpu=\"RTX", "gpu=\"RTX", "quote"},
        {"size=10 pitch=5", "size=10 pitch=5", "overlap"},
        {"quit now", "now", "nothing more"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(understands(cases[i][0]));
        const Span span = call.problem.span;
        Label place;
        util_format(place.s, sizeof place.s, "%.*s", (int)(span.end - span.start),
                    call.line.text + span.start);
        assert_string_equal(place.s, cases[i][1]);
        if (!strstr(call.problem.message, cases[i][2]))
            fail_msg("%s: %s", cases[i][0], call.problem.message);
    }
}

/* Under the sanitizers this is also a search for crashes. */
TEST(whatever_is_understood_can_be_typed_back)
{
    static const char *const pieces[] = {
        " grid=",    " block=", " size=",      " smem=", " ghost=",    " arch=",
        " timeout=", " fold=",  " cluster.y=", " coop",  "=",          ",",
        "x",         "×",       "(",           ")",      "[",          "]",
        "\"",        " ",       "-",           "*",      "/",          "<<",
        "0",         "1",       "32",          "0x",     "4294967296", "99999999999999999999",
        "K",         ".",       "e",           "sm_86",  "none",       "dim3",
        "\xff",      "#",
    };
    int understood = 0;
    for (int i = 0; i < 200000; i++) {
        Text text = {0};
        text_add(&text, pieces[support_random(0, 9)]);
        for (int64_t count = support_random(1, 7); count > 0; count--)
            text_add(&text, pieces[support_random(0, COUNT_OF(pieces) - 1)]);
        if (understands(text.data)) {
            understood++;
            text_cut(&text, 0);
            text_add(&text, support_settings(&edited.launch));
            if (!understands(text.data))
                fail_msg("%s: %s", text.data, call.problem.message);
            assert_string_equal(support_settings(&edited.launch), text.data);
        }
        text_free(&text);
    }
    assert_true(understood > 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forms_that_mean_the_same),
        cmocka_unit_test(a_problem_names_its_cause_and_its_place),
        cmocka_unit_test(whatever_is_understood_can_be_typed_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
