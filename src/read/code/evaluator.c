/* Computes terms, and remembers each result until an assumption changes. */
#include "cuwhy/read/code/evaluator.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/operation.h"
#include "cuwhy/read/code/properties.h"

static bool find_let(const Evaluator *evaluator, const Variable *variable, Int128 *value)
{
    if (variable->is_label)
        return false;
    if (evaluator->assumed && strcmp(evaluator->assumed, variable->name) == 0) {
        *value = evaluator->assumed_value;
        return true;
    }
    const Name *let = terms_find_let(evaluator->names, variable->name);
    *value = let ? let->value : 0;
    return let != NULL;
}

bool evaluator_uses_let(Evaluator *evaluator, TermId term)
{
    const Variable *variable = term_variable_of(evaluator->terms, term);
    Int128 value;
    return variable && evaluator->terms->items[term].count == 0 &&
           find_let(evaluator, variable, &value) &&
           (variable->is_overridden ||
            !evaluator_knows(evaluator, evaluator->terms->items[term].operands[0]));
}

static Number variable_value(Evaluator *evaluator, const Term *term)
{
    const Variable *variable = &evaluator->terms->variables[term->detail];
    const Number own = evaluator_value(evaluator, term->operands[0]);
    Int128 value;
    if ((value_is_known(own) && !variable->is_overridden) || term->count > 0 ||
        !find_let(evaluator, variable, &value))
        return own;
    const Type type = value >= INT32_MIN && value <= INT32_MAX ? TYPE_OF_INT
                      : value > INT64_MAX                      ? TYPE_OF_SIZE
                                                               : TYPE_OF_LONG;
    return value_convert(value_integer(value, type), variable->type);
}

static Number compute(Evaluator *evaluator, const Term *term)
{
    if (term->kind == TERM_VARIABLE)
        return variable_value(evaluator, term);
    if (term->kind == TERM_DEVICE) {
        const int64_t value =
            evaluator->gpu ? property_value(term->detail, evaluator->gpu) : UNKNOWN;
        return value == UNKNOWN ? (Number){0} : value_integer(value, term->type);
    }
    if (term->kind == TERM_ASSERTED)
        return evaluator->trusts_assertions ? evaluator_value(evaluator, term->operands[0])
                                            : value_integer(1, TYPE_OF_INT);
    if (term->kind == TERM_VIA || term->kind == TERM_COMMA)
        return evaluator_value(evaluator, term->operands[0]);
    const Number operands[3] = {evaluator_value(evaluator, term->operands[0]),
                                evaluator_value(evaluator, term->operands[1]),
                                evaluator_value(evaluator, term->operands[2])};
    return operation_apply(term, operands);
}

Number evaluator_value(Evaluator *evaluator, TermId term)
{
    const Terms *terms = evaluator->terms;
    if (term == 0 || terms->items[term].is_plain)
        return term_known(terms, term);
    if ((size_t)term >= evaluator->slot_count) {
        free(evaluator->slots);
        evaluator->slot_count = terms->count * 2;
        evaluator->slots = util_zeroed(evaluator->slot_count, sizeof *evaluator->slots);
    }
    const size_t slot = evaluator->slots[term];
    if (slot < evaluator->result_count && evaluator->results[slot].term == term)
        return evaluator->results[slot].value;
    const Number value = compute(evaluator, &terms->items[term]);
    if (evaluator->result_count == evaluator->result_room) {
        evaluator->result_room = evaluator->result_room * 2 + 64;
        evaluator->results =
            util_resize(evaluator->results, evaluator->result_room * sizeof *evaluator->results);
    }
    evaluator->slots[term] = (uint32_t)evaluator->result_count;
    evaluator->results[evaluator->result_count++] = (struct Evaluated){term, value};
    return value;
}

bool evaluator_knows(Evaluator *evaluator, TermId term)
{
    return term_is_known(evaluator->terms, term) ||
           value_is_known(evaluator_value(evaluator, term));
}

bool evaluator_is_false(Evaluator *evaluator, TermId term)
{
    const Number value = evaluator_value(evaluator, term);
    return value_is_known(value) && value_as_real(value) == 0;
}

void evaluator_assume(Evaluator *evaluator, const char *name, Int128 value)
{
    evaluator->assumed = name;
    evaluator->assumed_value = value;
    evaluator->result_count = 0;
}

void evaluator_trust_assertions(Evaluator *evaluator, bool trusts)
{
    evaluator->trusts_assertions = trusts;
    evaluator_assume(evaluator, NULL, 0);
}

void evaluator_free(Evaluator *evaluator)
{
    free(evaluator->slots);
    free(evaluator->results);
}
