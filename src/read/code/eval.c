/* Reads expressions of C, Python and Julia, by precedence climbing. */
#include "cuwhy/read/code/eval.h"

#include "cuwhy/base/util.h"

#include "cuwhy/read/code/builtins.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/namespaces.h"
#include "cuwhy/read/code/scope.h"

enum { LEVEL_NOT = 3, LEVEL_COMPARISON = 4, LEVEL_UNARY = 11, ITEM_LIMIT = 8, ARGUMENT_LIMIT = 64 };

typedef struct {
    Parser *parser;
    size_t at, end;
    bool is_condition, is_unreadable;
} Cursor;

static TermId read_binary(Cursor *cursor, int least);

static bool take(Cursor *cursor, const char *words)
{
    const bool found =
        cursor->at < cursor->end && parser_is_one_of(cursor->parser, cursor->at, words);
    cursor->at += found;
    return found;
}

static TermId give_up(Cursor *cursor)
{
    cursor->is_unreadable = true;
    cursor->at = cursor->end;
    return 0;
}

/* Returns how many there are, which may be more than were read. */
static int read_items(Parser *parser, size_t at, size_t end, TermId items[ITEM_LIMIT])
{
    int count = 0;
    items[0] = 0;
    for (size_t comma; at < end && count <= ITEM_LIMIT; at = comma + 1, count++) {
        comma = parser_find_comma(parser, at, end);
        if (parser_is(parser, at, "*") && parser->language != LANGUAGE_C)
            return ITEM_LIMIT + 1;
        if (count < ITEM_LIMIT)
            items[count] = eval_range(parser, at, comma);
    }
    return count;
}

static TermId read_tuple(Parser *parser, size_t at, size_t end)
{
    TermId items[ITEM_LIMIT] = {0};
    const int count = read_items(parser, at, end, items);
    return count > 0 && count <= TERM_OPERANDS ? term_tuple(parser->terms, items, count)
                                               : scope_value(parser, (TokenRange){at, end});
}

TermId eval_list(Parser *parser, size_t at, size_t end)
{
    const bool is_list =
        parser_find_comma(parser, at, end) < end && !parser_is(parser, at, "lambda");
    return is_list ? read_tuple(parser, at, end) : eval_range(parser, at, end);
}

TermId eval_dim3(Parser *parser, size_t open)
{
    const TermId one = term_integer(parser->terms, 1, TYPE_OF_DIM);
    TermId items[ITEM_LIMIT] = {0, one, one};
    const int count = read_items(parser, open + 1, parser_skip(parser, open) - 1, items);
    items[0] = count ? items[0] : one;
    if (count > 3)
        return scope_value(parser, (TokenRange){open, parser_skip(parser, open)});
    const Variable *only = count == 1 ? term_variable_of(parser->terms, items[0]) : NULL;
    const bool may_be_whole =
        only && only->origin == ORIGIN_OPAQUE && only->type.kind == NUMBER_UNKNOWN;
    return may_be_whole || (count == 1 && parser->terms->items[items[0]].count)
               ? items[0]
               : term_tuple(parser->terms, items, 3);
}

static TermId read_brackets(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const size_t open = cursor->at;
    const size_t close = parser_skip(parser, open) - 1;
    if (close == open || close >= cursor->end)
        return give_up(cursor);
    cursor->at = close + 1;
    if (parser->language != LANGUAGE_C &&
        (parser_is(parser, open, "{") || parser_find(parser, open + 1, close, " for ") < close))
        return scope_value(parser, (TokenRange){open, close + 1});
    if (!parser_is(parser, open, "("))
        return parser->language != LANGUAGE_C ? read_tuple(parser, open + 1, close)
               : parser_is(parser, open, "{") ? eval_dim3(parser, open)
                                              : give_up(cursor);
    if (parser_find_comma(parser, open + 1, close) == close)
        return cursor->is_condition ? eval_condition(parser, open + 1, close)
                                    : eval_range(parser, open + 1, close);
    const TermId list = eval_list(parser, open + 1, close);
    const Term *tuple = &parser->terms->items[list];
    if (parser->language != LANGUAGE_C || tuple->kind != TERM_TUPLE)
        return list;
    return term_make(parser->terms, (Term){.kind = TERM_COMMA,
                                           .operands = {tuple->operands[tuple->count - 1], list}});
}

