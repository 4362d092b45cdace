/*
 * Bounds each unknown part of a launch, and compares it with its limit. Where it has one unknown,
 * the first value that breaks the limit is then found by computing the launch's own arithmetic.
 */
#include "cuwhy/read/conditions.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/range.h"
#include "cuwhy/read/code/term_text.h"
#include "cuwhy/read/code_launch.h"

typedef struct {
    Evaluator *evaluator;
    const CodeSite *code;
    LaunchSite *site;
    bool plausible_only;
} Work;

/* A product of up to three terms, and the limit on it. */
typedef struct {
    RuleId rule;
    Part part;
    TermId factors[3];
    Int128 limit;
    const char *name; /* of its one unknown, once that is found */
    bool minds_path;
} Quantity;

static bool breaks(const Work *work, const Quantity *quantity, Int128 value)
{
    Int128 product = 1;
    evaluator_assume(work->evaluator, quantity->name, value);
    for (int i = 0; i < 3 && quantity->factors[i]; i++) {
        const Number number = evaluator_value(work->evaluator, quantity->factors[i]);
        if (!value_is_known(number))
            return false;
        product = number_signed_times(product, number.type.kind == NUMBER_REAL ? (Int128)number.real
                                               : number.type.bits              ? number.exact
                                                                               : number.value);
    }
    return (quantity->rule == RULE_ZERO_DIM ? product < 1 : product > quantity->limit) &&
           !(quantity->minds_path && evaluator_is_false(work->evaluator, work->code->path));
}

/* Returns the first value above `good` whose outcome is that of `other`. */
static Int128 bisect(const Work *work, const Quantity *quantity, Int128 good, Int128 other,
                     bool outcome)
{
    while (other - good > 1) {
        const Int128 middle = good + (other - good) / 2;
        *(breaks(work, quantity, middle) == outcome ? &other : &good) = middle;
    }
    return other;
}

/* Returns 0 if it finds none. Growing by 3 / 2 also meets the large remainders of a modulus. */
static Int128 first_break(const Work *work, const Quantity *quantity, Range domain,
                          bool is_thorough)
{
    for (Int128 good = domain.least - 1, value = domain.least;;
         good = value, value += is_thorough ? value / 2 + 1 : 7 * value) {
        value = number_min(value, domain.most);
        if (breaks(work, quantity, value))
            return bisect(work, quantity, good, value, true);
        if (value == domain.most)
            return 0;
    }
}

/* A guard such as n % 32 == 0 lets only some values through. Returns 0 if it finds none from
 * `first` on. */
static Int128 first_reached(const Work *work, Quantity quantity, Int128 first, Int128 most)
{
    Int128 power = 1;
    quantity.minds_path = true;
    for (Int128 value = first; value <= most && value < first + CONDITION_SCAN_LIMIT; value++)
        if (breaks(work, &quantity, value))
            return value;
    for (; power <= most; power *= 2)
        if (power > first && breaks(work, &quantity, power))
            return power;
    return 0;
}

/* Returns whether some value of the unknown breaks the limit where the launch is reached. */
static bool search(const Work *work, Quantity *quantity, TermId unknown, Condition *condition)
{
    Range domain = range_of(work->evaluator, unknown, work->code->path, ANY_SIZE);
    const bool can_be_zero =
        domain.least == 0 &&
        work->evaluator->terms->items[term_core(work->evaluator->terms, unknown)].kind ==
            TERM_BETWEEN;
    domain.least = number_max(domain.least, 1);
    domain.most = number_max(number_min(domain.most, INT64_MAX), domain.least);
    quantity->name = term_variable_of(work->evaluator->terms, unknown)->name;
    quantity->minds_path = true;
    const bool breaks_at_zero = can_be_zero && breaks(work, quantity, 0);
    quantity->minds_path = false;
    Int128 first = breaks_at_zero ? 0 : first_break(work, quantity, domain, false);
    first = first || breaks_at_zero ? first : first_break(work, quantity, domain, true);
    condition->first_bad = first = first ? first_reached(work, *quantity, first, domain.most) : 0;
    const Int128 far = number_min(first * 4096 + 1, domain.most);
    condition->ends = breaks_at_zero || (first && !breaks(work, quantity, far));
    condition->last_bad =
        first && condition->ends ? bisect(work, quantity, first, far, false) - 1 : 0;
    evaluator_assume(work->evaluator, NULL, 0);
    return first != 0 || breaks_at_zero;
}

