/* Reads the functions, kernels and lambdas of C and C++: their parameters, and then their bodies.
 */
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/flow.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/namespaces.h"
#include "cuwhy/read/code/scope.h"
#include "cuwhy/read/code/sites.h"

#define NO_NAMES                                                                                   \
    " __launch_bounds__ __cluster_dims__ __maxnreg__ __attribute__ __declspec __align__ alignas "  \
    "decltype noexcept throw requires "

size_t c_function_bracket(Parser *parser, size_t at, size_t end)
{
    size_t bracket = 0;
    while (at < end && !parser->failed && !(bracket && parser_is_one_of(parser, at, " : -> = "))) {
        const size_t angles = parser_skip_angles(parser, at);
        if (parser_is(parser, at, "(") && parser_token(parser, at)->partner &&
            !parser_is_one_of(parser, at - 1, NO_NAMES))
            bracket = at;
        at = angles ? angles : parser_skip(parser, at);
    }
    return bracket;
}

static void declare_type_parameter(Parser *parser, size_t name, Parameter *parameter)
{
    char text[NAME_LENGTH];
    util_format(text, sizeof text, "sizeof(%.200s)", parser_symbol_at(parser, name)->name);
    const int symbol = parser_symbol(parser, text, strlen(text));
    const Variable size = {parser->symbols[symbol].name,
                           "depends on a template's argument",
                           .line = parser_token(parser, name)->line,
                           .type = TYPE_OF_SIZE,
                           .origin = ORIGIN_BUILD,
                           .is_parameter = true};
    parameter->variable = term_variable(parser->terms, size, 0);
    const int binding = scope_declare(parser, name, (DeclaredType){.size = parameter->variable},
                                      "is a type", ORIGIN_BUILD);
    parser->bindings[binding].is_type = true;
}

static Parameter declare_parameter(Parser *parser, size_t at, size_t end, bool of_template,
                                   uint32_t *signature)
{
    const size_t equals = parser_find(parser, at, end, " = ");
    Parameter parameter = {.is_type = of_template &&
                                      parser_is_one_of(parser, at, " typename class template ") &&
                                      !parser_is(parser, at + 2, "::")};
    size_t name = parameter.is_type ? equals - 1 : at;
    if (!parameter.is_type && c_type_read(parser, &name, true, &parameter.type))
        c_type_read_stars(parser, &name, &parameter.type);
    name += parser_is(parser, name, "(") && parser_is(parser, name + 1, "*") ? 2 : 0;
    while (name + 1 < equals && parser_is_name(parser, name + 1))
        name++;
    const bool is_named = name > at && name < equals && parser_is_name(parser, name);
    for (size_t i = at; i < equals && !parser->failed; i++)
        if (!(is_named && i == name) &&
            !parser_is_one_of(parser, i, " const __restrict__ __restrict class typename "))
            *signature = *signature * 31 + (uint32_t)parser_token(parser, i)->symbol;
    if (equals < end && !parameter.is_type)
        parameter.fallback = eval_range(parser, equals + 1, end);
    if (is_named && parameter.is_type)
        declare_type_parameter(parser, name, &parameter);
    if (!is_named || parameter.is_type)
        return parameter;
    if (parser_is_one_of(parser, name + 1, " [ ) ") && name + 1 < equals)
        parameter.type = (DeclaredType){.size = parameter.type.size,
                                        .name = parameter.type.name,
                                        .stars = parameter.type.stars + 1};
    parameter.type.is_const |= of_template;
    const ValueOrigin origin = parameter.type.is_dim3                  ? ORIGIN_OPAQUE
                               : of_template || parameter.type.is_auto ? ORIGIN_BUILD
                                                                       : ORIGIN_DATA;
    const int binding = scope_declare(parser, name, parameter.type, "is a parameter", origin);
    const Variable variable = {parser->bindings[binding].name,
                               "is a parameter",
                               .file = parser_token(parser, name)->file,
                               .line = parser_token(parser, name)->line,
                               .type = parameter.type.number,
                               .origin = origin,
                               .is_dim3 = parameter.type.is_dim3,
                               .is_parameter = true};
    if (parameter.type.stars == 0 || parser->source->wants_arguments)
        parameter.variable = parser->bindings[binding].now.value =
            term_variable(parser->terms, variable, 0);
    return parameter;
}

