/* Walks the statements of Python and Julia. */
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/arguments.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/flow.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/python.h"
#include "cuwhy/read/code/scope.h"
#include "cuwhy/read/code/sites.h"

#define IN_LOOP "is set in a loop"
#define AT_RUN_TIME "is computed when the program runs"

static size_t read_statements(Parser *parser, size_t at, size_t end);

/* The variables of a comprehension or a lambda hide others of their names. */
static void hide_inner_variables(Parser *parser, size_t at, size_t end)
{
    for (; at < end && !parser->failed; at++) {
        const size_t stop = parser_is_one_of(parser, at, " for lambda ")
                                ? parser_find(parser, at, end, " in : ")
                                : at;
        for (size_t name = at + 1; name < stop; name++)
            if (parser_is_name(parser, name))
                scope_declare(parser, name, (DeclaredType){0},
                              parser_is(parser, at, "for") ? IN_LOOP : "is a parameter",
                              ORIGIN_LOST);
    }
}

/* Deals with the launches and the calls among these tokens. */
static void search(Parser *parser, size_t at, size_t end)
{
    const Block block = flow_enter_block(parser);
    const size_t first = at;
    bool is_conditional = false;
    for (size_t i = at; i < end && !parser->failed; i++)
        is_conditional |= parser_is_one_of(parser, i, " if and or lambda && || ? ");
    hide_inner_variables(parser, at, end);
    for (; at < end && !parser->failed; at++) {
        if (parser->language == LANGUAGE_JULIA)
            julia_launch_at(parser, at, end);
        else
            python_launch_at(parser, at);
        if (!is_conditional && parser_symbol_at(parser, at)->is_function &&
            parser_is(parser, at + 1, "(") && !parser_is(parser, at - 1, ".")) {
            Reference callee = eval_reference(parser, at);
            callee.token = at;
            function_record_call(parser, &callee, eval_arguments(parser, at + 1, true),
                                 parser_place(parser, at));
        }
        parser->has_loose_stride |=
            !parser->frame && parser_is_one_of(parser, at, " gridsize gridDim ");
    }
    flow_leave_block(parser, block);
    python_lose_others(parser, first, end);
}

static bool is_path(Parser *parser, size_t at, size_t end)
{
    while (at + 1 < end && parser_is_name(parser, at) && parser_is(parser, at + 1, "."))
        at += 2;
    return parser_is_name(parser, at) && at + 1 == end;
}

/* One name, or several that share out a tuple. */
static void assign(Parser *parser, size_t at, size_t end, TermId value, TokenRange source)
{
    end = parser_find(parser, at, end, " : :: ");
    if (is_path(parser, at, end)) {
        scope_assign(parser, (TokenRange){at, end}, ALL_AXES, value, source);
        /* A list may be changed through another name, or in any call. */
        if (parser_is(parser, source.at, "[") && parser->has_list_store &&
            parser_symbol_at(parser, at)->is_passed)
            scope_lose(parser, (TokenRange){at, end}, "is a list that may be changed", false);
        return;
    }
    if (parser_is_one_of(parser, at, " ( [ ") && parser_skip(parser, at) == end) {
        at++;
        end--;
    }
    const Variable *whole = term_variable_of(parser->terms, value);
    const bool is_shape = whole && (strstr(whole->name, "shape") || strstr(whole->name, "size"));
    const int count =
        parser_find(parser, at, end, " , ") < end && parser_find(parser, at, end, " * ... ") == end
            ? parser->terms->items[value].count
            : 0;
    int index = 0;
    for (size_t comma; at < end && !parser->failed; at = comma + 1, index++) {
        comma = parser_find(parser, at, end, " , ");
        if (index < count && is_path(parser, at, comma))
            scope_assign(parser, (TokenRange){at, comma}, ALL_AXES,
                         term_axis(parser->terms, value, index), (TokenRange){0, 0});
        else
            python_lose_targets(parser, at, comma, AT_RUN_TIME,
                                is_shape ? ORIGIN_DATA : ORIGIN_OPAQUE);
    }
}

static TermId assigned_value(Parser *parser, size_t at, size_t end)
{
    if (end != at + 1 || !parser_symbol_at(parser, at)->is_function ||
        scope_find(parser, (TokenRange){at, end}))
        return eval_list(parser, at, end);
    const Reference reference = eval_reference(parser, at);
    APPEND(parser->references, parser->reference_count, reference);
    return term_make(parser->terms,
                     (Term){.kind = TERM_REFERENCE, .detail = (int)parser->reference_count - 1});
}