static Range range_of_product(const Work *work, const Quantity *quantity, Int128 size)
{
    Range product = {1, 1, true};
    for (int i = 0; i < 3 && quantity->factors[i]; i++) {
        const Range range = range_of(work->evaluator, quantity->factors[i], work->code->path, size);
        product.least = number_times(product.least, number_max(range.least, 0));
        product.most = number_times(product.most, number_max(range.most, 0));
        product.has_cap &= range.has_cap || range.least == range.most;
    }
    if (quantity->part.setting == SET_BLOCK && quantity->factors[1]) {
        const Range whole = range_of(work->evaluator, work->code->threads, work->code->path, size);
        product.most = number_min(product.most, whole.most);
        product.least = number_min(product.least, product.most);
        product.has_cap |= whole.has_cap;
    }
    /* A cap of known height speaks for itself. */
    product.has_cap &= product.most >= INT32_MAX / 1024;
    return product;
}

static char *write_product(const Work *work, const Quantity *quantity)
{
    Text text = {0};
    for (int i = 0; i < 3 && quantity->factors[i]; i++) {
        Text factor = {0};
        term_write(work->evaluator, quantity->factors[i], &factor);
        const bool needs_brackets = quantity->factors[1] && strchr(factor.data, ' ');
        text_format(&text, needs_brackets ? "%s(%s)" : "%s%s", i ? " * " : "", factor.data);
        text_free(&factor);
    }
    return text.data;
}

/* The least size at which the limit is passed whatever the other unknowns are, or 0. So a size that
 * is divided by an unknown proves nothing. Unless `is_exact`, it may be larger. */
static Int128 breaking_size(const Work *work, const Quantity *quantity, bool is_exact)
{
    Int128 good = 0;
    Int128 bad = 1;
    for (; range_of_product(work, quantity, bad).least <= quantity->limit;
         good = bad, bad = number_min(bad * 32, INT32_MAX))
        if (bad == INT32_MAX)
            return 0;
    while (is_exact && bad - good > 1) {
        const Int128 middle = (good + bad) / 2;
        *(range_of_product(work, quantity, middle).least > quantity->limit ? &bad : &good) = middle;
    }
    return bad;
}

/* Why nothing can be said of a value that looks as if it might pass its limit; or NULL. */
static const char *what_may_cap(const Work *work, const Unknowns *unknowns, Range range)
{
    const char *sizes = NULL;
    for (int i = 0; i < unknowns->count; i++) {
        const Variable *variable = term_variable_of(work->evaluator->terms, unknowns->items[i]);
        if (variable->why && (variable->origin == ORIGIN_LOST || strstr(variable->why, "#if")))
            return intern_format("%s %s", variable->name,
                                 util_starts(variable->why, "has no value")
                                     ? "is set somewhere else"
                                     : variable->why);
        sizes = range_is_size(variable) ? variable->name : sizes;
    }
    return sizes ? intern_format("other unknown values may keep %s within the limit", sizes)
           : range.most < INT32_MAX / 1024
               ? intern_format("undecided branches may or may not give it a value of %s",
                               number_text(range.most).s)
               : NULL;
}