static void declare_parameters(Parser *parser, TokenRange list, bool of_template,
                               Function *function)
{
    if (list.end == list.at + 1 && parser_is(parser, list.at, "void"))
        return;
    for (size_t at = list.at, comma; at < list.end && !parser->failed; at = comma + 1) {
        uint32_t unused = 0;
        comma = parser_find_comma(parser, at, list.end);
        const Parameter parameter = declare_parameter(parser, at, comma, of_template,
                                                      function ? &function->signature : &unused);
        if (!function)
            continue;
        function->is_variadic |= parser_find(parser, at, comma, " ... ") < comma;
        function->parameters =
            util_grow(function->parameters, (size_t)function->parameter_count, sizeof parameter);
        function->parameters[function->parameter_count++] = parameter;
        function->template_count += of_template;
    }
}

void c_template_declare(Parser *parser, Function *function)
{
    const TokenRange header = parser->template_header;
    parser->template_header = (TokenRange){0, 0};
    declare_parameters(parser, header, true, function);
}

static void read_kernel_head(Parser *parser, size_t at, size_t end, Function *function)
{
    for (; at < end && !parser->failed; at = parser_skip(parser, at)) {
        const size_t close = parser_skip(parser, at + 1) - 1;
        function->is_kernel |= parser_is(parser, at, "__global__");
        if (parser_is(parser, at, "__launch_bounds__")) {
            const TokenRange first = parser_argument(parser, at + 1, 0);
            function->bounds =
                site_label(parser, SET_BOUNDS, eval_range(parser, first.at, first.end), first);
        } else if (parser_is(parser, at, "__cluster_dims__") && close > at + 2) {
            function->cluster = site_label(parser, SET_CLUSTER, eval_dim3(parser, at + 1),
                                           (TokenRange){at + 2, close});
        } else if (parser_is_name(parser, at) &&
                   strstr(parser_symbol_at(parser, at)->name, "LAUNCH_BOUNDS")) {
            function->has_hidden_bounds = true;
        }
    }
}

/* A loop that steps by a variable, or over a range, may cover more than one element per thread. */
static bool may_stride(Parser *parser, size_t open)
{
    const size_t close = parser_skip(parser, open) - 1;
    const size_t step = parser_find(parser, open + 1, close, " += : ");
    return step < close && parser_token(parser, step + 1)->kind != TOKEN_NUMBER;
}

/* Returns whether the body has anything to read. */
static bool survey_device_code(Parser *parser, TokenRange body, Function *function)
{
    bool has_launch = false;
    bool has_static = false;
    bool has_loop = false;
    bool has_remainder = false;
    for (size_t at = body.at; at < body.end && !parser->failed; at++) {
        const Symbol *symbol = parser_symbol_at(parser, at);
        has_launch |= parser_is(parser, at, "<<<");
        has_remainder |= parser_is(parser, at, "%");
        if (!parser_is_name(parser, at))
            continue;
        has_static |= parser_is(parser, at, "__shared__") && !parser_is(parser, at - 1, "extern");
        has_loop |= parser_is_one_of(parser, at, " for while ");
        function->static_is_partial |=
            symbol->has_static_smem || parser_is_one_of(parser, at, " cub cutlass ");
        function->strides |= symbol->strides ||
                             parser_is_one_of(parser, at, " gridDim this_grid grid_group while ") ||
                             (parser_is(parser, at, "for") && may_stride(parser, at + 1)) ||
                             (parser_is(parser, at + 1, "(") && strstr(symbol->name, "LOOP"));
    }
    function->strides |= has_loop && has_remainder;
    function->static_is_partial |= has_static && !function->is_kernel;
    return has_launch || (has_static && function->is_kernel);
}

static void convert_result(Parser *parser, int index, size_t at)
{
    Terms *terms = parser->terms;
    TermId *result = &parser->functions[index].result;
    DeclaredType type;
    if (!*result || !c_type_read(parser, &at, false, &type) ||
        (c_type_read_stars(parser, &at, &type), type.stars > 0))
        *result = terms->items[*result].is_real || terms->items[*result].count ? 0 : *result;
    else if (type.is_dim3 && terms->items[*result].count == 0)
        *result =
            term_is_known(terms, *result)
                ? term_tuple(
                      terms,
                      (TermId[]){*result, parser_integer(parser, 1), parser_integer(parser, 1)}, 3)
                : 0;
    else if (type.number.kind != NUMBER_UNKNOWN && terms->items[*result].count > 0)
        *result = 0;
    else
        *result = term_convert(terms, *result, type.number);
}

