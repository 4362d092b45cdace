/* Tests a wrong result against the shapes that the usual mistakes give. It never guesses. */
#include "cuwhy/simulation/patterns.h"

#include "cuwhy/base/intern.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const WrongResult *result;
    int64_t length;
    double *start; /* what the first elements held before the launch */
    double scale;  /* of the numbers */
} Elements;

enum { MOST_STARTS = 4096 };

static double number_at(const Elements *elements, const uint8_t *data, int64_t index)
{
    const ElementLayout *layout = &elements->result->mismatch->contents.element;
    return index >= 0 && index < elements->length
               ? scalar_load(layout->scalars,
                             data + index * layout->bytes + layout->scalars->offset)
               : NAN;
}

static double found_at(const Elements *elements, int64_t index)
{
    return number_at(elements, elements->result->mismatch->found, index);
}

static double expected_at(const Elements *elements, int64_t index)
{
    return number_at(elements, elements->result->mismatch->expected, index);
}

/* What a mistake would make of an element. NaN stands for anything. */
typedef double Model(const Elements *elements, int64_t index, double parameter);

static double untouched(const Elements *elements, int64_t index, double share_of_result)
{
    return index < MOST_STARTS
               ? elements->start[index] + share_of_result * expected_at(elements, index)
               : NAN;
}

static double constant(const Elements *elements, int64_t index, double value)
{
    return (void)elements, (void)index, value;
}

static double shifted(const Elements *elements, int64_t index, double distance)
{
    return expected_at(elements, index + (int64_t)distance);
}

static double reversed(const Elements *elements, int64_t index, double unused)
{
    return (void)unused, expected_at(elements, elements->length - 1 - index);
}

static double transposed(const Elements *elements, int64_t index, double width)
{
    const int64_t columns = (int64_t)width;
    return expected_at(elements, index % columns * (elements->length / columns) + index / columns);
}

static double scaled(const Elements *elements, int64_t index, double factor)
{
    return factor * expected_at(elements, index);
}

static double offset(const Elements *elements, int64_t index, double amount)
{
    return amount + expected_at(elements, index);
}

/* It has to hold for each wrong element of which it says anything, and for at least `least`. */
static bool fits(const Elements *elements, Model *model, double parameter, uint64_t least)
{
    const Mismatch *mismatch = elements->result->mismatch;
    const double tolerance = !scalar_is_real(mismatch->contents.element.scalars) ? 0
                             : mismatch->contents.element.scalars->bytes == 2    ? 2e-2
                                                                                 : 1e-4;
    uint64_t count = 0;
    for (int64_t i = 0; i < elements->length; i++) {
        const double guess = mismatch->wrong[i] ? model(elements, i, parameter) : NAN;
        const double error = fabs(expected_at(elements, i) - found_at(elements, i));
        if (!isnan(guess) && !(fabs(guess - found_at(elements, i)) <=
                               fmin(tolerance * (fabs(guess) + elements->scale), error / 16)))
            return false;
        count += isnan(guess) ? 0U : 1U;
    }
    return count >= least;
}

static const char *describe_order(const Elements *elements)
{
    enum { LEAST = 4 };
    const WrongResult *result = elements->result;
    for (int i = 0; i < result->size_count; i++)
        if (result->sizes[i] > 1 && elements->length % result->sizes[i] == 0 &&
            fits(elements, transposed, (double)result->sizes[i], LEAST))
            return "the result is transposed";
    if (fits(elements, reversed, 0, LEAST))
        return "the result is in reverse order";
    for (int i = 0; i < 6; i++) {
        const int64_t distance = i / 2 < 2 ? i / 2 + 1 : result->width;
        if (distance && fits(elements, shifted, (double)(i % 2 ? -distance : distance), LEAST))
            return intern_format(
                "the result is shifted by %s: each wrong element has what belongs %s it",
                i / 2 == 2 ? "one row"
                : i / 2    ? "two"
                           : "one",
                i % 2 ? "before" : "after");
    }
    return NULL;
}

