/*
 * Bounds expressions by interval arithmetic. The conditions on the way to a launch are facts, and
 * narrow each term that they compare with something.
 */
#include "cuwhy/read/code/range.h"

#include "cuwhy/read/code/name_ranges.h"

#include <math.h>
#include <string.h>

enum { FACT_LIMIT = 96, STEP_LIMIT = 20000, DEPTH_LIMIT = 600 };

typedef struct {
    TermId condition;
    bool holds;
} Fact;

typedef struct {
    Evaluator *evaluator;
    const Terms *terms;
    Int128 size;
    int steps, depth;
    int count;
    bool is_busy[FACT_LIMIT]; /* a fact does not help to bound its own other side */
    Fact facts[FACT_LIMIT];
} Bounds;

static const Range everything = {-RANGE_END, RANGE_END, false};

static Range bound(Bounds *bounds, TermId id);
static Range as_condition(Bounds *bounds, TermId id);

static Int128 clamp(Int128 value)
{
    return number_max(number_min(value, RANGE_END), -RANGE_END);
}

static Range either(Range a, Range b)
{
    return (Range){number_min(a.least, b.least), number_max(a.most, b.most),
                   a.most > b.most ? a.has_cap : b.has_cap};
}

static Range both(Range a, Range b)
{
    return (Range){number_max(a.least, b.least), number_min(a.most, b.most),
                   a.has_cap || b.has_cap};
}

static bool is(const Term *term, const char *sign)
{
    return (term->kind == TERM_BINARY || term->kind == TERM_UNARY) && strcmp(term->sign, sign) == 0;
}

static void add_facts(Bounds *bounds, TermId condition, bool holds)
{
    const TermId core = term_core(bounds->terms, condition);
    const Term *term = &bounds->terms->items[core];
    if (++bounds->steps > STEP_LIMIT)
        return;
    if (is(term, "!") || term->kind == TERM_ASSERTED) {
        add_facts(bounds, term->operands[0], holds != is(term, "!"));
    } else if (is(term, holds ? "&&" : "||")) {
        add_facts(bounds, term->operands[1], holds);
        add_facts(bounds, term->operands[0], holds);
    } else if (term->kind == TERM_BINARY && bounds->count < FACT_LIMIT) {
        bounds->is_busy[bounds->count] = false;
        bounds->facts[bounds->count++] = (Fact){core, holds};
    }
}

static Range compared(Bounds *bounds, const Term *term, int side, bool holds)
{
    const bool is_equality = term->sign[0] == '=' || term->sign[0] == '!';
    if (is_equality && holds != (term->sign[0] == '='))
        return everything;
    Range other = bound(bounds, term->operands[!side]);
    const int strict = !is_equality && (term->sign[1] != '=') == holds;
    const bool is_below = ((term->sign[0] == '<') == holds) == (side == 0);
    other.has_cap = true;
    return is_equality ? other
           : is_below
               ? (Range){-RANGE_END, other.most - (other.most < RANGE_END ? strict : 0), true}
               : (Range){other.least + strict, RANGE_END, false};
}

/* Whether two terms compute the same, whatever their names, casts and order of factors. */
static bool are_same(Bounds *bounds, TermId first, TermId second)
{
    const Term *a = &bounds->terms->items[first = term_core(bounds->terms, first)];
    const Term *b = &bounds->terms->items[second = term_core(bounds->terms, second)];
    if (first == second || a->kind != b->kind || a->kind == TERM_CONSTANT)
        return first == second ||
               (a->kind == b->kind && a->integer == b->integer && a->real == b->real);
    if (a->kind != TERM_BINARY || strcmp(a->sign, b->sign) != 0 || ++bounds->steps > STEP_LIMIT)
        return false;
    for (int swap = 0; swap <= (is(a, "*") || is(a, "+")); swap++)
        if (are_same(bounds, a->operands[0], b->operands[swap]) &&
            are_same(bounds, a->operands[1], b->operands[!swap]))
            return true;
    return false;
}