/* The last name before the bracket; its qualifier starts at `*first`. */
static size_t find_name(Parser *parser, size_t at, size_t bracket, size_t *first)
{
    size_t name = bracket - 1;
    for (*first = name; at < bracket && !parser->failed;) {
        if (parser_is_name(parser, at)) {
            *first = at;
            at = name = c_last_name(parser, at);
        }
        const size_t angles = parser_skip_angles(parser, at + 1);
        at = angles ? angles : parser_skip(parser, at);
    }
    return name;
}

void c_function_read(Parser *parser, size_t at, size_t body)
{
    const size_t bracket = c_function_bracket(parser, at, body);
    const bool is_defined = parser_is(parser, body, "{");
    const TokenRange inside = {body + is_defined,
                               is_defined ? parser_skip(parser, body) - 1 : body};
    const Lookup outer = parser->lookup;
    size_t first;
    const size_t name = find_name(parser, at, bracket, &first);
    Function function = {.parent = parser->frame && is_defined ? parser->frame->function : 0,
                         .end = inside.end,
                         .signature = 1,
                         .is_defined = is_defined};
    const Lookup owner = namespace_lookup(parser, first, name);
    if (owner.qualifier) {
        const int known = namespace_find(parser, outer, owner.qualifier, WANT_NAMESPACE);
        parser->lookup.space =
            known > 0 ? known : namespace_member(parser, outer.space, owner.qualifier);
    }
    FunctionScope scope;
    flow_enter_function(parser, &scope, inside);
    parser->path = parser_integer(parser, 1);
    c_template_declare(parser, &function);
    read_kernel_head(parser, at, body, &function);
    declare_parameters(parser, (TokenRange){bracket + 1, parser_skip(parser, bracket) - 1}, false,
                       &function);
    const bool is_device =
        function.is_kernel || (parser_find(parser, at, bracket, " __device__ ") < bracket &&
                               parser_find(parser, at, bracket, " __host__ constexpr ") == bracket);
    const bool is_read =
        is_defined && (is_device ? survey_device_code(parser, inside, &function) : true);
    /* A specialisation may take the place of its template in any call. */
    function.is_variadic |= parser_is(parser, name + 1, "<");
    function.is_exported =
        !function.template_count &&
        parser_find(parser, at, bracket, " static inline __forceinline__ ") == bracket;
    function.is_followed = !function.is_variadic && !function.is_kernel &&
                           parser_find(parser, at, body, " virtual override operator ") == body;
    parser_symbol_at(parser, name)->strides |= function.strides && !function.is_kernel;
    parser_symbol_at(parser, name)->has_static_smem |=
        function.static_is_partial && !function.is_kernel;
    const int index = function_declare(parser, name, parser->lookup.space, function);
    scope.frame.function = is_defined ? index : 0;
    if (is_read)
        parser->read_statements(parser, inside.at, inside.end);
    flow_leave_function(parser, &scope);
    if (is_defined)
        convert_result(parser, index, at);
    parser->lookup = outer;
}

void c_lambda_read(Parser *parser, size_t at, size_t name)
{
    const size_t body = c_lambda_body(parser, at);
    const size_t bracket = parser_find(parser, parser_skip(parser, at), body, " ( ");
    const size_t arrow = parser_find(parser, at, body, " -> ");
    const TokenRange inside = {body + 1, parser_skip(parser, body) - 1};
    Function function = {.parent = parser->frame ? parser->frame->function : 0,
                         .end = inside.end,
                         .is_defined = true};
    FunctionScope scope;
    if (!parser_enter(parser))
        return;
    c_changes_survey_function(parser);
    flow_enter_function(parser, &scope, inside);
    for (size_t i = at + 1; i < bracket && !parser->failed; i = parser_skip(parser, i))
        if (parser_is_name(parser, i) && parser_is(parser, i + 1, "="))
            scope_declare(parser, i, (DeclaredType){0}, "is computed when the program runs",
                          ORIGIN_LOST);
    if (bracket < body)
        declare_parameters(parser, (TokenRange){bracket + 1, parser_skip(parser, bracket) - 1},
                           false, &function);
    function.is_followed = name && !function.is_variadic;
    const int index = scope.frame.function =
        function_declare(parser, name ? name : at, 0, function);
    parser->read_statements(parser, inside.at, inside.end);
    flow_leave_function(parser, &scope);
    if (arrow < body)
        convert_result(parser, index, arrow + 1);
    parser_leave(parser);
}
