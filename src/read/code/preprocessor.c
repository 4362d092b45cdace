/*
 * Carries out #define, #if and #include. Where a condition rests on something outside the text,
 * both sides are read, and what either defines is certain only within it, unless another has the
 * same.
 */
#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/macros.h"
#include "cuwhy/read/code/sites.h"

enum { HEADER_LIMIT = 2000, INCLUDE_DEPTH_LIMIT = 40 };

typedef struct {
    bool is_skipping, is_decided; /* decided: an earlier side was certainly taken */
    bool is_doubtful;
    int outer_region;
} Conditional;

typedef struct {
    Expander expander;
    Tokens output;
    Tokens *inputs; /* the macros point into them */
    size_t input_count;
    Conditional conditionals[SOURCE_NESTING_LIMIT];
    int depth, include_depth;
    struct Included {
        const char *text;
        int region; /* 0 if it is certain */
    } * included;
    size_t included_count;
} Preprocessor;

static void read_tokens(Preprocessor *preprocessor, Tokens input);

static Token truth_token(const Preprocessor *preprocessor, const Token *name, bool is_guard)
{
    const bool is_defined = macros_is_defined(&preprocessor->expander, name) ||
                            token_is(name, "__CUDACC__") || token_is(name, "__NVCC__") ||
                            token_is(name, "__cplusplus");
    if (is_defined || (is_guard && !preprocessor->expander.parser->symbols[name->symbol].macro))
        return (Token){is_defined ? "1" : "0", 1, .kind = TOKEN_NUMBER};
    return *name;
}

/* 1, 0, or -1 where it depends on how the code is built. `limit` ends the file. */
static int decide(Preprocessor *preprocessor, const Token *word, const Token *end,
                  const Token *limit)
{
    Parser *parser = preprocessor->expander.parser;
    if (token_is(word, "else") || word + 1 == end)
        return 1;
    /* An include guard, or a default. */
    const int guarded = end + 2 < limit && token_is(end + 1, "define") ? end[2].symbol : -1;
    if (!token_is(word, "if") && !token_is(word, "elif")) {
        const Token truth = truth_token(preprocessor, word + 1,
                                        token_is(word, "ifndef") && guarded == word[1].symbol);
        return truth.kind != TOKEN_NUMBER ? -1 : token_is(&truth, "1") == token_is(word, "ifdef");
    }
    Tokens plain = {0};
    for (const Token *token = word + 1; token < end; token++) {
        const bool is_bracketed = token + 3 < end && token_is(token + 1, "(");
        Token next = *token;
        if (token_is(token, "defined") && token + 1 < end) {
            const Token truth =
                truth_token(preprocessor, token + 1 + is_bracketed,
                            token_is(token - 1, "!") && guarded == token[1 + is_bracketed].symbol);
            next = truth.kind == TOKEN_NUMBER ? truth : next;
            token += is_bracketed ? 3 : 1;
        }
        APPEND(plain.items, plain.count, next);
    }
    const TermId term =
        macros_evaluate(&preprocessor->expander, plain.items, plain.items + plain.count);
    free(plain.items);
    evaluator_assume(&parser->evaluator, NULL, 0);
    if (parser->source->watched ? !term_is_known(parser->terms, term)
                                : !evaluator_knows(&parser->evaluator, term))
        return -1;
    return !evaluator_is_false(&parser->evaluator, term);
}

static void start_region(Expander *expander)
{
    Parser *parser = expander->parser;
    APPEND(parser->regions, parser->region_count, ((Region){.parent = expander->region}));
    expander->region = (int)parser->region_count - 1;
}

static void enter_side(Preprocessor *preprocessor, const Token *word, const Token *end,
                       const Token *limit)
{
    Expander *expander = &preprocessor->expander;
    Conditional *conditional = &preprocessor->conditionals[preprocessor->depth - 1];
    expander->region = conditional->outer_region;
    const int taken = conditional->is_decided ? 0 : decide(preprocessor, word, end, limit);
    conditional->is_skipping = taken == 0;
    conditional->is_decided |= taken == 1;
    conditional->is_doubtful |= taken == -1;
    if (conditional->is_doubtful)
        start_region(expander);
}

static bool is_skipping(const Preprocessor *preprocessor)
{
    return preprocessor->depth > 0 &&
           preprocessor->conditionals[preprocessor->depth - 1].is_skipping;
}

static void read_header(Preprocessor *preprocessor, Header header)
{
    Expander *expander = &preprocessor->expander;
    Parser *parser = expander->parser;
    const int outer = expander->region;

    Tokens tokens = {0};
    if (outer) {
        start_region(expander);
        parser->regions[expander->region].is_header = true;
    }
    APPEND(preprocessor->included, preprocessor->included_count,
           ((struct Included){header.text, expander->region}));
    APPEND(parser->found->headers, parser->found->header_count, header);
    for (size_t i = 0; i < (header.pieces ? header.piece_count : 1); i++) {
        Piece piece = header.pieces ? header.pieces[i] : (Piece){{0, strlen(header.text)}, 1};
        parser->token_limit += piece.span.end - piece.span.start;
        lexer_read(parser, header.text, &piece, (int)parser->found->header_count, &tokens);
    }
    preprocessor->include_depth++;
    read_tokens(preprocessor, tokens);
    preprocessor->include_depth--;
    expander->region = outer;
}