/* A limit on a product of sizes, or on the larger of two, holds for each of them. */
static bool is_part_of(Bounds *bounds, TermId part, TermId whole)
{
    const Term *term = &bounds->terms->items[term_core(bounds->terms, whole)];
    const bool grows = is(term, "*") || (term->kind == TERM_CALL && term->detail == BUILTIN_MAX);
    return are_same(bounds, part, whole) ||
           (grows && !term->is_real && ++bounds->steps < STEP_LIMIT &&
            (is_part_of(bounds, part, term->operands[0]) ||
             is_part_of(bounds, part, term->operands[1])));
}

/* What a condition says of `core`. */
static Range narrow(Bounds *bounds, TermId core, TermId condition, bool holds)
{
    const Term *term = &bounds->terms->items[term_core(bounds->terms, condition)];
    if (++bounds->steps > STEP_LIMIT)
        return everything;
    if (is(term, "!") || term->kind == TERM_ASSERTED)
        return narrow(bounds, core, term->operands[0], holds != is(term, "!"));
    if (is(term, "&&") || is(term, "||")) {
        const Range left = narrow(bounds, core, term->operands[0], holds);
        const Range right = narrow(bounds, core, term->operands[1], holds);
        return is(term, "&&") == holds ? both(left, right) : either(left, right);
    }
    for (int side = 0; side < 2 && term->kind == TERM_BINARY && value_is_comparison(term->sign);
         side++) {
        if (!is_part_of(bounds, core, term->operands[side]))
            continue;
        Range range = compared(bounds, term, side, holds);
        range.least = are_same(bounds, core, term->operands[side]) ? range.least : -RANGE_END;
        return range;
    }
    return everything;
}

static Range multiply(Range a, Range b)
{
    const Int128 corners[] = {
        number_signed_times(a.least, b.least), number_signed_times(a.least, b.most),
        number_signed_times(a.most, b.least), number_signed_times(a.most, b.most)};
    Range result = {RANGE_END, -RANGE_END, false};
    for (int i = 0; i < 4; i++)
        result = either(result, (Range){clamp(corners[i]), clamp(corners[i]), false});
    return result;
}

static Range divide(Range a, Range b, bool rounds_up)
{
    if (b.most < 1)
        return everything;
    const Int128 smallest = number_max(b.least, 1);
    return (Range){a.least < 0 ? a.least : a.least / b.most,
                   a.most >= RANGE_END || a.most < 0
                       ? number_max(a.most, 0)
                       : (a.most + (rounds_up ? smallest - 1 : 0)) / smallest,
                   false};
}

static Range power_of_2(Range exponent)
{
    return (Range){(Int128)1 << number_min(number_max(exponent.least, 0), 100),
                   (Int128)1 << number_min(number_max(exponent.most, 0), 100), false};
}

static Int128 next_power_of_2(Int128 value)
{
    Int128 power = 1;
    while (power < value)
        power *= 2;
    return power;
}

static bool is_point(Range range)
{
    return range.least == range.most && range.most < INT64_MAX && range.least > INT64_MIN;
}

static Range truth_of(Range range)
{
    return (Range){range.least > 0 || range.most < 0, range.least != 0 || range.most != 0, false};
}

/* Sizes are only taken to be equal, so nothing follows from that but that they are empty. */
static Range test(const Term *term, Range a, Range b)
{
    if (is(term, "&&") || is(term, "||")) {
        Int128 (*const join)(Int128, Int128) = is(term, "&&") ? number_min : number_max;
        return (Range){join(truth_of(a).least, truth_of(b).least),
                       join(truth_of(a).most, truth_of(b).most), false};
    }
    if (!is_point(a) || !is_point(b) || (strchr("=!", term->sign[0]) && (a.least || b.least)))
        return (Range){0, 1, false};
    const Int128 holds = value_binary(term->sign, value_integer(a.least, TYPE_OF_LONG),
                                      value_integer(b.least, TYPE_OF_LONG))
                             .value;
    return (Range){holds, holds, false};
}