static void consider(const Work *work, Quantity quantity)
{
    const Range range = range_of_product(work, &quantity, ANY_SIZE);
    if (quantity.rule == RULE_ZERO_DIM ? range.least > 0 : range.most <= quantity.limit)
        return;
    Unknowns unknowns = {0};
    for (int i = 0; i < 3; i++)
        term_find_unknowns(work->evaluator, quantity.factors[i], &unknowns);
    const bool is_open = quantity.rule != RULE_ZERO_DIM && !range.has_cap &&
                         !(quantity.part.setting == SET_GRID && quantity.part.axis == 0 &&
                           quantity.limit > UINT16_MAX);
    const bool is_checked = quantity.part.setting == SET_SMEM && work->code->optin_is_checked;
    const Int128 size =
        is_open && !is_checked
            ? breaking_size(work, &quantity, work->plausible_only && unknowns.count > 1)
            : 0;
    Condition condition = {quantity.rule, quantity.part, .limit = quantity.limit,
                           .is_plausible = size > 0, .size = work->plausible_only ? size : 0};
    if (is_open && !size && !work->site->unfollowed)
        work->site->unfollowed = is_checked
                                     ? "the code checks its opt-in, which may refuse a size first"
                                     : what_may_cap(work, &unknowns, range);
    if ((work->plausible_only && !condition.is_plausible) || unknowns.count == 0 ||
        (unknowns.count == 1 ? !search(work, &quantity, unknowns.items[0], &condition)
                             : quantity.rule == RULE_ZERO_DIM))
        return;
    condition.name = quantity.name ? util_duplicate(quantity.name, SIZE_MAX) : NULL;
    condition.expression = write_product(work, &quantity);
    condition.reach =
        range.most < INT32_MAX / 1024 && quantity.rule != RULE_ZERO_DIM ? range.most : 0;
    APPEND(work->site->conditions, work->site->condition_count, condition);
}

/* One unknown axis has the tighter of its own limit and that on the block; several have both. */
static void consider_block(const Work *work, const Verdict *verdict)
{
    const Limits *limits = &verdict->gpu->limits;
    const LaunchSite *site = work->site;
    const Int128 most = verdict->max_block_threads;
    const RuleId rule = most == limits->max_threads_per_block    ? RULE_BLOCK_THREADS
                        : most == verdict->launch->kernel.bounds ? RULE_LAUNCH_BOUNDS
                                                                 : RULE_REGISTERS;
    Quantity threads = {rule, {SET_BLOCK, ALL_AXES}, .limit = most};
    int count = 0;
    int last = 0;
    for (int axis = 0; axis < 3; axis++) {
        if (!(site->unknown & PART_BIT(SET_BLOCK, axis)) && site->launch.config.block[axis] == 1)
            continue;
        threads.factors[count++] = work->code->block[axis];
        last = axis;
    }
    const bool axis_is_tighter = count == 1 && limits->max_block[last] <= most;
    const size_t first = site->condition_count;
    if (!axis_is_tighter)
        consider(work, threads);
    for (int axis = 0; axis < 3; axis++) {
        if (!(site->unknown & PART_BIT(SET_BLOCK, axis)) ||
            !(axis_is_tighter || limits->max_block[axis] < most))
            continue;
        const size_t own = site->condition_count;
        consider(work, (Quantity){RULE_BLOCK_LIMIT,
                                  {SET_BLOCK, axis},
                                  {work->code->block[axis]},
                                  .limit = limits->max_block[axis]});
        Condition *added =
            own > first && site->condition_count > own ? site->conditions + own : NULL;
        if (added && added[-1].name && added->name && added[-1].first_bad <= added->first_bad) {
            free(added->name);
            free(added->expression);
            work->site->condition_count--;
        }
    }
}

static void consider_shared(const Work *work, const Verdict *verdict)
{
    const CodeSite *code = work->code;
    const SharedMemory *shared = &verdict->shared;
    const bool may_opt_in =
        code->settings[SET_OPTIN] && !evaluator_knows(work->evaluator, code->settings[SET_OPTIN]);
    const Int128 limit = may_opt_in ? shared->with_optin : shared->in_force;
    consider(work, (Quantity){limit == shared->with_optin ? RULE_SMEM_LIMIT : RULE_SMEM_OPTIN,
                              {SET_SMEM, ALL_AXES},
                              {code->settings[SET_SMEM]},
                              .limit = limit});
}

