/* The closed forms against a walk over every thread. */
#include "support.h"

#include "cuwhy/model/coverage_map.h"

#include <string.h>

enum { CELL_LIMIT = 32 * 12 * 8 };

typedef struct {
    const Launch *launch;
    bool owned[CELL_LIMIT];
    Coverage counted;
} Walk;

static bool is_inside(const Launch *launch, const Int128 at[3], bool without_ghosts)
{
    for (int axis = 0; axis < 3; axis++) {
        const Int128 ghost = without_ghosts ? launch_ghost(launch, axis) : 0;
        if (at[axis] < ghost || at[axis] >= launch->data.size[axis] - ghost)
            return false;
    }
    return true;
}

static Int128 cell_at(const Launch *launch, const Int128 at[3])
{
    return at[0] + launch->data.pitch * (at[1] + launch->data.size[1] * at[2]);
}

static void walk_thread(Walk *walk, const Int128 first[3], const Int128 step[3])
{
    const Launch *launch = walk->launch;
    if (!is_inside(launch, first, false)) {
        const Int128 cell = cell_at(launch, first);
        const bool writes = !launch->data.guard && launch->data.index == INDEX_DIRECT;
        const bool past = cell >= launch->data.pitch * launch->data.size[1] * launch->data.size[2];
        walk->counted.extra_threads++;
        walk->counted.past_end += writes && past;
        walk->counted.onto_others +=
            writes && !past && cell % launch->data.pitch < launch->data.size[0];
    }
    for (Int128 z = first[2]; z < launch->data.size[2]; z += step[2])
        for (Int128 y = first[1]; y < launch->data.size[1]; y += step[1])
            for (Int128 x = first[0]; x < launch->data.size[0]; x += step[0])
                walk->owned[cell_at(launch, (Int128[3]){x, y, z})] = true;
}

static void walk_threads(Walk *walk)
{
    const Launch *launch = walk->launch;
    const Int128 *block = launch->config.block;
    const Int128 grid[3] = {launch->config.grid[0], launch->config.grid[1],
                            launch->data.dropz ? 1 : launch->config.grid[2]};
    const Int128 rows = grid[1] / launch->data.fold;
    const Int128 once = launch->data.index == INDEX_STRIDE ? 1 : CELL_LIMIT;
    const Int128 step[3] = {once * grid[0] * block[0], once * rows * block[1],
                            once * grid[2] * launch->data.fold * block[2]};
    for (Int128 b = 0; b < number_product(grid); b++) {
        const Int128 at[3] = {b % grid[0], b / grid[0] % grid[1], b / grid[0] / grid[1]};
        for (Int128 t = 0; t < number_product(block); t++)
            walk_thread(walk,
                        (Int128[3]){at[0] * block[0] + t % block[0],
                                    at[1] % rows * block[1] + t / block[0] % block[1],
                                    (at[2] * launch->data.fold + at[1] / rows) * block[2] +
                                        t / block[0] / block[1]},
                        step);
    }
}

