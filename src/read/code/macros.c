/* Expands macros as text, as C does. One that a `let` overrides stays a name. */
#include "cuwhy/read/code/macros.h"

#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/read/code/eval.h"

enum { PARAMETER_LIMIT = 32, SHOWN_TOKEN_LIMIT = 64 };

/* Argument i is the tokens from starts[i] up to starts[i + 1] - 1. */
typedef struct {
    const Token *starts[PARAMETER_LIMIT + 1];
    size_t count;
} MacroArguments;

bool macros_is_defined(const Expander *expander, const Token *name)
{
    const int macro = name->kind == TOKEN_NAME ? expander->parser->symbols[name->symbol].macro : 0;
    return macro &&
           parser_region_holds(expander->parser, expander->macros[macro].region, expander->region);
}

static void count_work(Expander *expander, size_t tokens, const Tokens *output)
{
    Parser *parser = expander->parser;
    expander->made += tokens;
    if (expander->made > 2 * parser->token_limit || output->count >= parser->token_limit)
        parser_fail(parser, "macros may expand to %zu tokens", parser->token_limit);
}

static void emit(Expander *expander, Tokens *output, Token token)
{
    count_work(expander, 1, output);
    token.region = expander->region;
    APPEND(output->items, output->count, token);
}

/* The count is 0 if they do not close. */
static MacroArguments split_arguments(Expander *expander, const Token *at, const Token *end)
{
    MacroArguments arguments = {{at + 1}, 0};
    for (int depth = 0;
         at < end && arguments.count < PARAMETER_LIMIT && --expander->parser->work_left > 0; at++) {
        depth += token_is(at, "(") - token_is(at, ")");
        if (depth == 0 || (depth == 1 && token_is(at, ",")))
            arguments.starts[++arguments.count] = at + 1;
        if (depth == 0)
            return arguments;
    }
    return (MacroArguments){.count = 0};
}

static bool find_argument(const Macro *macro, const Token *token, const MacroArguments *arguments,
                          const Token **at, const Token **end)
{
    size_t index = 0;
    for (const Token *name = macro->name + 2;
         macro->has_parameters && token->kind == TOKEN_NAME && name < macro->body;
         name += 2, index++) {
        const bool is_rest =
            token_is(name, "...") || (name + 1 < macro->body && token_is(name + 1, "..."));
        if (token_is(name, "...") ? !token_is(token, "__VA_ARGS__") : name->symbol != token->symbol)
            continue;
        *at = *end = token;
        if (index < arguments->count) {
            *at = arguments->starts[index];
            *end = arguments->starts[is_rest ? arguments->count : index + 1] - 1;
        }
        return true;
    }
    return false;
}

/* Joins token `at` to the one before it. */
static void paste(Parser *parser, Tokens *body, size_t at)
{
    Token *left = &body->items[at - 1];
    const Token *right = &body->items[at];
    char text[NAME_LENGTH];
    if (left->kind > TOKEN_NUMBER || right->kind > TOKEN_NUMBER)
        return;
    util_format(text, sizeof text, "%.*s%.*s", (int)left->length, left->text, (int)right->length,
                right->text);
    const int symbol = parser_symbol(parser, text, strlen(text));
    left->text = parser->symbols[symbol].name;
    left->length = (uint32_t)strlen(text);
    left->symbol = left->kind == TOKEN_NAME ? symbol : 0;
    memmove(left + 1, right + 1, (--body->count - at) * sizeof *left);
}

/* The body, with each parameter replaced by its argument. */
static void substitute(Expander *expander, const Macro *macro, const MacroArguments *arguments,
                       Tokens *body)
{
    for (const Token *token = macro->body; token < macro->end && !expander->parser->failed;
         token++) {
        const bool is_joined = token > macro->body && token_is(token - 1, "##");
        const bool is_quoted = token > macro->body && token_is(token - 1, "#");
        const size_t first = body->count;
        const Token *at = NULL;
        const Token *end = NULL;
        if (token_is(token, "##") || token_is(token, "#"))
            continue;
        if (is_quoted || !find_argument(macro, token, arguments, &at, &end)) {
            Token copy = is_quoted ? (Token){"\"\"", 2, .kind = TOKEN_STRING} : *token;
            copy.macro = macro->step;
            copy.is_from_macro = true;
            copy.starts_line = false;
            emit(expander, body, copy);
        } else if (is_joined || (token + 1 < macro->end && token_is(token + 1, "##"))) {
            for (; at < end; at++)
                emit(expander, body, *at);
        } else {
            macros_expand(expander, at, end, body);
        }
        if (is_joined && first > 0 && body->count > first)
            paste(expander->parser, body, first);
    }
}