static Range binary(const Term *term, Range a, Range b)
{
    if (value_is_comparison(term->sign) || is(term, "&&") || is(term, "||"))
        return test(term, a, b);
    const Number exact =
        is_point(a) && is_point(b) && !term->is_real && strchr("/%&|^", term->sign[0])
            ? value_binary(term->sign, value_integer(a.least, TYPE_OF_LONG),
                           value_integer(b.least, TYPE_OF_LONG))
            : (Number){0};
    if (exact.type.kind == NUMBER_INTEGER)
        return (Range){exact.value, exact.value, false};
    if (is(term, "**"))
        return a.least == 2 && a.most == 2   ? power_of_2(b)
               : b.least == 2 && b.most == 2 ? multiply(a, a)
                                             : everything;
    switch (term->sign[0]) {
    case '-':
        b = (Range){-b.most, -b.least, false};
        /* fall through */
    case '+':
        return (Range){
            clamp(a.least + b.least),
            a.most == RANGE_END || b.most == RANGE_END ? RANGE_END : clamp(a.most + b.most), false};
    case '*':
        return multiply(a, b);
    case '/':
        return divide(a, b, term->is_real);
    case '%':
        return (Range){0, number_min(b.most - 1, a.least < 0 ? RANGE_END : a.most), false};
    case '<':
        return multiply(a, power_of_2(b));
    case '>':
        return divide(a, power_of_2(b), false);
    case '&':
        return (Range){
            0, a.least < 0 || b.least < 0 ? number_max(a.most, b.most) : number_min(a.most, b.most),
            false};
    default:
        return (Range){0, clamp(next_power_of_2(number_max(a.most, b.most) + 1) - 1), false};
    }
}

static Range call(Builtin builtin, Range a, Range b)
{
    switch (builtin) {
    case BUILTIN_MIN:
        return (Range){number_min(a.least, b.least), number_min(a.most, b.most), true};
    case BUILTIN_MAX:
        return (Range){number_max(a.least, b.least), number_max(a.most, b.most), false};
    case BUILTIN_DIVIDE_UP:
        return (Range){a.least > 0 ? (a.least - 1) / number_max(b.most, 1) + 1 : 0,
                       divide(a, b, true).most, false};
    case BUILTIN_SQRT:
        return (Range){
            0, a.most == RANGE_END ? RANGE_END : (Int128)ceil(sqrt((double)number_max(a.most, 0))),
            false};
    case BUILTIN_LOG2:
        return (Range){0, (Int128)ceil(log2((double)number_max(a.most, 1))), false};
    case BUILTIN_ABS:
        return (Range){0, number_max(a.most, -a.least), false};
    case BUILTIN_NEXT_POWER_OF_2:
        return (Range){next_power_of_2(a.least), next_power_of_2(a.most), false};
    default:
        return a;
    }
}

static Range arithmetic(Bounds *bounds, const Term *term)
{
    Range (*const operand)(Bounds *, TermId) =
        is(term, "!") || is(term, "&&") || is(term, "||") ? as_condition : bound;
    const Range a = operand(bounds, term->operands[0]);
    const Range b = term->operands[1] ? operand(bounds, term->operands[1]) : (Range){0, 0, false};
    Range result = term->kind == TERM_CALL      ? call((Builtin)term->detail, a, b)
                   : term->kind == TERM_BINARY  ? binary(term, a, b)
                   : term->kind == TERM_BETWEEN ? either(a, b)
                   : is(term, "!") ? (Range){1 - truth_of(a).most, 1 - truth_of(a).least, false}
                   : is(term, "+") ? a
                                   : (Range){-a.most - is(term, "~"), -a.least, false};
    /* It is capped if each operand that is not fixed, and that makes it grow, is. */
    const bool shrinks = is(term, "-") || term->sign[0] == '/' ||
                         (term->kind == TERM_CALL && term->detail == BUILTIN_DIVIDE_UP);
    result.has_cap |=
        (a.has_cap || a.least == a.most) && (b.has_cap || b.least == b.most || shrinks);
    return result;
}

static Range arm(Bounds *bounds, const Term *term, bool holds)
{
    const int count = bounds->count;
    add_facts(bounds, term->operands[0], holds);
    const Range range = bound(bounds, term->operands[holds ? 1 : 2]);
    bounds->count = count;
    return range;
}

bool range_is_size(const Variable *variable)
{
    static const char *const chosen[] = {"block",  "thread", "grid", "warp", "smem",
                                         "shared", "shmem",  "tile", "split"};
    bool is_size = variable->origin == ORIGIN_DATA && variable->type.bits != 1;
    for (size_t i = 0; i < COUNT_OF(chosen) && is_size; i++)
        is_size = !strcasestr(variable->name, chosen[i]);
    return is_size;
}