/* Each header is read once, as its guard would have it. If it is included again from another side
 * of an #if, it holds around both. */
static void include(Preprocessor *preprocessor, const Token *quoted)
{
    Parser *parser = preprocessor->expander.parser;
    const Source *source = parser->source;
    CodeLaunches *found = parser->found;
    char name[NAME_LENGTH * 4];
    Header header;
    util_format(name, sizeof name, "%.*s", (int)quoted->length - 2, quoted->text + 1);
    if (!source->find_header || found->header_count == HEADER_LIMIT ||
        preprocessor->include_depth == INCLUDE_DEPTH_LIMIT ||
        !source->find_header(source->context,
                             quoted->file ? found->headers[quoted->file - 1].path : NULL, name,
                             &header) ||
        header.text == source->text)
        return;
    for (size_t i = 0; i < preprocessor->included_count; i++) {
        Region *own = &parser->regions[preprocessor->included[i].region];
        if (preprocessor->included[i].text != header.text)
            continue;
        if (!parser_region_holds(parser, own->parent, preprocessor->expander.region))
            own->parent = parser_common_region(parser, own->parent, preprocessor->expander.region);
        return;
    }
    read_header(preprocessor, header);
}

static void obey(Preprocessor *preprocessor, const Token *word, const Token *end,
                 const Token *limit)
{
    Expander *expander = &preprocessor->expander;
    const TokenKind operand =
        word + 1 < end && !is_skipping(preprocessor) ? word[1].kind : TOKEN_END;
    if (token_is(word, "if") || token_is(word, "ifdef") || token_is(word, "ifndef")) {
        if (preprocessor->depth == SOURCE_NESTING_LIMIT) {
            parser_fail(expander->parser, "code may nest %d deep", SOURCE_NESTING_LIMIT);
            return;
        }
        const Conditional conditional = {.is_decided = is_skipping(preprocessor),
                                         .outer_region = expander->region};
        preprocessor->conditionals[preprocessor->depth++] = conditional;
        enter_side(preprocessor, word, end, limit);
    } else if (preprocessor->depth > 0 && (token_is(word, "else") || token_is(word, "elif"))) {
        enter_side(preprocessor, word, end, limit);
    } else if (preprocessor->depth > 0 && token_is(word, "endif")) {
        expander->region = preprocessor->conditionals[--preprocessor->depth].outer_region;
    } else if (operand == TOKEN_NAME && token_is(word, "define")) {
        macros_define(expander, word + 1, end);
    } else if (operand == TOKEN_NAME && token_is(word, "undef")) {
        expander->parser->symbols[word[1].symbol].macro = 0;
    } else if (operand == TOKEN_STRING && token_is(word, "include")) {
        include(preprocessor, word + 1);
    }
}

/* Takes the tokens over. */
static void read_tokens(Preprocessor *preprocessor, Tokens input)
{
    if (input.count == 0)
        return;
    const Token *limit = input.items + input.count;
    const size_t macro_count = preprocessor->expander.macro_count;
    for (const Token *at = input.items, *end; at < limit && !preprocessor->expander.parser->failed;
         at = end) {
        const bool is_directive = at->starts_line && token_is(at, "#");
        for (end = at + 1;
             end < limit && !(end->starts_line && (is_directive || token_is(end, "#")));)
            end++;
        if (is_directive && at + 1 < end)
            obey(preprocessor, at + 1, end, limit);
        else if (!is_directive && !is_skipping(preprocessor))
            macros_expand(&preprocessor->expander, at, end, &preprocessor->output);
    }
    if (preprocessor->expander.macro_count > macro_count)
        APPEND(preprocessor->inputs, preprocessor->input_count, input);
    else
        free(input.items);
}

static void report_unused(Parser *parser, const Macro *macro)
{
    for (const Token *token = macro->body;
         !macro->is_used && token < macro->end && token->file == 0; token++) {
        if (!token_is(token, "<<<"))
            continue;
        PendingSite pending = {
            {.place = {0, token->line, token->column + 1},
             .first_line = token->line,
             .path = parser->path,
             .unused = "it stands in a macro that this text does not use"},
            {token[-1].kind == TOKEN_NAME ? token[-1].symbol : 0, .is_indirect = true},
            {0, -1},
            .function = 0};
        site_add(parser, &pending);
    }
}

void preprocessor_run(Parser *parser)
{
    Preprocessor preprocessor = {.expander = {.parser = parser}};
    Piece rest = {{0, strlen(parser->source->text)}, 1};
    APPEND(preprocessor.expander.macros, preprocessor.expander.macro_count, (Macro){0});
    while (rest.span.start < rest.span.end && !parser->failed) {
        Tokens input = {0};
        lexer_read(parser, parser->source->text, &rest, 0, &input);
        read_tokens(&preprocessor, input);
    }
    for (size_t i = 1; i < preprocessor.expander.macro_count; i++)
        report_unused(parser, &preprocessor.expander.macros[i]);
    for (size_t i = 0; i < preprocessor.input_count; i++)
        free(preprocessor.inputs[i].items);
    free(preprocessor.inputs);
    free(preprocessor.included);
    free(preprocessor.expander.macros);
    parser->tokens = preprocessor.output;
}