static Argument read_template_argument(Parser *parser, size_t at, size_t end)
{
    Argument argument = {.source = parser_excerpt(parser, at, end), .stars = -1};
    DeclaredType type;
    size_t after = at;
    argument.is_type = c_type_read(parser, &after, false, &type) &&
                       (c_type_read_stars(parser, &after, &type), after >= end);
    argument.type = argument.is_type && type.stars == 0 ? type.name : 0;
    argument.value = argument.is_type ? c_type_size(parser, &type) : eval_range(parser, at, end);
    return argument;
}

/* Reading one may add the arguments of calls inside it, so they are stored only when all are read.
 */
static ArgumentList store(Parser *parser, const Argument *arguments, int count)
{
    for (int i = 0; i < count; i++)
        APPEND(parser->arguments, parser->argument_count, arguments[i]);
    return (ArgumentList){(int)parser->argument_count - count, count};
}

Reference eval_reference(Parser *parser, size_t at)
{
    const size_t last = c_last_name(parser, at);
    const size_t after = parser_skip_angles(parser, last + 1);
    const int binding = last == at ? scope_find(parser, (TokenRange){at, at + 1}) : 0;
    const TermId held = binding ? term_core(parser->terms, scope_contents(parser, binding, at)) : 0;
    if (parser->terms->items[held].kind == TERM_REFERENCE && parser->terms->items[held].detail >= 0)
        return parser->references[parser->terms->items[held].detail];
    Reference reference = {
        parser_token(parser, last)->symbol, namespace_lookup(parser, at, last), .token = last,
        .is_indirect = binding != 0 || parser_is_one_of(parser, at - 1, " . -> ")};
    Argument arguments[ARGUMENT_LIMIT];
    int count = 0;
    /* In k<a<b>> the last bracket is half a token. */
    const size_t close = after && !parser_is(parser, after - 1, ">") ? after : after - 1;
    for (size_t next = last + 2, comma; after && next < close && count < ARGUMENT_LIMIT;
         next = comma + 1) {
        comma = parser_find_comma(parser, next, close);
        arguments[count++] = read_template_argument(parser, next, comma);
    }
    reference.template_arguments = store(parser, arguments, count);
    return reference;
}

ArgumentList eval_arguments(Parser *parser, size_t open, bool values)
{
    const size_t close = parser_skip(parser, open) - 1;
    Argument arguments[ARGUMENT_LIMIT];
    int count = 0;
    if (!parser_is(parser, open, "(") || close == open)
        return (ArgumentList){0, -1};
    for (size_t at = open + 1, comma; at < close && !parser->failed; at = comma + 1) {
        comma = parser_find_comma(parser, at, close);
        if (count == ARGUMENT_LIMIT || parser_is(parser, comma - 1, "...") ||
            (parser->language != LANGUAGE_C && parser_is_one_of(parser, at, " * ** ")))
            return (ArgumentList){0, -1};
        const bool has_keyword = parser->language != LANGUAGE_C && parser_is(parser, at + 1, "=");
        const size_t first = at + (has_keyword ? 2 : 0);
        const DeclaredType type = parser
                                      ->bindings[comma == at + 1 && parser_is_name(parser, at)
                                                     ? scope_find(parser, (TokenRange){at, comma})
                                                     : 0]
                                      .type;
        arguments[count++] =
            (Argument){values && (type.stars == 0 || parser->source->wants_arguments)
                           ? eval_range(parser, first, comma)
                           : 0,
                       parser_excerpt(parser, first, comma),
                       type.size,
                       type.size ? type.name : 0,
                       type.stars,
                       has_keyword ? parser_token(parser, at)->symbol : 0,
                       false};
    }
    return store(parser, arguments, count);
}