static void read_assignment(Parser *parser, size_t at, size_t end)
{
    size_t last = python_find_assignment(parser, at, end);
    if (last + 1 >= end || last == at)
        return;
    for (size_t next; (next = python_find_assignment(parser, last + 1, end)) < end;)
        last = next;
    const Token *how = parser_token(parser, last);
    TermId value = assigned_value(parser, last + 1, end);
    if (how->length > 1) {
        Terms *terms = parser->terms;
        const char operation[3] = {how->text[0], (char)(how->length > 2 ? how->text[1] : '\0')};
        const TermId old = eval_range(parser, at, last);
        if (terms->items[old].count || terms->items[value].count) {
            python_lose_targets(parser, at, last, AT_RUN_TIME, ORIGIN_OPAQUE);
            return;
        }
        value = term_binary(terms, operation,
                            token_is(how, "/=") ? term_convert(terms, old, TYPE_OF_DOUBLE) : old,
                            value);
    }
    if (parser_is(parser, last - 1, "max_dynamic_shared_size_bytes") && last >= at + 3)
        site_add_attribute(parser, eval_reference(parser, last - 3), SET_OPTIN,
                           (TokenRange){last + 1, end}, false);
    const TokenRange source = {how->length > 1 ? at : last + 1, end};
    for (size_t sign; at < last && !parser->failed; at = sign + 1) {
        sign = python_find_assignment(parser, at, end);
        assign(parser, at, sign, value, source);
    }
}

static void read_simple(Parser *parser, size_t at, size_t end);

/* Julia's `t > 1024 && (t = 1024)` and `n > 0 || return`. Returns whether this is such a line. */
static bool read_short_circuit(Parser *parser, size_t at, size_t end)
{
    size_t sign = end;
    for (size_t next = at; parser->language == LANGUAGE_JULIA &&
                           (next = parser_find(parser, next, end, " && || ")) < end;
         next++)
        sign = next;
    if (sign == end || parser_find(parser, at, sign, PYTHON_ASSIGNMENTS "return @ ") < sign ||
        !parser_enter(parser))
        return false;
    const TermId condition = eval_condition(parser, at, sign);
    const bool is_bracketed =
        parser_is(parser, sign + 1, "(") && parser_skip(parser, sign + 1) == end;
    Chain chain = {.at = at};
    flow_start_arm(parser, &chain,
                   parser_is(parser, sign, "&&") ? condition
                                                 : term_unary(parser->terms, '!', condition));
    read_simple(parser, sign + 1 + is_bracketed, end - is_bracketed);
    flow_end_arm(parser, &chain);
    flow_end_chain(parser, &chain);
    parser_leave(parser);
    return true;
}

static bool never_returns(Parser *parser, size_t at)
{
    return parser_is_one_of(parser, at, " raise break continue ") ||
           (parser_is(parser, at, "sys") && parser_is(parser, at + 2, "exit")) ||
           (parser->language == LANGUAGE_JULIA && parser_is_one_of(parser, at, " error throw ") &&
            parser_is(parser, at + 1, "("));
}

static void read_simple(Parser *parser, size_t at, size_t end)
{
    at += parser_is_one_of(parser, at, " const local ") ||
          (parser->language == LANGUAGE_JULIA && parser_is(parser, at, "global"));
    if (read_short_circuit(parser, at, end))
        return;
    search(parser, at, end);
    if (parser_is(parser, at, "return"))
        flow_return(parser, at, end > at + 1 ? eval_list(parser, at + 1, end) : 0);
    else if (parser->block_depth > 0 && never_returns(parser, at))
        flow_stop(parser, at);
    else if (parser_is_one_of(parser, at + 2, " _check _assert ") && parser_is(parser, at + 3, "("))
        flow_assert(parser, eval_condition(parser, at + 4, parser_argument(parser, at + 3, 0).end));
    else if (parser_is(parser, at, "assert") ||
             (parser_is(parser, at, "@") && parser_is(parser, at + 1, "assert")))
        flow_assert(parser, eval_condition(parser, at + 1 + parser_is(parser, at, "@"),
                                           parser_find(parser, at, end, " , ")));
    else if (!parser->in_class || parser->frame)
        read_assignment(parser, at, end);
}

