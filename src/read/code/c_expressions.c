/* Reads the statements of C and C++ that are expressions: assignments, assertions and calls. */
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/flow.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/scope.h"

/* Statements that are given to a macro which is not in sight, and which may or may not run them. */
static bool read_given_block(Parser *parser, size_t open)
{
    const size_t after = parser_skip(parser, open);
    const TermId path = parser->path;
    size_t semicolon =
        parser_is(parser, open, "{") && parser_is_one_of(parser, open - 1, " , ( ") ? open : after;

    while (semicolon < after && !c_lambda_body(parser, semicolon) &&
           !parser_is(parser, semicolon, ";"))
        semicolon++;
    if (semicolon >= after || !parser_is(parser, semicolon, ";"))
        return false;
    parser->path = term_and(parser->terms, path, term_unknown(parser->terms));
    parser->read_statements(parser, open, after);
    c_changes_apply(parser, open, after, "is set in a branch");
    parser->path = path;
    return true;
}

void c_search(Parser *parser, size_t at, size_t end)
{
    bool is_conditional = false;
    c_changes_apply(parser, at, end, "is set when the program runs");
    for (; at < end && !parser->failed; at++) {
        const Token *token = parser_token(parser, at);
        const size_t body = token->partner ? c_lambda_body(parser, at) : 0;
        if (body) {
            c_lambda_read(parser, at, 0);
            at = parser_skip(parser, body) - 1;
            continue;
        }
        if (token->partner && read_given_block(parser, at)) {
            at = parser_skip(parser, at) - 1;
            continue;
        }
        is_conditional |= parser_is_one_of(parser, at, " ? && || ");
        c_launch_at(parser, at, end);
        parser->has_loose_stride |=
            !parser->frame && token_is(token, "gridDim") && !parser_is(parser, at - 1, ".");
        if (is_conditional || token->kind != TOKEN_NAME ||
            parser_is_one_of(parser, at - 1, " . -> :: "))
            continue;
        const size_t last = c_last_name(parser, at);
        const size_t angles =
            parser_symbol_at(parser, last)->is_function ? parser_skip_angles(parser, last + 1) : 0;
        const size_t open = angles ? angles : last + 1;
        if (parser_symbol_at(parser, last)->is_function && parser_is(parser, open, "(")) {
            Reference callee = eval_reference(parser, at);
            callee.token = last;
            function_record_call(parser, &callee, eval_arguments(parser, open, true),
                                 parser_place(parser, at));
        }
    }
}

TermId c_assigned_value(Parser *parser, size_t at, size_t end)
{
    size_t name = at;
    name = parser_is(parser, name, "(") && parser_is(parser, parser_skip(parser, name) - 2, "*")
               ? parser_skip(parser, name)
               : name;
    name += parser_is(parser, name, "&");
    const size_t last = c_last_name(parser, name);
    const bool is_instance = parser_skip_angles(parser, last + 1) == end;
    if (!parser_is_name(parser, last) ||
        !(is_instance || (last + 1 == end && parser_symbol_at(parser, last)->is_function &&
                          !scope_find(parser, (TokenRange){name, end}))))
        return eval_range(parser, at, end);
    const Reference reference = eval_reference(parser, name);
    APPEND(parser->references, parser->reference_count, reference);
    return term_make(parser->terms,
                     (Term){.kind = TERM_REFERENCE, .detail = (int)parser->reference_count - 1});
}

