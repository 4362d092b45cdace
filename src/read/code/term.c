/*
 * Builds the graph of expressions. Equal operations on the same operands are one term, which is how
 * a guard is matched with the value that it guards.
 */
#include "cuwhy/read/code/term.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/operation.h"

/* A deeper term keeps only its value, so that no walk over the graph recurses without bound. */
enum { DEPTH_LIMIT = 250, SEARCH_LIMIT = 2000 };

void terms_start(Terms *terms, const Names *names, int64_t since, const char *watched)
{
    *terms = (Terms){.names = names, .since = since, .watched = watched};
    APPEND(terms->items, terms->count, (Term){0});
}

void terms_free(Terms *terms)
{
    free(terms->items);
    free(terms->variables);
    free(terms->slots);
    string_list_free(&terms->axis_names);
}

const Name *terms_find_let(const Names *names, const char *name)
{
    return names_find(names, name, strlen(name));
}

bool terms_is_overridden(const Terms *terms, const char *name)
{
    const Name *let = terms_find_let(terms->names, name);
    return (let && let->serial > terms->since) ||
           (terms->watched && strcmp(terms->watched, name) == 0);
}

const Variable *term_variable_of(const Terms *terms, TermId term)
{
    return terms->items[term].kind == TERM_VARIABLE ? &terms->variables[terms->items[term].detail]
                                                    : NULL;
}

Number term_known(const Terms *terms, TermId term)
{
    const Term *item = &terms->items[term];
    return (Number){item->known, item->integer, item->integer, .real = item->real};
}

bool term_is_known(const Terms *terms, TermId term)
{
    return terms->items[term].known.kind != NUMBER_UNKNOWN;
}

bool term_is_true(const Terms *terms, TermId term)
{
    return term_is_known(terms, term) &&
           (terms->items[term].integer != 0 || terms->items[term].real != 0);
}

bool term_is_false(const Terms *terms, TermId term)
{
    return term_is_known(terms, term) && !term_is_true(terms, term);
}

TermId term_core(const Terms *terms, TermId term)
{
    for (;;) {
        const Term *item = &terms->items[term];
        const Variable *variable = term_variable_of(terms, term);
        if (item->kind == TERM_CHOICE && term_is_known(terms, item->operands[0]))
            term = item->operands[term_is_true(terms, item->operands[0]) ? 1 : 2];
        else if (item->kind == TERM_VIA || item->kind == TERM_CONVERT ||
                 (variable && item->operands[0] && !variable->is_overridden))
            term = item->operands[0];
        else
            return term;
    }
}

static uint32_t mix(uint32_t hash, uint64_t value)
{
    return (uint32_t)(((value ^ value >> 32 ^ (uint64_t)hash << 7 ^ hash) *
                           UINT64_C(0x9e3779b97f4a7c15) +
                       1) >>
                      29);
}

static uint32_t hash_operation(const Term *term)
{
    const uint32_t signs =
        (uint32_t)((unsigned char)term->sign[0] << 8 | (unsigned char)term->sign[1]);
    return mix(mix(term->kind * 65536 + signs, (uint64_t)term->detail),
               (uint64_t)term->type.bits * 8 + term->type.kind + (term->type.is_unsigned ? 4 : 0));
}

static uint32_t hash_value(const Term *term)
{
    uint64_t bits;
    memcpy(&bits, &term->real, sizeof bits);
    return mix(mix(term->known.kind, (uint64_t)term->integer), bits);
}

static bool are_equal(const Term *a, const Term *b)
{
    return a->kind == b->kind && a->detail == b->detail &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0 &&
           strcmp(a->sign, b->sign) == 0 && a->type.kind == b->type.kind &&
           a->type.bits == b->type.bits && a->type.is_unsigned == b->type.is_unsigned &&
           (a->kind != TERM_CONSTANT || (a->integer == b->integer && a->real == b->real));
}

static TermId *slot_of(const Terms *terms, const Term *term)
{
    uint32_t hash = mix(hash_operation(term), term->kind == TERM_CONSTANT ? hash_value(term) : 0);
    for (int i = 0; i < TERM_OPERANDS; i++)
        hash = mix(hash, (uint64_t)term->operands[i]);
    for (;; hash++) {
        TermId *slot = &terms->slots[hash & (terms->slot_count - 1)];
        if (*slot == 0 || are_equal(&terms->items[*slot], term))
            return slot;
    }
}

