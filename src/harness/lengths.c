/*
 * Decides whether the numbers of a launch explain how far it reached into a buffer of unknown
 * length. Buffers are as long as some product of sizes, and a faulty kernel goes a little beyond
 * one. So the reach is compared with the nearest product, first of the arguments alone, then with
 * the kernel's named constants, and last with the weaker hints: its plain numbers and its grid.
 */
#include "cuwhy/harness/lengths.h"

#include "cuwhy/base/intern.h"

enum { MOST_FACTORS = 5, MOST_HINTS = 2, SIZES_OF_A_KIND = 16 };

/* A length is near a product if it differs by no more than one part in so many. */
enum { CLOSE = 8 };

typedef struct {
    Int128 value;
    int count;
    const Size *factors[MOST_FACTORS];
} Product;

typedef struct {
    const Sizes *sizes;
    SizeKind weakest;
    int highest_power; /* of an argument or a named constant */
    Int128 length;
    Product below, above; /* the nearest; an equal one counts as above */
} Search;

void sizes_add(Sizes *sizes, Size size)
{
    int alike = 0;
    for (const Size *old = sizes->items; old < sizes->items + sizes->count; old++) {
        if (old->value == size.value && old->kind <= size.kind)
            return;
        alike += old->kind == size.kind;
    }
    if (size.value > 1 && size.value <= INT64_MAX && alike < SIZES_OF_A_KIND &&
        sizes->count < SIZE_LIMIT)
        sizes->items[sizes->count++] = size;
}

static void search_from(Search *search, Product product, int first, int hints)
{
    const Sizes *sizes = search->sizes;
    if (product.value >= search->length) {
        if (!search->above.value || product.value < search->above.value ||
            (product.value == search->above.value && product.count < search->above.count))
            search->above = product;
        return;
    }
    if (product.count && product.value > search->below.value)
        search->below = product;
    for (int i = first; i < sizes->count && product.count < MOST_FACTORS; i++) {
        const Size *size = &sizes->items[i];
        const bool is_hint = size->kind == SIZE_HINT;
        const int power = is_hint ? MOST_HINTS : search->highest_power;
        if (size->kind > search->weakest || hints + is_hint > MOST_HINTS ||
            (product.count >= power && product.factors[product.count - power] == size))
            continue;
        Product next = product;
        next.value = number_times(product.value, size->value);
        next.factors[next.count++] = size;
        search_from(search, next, i, hints + is_hint);
    }
}

static Search search_with(const Sizes *sizes, SizeKind weakest, int highest_power, Int128 length)
{
    Search search = {sizes, weakest, highest_power, length, .below = {0}};
    search_from(&search, (Product){.value = 1}, 0, 0);
    return search;
}

/* A cube is the highest power that data has. */
static Search search_for(const Sizes *sizes, SizeKind weakest, Int128 length)
{
    return search_with(sizes, weakest, 3, length);
}

static const char *product_text(const Product *product)
{
    const char *text = NULL;
    for (int i = 0; i < product->count; i++)
        text = intern_format("%s%s%s", i ? text : "", i ? " * " : "", product->factors[i]->name);
    return text;
}

static bool is_nearer_above(const Search *search)
{
    return search->above.value &&
           search->above.value - search->length < search->length - search->below.value;
}

static bool goes_beyond(const Search *search, int share)
{
    const Int128 below = search->below.value;
    return below && !is_nearer_above(search) && search->length <= below + below / share + 1;
}

static bool stays_within(const Search *search, int share)
{
    const Int128 above = search->above.value;
    return is_nearer_above(search) && search->length >= above - above / share - 1;
}

static bool settle(Length *length, LengthVerdict verdict, const char *name, Int128 value)
{
    length->verdict = verdict;
    length->name = name;
    length->value = value;
    return true;
}

static bool settle_by(Length *length, LengthVerdict verdict, const Product *product)
{
    return settle(length, verdict, product_text(product), product->value);
}