static TermId call_builtin(Parser *parser, size_t last, size_t open)
{
    const size_t close = parser_skip(parser, open) - 1;
    const bool typed =
        parser_is_one_of(parser, open + 1, " Int Int32 Int64 ") && parser_is(parser, open + 2, ",");
    const bool is_braced =
        parser_is(parser, open + 1, "{") && parser_skip(parser, open + 1) == close;
    TermId items[ITEM_LIMIT] = {0};
    DeclaredType type = {0};
    size_t at = last + 2;
    const int count =
        read_items(parser, open + (typed ? 3 : 1 + is_braced), close - is_braced, items);
    if (open > last + 1)
        c_type_read(parser, &at, false, &type);
    for (int i = 0; i < count && i < ITEM_LIMIT; i++)
        items[i] = term_convert(parser->terms, items[i], type.number);
    if (count == 1 && parser_is(parser, last, "static_cast"))
        return type.number.kind != NUMBER_UNKNOWN || !parser->terms->items[items[0]].is_real
                   ? items[0]
                   : 0;
    return count <= ITEM_LIMIT ? builtin_call(parser, last, items, count, typed) : 0;
}

/* Returns 0 for a function that is not known. */
static TermId read_call(Parser *parser, size_t first, size_t last, size_t open)
{
    const size_t end = parser_skip(parser, open);
    if (parser_is(parser, last, "sizeof"))
        return builtin_size_of(parser, (TokenRange){open + 1, end - 1});
    if (parser_is_one_of(parser, last, " make_uint3 make_int3 "))
        return eval_dim3(parser, open);
    if (parser_is_one_of(parser, last, " tuple list ") && first == last) {
        const TermId inner = eval_list(parser, open + 1, end - 1);
        return parser->terms->items[inner].count ? inner : 0;
    }
    if (parser_symbol_at(parser, last)->is_function && c_last_name(parser, first) == last) {
        const Reference callee = eval_reference(parser, first);
        const ArgumentList arguments = eval_arguments(parser, open, true);
        const Place place = parser_place(parser, first);
        const TermId result = function_result(parser, &callee, arguments, place);
        const Overloads found = function_find(parser, &callee, arguments);
        if (result)
            return scope_name_value(parser, (TokenRange){first, end},
                                    (Variable){.origin = ORIGIN_LOST}, result);
        if (found.count == 1 && parser->functions[found.items[0]].is_defined)
            return 0;
    }
    return builtin_is_function(parser, last) || parser_is(parser, last, "static_cast")
               ? call_builtin(parser, last, open)
               : 0;
}

/* blk.x, tpb[0], and in a Triton grid meta["BLOCK"]. Returns 0 for anything else. */
static TermId read_component(Parser *parser, size_t first, size_t end)
{
    const bool is_dotted = end > first + 2 && parser_is(parser, end - 2, ".") &&
                           parser_is_one_of(parser, end - 1, " x y z ");
    const bool is_indexed =
        parser->language != LANGUAGE_C && end > first + 3 && parser_is(parser, end - 3, "[");
    const Token *key = parser_token(parser, is_dotted ? end - 1 : end - 2);
    for (size_t i = 0; i < parser->grid_argument_count && is_indexed && key->kind == TOKEN_STRING;
         i++)
        if (parser->grid_arguments[i].key == (int)first)
            return parser->grid_arguments[i].value;
    const int binding = is_dotted || (is_indexed && key->length == 1)
                            ? scope_find(parser, (TokenRange){first, end - (is_dotted ? 2 : 3)})
                            : 0;
    const TermId whole = binding ? scope_contents(parser, binding, first) : 0;
    const int axis =
        is_dotted ? key->text[0] - 'x' : key->text[0] - '0' - (parser->language == LANGUAGE_JULIA);
    if (axis < 0 || axis >= parser->terms->items[whole].count)
        return 0;
    const TermId part = term_axis(parser->terms, whole, axis);
    return is_dotted ? term_convert(parser->terms, part, TYPE_OF_DIM) : part;
}

