/*
 * The one scanner of C++, Python and Julia. Prose may stand among the code, so a lone quote or
 * bracket does no harm.
 */
#include "cuwhy/read/scanner.h"

#include <ctype.h>

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static size_t length_to(const char *text, size_t from, const char *ending)
{
    const char *end = strstr(text + from, ending);
    return end ? (size_t)(end - text) + strlen(ending) : strlen(text);
}

size_t scanner_line(const char *at)
{
    size_t length = strcspn(at, "\r\n");
    while (at[length] && at[length - 1] == '\\')
        length += 1 + strcspn(at + length + 1, "\n");
    return length;
}

size_t scanner_comment(Language language, const char *at)
{
    if (language != LANGUAGE_C)
        return *at != '#'                                   ? 0
               : language == LANGUAGE_JULIA && at[1] == '=' ? length_to(at, 2, "=#")
                                                            : strcspn(at, "\n");
    if (at[0] != '/')
        return 0;
    return at[1] == '/' ? scanner_line(at) : at[1] == '*' ? length_to(at, 2, "*/") : 0;
}

static size_t string_length(Language language, const char *at)
{
    if (*at != '"' && *at != '\'')
        return 0;
    if (language != LANGUAGE_C && at[1] == at[0] && at[2] == at[0])
        return length_to(at, 3, *at == '"' ? "\"\"\"" : "'''");
    const size_t longest = *at == '\'' && language != LANGUAGE_PYTHON ? 6 : 4096;
    for (size_t length = 1; at[length] && at[length] != '\n' && length < longest; length++) {
        if (at[length] == *at)
            return length + 1;
        length += at[length] == '\\' && at[length + 1];
    }
    return 0;
}

static size_t number_length(const char *at)
{
    const bool hex = at[0] == '0' && tolower((unsigned char)at[1]) == 'x';
    size_t length = 1;
    while (is_name_part(at[length]) || at[length] == '.' ||
           (at[length] == '\'' && isxdigit((unsigned char)at[length + 1])) ||
           ((at[length] == '+' || at[length] == '-') && !hex &&
            tolower((unsigned char)at[length - 1]) == 'e'))
        length++;
    return length;
}

size_t scanner_token(Language language, const char *at, TokenKind *kind)
{
    size_t length = string_length(language, at);
    const bool is_number = isdigit((unsigned char)at[*at == '.']);
    *kind = length              ? TOKEN_STRING
            : is_number         ? TOKEN_NUMBER
            : is_name_part(*at) ? TOKEN_NAME
            : *at               ? TOKEN_SIGN
                                : TOKEN_END;
    while (*kind == TOKEN_NAME &&
           (is_name_part(at[length]) ||
            (language == LANGUAGE_JULIA && at[length] == '!' && at[length + 1] != '=')))
        length++;
    return is_number ? number_length(at) : length + (*kind == TOKEN_SIGN);
}

Span scanner_next(Language language, const char *text, size_t at)
{
    TokenKind unused;
    for (size_t comment = 1; comment > 0; at += comment) {
        at += strspn(text + at, " \t\n\r\f\\");
        /* What opens a comment and never closes it is more likely a path in prose. */
        const bool is_open = util_starts(text + at, "/*") && !strstr(text + at + 2, "*/");
        comment = is_open ? 0 : scanner_comment(language, text + at);
    }
    return (Span){at, at + scanner_token(language, text + at, &unused)};
}

bool scanner_step(Language language, const char *text, Span within, Span *token)
{
    *token = scanner_next(language, text, token->end ? token->end : within.start);
    return token->end > token->start && token->start < within.end;
}

bool scanner_is(const char *text, Span token, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (length == token.end - token.start && memcmp(words, text + token.start, length) == 0)
            return true;
    }
    return false;
}

bool scanner_is_name(const char *text, Span token)
{
    return isalpha((unsigned char)text[token.start]) || text[token.start] == '_';
}

int scanner_nesting(const char *text, Span token)
{
    return scanner_is(text, token, "( [ {") - scanner_is(text, token, ") ] }");
}

Span scanner_item(Language language, const char *text, Span list, int number)
{
    Span item = {list.end, list.end};
    int depth = 0;
    for (Span token = {0}; scanner_step(language, text, list, &token);) {
        depth += scanner_nesting(text, token);
        const bool separates = depth == 0 && text[token.start] == ',';
        if (depth < 0 || (number -= separates) < 0)
            break;
        if (number == 0 && !separates)
            item = (Span){token.start < item.start ? token.start : item.start, token.end};
    }
    return item;
}