static void declare_parameters(Parser *parser, size_t open, Function *function)
{
    const size_t close = parser_skip(parser, open) - 1;
    for (size_t at = open + 1, comma; at < close && !parser->failed; at = comma + 1) {
        comma = parser_find(parser, at, close, " , ; ");
        const size_t name = at + parser_is_one_of(parser, at, " * ** ");
        const size_t equals = parser_find(parser, at, comma, " = ");
        function->is_variadic |= parser_is(parser, comma, ";") || (name > at && name < comma);
        if (!parser_is_name(parser, name))
            continue;
        Parameter parameter = {parser_token(parser, name)->symbol,
                               .fallback = equals < comma && !parser_is(parser, equals + 1, "None")
                                               ? eval_range(parser, equals + 1, comma)
                                               : 0};
        const char *text = parser_symbol_at(parser, name)->name;
        const ValueOrigin origin = strcasestr(text, "grid")    ? ORIGIN_OPAQUE
                                   : strcasestr(text, "warps") ? ORIGIN_BUILD
                                                               : ORIGIN_DATA;
        const int binding =
            scope_declare(parser, name, (DeclaredType){0}, "is a parameter", origin);
        const Variable variable = {parser->bindings[binding].name,
                                   "is a parameter",
                                   .line = parser_token(parser, name)->line,
                                   .type = TYPE_OF_PYTHON,
                                   .origin = origin,
                                   .is_parameter = true};
        parameter.variable = parser->bindings[binding].now.value =
            term_variable(parser->terms, variable, 0);
        function->parameters =
            util_grow(function->parameters, (size_t)function->parameter_count, sizeof parameter);
        function->parameters[function->parameter_count++] = parameter;
    }
}

static void read_function(Parser *parser, size_t at, TokenRange body, bool is_decorated)
{
    const Function *earlier = &parser->functions[parser_symbol_at(parser, at + 1)->function];
    const bool is_method = parser->in_class && !parser->frame;
    Function function = {
        .parent = parser->frame ? parser->frame->function : 0, .end = body.end, .is_defined = true};
    for (int searched = 0; earlier > parser->functions && searched < OVERLOAD_LIMIT;
         earlier = &parser->functions[earlier->earlier], searched++) {
        if (earlier->token == at + 1)
            return;
        is_decorated |= earlier->parent == function.parent;
    }
    FunctionScope scope;
    flow_enter_function(parser, &scope, body);
    parser->path = function.parent ? parser->path : parser_integer(parser, 1);
    declare_parameters(parser, parser_find(parser, at, body.at, " ( "), &function);
    function.is_exported = !function.parent && parser_symbol_at(parser, at + 1)->name[0] != '_';
    function.is_followed = !is_decorated && !function.is_variadic && !is_method;
    scope.frame.function = function_declare(
        parser, at + 1, is_method ? parser_token(parser, at)->symbol : 0, function);
    python_changes_declare(parser, body.at, body.end);
    read_statements(parser, body.at, body.end);
    flow_leave_function(parser, &scope);
}

static size_t read_if(Parser *parser, size_t at, size_t end)
{
    const int column = parser_token(parser, at)->column;
    Chain chain = {.at = at};
    for (bool goes_on = true; goes_on && !parser->failed;) {
        const size_t body = python_header_end(parser, at, end);
        const size_t head_end = body - (parser->language == LANGUAGE_PYTHON);
        const size_t after = python_block_end(parser, at, end);
        const bool is_else = parser_is(parser, at, "else");
        search(parser, at + 1, head_end);
        if (!is_else)
            flow_start_arm(parser, &chain, eval_condition(parser, at + 1, head_end));
        read_statements(parser, body, after);
        if (!is_else)
            flow_end_arm(parser, &chain);
        at = after;
        goes_on = !is_else && at < end && parser_token(parser, at)->column == column &&
                  parser_is_one_of(parser, at, " elif elseif else ") &&
                  python_header_end(parser, at, end);
    }
    flow_end_chain(parser, &chain);
    return at;
}