static void make_room(Terms *terms)
{
    if (terms->shared_count * 2 < terms->slot_count)
        return;
    free(terms->slots);
    terms->slot_count = terms->slot_count ? terms->slot_count * 4 : 256;
    terms->slots = util_zeroed(terms->slot_count, sizeof *terms->slots);
    for (size_t i = 1; i < terms->count; i++)
        if (terms->items[i].kind != TERM_VARIABLE)
            *slot_of(terms, &terms->items[i]) = (TermId)i;
}

static void set_known(Term *term, Number number)
{
    term->known = number.type;
    term->integer = number.value;
    term->real = number.real;
}

static bool gives_real(const Terms *terms, const Term *term)
{
    const Term *first = &terms->items[term->operands[term->kind == TERM_CHOICE]];
    const Term *second = &terms->items[term->operands[1 + (term->kind == TERM_CHOICE)]];
    if (term->type.kind != NUMBER_UNKNOWN)
        return term->type.kind == NUMBER_REAL;
    if (term->kind == TERM_CALL && term->detail >= BUILTIN_CEIL && term->detail <= BUILTIN_LOG2)
        return true;
    return first->is_real || second->is_real;
}

/* Fills in all that follows from the operands. */
static void derive(const Terms *terms, Term *term)
{
    Number operands[3];
    term->shape = hash_operation(term);
    term->is_plain = true;
    for (int i = 0; i < TERM_OPERANDS; i++) {
        const Term *operand = &terms->items[term->operands[i]];
        term->depth = operand->depth < term->depth ? term->depth : (uint16_t)(operand->depth + 1);
        term->has_parameter |= operand->has_parameter;
        term->has_override |= operand->has_override;
        term->is_plain &= operand->is_plain || !term->operands[i] ||
                          (term->kind == TERM_VARIABLE && i > 0) ||
                          (term->kind == TERM_VIA && i > 0);
        term->shape = mix(term->shape, operand->shape);
        if (i < 3)
            operands[i] = term_known(terms, term->operands[i]);
    }
    const Term *first = &terms->items[term->operands[0]];
    if (term->kind == TERM_TUPLE)
        term->count = (uint8_t)term->detail;
    else if (term->kind == TERM_CHOICE)
        term->count = (uint8_t)number_max(terms->items[term->operands[1]].count,
                                          terms->items[term->operands[2]].count);
    else if (term->kind == TERM_VIA || term->kind == TERM_VARIABLE)
        term->count = first->count;
    term->is_real = gives_real(terms, term);
    if (term->kind != TERM_CONSTANT) {
        const Number value =
            term->kind == TERM_VARIABLE ? operands[0] : operation_apply(term, operands);
        set_known(term, value);
        term->is_plain &= value.exact == value.value && !value.is_sum && !value.divisor;
    }
    term->is_plain &= term->known.kind != NUMBER_UNKNOWN;
    if (term->known.kind != NUMBER_UNKNOWN && term->kind != TERM_COMMA)
        term->shape = hash_value(term);
    else if (term->kind == TERM_VIA || term->kind == TERM_VARIABLE || term->kind == TERM_CONVERT)
        term->shape = first->shape;
}

static bool is_division(const Term *term)
{
    return term->kind == TERM_BINARY && term->sign[0] == '/';
}

/* After n % t, or n / t * t, the code most likely deals with what n / t leaves over. */
static void note_remainder(Terms *terms, const Term *term)
{
    for (int side = 0; side < 2 && strcmp(term->sign, "*") == 0; side++) {
        Term *quotient = &terms->items[term_core(terms, term->operands[side])];
        if (is_division(quotient) &&
            terms->items[quotient->operands[1]].shape == terms->items[term->operands[!side]].shape)
            quotient->remainder_is_used = true;
    }
    for (int floors = 0; floors < 2 && strcmp(term->sign, "%") == 0; floors++) {
        const TermId quotient =
            term_binary(terms, floors ? "//" : "/", term->operands[0], term->operands[1]);
        terms->items[quotient].remainder_is_used = true;
    }
}