static void walk_cells(Walk *walk)
{
    const Int128 *size = walk->launch->data.size;
    for (Int128 i = 0; i < number_product(size); i++) {
        const Int128 at[3] = {i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
        if (!is_inside(walk->launch, at, true))
            continue;
        walk->counted.elements++;
        if (!walk->owned[cell_at(walk->launch, at)] && walk->counted.missed++ == 0)
            memcpy(walk->counted.first_missed, at, sizeof at);
    }
}

static Launch random_launch(void)
{
    Launch launch = launch_default();
    const int64_t fold = PICK(1, 1, 2, 3);
    launch_set(&launch, SET_FOLD, fold);
    launch_set_axes(&launch, SET_GRID,
                    (Int128[3]){support_random(1, 5), (Int128)support_random(1, 4) * fold,
                                support_random(1, 3)});
    launch_set_axes(&launch, SET_BLOCK,
                    (Int128[3]){support_random(1, 9), support_random(1, 4), support_random(1, 3)});
    launch_set_axes(
        &launch, SET_SIZE,
        (Int128[3]){support_random(1, 24), support_random(1, 12), support_random(1, 8)});
    launch_set(&launch, SET_PITCH, launch.data.size[0] + PICK(0, 0, 1, 8));
    launch_set(&launch, SET_INDEX, PICK(INDEX_DIRECT, INDEX_DIRECT, INDEX_STRIDE));
    launch_set(&launch, SET_GUARD, PICK(0, 1));
    launch_set(&launch, SET_DROPZ, PICK(0, 0, 1));
    launch_set_axes(&launch, SET_GHOST,
                    (Int128[3]){PICK(0, 0, 1, 2), PICK(0, 0, 1), PICK(0, 0, 1)});
    return launch;
}

TEST(it_equals_a_brute_force_count)
{
    for (int i = 0; i < 8000; i++) {
        const Launch launch = random_launch();
        const Shape shape = shape_of(&launch);
        const Coverage ours = coverage_of(&launch, &shape);
        Walk walk = {.launch = &launch};
        walk_threads(&walk);
        walk_cells(&walk);
        const Coverage *truth = &walk.counted;
        if (ours.elements != truth->elements || ours.missed != truth->missed ||
            ours.extra_threads != truth->extra_threads || ours.past_end != truth->past_end ||
            ours.onto_others != truth->onto_others ||
            (ours.missed &&
             memcmp(ours.first_missed, truth->first_missed, sizeof ours.first_missed) != 0))
            fail_msg("%s", support_settings(&launch));
    }
}

static MapRegion walk_box(const CoverageMap *map, const Int128 from[3], const Int128 to[3],
                          Int128 counts[REGION_COUNT])
{
    MapRegion worst = REGION_NOTHING;
    for (Int128 z = from[2]; z < to[2]; z++) {
        for (Int128 y = from[1]; y < to[1]; y++) {
            for (Int128 x = from[0]; x < to[0]; x++) {
                const MapRegion region = coverage_map_region(map, (Int128[3]){x, y, z});
                worst = region > worst ? region : worst;
                counts[region]++;
            }
        }
    }
    return worst;
}

TEST(the_map_agrees_with_the_counts_at_any_scale)
{
    for (int i = 0; i < 2000; i++) {
        const Launch launch = random_launch();
        CoverageMap map;
        Int128 counts[REGION_COUNT] = {0};
        assert_null(coverage_map_open(&map, &launch));
        const Coverage coverage = coverage_of(&launch, &map.shape);
        walk_box(&map, (Int128[3]){0}, map.whole, counts);
        assert_true(counts[REGION_MISSED] == coverage.missed);
        assert_true(counts[REGION_OVERRUN] == coverage.past_end + coverage.onto_others);
        assert_true(counts[REGION_OVERRUN] + counts[REGION_IDLE] == coverage.extra_threads);
        for (int box = 0; box < 20; box++) {
            Int128 from[3];
            Int128 to[3];
            for (int axis = 0; axis < 3; axis++) {
                from[axis] = support_random(0, (int64_t)map.whole[axis] - 1);
                to[axis] = from[axis] + support_random(1, 6);
            }
            assert_int_equal(coverage_map_worst(&map, from, to), walk_box(&map, from, to, counts));
        }
    }
}

TEST(the_classic_overrun)
{
    static Case judged;
    support_judge(&judged, "grid=33,33 block=16,16 size=514,514 guard=off");
    assert_int_equal(judged.verdict.coverage.extra_threads, 14588);
    assert_int_equal(judged.verdict.coverage.past_end, 7406);
}

TEST(an_index_overflows_exactly_at_its_limit)
{
    static const char *const cases[][2] = {
        {"grid=8388608 block=256 size=2147483648", ""},
        {"grid=8388609 block=256 size=2147483649", "index-overflow"},
        {"grid=8388609 block=256 size=2147483649 indextype=unsigned", ""},
        {"grid=16777217 block=256 size=4294967297 indextype=unsigned", "index-overflow"},
        {"grid=16777217 block=256 size=4294967297 indextype=size_t", ""},
        {"grid=4096 block=256 size=2147483000 index=stride", "index-overflow"},
    };
    static Case judged;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        support_judge(&judged, cases[i][0]);
        assert_string_equal(support_rules(&judged.verdict), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_equals_a_brute_force_count),
        cmocka_unit_test(the_map_agrees_with_the_counts_at_any_scale),
        cmocka_unit_test(the_classic_overrun),
        cmocka_unit_test(an_index_overflows_exactly_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
