/*
 * Keeps the functions of a text. Each is read once, with its parameters unknown; a call then puts
 * its arguments in their place.
 */
#include "cuwhy/read/code/functions.h"

#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/flow.h"
#include "cuwhy/read/code/namespaces.h"

enum { SEARCH_LIMIT = 64 };

static void merge(Function *known, Function *later)
{
    for (int i = 0; i < later->parameter_count; i++)
        if (!later->parameters[i].fallback && !known->is_defined)
            later->parameters[i].fallback = known->parameters[i].fallback;
    if (!later->is_defined && (known->is_defined || known->bounds || known->cluster)) {
        free(later->parameters);
        return;
    }
    later->bounds = later->bounds ? later->bounds : known->bounds;
    later->cluster = later->cluster ? later->cluster : known->cluster;
    later->earlier = known->earlier;
    free(known->parameters);
    *known = *later;
}

int function_declare(Parser *parser, size_t name, int space, Function function)
{
    const int bare = parser_token(parser, name)->symbol;
    function.symbol = namespace_member(parser, space, bare);
    function.token = name;

    function.earlier = parser->symbols[function.symbol].function;
    parser->symbols[bare].is_function = true;
    parser->symbols[bare].mentions--;
    if (function.is_kernel && function.is_defined && !parser->found->first_kernel &&
        parser_token(parser, name)->file == 0)
        parser->found->first_kernel = parser->symbols[bare].name;
    int searched = 0;
    for (int i = function.earlier; i && function.signature && searched++ < SEARCH_LIMIT;
         i = parser->functions[i].earlier) {
        Function *known = &parser->functions[i];
        if (known->signature == function.signature &&
            known->parameter_count == function.parameter_count &&
            !(known->is_defined && function.is_defined)) {
            merge(known, &function);
            return i;
        }
    }
    APPEND(parser->functions, parser->function_count, function);
    return parser->symbols[function.symbol].function = (int)parser->function_count - 1;
}

static bool can_take(const Parameter *parameter, const Argument *argument)
{
    const DeclaredType *type = &parameter->type;
    if (argument->stars < 0 || !type->name || !argument->type || !type->size)
        return true;
    return type->stars == argument->stars && (type->stars == 0 || type->name == argument->type);
}

static bool fits(const Parser *parser, const Function *function, const Reference *reference,
                 ArgumentList arguments)
{
    const int count = function->parameter_count - function->template_count;
    const Parameter *parameters =
        count > 0 ? function->parameters + function->template_count : function->parameters;
    if (function->is_variadic)
        return true;
    if (reference->template_arguments.count > function->template_count)
        return false;
    if (arguments.count < 0)
        return true;
    bool fitting = arguments.count == count ||
                   (arguments.count < count && parameters[arguments.count].fallback);
    for (int i = 0; i < arguments.count && fitting; i++)
        fitting = can_take(&parameters[i], &parser->arguments[arguments.first + i]);
    return fitting;
}

/* A lambda or a nested function is known only in the function around it. */
static bool is_visible(const Parser *parser, const Function *function, const Reference *reference)
{
    const Function *parent = &parser->functions[function->parent];
    return !function->parent ||
           (reference->token > function->token && reference->token < parent->end);
}

Overloads function_find(Parser *parser, const Reference *reference, ArgumentList arguments)
{
    const int symbol = reference->is_indirect ? 0
                                              : namespace_find(parser, reference->lookup,
                                                               reference->symbol, WANT_FUNCTION);
    const int newest = symbol > 0 ? parser->symbols[symbol].function : 0;
    Overloads found = {0};
    int searched = 0;
    for (int i = newest; i; i = parser->functions[i].earlier) {
        const Function *function = &parser->functions[i];
        if (++searched > SEARCH_LIMIT || found.count == OVERLOAD_LIMIT)
            return (Overloads){0};
        if (!is_visible(parser, function, reference))
            continue;
        /* In Python, a later definition replaces an earlier one. */
        if (parser->language != LANGUAGE_C && found.count > 0 &&
            (parser->functions[found.items[0]].token < reference->token))
            break;
        found.count = parser->language != LANGUAGE_C ? 0 : found.count;
        /* A fragment may have left arguments out, so a function with no rival always fits. */
        if (parser->language != LANGUAGE_C ||
            (i == newest && !function->earlier && function->is_kernel) ||
            fits(parser, function, reference, arguments))
            found.items[found.count++] = i;
    }
    return found;
}

