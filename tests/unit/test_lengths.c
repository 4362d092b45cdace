/* Which lengths the arguments of a kernel alone explain. */
#include "support.h"

#include "cuwhy/harness/lengths.h"

enum { N = 1000, W = 76, H = 62, PITCH = 512, ROUNDED = 1024 };

/* The launch has a thread for each element, and is rounded up. */
static bool is_explained(const Int128 *arguments, int count, Int128 first, Int128 reach)
{
    static Lengths lengths;
    const Sizes no_numbers = {.count = 0};
    lengths = count == 1 ? (Lengths){.grid = {4, 1, 1}, .block = {256, 1, 1}, .count = 1}
                         : (Lengths){.grid = {5, 4, 1}, .block = {16, 16, 1}, .count = 1};
    for (int i = 0; i < count; i++)
        sizes_add(&lengths.sizes, (Size){SIZE_ARGUMENT, "size", arguments[i], false});
    lengths.items[0] = (Length){first, reach, .element_bytes = sizeof(float)};
    lengths_judge(&lengths, &no_numbers);
    return lengths.items[0].verdict != LENGTH_BEYOND;
}

TEST(a_line_may_be_whole_or_a_share_but_not_one_more)
{
    static const Int128 size[] = {N};
    static const int sound[] = {1, 4, N / 2, N - 1, N, 2 * N - 1, 3 * N, N * N};
    static const int faulty[] = {5,         N / 2 + 1, N + 1,       ROUNDED,
                                 2 * N + 1, 3 * N + 3, 3 * ROUNDED, N * N + N};
    for (size_t i = 0; i < COUNT_OF(sound); i++)
        assert_true(is_explained(size, 1, 0, sound[i]));
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_false(is_explained(size, 1, 0, faulty[i]));
}

TEST(a_plane_may_have_a_border_or_a_pitch_but_no_further_row)
{
    static const Int128 sizes[] = {W, H, PITCH};
    static const int sound[] = {W * H, W * H - W, 3 * W * H, W * H / 4, (H - 1) * PITCH / 4 + W};
    static const int faulty[] = {W * H + 1, W * H + W, 63 * W + 80, 3 * W * (H + 1)};
    for (size_t i = 0; i < COUNT_OF(sound); i++)
        assert_true(is_explained(sizes, 3, 0, sound[i]));
    for (size_t i = 0; i < COUNT_OF(faulty); i++)
        assert_false(is_explained(sizes, 2, 0, faulty[i]));
    assert_true(is_explained(sizes, 2, W + 1, W * H - W - 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_may_be_whole_or_a_share_but_not_one_more),
        cmocka_unit_test(a_plane_may_have_a_border_or_a_pitch_but_no_further_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