/* What a macro gives stands where it was used, but an argument of many lines keeps its own places.
 */
static void set_places(Token *token, const Token *end, const Token *name, const Token *last)
{
    for (const Token *first = token; token < end; token++) {
        token->starts_line = name->starts_line && token == first;
        if (!token->is_from_macro && (last->line > name->line || name->is_from_macro))
            continue;
        token->start = name->start;
        token->end = last->end;
        token->file = name->file;
        token->column = token->is_from_macro ? name->column : token->column;
        token->line = name->line;
    }
}

void macros_expand(Expander *expander, const Token *input, const Token *end, Tokens *output)
{
    Parser *parser = expander->parser;
    if (!parser_enter(parser))
        return;
    while (input < end && !parser->failed) {
        Macro *macro = macros_is_defined(expander, input)
                           ? &expander->macros[parser->symbols[input->symbol].macro]
                           : NULL;
        if (!macro || macro->is_expanding) {
            emit(expander, output, *input++);
            continue;
        }
        const bool is_called = macro->has_parameters && input + 1 < end && token_is(input + 1, "(");
        const MacroArguments arguments =
            is_called ? split_arguments(expander, input + 1, end) : (MacroArguments){.count = 0};
        if (macro->has_parameters
                ? arguments.count == 0
                : terms_is_overridden(parser->terms, parser->symbols[input->symbol].name)) {
            emit(expander, output, *input++);
            continue;
        }
        const Token *after = arguments.count ? arguments.starts[arguments.count] : input + 1;
        const size_t first = output->count;
        Tokens body = {0};
        substitute(expander, macro, &arguments, &body);
        macro->is_expanding = macro->is_used = true;
        if (body.count > 0)
            macros_expand(expander, body.items, body.items + body.count, output);
        macro->is_expanding = false;
        free(body.items);
        count_work(expander, 1 + (output->count - first) / 16, output);
        if (output->count > first)
            set_places(output->items + first, output->items + output->count, input, after - 1);
        input = after;
    }
    parser_leave(parser);
}

TermId macros_evaluate(Expander *expander, const Token *input, const Token *end)
{
    Parser *parser = expander->parser;
    const Tokens outer = parser->tokens;
    Tokens tokens = {0};
    macros_expand(expander, input, end, &tokens);
    parser->tokens = tokens;
    lexer_pair_brackets(parser);
    const TermId value = eval_range(parser, 0, tokens.count);
    parser->tokens = outer;
    free(tokens.items);
    return value;
}

static bool are_equal(const Macro *one, const Macro *other)
{
    bool is_equal = one->end - one->name == other->end - other->name;
    for (const Token *a = one->name, *b = other->name; is_equal && a < one->end; a++, b++)
        is_equal = a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
    return is_equal;
}

/* The name of one such as CHECK_LE says more than what it expands to. */
static bool is_comparing_check(const char *name)
{
    const char *ending = strrchr(name, '_');
    return ending && fillers_list_has(" _LE _LT _GE _GT _EQ ", ending) &&
           (strstr(name, "CHECK") || strstr(name, "ASSERT") || strstr(name, "ENFORCE"));
}

void macros_define(Expander *expander, const Token *name, const Token *end)
{
    Parser *parser = expander->parser;
    Macro macro = {name, end, name + 1, .region = expander->region};
    macro.has_parameters = name + 1 < end && token_is(name + 1, "(") && name[1].start == name->end;
    if (macro.has_parameters && is_comparing_check(parser->symbols[name->symbol].name))
        return;
    while (macro.has_parameters && macro.body < end && !token_is(macro.body - 1, ")"))
        macro.body++;
    if (macro.body < end && end - macro.body < SHOWN_TOKEN_LIMIT) {
        const char *text =
            name->file ? parser->found->headers[name->file - 1].text : parser->source->text;
        const Variable step = {
            parser->symbols[name->symbol].name,
            .source = {text + macro.body->start, end[-1].end - macro.body->start},
            .file = name->file, .line = name->line, .is_label = true};
        /* Its value is for the derivation; a use of it is computed where it stands. */
        const TermId value = macro.has_parameters ? 0 : macros_evaluate(expander, macro.body, end);
        macro.step =
            term_variable(parser->terms, step, term_is_known(parser->terms, value) ? value : 0);
    }
    const Macro *earlier = &expander->macros[parser->symbols[name->symbol].macro];
    macro.has_rival = earlier->name && (earlier->has_rival || !are_equal(earlier, &macro));
    if (earlier->name && !macro.has_rival)
        macro.region = parser_common_region(parser, earlier->region, macro.region);
    parser->symbols[name->symbol].macro = (int)expander->macro_count;
    APPEND(expander->macros, expander->macro_count, macro);
}