/* A stencil leaves as much out at the end as at the start. */
static bool is_product(Length *length, const Sizes *sizes, SizeKind weakest)
{
    const Search exact = search_for(sizes, weakest, length->reach);
    const Search bordered = search_for(sizes, weakest, length->reach + length->first);
    if (exact.above.value == length->reach)
        return settle_by(length, LENGTH_EXACT, &exact.above);
    return bordered.above.value == bordered.length && length->first < length->reach / 2 &&
           !goes_beyond(&exact, INT32_MAX) && settle_by(length, LENGTH_WITHIN, &bordered.above);
}

static bool has_reach(const Lengths *lengths, Int128 reach)
{
    for (const Length *other = lengths->items; other < lengths->items + lengths->count; other++)
        if (other->reach == reach)
            return true;
    return false;
}

/* Rows that lie further apart than they are long. Their pitch counts elements or bytes. */
static bool is_pitched(Length *length, const Sizes *sizes)
{
    const Size *end = sizes->items + sizes->count;
    for (const Size *pitch = sizes->items; pitch < end; pitch++) {
        for (const Size *rows = sizes->items; rows < end; rows++) {
            for (const Size *width = sizes->items; width < end; width++) {
                if (pitch == width || pitch == rows || pitch->kind != SIZE_ARGUMENT ||
                    rows->kind == SIZE_HINT || width->kind == SIZE_HINT)
                    continue;
                const Int128 before = length->reach - width->value;
                const Int128 step = before % (rows->value - 1) ? 0 : before / (rows->value - 1);
                if (step >= width->value &&
                    (step == pitch->value || step * length->element_bytes == pitch->value))
                    return settle(length, LENGTH_WITHIN, NULL, step * rows->value);
            }
        }
    }
    return false;
}

/* One for each block, one named constant, the starts of rows, or the weights of a filter. */
static bool is_customary(Length *length, const Lengths *lengths)
{
    enum { LARGEST_RADIUS = 16 };
    const Sizes *sizes = &lengths->sizes;
    const Int128 reach = length->reach;
    if (reach == number_product(lengths->grid))
        return settle(length, LENGTH_EXACT, "one for each block", reach);
    for (const Size *size = sizes->items; size < sizes->items + sizes->count; size++) {
        const Int128 span = 2 * size->value + 1;
        if (size->kind == SIZE_CONSTANT && reach == size->value)
            return settle(length, LENGTH_EXACT, size->name, reach);
        if (size->kind == SIZE_HINT || length->is_written)
            continue;
        if (length->holds_indices && reach == size->value + 1 && has_reach(lengths, size->value) &&
            !length->is_indexed)
            return settle(length, LENGTH_EXACT, intern_format("%s + 1", size->name), reach);
        if (size->value <= LARGEST_RADIUS && (reach == span || reach == span * span) &&
            !has_reach(lengths, size->value))
            return settle(
                length, LENGTH_EXACT,
                intern_format(reach == span ? "2 * %s + 1" : "2 * %s + 1, squared", size->name),
                reach);
    }
    return false;
}

/* The size for which this axis of the grid was rounded up, or NULL. */
static const Size *rounded_size(const Lengths *lengths, int axis)
{
    const Sizes *sizes = &lengths->sizes;
    const Int128 block = lengths->block[axis];
    for (const Size *size = sizes->items; size < sizes->items + sizes->count; size++)
        if (size->value == lengths->grid[axis] * block && size->kind == SIZE_ARGUMENT)
            return NULL;
    for (const Size *size = sizes->items; size < sizes->items + sizes->count; size++)
        if (size->kind == SIZE_ARGUMENT &&
            number_divide_up(size->value, block) == lengths->grid[axis] &&
            (size->value > block / 4 || size->is_unused ||
             (size->value > block / 8 && has_reach(lengths, size->value))))
            return size;
    return NULL;
}