/* The token after a name's template arguments, if it has any. In `n < a > (b)` it has none. */
static size_t after_name(Cursor *cursor, size_t name)
{
    Parser *parser = cursor->parser;
    const size_t after = parser_skip_angles(parser, name + 1);
    const bool is_template =
        after && after <= cursor->end &&
        (after == cursor->end || !scope_find(parser, (TokenRange){name, name + 1})) &&
        (after == cursor->end || parser_token(parser, after)->kind == TOKEN_SIGN);
    return is_template ? after : name + 1;
}

/* A name with all that follows it: members, subscripts and calls. */
static TermId read_name(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const size_t first = cursor->at;
    size_t last = first + parser_is(parser, first, "::");
    size_t open = after_name(cursor, last);
    while (open + 1 < cursor->end && parser_is_one_of(parser, open, " . :: -> ") &&
           parser_is_name(parser, open + 1))
        open = after_name(cursor, last = open + 1);
    size_t end = open;
    while (end < cursor->end &&
           (parser_is_one_of(parser, end, " ( [ . -> ") ||
            (parser_is_one_of(parser, end - 1, " . -> ") && parser_is_name(parser, end))))
        end = parser_skip(parser, end);
    if (end > cursor->end)
        return give_up(cursor);
    cursor->at = end;
    const TokenRange name = {first, end};
    const bool is_call =
        parser_is(parser, open, "(") && end == parser_skip(parser, open) && end > open + 1;
    TermId value = is_call           ? read_call(parser, first, last, open)
                   : end > first + 1 ? read_component(parser, first, end)
                                     : 0;
    value = value || !parser->read_array ? value : parser->read_array(parser, name);
    value = value ? value : builtin_constant(parser, name);
    return value ? value : scope_value(parser, name);
}

/* (float)n, or float(n), or dim3(a, b). Returns 0 if none stands here. */
static TermId read_cast(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const bool is_bracketed = parser_is(parser, cursor->at, "(");
    size_t after = cursor->at + is_bracketed;
    DeclaredType type;
    if (parser->language != LANGUAGE_C ||
        (!is_bracketed && !parser_is_one_of(parser, after + 1, " ( { :: ")) ||
        !c_type_read(parser, &after, false, &type) || after >= cursor->end ||
        !parser_is_one_of(parser, after, is_bracketed ? " ) " : " ( { "))
        return 0;
    cursor->at = is_bracketed ? after + 1 : parser_skip(parser, after);
    if (!is_bracketed && (cursor->at == after + 1 || cursor->at > cursor->end))
        return give_up(cursor);
    const TermId value = is_bracketed   ? read_binary(cursor, LEVEL_UNARY)
                         : type.is_dim3 ? eval_dim3(parser, after)
                                        : eval_range(parser, after + 1, cursor->at - 1);
    return type.is_dim3 || type.number.kind != NUMBER_UNKNOWN
               ? term_convert(parser->terms, value, type.number)
               : give_up(cursor);
}

/* sizeof x, sizeof *p or sizeof a[0]. */
static TermId read_bare_size_of(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const size_t first = cursor->at;
    const size_t name = first + 1 + parser_is(parser, first + 1, "*");
    if (!parser_is_name(parser, name) || c_path_end(parser, name) > cursor->end)
        return give_up(cursor);
    cursor->at = c_path_end(parser, name);
    const TermId size = builtin_size_of(parser, (TokenRange){first + 1, cursor->at});
    return size ? size : scope_value(parser, (TokenRange){first, cursor->at});
}

static TermId read_primary(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const Token *token = parser_token(parser, cursor->at);
    const TermId cast = token->kind == TOKEN_NUMBER ? 0 : read_cast(cursor);
    if (cast || cursor->is_unreadable)
        return cast;
    if (token_is(token, "sizeof") && !parser_is_one_of(parser, cursor->at + 1, " ( ... "))
        return read_bare_size_of(cursor);
    if (token->kind == TOKEN_NAME || token_is(token, "::"))
        return read_name(cursor);
    if (token->kind == TOKEN_SIGN)
        return parser_is_one_of(parser, cursor->at, " ( [ { ") ? read_brackets(cursor)
                                                               : give_up(cursor);
    cursor->at++;
    const TermId literal = token->kind == TOKEN_NUMBER ? builtin_literal(parser, token) : 0;
    return literal ? literal : cursor->is_condition ? term_unknown(parser->terms) : give_up(cursor);
}