static bool assignment(Parser *parser, size_t at, size_t end)
{
    const bool is_prefix = parser_is_one_of(parser, at, " ++ -- ");
    const TokenRange name = {at + is_prefix, c_path_end(parser, at + is_prefix)};
    const size_t sign = is_prefix ? at : name.end;
    const bool steps = parser_is_one_of(parser, sign, " ++ -- ") && name.end + !is_prefix == end;
    if (!parser_is_name(parser, name.at) || parser_is(parser, name.at, "this") || sign >= end ||
        !(steps || parser_is_one_of(parser, sign, C_ASSIGNMENTS)))
        return false;
    const Token *how = parser_token(parser, sign);
    /* In `a.x = a.y = 16` both are set. */
    const size_t next_sign =
        steps || !parser_is_name(parser, sign + 1) ? end : c_path_end(parser, sign + 1);
    const bool is_chained =
        next_sign < end && parser_is(parser, next_sign, "=") && parser_enter(parser);
    if (is_chained) {
        c_expression_statement(parser, sign + 1, end);
        parser_leave(parser);
    } else if (!steps) {
        c_search(parser, sign + 1, end);
    }
    c_search(parser, name.at + 1, name.end);
    TermId value = steps ? parser_integer(parser, 1)
                         : c_assigned_value(parser, sign + 1, is_chained ? next_sign : end);
    if (how->length > 1) {
        const char operation[3] = {how->text[0], (char)(how->length > 2 ? how->text[1] : '\0')};
        value = term_binary(parser->terms, operation, eval_range(parser, name.at, name.end), value);
    }
    const TokenRange whole = {name.at, name.end - 2};
    const bool is_axis = name.end > name.at + 2 && parser_is(parser, name.end - 2, ".") &&
                         parser_is_one_of(parser, name.end - 1, " x y z ");
    const DeclaredType type = parser->bindings[is_axis ? scope_find(parser, whole) : 0].type;
    /* A float3 has these members too. */
    if (is_axis && (type.is_dim3 || (!type.size && !parser->terms->items[value].is_real)))
        scope_assign(parser, whole, parser_token(parser, name.end - 1)->text[0] - 'x', value,
                     (TokenRange){how->length > 1 ? at : sign + 1, end});
    else
        scope_assign(parser, name, ALL_AXES, value,
                     (TokenRange){how->length > 1 ? at : sign + 1, end});
    return true;
}

static bool is_comparison(const Terms *terms, TermId condition)
{
    const Term *term = &terms->items[term_core(terms, condition)];
    return term_is_false(terms, condition) || term->kind == TERM_UNARY ||
           (term->kind == TERM_BINARY &&
            (value_is_comparison(term->sign) || strchr("&|", term->sign[0])));
}

/* assert(n <= 1024), TORCH_CHECK(n <= 1024, "…"), CHECK_LE(n, 1024), and calls that do not return.
 */
static void read_assertion(Parser *parser, size_t at)
{
    static const char *const endings[][2] = {
        {"_LE", "<="}, {"_LT", "<"}, {"_GE", ">="}, {"_GT", ">"}, {"_EQ", "=="}};
    const size_t last = c_last_name(parser, at);
    const Symbol symbol = *parser_symbol_at(parser, last);
    if (!parser_is(parser, last + 1, "("))
        return;
    if (parser_is_one_of(
            parser, last,
            " exit _exit _Exit abort terminate __trap __builtin_trap __builtin_unreachable "))
        flow_stop(parser, at);
    else if (strcasestr(symbol.name, "abort") || strcasestr(symbol.name, "fatal") ||
             strcmp(symbol.name, "AT_ERROR") == 0 || parser_is(parser, last + 2, "FATAL"))
        flow_assert(parser, parser_integer(parser, 0));
    if (!strcasestr(symbol.name, "assert") && !strstr(symbol.name, "CHECK") &&
        !strstr(symbol.name, "ENFORCE") && !strstr(symbol.name, "REQUIRE"))
        return;
    const TokenRange first = parser_argument(parser, last + 1, 0);
    const TokenRange second = parser_argument(parser, last + 1, 1);
    TermId condition = first.end ? eval_condition(parser, first.at, first.end) : 0;
    for (size_t i = 0; i < COUNT_OF(endings) && second.end; i++)
        if (strcmp(symbol.name + strlen(symbol.name) - 3, endings[i][0]) == 0)
            condition = term_binary(parser->terms, endings[i][1], condition,
                                    eval_range(parser, second.at, second.end));
    if (is_comparison(parser->terms, condition))
        flow_assert(parser, condition);
}

void c_expression_statement(Parser *parser, size_t at, size_t end)
{
    const bool has_launch = parser_find(parser, at, end, " <<< ") < end;
    for (size_t comma; at < end && !parser->failed; at = comma + 1) {
        comma = has_launch ? end : parser_find_comma(parser, at, end);
        if (has_launch || !assignment(parser, at, comma)) {
            c_search(parser, at, comma);
            read_assertion(parser, at);
        }
    }
}