static const char *describe_values(const Elements *elements)
{
    enum { LEAST = 3 };
    const Difference *first = &elements->result->mismatch->difference;
    bool is_finite = false;
    for (int64_t i = 0; i < elements->length; i++)
        is_finite |= elements->result->mismatch->wrong[i] && isfinite(found_at(elements, i));
    if (!is_finite)
        return "each wrong element is an inf or a NaN";
    if (fits(elements, untouched, 0, LEAST))
        return "each wrong element still has the value that it started with";
    if (fits(elements, untouched, 1, LEAST))
        return "each wrong element is the right value plus the one that it started with";
    if (fits(elements, constant, first->found, LEAST))
        return intern_format("each wrong element is %g", first->found);
    const char *order = describe_order(elements);
    if (!order && first->expected != 0 &&
        fits(elements, scaled, first->found / first->expected, LEAST))
        return intern_format("each wrong element is %.4g times the right value",
                             first->found / first->expected);
    if (!order && fits(elements, offset, first->found - first->expected, LEAST))
        return intern_format("each wrong element is too %s by %.4g",
                             first->found > first->expected ? "large" : "small",
                             fabs(first->found - first->expected));
    return order;
}

const char *pattern_of_values(const WrongResult *result)
{
    const Mismatch *mismatch = result->mismatch;
    const ElementLayout *layout = &mismatch->contents.element;
    const JobBuffer *buffer = &result->job->buffers[mismatch->buffer];
    Elements elements = {result, (int64_t)(mismatch->contents.size / layout->bytes),
                         util_zeroed(MOST_STARTS, sizeof(double)), 0};
    const uint64_t bytes = (uint64_t)number_min(elements.length, MOST_STARTS) * layout->bytes;
    uint8_t *start = util_zeroed(buffer->start + bytes + 1, 1);
    job_fill(result->job, buffer, start, buffer->start, buffer->start + bytes);
    for (int64_t i = 0; i < elements.length && i < MOST_STARTS; i++) {
        elements.start[i] = buffer->address ? NAN : number_at(&elements, start + buffer->start, i);
        elements.scale +=
            isfinite(expected_at(&elements, i))
                ? fabs(expected_at(&elements, i)) * (double)layout->bytes / (double)bytes
                : 0;
    }
    const char *pattern =
        layout->count == 1 && layout->scalars->count == 1 ? describe_values(&elements) : NULL;
    free(start);
    free(elements.start);
    return pattern;
}

/* The wrong places along one axis. */
typedef struct {
    const char *noun;
    int64_t length, tile;
    int64_t first, last, count;
    bool is_at_tile_start, is_at_tile_end, is_inside_tile;
} Extent;

static void extend(Extent *extent, int64_t place)
{
    extent->first = extent->count++ && extent->first < place ? extent->first : place;
    extent->last = extent->last > place ? extent->last : place;
    extent->is_at_tile_start |= place % extent->tile == 0;
    extent->is_at_tile_end |= place % extent->tile == extent->tile - 1;
    extent->is_inside_tile |= place % extent->tile && place % extent->tile != extent->tile - 1;
}

static const char *describe_extent(const Extent *extent)
{
    const int64_t last_tile = (extent->length - 1) / extent->tile * extent->tile;
    const char *noun = extent->noun;
    if (extent->length < 3)
        return NULL;
    if (extent->first == extent->last && (extent->first == 0 || extent->last == extent->length - 1))
        return intern_format("only the %s %s is wrong", extent->first ? "last" : "first", noun);
    if (extent->tile > 1 && last_tile && extent->first >= last_tile &&
        extent->last == extent->length - 1)
        return intern_format("only the last tile is wrong, from %s %s on", noun,
                             number_text(extent->first).s);
    if (extent->tile > 2 && !extent->is_inside_tile &&
        (extent->count > 1 || extent->length > extent->tile))
        return intern_format("only the %s %s of a block's %s %s wrong",
                             !extent->is_at_tile_end    ? "first"
                             : extent->is_at_tile_start ? "first and the last"
                                                        : "last",
                             noun, number_text(extent->tile).s,
                             extent->is_at_tile_start && extent->is_at_tile_end ? "are" : "is");
    if (extent->first && extent->first % extent->tile == 0 && extent->last == extent->length - 1 &&
        extent->tile > 1)
        return intern_format(
            "all is right up to the end of a block's share, and wrong from %s %s on", noun,
            number_text(extent->first).s);
    return NULL;
}