static Range of_unknown(const Bounds *bounds, const Variable *variable)
{
    const Type type = variable->type;
    const Range whole =
        type.kind == NUMBER_INTEGER && type.bits > 0
            ? (Range){type.bits > 1, ((Int128)1 << (type.bits - !type.is_unsigned)) - 1, false}
            : (Range){1, RANGE_END, false};
    const Int128 size = number_min(bounds->size, whole.most);
    return size != ANY_SIZE && range_is_size(variable) ? (Range){size, size, false} : whole;
}

static Range as_declared(const Bounds *bounds, const Variable *variable, Range range)
{
    const NameRanges *ranges = bounds->evaluator->ranges;
    for (size_t i = 0; ranges && variable && !variable->is_label && i < ranges->count; i++) {
        const NameRange *own = &ranges->items[i];
        if (name_range_fits(own, variable->name))
            range = (Range){
                number_min(number_max(range.least, own->least), own->most),
                number_max(own->most < INT64_MAX ? number_min(range.most, own->most) : range.most,
                           own->least),
                range.has_cap};
    }
    return range;
}

/* An unknown is taken to be at least 1 as a number, but as a condition it may be false. */
static Range as_condition(Bounds *bounds, TermId id)
{
    const Term *core = &bounds->terms->items[term_core(bounds->terms, id)];
    const bool is_logical =
        is(core, "!") || is(core, "&&") || is(core, "||") || core->kind == TERM_ASSERTED;
    if (evaluator_knows(bounds->evaluator, id))
        return truth_of(bound(bounds, id));
    const Range range = bounds->size == ANY_SIZE ? everything : bound(bounds, id);
    return is_logical || is_point(range) ? truth_of(range) : (Range){0, 1, false};
}

static Range of_operands(Bounds *bounds, TermId id)
{
    const Term *term = &bounds->terms->items[id];
    const Variable *variable = term_variable_of(bounds->terms, id);
    if (variable && (!term->operands[0] || variable->is_overridden))
        return of_unknown(bounds, variable);
    if (variable || term->kind == TERM_VIA || term->kind == TERM_COMMA)
        return bound(bounds, term->operands[0]);
    if (term->kind == TERM_ASSERTED || (term->kind == TERM_CONVERT && term->type.bits == 1))
        return as_condition(bounds, term->operands[0]);
    if (term->kind == TERM_CONVERT)
        return bound(bounds, term->operands[0]);
    if (term->kind == TERM_DEVICE)
        return (Range){1, 1024, true}; /* only a count of SMs can be unknown */
    if (term->kind == TERM_CHOICE) {
        const Range holds = as_condition(bounds, term->operands[0]);
        return holds.least == holds.most
                   ? arm(bounds, term, holds.most)
                   : either(arm(bounds, term, true), arm(bounds, term, false));
    }
    return term->kind >= TERM_UNARY && term->kind <= TERM_BETWEEN ? arithmetic(bounds, term)
                                                                  : (Range){1, RANGE_END, true};
}

static Range bound(Bounds *bounds, TermId id)
{
    const Number value = evaluator_value(bounds->evaluator, id);
    if (value.type.kind == NUMBER_REAL)
        return (Range){clamp((Int128)floor(value.real)), clamp((Int128)ceil(value.real)), false};
    if (value_is_known(value))
        return (Range){clamp(value.value), clamp(value.value), false};
    if (++bounds->steps > STEP_LIMIT || bounds->depth == DEPTH_LIMIT)
        return (Range){-RANGE_END, RANGE_END, true};
    bounds->depth++;
    Range range = as_declared(bounds, term_variable_of(bounds->terms, id), of_operands(bounds, id));
    for (int i = 0; i < bounds->count && term_core(bounds->terms, id) == id; i++) {
        if (bounds->is_busy[i])
            continue;
        bounds->is_busy[i] = true;
        const Range said = narrow(bounds, id, bounds->facts[i].condition, bounds->facts[i].holds);
        bounds->is_busy[i] = false;
        range = both(range, said);
        range.least = number_min(range.least, range.most);
    }
    bounds->depth--;
    return range;
}

Range range_of(Evaluator *evaluator, TermId term, TermId path, Int128 size)
{
    Bounds bounds = {evaluator, evaluator->terms, size, .steps = 0};
    add_facts(&bounds, path, true);
    return bound(&bounds, term);
}