static bool lacks_guard(Length *length, const Lengths *lengths)
{
    enum { MOST_EACH = 8 };
    for (int axis = 0; axis < 3; axis++) {
        const Size *size = rounded_size(lengths, axis);
        const Int128 threads = lengths->grid[axis] * lengths->block[axis];
        if (size && length->reach % threads == 0 &&
            (length->reach <= MOST_EACH * threads ||
             lengths_are_product(&lengths->sizes, length->reach / threads)))
            return settle(length, LENGTH_BEYOND, size->name, size->value);
    }
    return false;
}

/* Half of the data, or a quarter of it as in vectors of four. */
static bool is_share(Length *length, const Sizes *sizes)
{
    enum { LEAST_SHARE = 32 };
    for (int parts = 2; parts <= 4; parts *= 2) {
        const Search whole = search_for(sizes, SIZE_CONSTANT, (length->reach - 1) * parts);
        const Search own = search_for(sizes, SIZE_CONSTANT, length->reach * parts);
        const Search *found = own.above.value == own.length ? &own : &whole;
        if (found->above.value == found->length && length->reach > LEAST_SHARE)
            return settle(length, found == &own ? LENGTH_EXACT : LENGTH_BEYOND,
                          intern_format("%s / %d", product_text(&found->above), parts),
                          found->length / parts);
    }
    return false;
}

/* Plain numbers multiply to nearly anything, so it takes a name among them to mean much. */
static bool is_telling(const Product *product)
{
    enum { LARGEST_COMMONPLACE = 8 };
    for (int i = 0; i < product->count; i++)
        if (product->factors[i]->kind != SIZE_HINT)
            return true;
    return product->count == 1 && product->value > LARGEST_COMMONPLACE;
}

/* By no more than a row and an element of a square. */
static bool goes_beyond_power(const Search *search)
{
    const Product *below = &search->below;
    return goes_beyond(search, CLOSE) && below->count > 1 &&
           below->factors[0] == below->factors[below->count - 1] &&
           search->length - below->value <= below->value / below->factors[0]->value + 1 &&
           below->factors[0]->value > CLOSE;
}

static bool judge_by_nearness(Length *length, const Sizes *sizes, int highest_power, Int128 longest)
{
    const Search named = search_with(sizes, SIZE_CONSTANT, highest_power, length->reach);
    const Search hinted = search_with(sizes, SIZE_HINT, highest_power, length->reach);
    if (is_telling(&hinted.below) && goes_beyond(&hinted, INT32_MAX))
        return settle_by(length, LENGTH_BEYOND, &hinted.below);
    if (stays_within(&named, 2 * CLOSE))
        return settle_by(length, LENGTH_WITHIN, &named.above);
    if (is_telling(&hinted.below) && goes_beyond(&hinted, 2 * CLOSE) && length->reach > longest)
        return settle_by(length, LENGTH_BEYOND, &hinted.below);
    if (highest_power == 1 && goes_beyond(&named, 2) && length->reach > longest)
        return settle_by(length, LENGTH_BEYOND, &named.below);
    return stays_within(&hinted, 8 * CLOSE) && settle_by(length, LENGTH_WITHIN, &hinted.above);
}

/* Returns false if it is no product, and is not just beyond one. */
static bool judge_by_products(Length *length, const Lengths *lengths)
{
    const Sizes *sizes = &lengths->sizes;
    const Search arguments = search_with(sizes, SIZE_ARGUMENT, 1, length->reach);
    const Search named = search_with(sizes, SIZE_CONSTANT, 1, length->reach);
    const Search powers = search_for(sizes, SIZE_CONSTANT, length->reach);
    const Search hinted = search_for(sizes, SIZE_HINT, length->reach);
    if (is_product(length, sizes, SIZE_ARGUMENT) || is_customary(length, lengths) ||
        is_pitched(length, sizes))
        return true;
    if (goes_beyond(&arguments, CLOSE))
        return settle_by(length, LENGTH_BEYOND, &arguments.below);
    if (lacks_guard(length, lengths) || is_product(length, sizes, SIZE_CONSTANT))
        return true;
    if (goes_beyond(&named, CLOSE))
        return settle_by(length, LENGTH_BEYOND, &named.below);
    if (goes_beyond_power(&powers))
        return settle_by(length, LENGTH_BEYOND, &powers.below);
    if (length->reach == number_product(lengths->grid) + 1 && length->reach > CLOSE / 2)
        return settle(length, LENGTH_BEYOND, "the number of blocks", length->reach - 1);
    if (hinted.above.value == length->reach)
        return settle_by(length, LENGTH_EXACT, &hinted.above);
    return is_share(length, sizes);
}