const char *pattern_of_places(const WrongResult *result)
{
    const Mismatch *mismatch = result->mismatch;
    const int64_t length = (int64_t)(mismatch->contents.size / mismatch->contents.element.bytes);
    const int64_t width = result->width ? result->width : length;
    Extent across = {
        result->width ? "column" : "element", width,
        .tile = (int64_t)(result->width ? result->block[0] : number_product(result->block))};
    Extent down = {"row", (length + width - 1) / width, .tile = (int64_t)result->block[1]};
    bool is_border = result->width > 2 && down.length > 2;
    bool is_in_last_tiles = is_border;
    for (int64_t i = 0; i < length; i++) {
        const int64_t x = i % width;
        const int64_t y = i / width;
        if (!mismatch->wrong[i])
            continue;
        extend(&across, x);
        extend(&down, y);
        is_border &= x == 0 || y == 0 || x == width - 1 || y == down.length - 1;
        is_in_last_tiles &=
            x >= width / across.tile * across.tile || y >= down.length / down.tile * down.tile;
    }
    const char *pattern =
        describe_extent(&across) ? describe_extent(&across) : describe_extent(&down);
    return pattern     ? pattern
           : is_border ? "only the border is wrong"
           : is_in_last_tiles && width > across.tile && down.length > down.tile
               ? "only the last tiles are wrong, which are not whole"
               : NULL;
}

typedef bool SizeRule(Int128 value, Int128 one, Int128 other);

static bool is_no_multiple(Int128 value, Int128 divisor, Int128 unused)
{
    return (void)unused, value % divisor != 0;
}

static bool has_remainder(Int128 value, Int128 divisor, Int128 remainder)
{
    return value % divisor == remainder;
}

static bool is_no_power(Int128 value, Int128 unused, Int128 also_unused)
{
    return (void)unused, (void)also_unused, (value & (value - 1)) != 0;
}

static bool differs(Int128 value, Int128 other, Int128 unused)
{
    return (void)unused, value != other;
}

/* Whether the rule tells which are wrong. Below `least`, a size may be too small to go wrong. */
static bool obeys(const SizeTrial *trials, int count, SizeRule *is_wrong, Int128 one, Int128 other,
                  Int128 least)
{
    int wrong = 0;
    int right = 0;
    for (const SizeTrial *trial = trials; trial < trials + count; trial++) {
        if (trial->is_wrong != is_wrong(trial->value, one, other) &&
            (trial->is_wrong || trial->value >= least))
            return false;
        wrong += trial->is_wrong;
        right += !is_wrong(trial->value, one, other);
    }
    return wrong >= 2 && right >= (is_wrong == differs ? 1 : 2);
}

const char *pattern_of_size(const char *name, const SizeTrial *trials, int count, const char *other,
                            Int128 other_value)
{
    enum { LARGEST_TILE = 1024 };
    if (other)
        return obeys(trials, count, differs, other_value, 0, 2)
                   ? intern_format("it is right only when %s equals %s", name, other)
                   : NULL;
    for (Int128 tile = LARGEST_TILE; tile >= 2; tile /= 2) {
        if (obeys(trials, count, is_no_multiple, tile, 0, 0))
            return intern_format("it is right only when %s is a multiple of %s", name,
                                 number_text(tile).s);
        if (obeys(trials, count, is_no_multiple, tile, 0, tile))
            return intern_format("above %s=%s it is right only when %s is a multiple of %s", name,
                                 number_text(tile).s, name, number_text(tile).s);
        if (obeys(trials, count, has_remainder, tile, 1, 2) ||
            obeys(trials, count, has_remainder, tile, 0, 0))
            return intern_format("it is wrong only when %s is %sa multiple of %s", name,
                                 obeys(trials, count, has_remainder, tile, 0, 0) ? ""
                                                                                 : "one more than ",
                                 number_text(tile).s);
    }
    if (obeys(trials, count, is_no_power, 0, 0, 0))
        return intern_format("it is right only when %s is a power of two", name);
    int right = 0;
    while (right < count && !trials[right].is_wrong)
        right++;
    int end = right;
    while (end < count && trials[end].is_wrong)
        end++;
    return right > 1 && end == count && right < count
               ? intern_format("it is right up to %s = %s, and wrong from %s on", name,
                               number_text(trials[right - 1].value).s,
                               number_text(trials[right].value).s)
               : NULL;
}
