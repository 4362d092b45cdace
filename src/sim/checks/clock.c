/*
 * A launch has up to millions of agents, so a clock is no array. It is a radix tree over the
 * agents' numbers, and it never changes: a new clock shares all its unchanged subtrees with the old
 * ones. A copy is then one pointer, and a join skips every subtree that the two sides share.
 */
#include "cuwhy/sim/checks/clock.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>

/* The agents below a branch agree in the bits above `bit`, and differ in that one. */
struct Clock {
    uint32_t owners, size;
    uint64_t prefix, bit; /* for a leaf, its agent and 0 */
    union {
        uint64_t time;
        Clock *sides[2];
    };
};

static Clock *shared(Clock *clock)
{
    if (clock)
        clock->owners++;
    return clock;
}

void clock_free(Clock **clock)
{
    Clock *old = *clock;
    *clock = NULL;
    if (!old || --old->owners)
        return;
    if (old->bit) {
        clock_free(&old->sides[0]);
        clock_free(&old->sides[1]);
    }
    free(old);
}

static uint64_t above(uint64_t agent, uint64_t bit)
{
    return agent & ~(bit | (bit - 1));
}

/* It takes over the two sides. */
static Clock *branch(uint64_t prefix, uint64_t bit, Clock *low, Clock *high)
{
    Clock *clock = util_resize(NULL, sizeof *clock);
    *clock = (Clock){1, low->size + high->size, above(prefix, bit), bit, .sides = {low, high}};
    return clock;
}

static bool has_sides(const Clock *clock, Clock *const sides[2])
{
    return clock->bit && clock->sides[0] == sides[0] && clock->sides[1] == sides[1];
}

static Clock *joined(Clock *a, Clock *b)
{
    if (a == b || !a || !b)
        return shared(a ? a : b);
    if (a->bit < b->bit)
        return joined(b, a);
    if (!a->bit && a->prefix == b->prefix)
        return shared(a->time > b->time ? a : b);
    if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
        const uint64_t bit = UINT64_C(1) << (63 - __builtin_clzll(a->prefix ^ b->prefix));
        return a->prefix & bit ? branch(a->prefix, bit, shared(b), shared(a))
                               : branch(a->prefix, bit, shared(a), shared(b));
    }
    Clock *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = joined(a->sides[i], a->bit == b->bit                   ? b->sides[i]
                                       : ((b->prefix & a->bit) != 0) == i ? b
                                                                          : NULL);
    Clock *same = has_sides(b, sides) ? b : has_sides(a, sides) ? a : NULL;
    if (!same)
        return branch(a->prefix, a->bit, sides[0], sides[1]);
    sides[0]->owners--;
    sides[1]->owners--;
    return shared(same);
}

void clock_join(Clock **clock, Clock *other)
{
    if (!other || other == *clock)
        return;
    Clock *both = joined(*clock, other);
    clock_free(clock);
    *clock = both;
}

uint32_t clock_size(const Clock *clock)
{
    return clock ? clock->size : 0;
}

uint64_t clock_time(const Clock *clock, uint64_t agent)
{
    while (clock && clock->bit)
        clock = clock->sides[(agent & clock->bit) != 0];
    return clock && clock->prefix == agent ? clock->time : 0;
}

void clock_advance(Clock **clock, uint64_t agent, uint64_t time)
{
    if (!time || clock_time(*clock, agent) >= time)
        return;
    Clock *leaf = util_resize(NULL, sizeof *leaf);
    *leaf = (Clock){1, 1, agent, 0, .time = time};
    clock_join(clock, leaf);
    clock_free(&leaf);
}