static TermId read_operand(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    const Token *token = parser_token(parser, cursor->at);
    if (cursor->at >= cursor->end)
        return give_up(cursor);
    if (take(cursor, " - + ~ ! not ")) {
        const bool is_word = token->kind == TOKEN_NAME;
        const TermId operand = read_binary(
            cursor, is_word && parser->language != LANGUAGE_C ? LEVEL_NOT : LEVEL_UNARY);
        const TermId value =
            term_unary(parser->terms, (char)(is_word ? '!' : token->text[0]), operand);
        return is_word && parser->language != LANGUAGE_C
                   ? term_convert(parser->terms, value, TYPE_OF_PYTHON)
                   : value;
    }
    const TermId value = read_primary(cursor);
    return token->macro && value
               ? term_make(parser->terms,
                           (Term){.kind = TERM_VIA, .operands = {value, token->macro}})
               : value;
}

/* The precedence of the next operator, or 0. */
static int next_level(Cursor *cursor)
{
    static const char *const levels[][12] = {
        [LANGUAGE_C] = {" || or ", " && and ", " | ", " ^ ", " & ",
                        " == != ", " < > <= >= ", " << >> ", " + - ", " * / % ", "  ", "  "},
        [LANGUAGE_PYTHON] = {" or ", " and ", "  ", " == != < > <= >= in is not ", " | ", " ^ ",
                             " & ", " << >> ", " + - ", " * / % // ", "  ", " ** "},
        [LANGUAGE_JULIA] = {" || ", " && ", "  ", " == != < > <= >= ", "  ", "  ", "  ", " + - | ",
                            " * / % & ÷ ", " << >> ", "  ", " ^ "},
    };
    for (int level = 0; level < 12 && cursor->at < cursor->end; level++)
        if (parser_is_one_of(cursor->parser, cursor->at, levels[cursor->parser->language][level]))
            return level + 1;
    return 0;
}

/* n in (64, 128) */
static TermId read_membership(Cursor *cursor, TermId left, bool is_negated, bool is_identity)
{
    Terms *terms = cursor->parser->terms;
    const TermId right = term_core(terms, read_binary(cursor, LEVEL_COMPARISON + 1));
    const Term list = terms->items[right];
    TermId found = list.kind == TERM_TUPLE && !is_identity ? parser_integer(cursor->parser, 0)
                                                           : term_unknown(terms);
    for (int i = 0; i < list.count && list.kind == TERM_TUPLE && !is_identity; i++)
        found = term_or(terms, found, term_binary(terms, "==", left, list.operands[i]));
    return is_negated ? term_unary(terms, '!', found) : found;
}

/* (32,) * 3 and (a,) + (b, c). Returns 0 for anything else. */
static TermId join_tuples(Terms *terms, char sign, TermId left, TermId right)
{
    const int first = terms->items[left].count;
    const int second = terms->items[right].count;
    const Int128 count = sign == '+' && second    ? first + second
                         : sign == '*' && !second ? first * terms->items[right].integer
                                                  : 0;
    TermId items[TERM_OPERANDS];
    if (first == 0 || count < 1 || count > TERM_OPERANDS ||
        terms->items[term_core(terms, left)].kind != TERM_TUPLE)
        return 0;
    for (int i = 0; i < count; i++)
        items[i] = sign == '*' || i < first ? term_axis(terms, left, i % first)
                                            : term_axis(terms, right, i - first);
    return term_tuple(terms, items, (int)count);
}