void conditions_add(Evaluator *evaluator, const CodeSite *code, const Verdict *verdict,
                    bool plausible_only, LaunchSite *site)
{
    const Work work = {evaluator, code, site, plausible_only};
    evaluator_trust_assertions(evaluator, true);
    /* The axes that are likeliest to break come first. */
    for (int axis = 1; axis < 3; axis++)
        if (site->unknown & PART_BIT(SET_GRID, axis))
            consider(&work, (Quantity){RULE_GRID_LIMIT,
                                       {SET_GRID, axis},
                                       {code->grid[axis]},
                                       .limit = verdict->max_grid[axis]});
    if (site->unknown & PART_BITS(SET_BLOCK) && !verdict_has(verdict, RULE_BLOCK_THREADS) &&
        !verdict_has(verdict, RULE_BLOCK_LIMIT))
        consider_block(&work, verdict);
    if (site->unknown & PART_BITS(SET_SMEM))
        consider_shared(&work, verdict);
    if (site->unknown & PART_BIT(SET_GRID, 0) &&
        (!plausible_only || verdict->max_grid[0] <= UINT16_MAX))
        consider(&work, (Quantity){RULE_GRID_LIMIT,
                                   {SET_GRID, 0},
                                   {code->grid[0]},
                                   .limit = verdict->max_grid[0]});
    for (SettingId id = SET_GRID;
         id <= SET_BLOCK && !plausible_only && code->framework != FRAMEWORK_TRITON &&
         code->framework != FRAMEWORK_CUPY;
         id++)
        for (int axis = 0; axis < 3; axis++)
            if (site->unknown & PART_BIT(id, axis))
                consider(&work, (Quantity){RULE_ZERO_DIM,
                                           {id, axis},
                                           {code_launch_part(code, id, axis)},
                                           .limit = 1});
    evaluator_trust_assertions(evaluator, false);
}

/* A test such as x.empty() is a guard, though its value is not known. */
static bool asks_if_empty(Evaluator *evaluator, TermId path)
{
    const Term *term = &evaluator->terms->items[path];
    Unknowns unknowns = {0};
    if (term->kind == TERM_BINARY && strcmp(term->sign, "&&") == 0 &&
        term->depth < SOURCE_NESTING_LIMIT)
        return asks_if_empty(evaluator, term->operands[0]) ||
               asks_if_empty(evaluator, term->operands[1]);
    term_find_unknowns(evaluator, path, &unknowns);
    for (int i = 0; i < unknowns.count; i++)
        if (strcasestr(term_variable_of(evaluator->terms, unknowns.items[i])->name, "empty"))
            return true;
    return false;
}

void conditions_add_empty(Evaluator *evaluator, const CodeSite *code, LaunchSite *site)
{
    const Work work = {evaluator, code, .site = site};
    evaluator_trust_assertions(evaluator, true);
    for (int axis = 0;
         axis < 3 && code->framework != FRAMEWORK_TRITON && code->framework != FRAMEWORK_CUPY;
         axis++) {
        const Quantity quantity = {RULE_ZERO_DIM, {SET_GRID, axis}, {code->grid[axis]}, .limit = 1};
        if (!(site->unknown & PART_BIT(SET_GRID, axis)) ||
            range_of(evaluator, code->grid[axis], 0, 0).most != 0 ||
            range_of(evaluator, code->path, 0, 0).most == 0 || asks_if_empty(evaluator, code->path))
            continue;
        APPEND(site->conditions, site->condition_count,
               ((Condition){RULE_ZERO_DIM, quantity.part, write_product(&work, &quantity),
                            .limit = 1, .is_plausible = true}));
        break;
    }
    evaluator_trust_assertions(evaluator, false);
}