TermId term_make(Terms *terms, Term term)
{
    Term made = {term.integer, term.real, term.known, term.type, term.kind, .detail = term.detail};
    memcpy(made.sign, term.sign, sizeof made.sign);
    memcpy(made.operands, term.operands, sizeof made.operands);
    make_room(terms);
    TermId *slot = slot_of(terms, &made);
    if (*slot)
        return *slot;
    derive(terms, &made);
    if (made.depth > DEPTH_LIMIT && made.kind != TERM_TUPLE)
        return made.known.kind == NUMBER_UNKNOWN
                   ? term_unknown(terms)
                   : term_constant(terms, (Number){made.known, made.integer, made.integer,
                                                   .real = made.real});
    const TermId id = *slot = (TermId)terms->count;
    terms->shared_count++;
    APPEND(terms->items, terms->count, made);
    if (made.kind == TERM_BINARY)
        note_remainder(terms, &made);
    return id;
}

TermId term_constant(Terms *terms, Number number)
{
    Term term = {.kind = TERM_CONSTANT, .type = number.type};
    set_known(&term, number);
    return term_make(terms, term);
}

TermId term_integer(Terms *terms, Int128 value, Type type)
{
    return term_constant(terms, value_integer(value, type));
}

/* In `n *= 2`, a let is about the n on the right. */
static bool has_overridden(const Terms *terms, TermId term, const char *name, int *steps)
{
    const Variable *variable = term_variable_of(terms, term);
    if (!terms->items[term].has_override || ++*steps > SEARCH_LIMIT)
        return false;
    bool found = variable && variable->is_overridden && strcmp(variable->name, name) == 0;
    for (int i = 0; i < (variable ? 1 : TERM_OPERANDS) && !found; i++)
        found = has_overridden(terms, terms->items[term].operands[i], name, steps);
    return found;
}

static TermId add_variable(Terms *terms, Variable variable, TermId value, TermId whole)
{
    Term term = {
        .kind = TERM_VARIABLE, .detail = (int)terms->variable_count, .operands = {value, whole}};
    if (terms->items[whole].depth >= DEPTH_LIMIT)
        term.operands[1] = 0;
    if (terms->items[value].depth >= DEPTH_LIMIT) {
        variable.is_dim3 |= terms->items[value].count > 0;
        term.operands[0] =
            term_is_known(terms, value) ? term_constant(terms, term_known(terms, value)) : 0;
    }
    derive(terms, &term);
    const Variable *inner = term_variable_of(terms, term_core(terms, term.operands[0]));
    if (!variable.why && !variable.is_label &&
        (!term.operands[0] || (inner && inner->is_label && !inner->name[0]))) {
        variable.why = "is computed in too many steps";
        variable.origin = ORIGIN_LOST;
    }
    term.count = variable.is_dim3 ? 3 : term.count;
    term.is_real |= variable.type.kind == NUMBER_REAL;
    term.has_parameter |= variable.is_parameter;
    const bool takes_let = !variable.is_label && term.count == 0;
    const bool has_let = takes_let && terms_find_let(terms->names, variable.name);
    variable.is_overridden =
        takes_let &&
        ((has_let && variable.is_standard) || terms_is_overridden(terms, variable.name)) &&
        !has_overridden(terms, term.operands[0], variable.name, &(int){0});
    term.has_override |= variable.is_overridden;
    if (variable.is_overridden) {
        set_known(&term, (Number){0});
        term.is_plain = false;
    }
    for (const char *at = variable.name;
         *at && (variable.is_overridden || (has_let && term.known.kind == NUMBER_UNKNOWN)); at++)
        term.shape = mix(term.shape, (unsigned char)*at);
    memset(variable.axes, 0, sizeof variable.axes);
    APPEND(terms->variables, terms->variable_count, variable);
    APPEND(terms->items, terms->count, term);
    return (TermId)terms->count - 1;
}

TermId term_variable(Terms *terms, Variable variable, TermId value)
{
    return add_variable(terms, variable, value, 0);
}

TermId term_unknown(Terms *terms)
{
    return term_variable(terms, (Variable){"", .origin = ORIGIN_LOST, .is_label = true}, 0);
}

TermId term_unary(Terms *terms, char sign, TermId operand)
{
    return term_make(terms, (Term){.kind = TERM_UNARY, .sign = {sign}, .operands = {operand}});
}