static TermId apply(Cursor *cursor, const Token *token, TermId left, TermId right)
{
    Terms *terms = cursor->parser->terms;
    const Language language = cursor->parser->language;
    const char *sign = cursor->parser->symbols[token->symbol].name;
    /* Python's and and or give one of their operands. */
    if (token->kind == TOKEN_NAME && language == LANGUAGE_PYTHON && !cursor->is_condition)
        return sign[0] == 'a' ? term_choice(terms, left, right, left)
                              : term_choice(terms, left, left, right);
    if (token->kind == TOKEN_NAME)
        sign = sign[0] == 'a' ? "&&" : "||";
    else if (language == LANGUAGE_JULIA && (token_is(token, "^") || token_is(token, "÷")))
        sign = sign[0] == '^' ? "**" : "//";
    if (terms->items[left].count || terms->items[right].count) {
        const TermId joined =
            language == LANGUAGE_PYTHON ? join_tuples(terms, sign[0], left, right) : 0;
        return joined ? joined : give_up(cursor);
    }
    return term_binary(terms, sign,
                       language != LANGUAGE_C && token_is(token, "/")
                           ? term_convert(terms, left, TYPE_OF_DOUBLE)
                           : left,
                       right);
}

static TermId read_binary(Cursor *cursor, int least)
{
    Parser *parser = cursor->parser;
    if (!parser_enter(parser))
        return give_up(cursor);
    TermId left = read_operand(cursor);
    TermId compared = 0; /* Python's a < b < c compares b twice */
    for (int level; (level = next_level(cursor)) >= least;) {
        const Token *token = parser_token(parser, cursor->at++);
        const bool chains = parser->language != LANGUAGE_C && level == LEVEL_COMPARISON;
        TermId right = 0;
        TermId value;
        if (chains && token->kind == TOKEN_NAME) {
            take(cursor, " in not ");
            value = read_membership(cursor, compared ? compared : left, token_is(token, "not"),
                                    token_is(token, "is"));
        } else {
            right = read_binary(cursor, level > LEVEL_UNARY ? LEVEL_UNARY : level + 1);
            value = apply(cursor, token, chains && compared ? compared : left, right);
        }
        left = chains && compared ? term_and(parser->terms, left, value) : value;
        compared = chains ? right : 0;
    }
    parser_leave(parser);
    return left;
}

static TermId read_expression(Cursor *cursor)
{
    Parser *parser = cursor->parser;
    if (parser->language == LANGUAGE_PYTHON && parser_is(parser, cursor->at, "lambda")) {
        const Term lambda = {.kind = TERM_REFERENCE, .detail = -1 - (int)cursor->at};
        cursor->at = cursor->end;
        return term_make(parser->terms, lambda);
    }
    const TermId first = read_binary(cursor, 1);
    const bool is_ternary = take(cursor, " ? ");
    if (!is_ternary && !(parser->language == LANGUAGE_PYTHON && take(cursor, " if ")))
        return first;
    if (!parser_enter(parser))
        return give_up(cursor);
    const bool was_condition = cursor->is_condition;
    cursor->is_condition |= !is_ternary;
    const TermId second = read_expression(cursor);
    cursor->is_condition = was_condition;
    const TermId third =
        take(cursor, is_ternary ? " : " : " else ") ? read_expression(cursor) : give_up(cursor);
    parser_leave(parser);
    if (parser->language == LANGUAGE_C &&
        parser->terms->items[second].count + parser->terms->items[third].count == 0)
        return term_make(
            parser->terms,
            (Term){.kind = TERM_CHOICE, .detail = 1, .operands = {first, second, third}});
    const TermId condition = is_ternary ? first : second;
    const TermId chosen = term_choice(parser->terms, condition, is_ternary ? second : first, third);
    return term_is_known(parser->terms, condition)
               ? term_make(parser->terms, (Term){.kind = TERM_VIA, .operands = {chosen, condition}})
               : chosen;
}

static TermId read_whole(Cursor cursor)
{
    const TokenRange range = {cursor.at, cursor.end};
    const TermId value = read_expression(&cursor);
    return cursor.is_unreadable || cursor.at != range.end || !value
               ? scope_value(cursor.parser, range)
               : value;
}

TermId eval_range(Parser *parser, size_t at, size_t end)
{
    return read_whole((Cursor){parser, at, end, false, false});
}

TermId eval_condition(Parser *parser, size_t at, size_t end)
{
    return read_whole((Cursor){parser, at, end, true, false});
}