/* Made-up indices are small, so they cannot have caused a reach of just one more than a size. */
static void judge_table(Length *length, const Lengths *lengths)
{
    enum { BYTE_VALUES = 256 };
    const Search named = search_for(&lengths->sizes, SIZE_CONSTANT, length->reach);
    if (length->reach > BYTE_VALUES + 1 && named.below.count == 1 && goes_beyond(&named, INT32_MAX))
        settle_by(length, LENGTH_BEYOND, &named.below);
    else
        settle(length, LENGTH_OF_TABLE, NULL, 0);
}

static void add_launch(Lengths *lengths)
{
    static const char *const blocks[] = {"gridDim.x", "gridDim.y", "gridDim.z"};
    static const char *const threads[] = {"the threads along x", "the threads along y",
                                          "the threads along z"};
    Int128 extents[3];
    bool is_rounded = false;
    for (int axis = 0; axis < 3; axis++) {
        extents[axis] = lengths->grid[axis] * lengths->block[axis];
        is_rounded |= rounded_size(lengths, axis) != NULL;
    }
    if (!is_rounded)
        sizes_add(&lengths->sizes,
                  (Size){SIZE_HINT, "the number of threads", number_product(extents), false});
    for (int axis = 0; axis < 3; axis++) {
        if (!rounded_size(lengths, axis))
            sizes_add(&lengths->sizes, (Size){SIZE_HINT, threads[axis], extents[axis], false});
        sizes_add(&lengths->sizes, (Size){SIZE_HINT, blocks[axis], lengths->grid[axis], false});
    }
}

void lengths_judge(Lengths *lengths, const Sizes *numbers)
{
    bool is_open[JOB_BUFFERS] = {false};
    Int128 longest = 0;
    for (int small = 2; small <= 4; small++)
        sizes_add(&lengths->sizes, (Size){SIZE_HINT, intern_format("%d", small), small, false});
    add_launch(lengths);
    for (int i = 0; i < numbers->count; i++)
        sizes_add(&lengths->sizes, numbers->items[i]);
    for (int i = 0; i < lengths->sizes.count; i++)
        if (lengths->sizes.items[i].kind == SIZE_ARGUMENT)
            longest = number_max(longest, lengths->sizes.items[i].value);
    for (int i = 0; i < lengths->count; i++) {
        Length *length = &lengths->items[i];
        if (length->is_known)
            settle(length, LENGTH_EXACT, NULL, length->reach);
        else if (length->is_indexed)
            judge_table(length, lengths);
        else
            is_open[i] = !judge_by_products(length, lengths);
        longest = !is_open[i] && length->verdict <= LENGTH_WITHIN
                      ? number_max(longest, length->reach)
                      : longest;
    }
    for (int i = 0; i < lengths->count; i++) {
        Length *length = &lengths->items[i];
        /* What is near no product and shorter than the data is a part of it, or a summary. */
        if (is_open[i] && !judge_by_nearness(length, &lengths->sizes, 1, longest) &&
            (length->reach <= longest || !judge_by_nearness(length, &lengths->sizes, 3, longest)))
            settle(length, length->reach <= longest ? LENGTH_WITHIN : LENGTH_BEYOND, NULL, 0);
    }
}

bool lengths_are_product(const Sizes *sizes, Int128 length)
{
    return search_for(sizes, SIZE_CONSTANT, length).above.value == length;
}