static const Argument *argument_for(const Parser *parser, const Function *function, int index,
                                    const Reference *reference, ArgumentList arguments)
{
    const bool is_template = index < function->template_count;
    const ArgumentList list = is_template ? reference->template_arguments : arguments;
    const int position = is_template ? index : index - function->template_count;
    for (int i = 0; i < list.count; i++) {
        const Argument *argument = &parser->arguments[list.first + i];
        if (argument->keyword ? argument->keyword == function->parameters[index].symbol
                              : i == position)
            return argument;
    }
    return NULL;
}

/* The size of a template's type, from an argument that points to it. */
static TermId deduce(const Parser *parser, const Function *function, const Parameter *type,
                     ArgumentList arguments)
{
    for (int i = 0; i < arguments.count && function->template_count + i < function->parameter_count;
         i++) {
        const DeclaredType *declared = &function->parameters[function->template_count + i].type;
        const Argument *argument = &parser->arguments[arguments.first + i];
        if (declared->size == type->variable && declared->stars == 1 && argument->stars == 1)
            return argument->size;
    }
    return 0;
}

void function_bind(Parser *parser, int index, const Reference *reference, ArgumentList arguments,
                   Place place, Substitution *substitution)
{
    Terms *terms = parser->terms;
    const Function *function = &parser->functions[index];
    substitution->terms = terms;
    substitution->count = 0;
    for (int i = 0; i < function->parameter_count; i++) {
        const Parameter *parameter = &function->parameters[i];
        const Argument *argument = argument_for(parser, function, i, reference, arguments);
        /* A type that is left out may be deduced, whatever its default. */
        const bool has_default =
            !parameter->is_type && (i < function->template_count || arguments.count >= 0);
        TermId value = argument      ? argument->value
                       : has_default ? substitution_apply(substitution, parameter->fallback)
                                     : 0;
        value = !argument && parameter->is_type ? deduce(parser, function, parameter, arguments)
                                                : value;
        if (!value || !parameter->variable)
            continue;
        Variable variable = *term_variable_of(terms, parameter->variable);
        const Variable *inner = term_variable_of(terms, value);
        const bool is_opaque =
            inner && !terms->items[value].operands[0] && strpbrk(inner->name, "([");
        if (variable.is_dim3 && terms->items[value].count == 0 && !term_is_known(terms, value) &&
            (!inner || inner->type.kind == NUMBER_UNKNOWN))
            continue;
        variable.why = is_opaque ? variable.why : NULL;
        variable.is_parameter = false;
        variable.source = argument ? argument->source : (Excerpt){"", 0};
        variable.file = place.file;
        variable.line = place.line;
        if (variable.is_dim3 && terms->items[value].count == 0)
            value = term_tuple(
                terms, (TermId[]){value, parser_integer(parser, 1), parser_integer(parser, 1)}, 3);
        /* A type of the program's own is taken to be wide enough. */
        const bool is_own = parser->language == LANGUAGE_C &&
                            parameter->type.number.kind == NUMBER_UNKNOWN &&
                            !terms->items[value].is_real;
        value = term_convert(terms, value, is_own ? TYPE_OF_LONG : parameter->type.number);
        substitution_add(substitution, parameter->variable, term_variable(terms, variable, value));
    }
}

/* A term of the function, with the arguments of a call in place of its parameters. */
static TermId with_arguments(Parser *parser, int function, TermId term, const Reference *reference,
                             ArgumentList arguments, Place place)
{
    Substitution substitution;
    function_bind(parser, function, reference, arguments, place, &substitution);
    const TermId applied = substitution_apply(&substitution, term);
    parser->work_left -= 20 * (int64_t)substitution.count;
    return applied;
}

TermId function_result(Parser *parser, const Reference *reference, ArgumentList arguments,
                       Place place)
{
    const Overloads found = function_find(parser, reference, arguments);
    const Function *function = &parser->functions[found.items[0]];
    if (found.count != 1 || !function->result || !function->is_followed || arguments.count < 0)
        return 0;
    return with_arguments(parser, found.items[0], function->result, reference, arguments, place);
}

void function_record_call(Parser *parser, const Reference *reference, ArgumentList arguments,
                          Place place)
{
    const CallRecord call = {
        *reference, arguments, parser->path, place, parser->frame ? parser->frame->function : 0, 0};
    APPEND(parser->calls, parser->call_count, call);
    /* What a function asserts of its arguments holds after it. */
    const Overloads found = function_find(parser, reference, arguments);
    const Function *function = &parser->functions[found.items[0]];
    if (found.count == 1 && function->is_followed && !function->parent && arguments.count >= 0 &&
        parser->terms->items[function->passes].has_parameter) {
        const TermId passes =
            with_arguments(parser, found.items[0], function->passes, reference, arguments, place);
        if (!term_is_false(parser->terms, passes))
            flow_assert(parser, passes);
    }
}