TermId term_binary(Terms *terms, const char *sign, TermId left, TermId right)
{
    return term_make(
        terms, (Term){.kind = TERM_BINARY, .sign = {sign[0], sign[1]}, .operands = {left, right}});
}

TermId term_call(Terms *terms, Builtin builtin, TermId first, TermId second)
{
    return term_make(
        terms, (Term){.kind = TERM_CALL, .detail = (int)builtin, .operands = {first, second}});
}

TermId term_convert(Terms *terms, TermId term, Type type)
{
    if (type.kind == NUMBER_UNKNOWN || terms->items[term].count > 0)
        return term;
    return term_make(terms, (Term){.kind = TERM_CONVERT, .type = type, .operands = {term}});
}

TermId term_choice(Terms *terms, TermId condition, TermId yes, TermId no)
{
    if (yes == no || term_is_known(terms, condition))
        return term_is_true(terms, condition) ? yes : no;
    return term_make(terms, (Term){.kind = TERM_CHOICE, .operands = {condition, yes, no}});
}

TermId term_between(Terms *terms, Int128 least, Int128 most)
{
    const TermId low = term_integer(terms, least, TYPE_OF_LONG);
    const TermId high = term_integer(terms, most, TYPE_OF_LONG);
    return term_make(terms, (Term){.kind = TERM_BETWEEN, .operands = {low, high}});
}

TermId term_tuple(Terms *terms, const TermId *items, int count)
{
    Term term = {.kind = TERM_TUPLE, .detail = count};
    memcpy(term.operands, items, (size_t)count * sizeof *items);
    return terms->items[items[0]].depth > DEPTH_LIMIT && terms->items[items[0]].count
               ? term_unknown(terms)
               : term_make(terms, term);
}

TermId term_and(Terms *terms, TermId left, TermId right)
{
    if (term_is_false(terms, left) || term_is_true(terms, right))
        return left;
    if (term_is_known(terms, left) || term_is_known(terms, right))
        return right;
    /* A long chain forgets its start, and keeps its newest condition. */
    return term_binary(terms, "&&",
                       terms->items[left].depth >= DEPTH_LIMIT ? term_unknown(terms) : left, right);
}

TermId term_or(Terms *terms, TermId left, TermId right)
{
    if (term_is_true(terms, left) || term_is_false(terms, right) || left == right)
        return left;
    return term_is_known(terms, left) || term_is_known(terms, right)
               ? right
               : term_binary(terms, "||", left, right);
}

static TermId variable_axis(Terms *terms, TermId whole, int axis)
{
    const Term term = terms->items[whole];
    const Variable variable = terms->variables[term.detail];
    if (variable.axes[axis])
        return variable.axes[axis];
    const TermId value = term.operands[0] ? term_axis(terms, term.operands[0], axis) : 0;
    string_list_add(&terms->axis_names, "%s.%c", variable.name, 'x' + axis);
    const Variable part = {terms->axis_names.items[terms->axis_names.count - 1],
                           !value || terms->items[value].kind == TERM_CHOICE ? variable.why : NULL,
                           .file = variable.file,
                           .line = variable.line,
                           .type = variable.type,
                           .origin = variable.origin,
                           .axis = axis,
                           .is_label = variable.is_label};
    const TermId made = add_variable(terms, part, value, whole);
    return terms->variables[term.detail].axes[axis] = made;
}

TermId term_axis(Terms *terms, TermId term, int axis)
{
    const Term whole = terms->items[term];
    if (axis > 0 && axis >= whole.count)
        return term_integer(terms, 1, TYPE_OF_DIM);
    if (whole.count == 0)
        return term;
    if (whole.kind == TERM_TUPLE)
        return whole.operands[axis];
    if (whole.kind == TERM_VARIABLE && axis < 3)
        return variable_axis(terms, term, axis);
    if (whole.kind != TERM_CHOICE)
        return term_axis(terms, whole.operands[0], axis);
    const TermId yes = term_axis(terms, whole.operands[1], axis);
    const TermId no = term_axis(terms, whole.operands[2], axis);
    return term_core(terms, yes) == term_core(terms, no) && !term_is_known(terms, no)
               ? no
               : term_choice(terms, whole.operands[0], yes, no);
}

bool excerpt_has(Excerpt excerpt, const char *text)
{
    return excerpt.length > 0 && memmem(excerpt.text, excerpt.length, text, strlen(text));
}
