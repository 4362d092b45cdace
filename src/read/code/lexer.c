/* Lists the tokens of a text for the parser: joins signs into operators, and pairs the brackets. */
#include "cuwhy/read/code/parser.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* The scanner goes into a raw string, since a kernel may stand there. Host code does not. */
static size_t raw_string_length(const char *at)
{
    const size_t tag = strcspn(at + 2, "( \n");
    Label ending;
    util_format(ending.s, sizeof ending.s, ")%.*s\"", (int)tag, at + 2);
    if (at[2 + tag] != '(' || tag > 16)
        return 0;
    const char *end = util_after(at + 2 + tag, ending.s);
    return end ? (size_t)(end - at) : strlen(at);
}

/* Editors turn <<< into << <. */
static size_t chevron_length(const char *at)
{
    size_t length = 1;
    for (int more = 0; more < 2; more++) {
        length += at[length] == ' ';
        if (at[length++] != *at)
            return 0;
    }
    return length;
}

/* Fills in the text and the kind, and returns the bytes that the token takes. */
static size_t read_token(Language language, const char *at, Token *token)
{
    static const char *const signs[] = {"<<=", ">>=", "//=", "**=", "...", "<<", ">>", "<=",
                                        ">=",  "==",  "!=",  "&&",  "||",  "++", "--", "+=",
                                        "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "->",
                                        "::",  "//",  "##",  ":=",  "÷"};
    const size_t raw = language == LANGUAGE_C && util_starts(at, "R\"") ? raw_string_length(at) : 0;
    TokenKind kind = TOKEN_STRING;
    size_t length = raw ? raw : scanner_token(language, at, &kind);
    token->text = at;
    token->kind = (uint8_t)kind;
    if (language == LANGUAGE_C && (*at == '<' || *at == '>') && chevron_length(at) &&
        !util_starts(at, ">>>>(")) {
        token->text = *at == '<' ? "<<<" : ">>>";
        token->length = 3;
        return chevron_length(at);
    }
    if (kind == TOKEN_SIGN) {
        length = language != LANGUAGE_C && at[0] == '*' && at[1] == '*' ? 2 : 1;
        for (size_t i = 0;
             i < COUNT_OF(signs) && !strchr("(),;[]{}", *at) && !util_starts(at, ">>>>("); i++)
            if (*at == *signs[i] && strlen(signs[i]) > length && util_starts(at, signs[i]))
                length = strlen(signs[i]);
    }
    token->length = (uint32_t)length;
    return length;
}

static void record_inert(Parser *parser, int file, size_t start, size_t length)
{
    if (file == 0)
        APPEND(parser->found->inert, parser->found->inert_count, ((Span){start, start + length}));
}

/* After a closing brace on a line of its own, no directive and no call of a macro is open. */
static bool may_pause(const Parser *parser, const Tokens *tokens, const char *at)
{
    enum { ENOUGH_TOKENS = 1 << 16 };
    return tokens->count > ENOUGH_TOKENS && parser->language == LANGUAGE_C &&
           util_starts(at - 3, "\n}\n") && tokens->items[tokens->count - 1].starts_line;
}

void lexer_read(Parser *parser, const char *text, Piece *piece, int file, Tokens *tokens)
{
    const char *at = text + piece->span.start;
    const char *line_start = memrchr(text, '\n', piece->span.start);
    Token token = {.line = piece->line, .file = (uint16_t)file, .starts_line = true};
    line_start = line_start ? line_start + 1 : text;
    while (at < text + piece->span.end && !parser->failed &&
           (file || !may_pause(parser, tokens, at))) {
        size_t length = scanner_comment(parser->language, at);
        const bool joined = at[0] == '\\' && at[1] == '\n';
        if (length) {
            record_inert(parser, file, (size_t)(at - text), length);
        } else if (*at == SOURCE_LINE_MARK && isdigit((unsigned char)at[1])) {
            token.line = (int)number_min(strtol(at + 1, NULL, 10), INT32_MAX / 2) - 1;
            length = strcspn(at, "\n");
        } else if (joined || isspace((unsigned char)*at)) {
            token.starts_line |= *at == '\n';
            length = 1 + joined;
        } else if (token.starts_line && strncmp(at, "...", 3) == 0 &&
                   (at[3] == '\n' || at[3] == ' ')) {
            length = 3; /* something was left out here */
        } else {
            length = read_token(parser->language, at, &token);
            token.symbol = token.kind == TOKEN_NAME || token.kind == TOKEN_SIGN
                               ? parser_symbol(parser, token.text, token.length)
                               : 0;
            token.start = (uint32_t)(at - text);
            token.end = token.start + (uint32_t)length;
            token.column = (int)(at - line_start);
            /* After a colon it is more likely a quoted message than code. */
            if (token.kind == TOKEN_STRING &&
                !(tokens->count && tokens->items[tokens->count - 1].text[0] == ':' &&
                  !token.starts_line))
                record_inert(parser, file, (size_t)(at - text), length);
            APPEND(tokens->items, tokens->count, token);
            token.starts_line = false;
            if (tokens->count > parser->token_limit)
                parser_fail(parser, "code may have %zu tokens", parser->token_limit);
        }
        for (const char *end = at + length; at < end; at++) {
            token.line += *at == '\n';
            line_start = *at == '\n' ? at + 1 : line_start;
        }
    }
    *piece = (Piece){{(size_t)(at - text), piece->span.end}, token.line};
}

/* Whether a bracket that is still open at this token never will be closed. */
static bool is_abandoned(Parser *parser, size_t open, size_t at)
{
    const Token *token = &parser->tokens.items[at];
    if (parser->language != LANGUAGE_C)
        return token->starts_line && token->column == 0 && token->kind == TOKEN_NAME &&
               parser_is(parser, at + 1, "=") && !parser_is_one_of(parser, at - 1, " , ( ");
    return !parser_is(parser, open, "{") &&
           (parser_is(parser, at, "}") ||
            (parser_is(parser, at, ";") && !parser_is_one_of(parser, open - 1, " for if switch ")));
}

void lexer_pair_brackets(Parser *parser)
{
    Token *tokens = parser->tokens.items;
    size_t *open = NULL;
    size_t depth = 0;
    for (size_t at = 0; at < parser->tokens.count; at++) {
        while (depth > 0 && is_abandoned(parser, open[depth - 1], at))
            depth--;
        const char sign = (char)(tokens[at].kind == TOKEN_SIGN ? tokens[at].text[0] : ' ');
        const char opener = (char)(sign == ')' ? '(' : sign == ']' ? '[' : sign == '}' ? '{' : ' ');
        if (strchr("([{", sign))
            APPEND(open, depth, at);
        else if (depth > 0 && tokens[open[depth - 1]].text[0] == opener)
            tokens[open[--depth]].partner = (int)at;
    }
    /* A paste may end in the middle of a function. */
    for (size_t i = 0; i < depth && parser->language == LANGUAGE_C; i++)
        if (tokens[open[i]].text[0] == '{')
            tokens[open[i]].partner = (int)parser->tokens.count;
    free(open);
}