/* A loop over a few numbers, or over a range, bounds its variable. */
static void bound_loop_variable(Parser *parser, size_t at, size_t head_end)
{
    Terms *terms = parser->terms;
    const bool is_range =
        parser_is(parser, at + 3, "range") && parser_skip(parser, at + 4) == head_end;
    const size_t open = at + 3 + is_range;
    Int128 least = is_range ? 0 : INT64_MAX;
    Int128 most = 0;
    if (!parser_is(parser, at, "for") || !parser_is(parser, at + 2, "in") ||
        parser_skip(parser, open) != head_end)
        return;
    int count = 0;
    for (TokenRange item; (item = parser_argument(parser, open, count)).end; count++) {
        const Number value =
            term_known(terms, count < 64 ? eval_range(parser, item.at, item.end) : 0);
        if (value.type.kind != NUMBER_INTEGER || (is_range && count == 2 && value.value < 1))
            return;
        least = !is_range ? number_min(least, value.value) : count == 1 ? most + 1 : least;
        most = !is_range ? number_max(most, value.value) : count < 2 ? value.value - 1 : most;
    }
    const int index = scope_find(parser, (TokenRange){at + 1, at + 2});
    const Variable variable = {parser->bindings[index].name, IN_LOOP,
                               .line = parser_token(parser, at)->line, .type = TYPE_OF_PYTHON,
                               .origin = ORIGIN_LOST};
    if (index && count > 0 && least <= most)
        parser->bindings[index].now.value = term_variable(
            terms, variable, term_convert(terms, term_between(terms, least, most), TYPE_OF_PYTHON));
}

/* A body that may run any number of times, or be left at any point. */
static void read_uncertain(Parser *parser, size_t at, TokenRange body, size_t first_change)
{
    const bool is_loop = parser_find(parser, at, body.at, " for while do ") < body.at;
    const char *why = is_loop ? IN_LOOP : "is set in a branch";
    const size_t head_end = body.at - (parser->language == LANGUAGE_PYTHON);
    const TermId path = parser->path;
    const Block block = flow_enter_block(parser);
    python_changes_apply(parser, first_change, is_loop ? body.end : body.at, why);
    search(parser, at + 1, head_end);
    bound_loop_variable(parser, at, head_end);
    parser->path =
        term_and(parser->terms, path,
                 parser_is(parser, at, "while") ? eval_condition(parser, at + 1, head_end)
                                                : term_unknown(parser->terms));
    read_statements(parser, body.at, body.end);
    flow_leave_block(parser, block);
    python_changes_apply(parser, at, body.end, why);
    parser->path = path;
}

static void read_class(Parser *parser, TokenRange body)
{
    const bool was_in_class = parser->in_class;
    Frame *frame = parser->frame;
    /* Inside a function, what a class sets is simply lost. */
    if (frame) {
        read_uncertain(parser, body.at - 2, body, body.at);
        return;
    }
    parser->in_class = true;
    read_statements(parser, body.at, body.end);
    parser->in_class = was_in_class;
}

/* `started` is where the try or the loop that this clause belongs to began. */
static size_t read_compound(Parser *parser, size_t at, size_t end, size_t started,
                            bool is_decorated)
{
    const TokenRange body = {python_header_end(parser, at, end), python_block_end(parser, at, end)};
    const TermId path = parser->path;
    at += parser_is(parser, at, "async");
    if (parser_is(parser, at, "if"))
        return read_if(parser, at, end);
    if (parser_is_one_of(parser, at, " def function ")) {
        read_function(parser, at, body, is_decorated);
    } else if (parser_is(parser, at, "class")) {
        read_class(parser, body);
    } else if (parser_is_one_of(parser, at, " with try ")) {
        search(parser, at + 1, body.at - (parser->language == LANGUAGE_PYTHON));
        read_statements(parser, body.at, body.end);
        parser->path = path;
    } else {
        read_uncertain(parser, at, body,
                       parser_is_one_of(parser, at, " except catch finally else ") ? started : at);
    }
    return body.end;
}

static size_t read_statements(Parser *parser, size_t at, size_t end)
{
    bool is_decorated = false;
    size_t started = at;
    if (!parser_enter(parser))
        return end;
    while (at < end && !parser->failed) {
        size_t stop = python_line_end(parser, at, end);
        const bool is_decorator = parser_is(parser, at, "@") && parser->language == LANGUAGE_PYTHON;
        started = parser_is_one_of(parser, at, " except catch finally else ") ? started : at;
        if (python_header_end(parser, at, end))
            stop = read_compound(parser, at, end, started, is_decorated);
        else
            for (size_t semicolon; at < stop && !is_decorator && !parser->failed;
                 at = semicolon + 1)
                read_simple(parser, at, semicolon = parser_find(parser, at, stop, " ; "));
        is_decorated = is_decorator;
        at = stop;
    }
    parser_leave(parser);
    return end;
}

void python_read(Parser *parser)
{
    parser->read_statements = read_statements;
    if (parser->source->wants_arguments && parser->language == LANGUAGE_PYTHON)
        parser->read_array = arrays_python_value;
    python_survey(parser);
    python_changes_declare(parser, 0, parser->tokens.count);
    read_statements(parser, 0, parser->tokens.count);
}
