/* Tells where the comments and tokens of source code start and end. */
#ifndef CUWHY_READ_SCANNER_H
#define CUWHY_READ_SCANNER_H

#include "cuwhy/base/text.h"

typedef enum { LANGUAGE_C, LANGUAGE_PYTHON, LANGUAGE_JULIA } Language;
typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SIGN } TokenKind;

/* The bytes of the comment that starts here, or 0. */
size_t scanner_comment(Language language, const char *at);
/* The bytes of the token that starts here. A sign has one. */
size_t scanner_token(Language language, const char *at, TokenKind *kind);
/* The bytes from `at` to the end of its line, and of the lines that a backslash joins to it. */
size_t scanner_line(const char *at);

/* The next token from `at` on, past blanks and comments. It is empty at the end of the text. */
Span scanner_next(Language language, const char *text, size_t at);

/* Moves `token`, which starts as zeros, to the next that starts within a span, if there is one. */
bool scanner_step(Language language, const char *text, Span within, Span *token);

/* Whether the token is one of these words, which have single blanks between them. */
bool scanner_is(const char *text, Span token, const char *words);
bool scanner_is_name(const char *text, Span token);
/* 1 for an opening bracket, -1 for a closing one, and otherwise 0. */
int scanner_nesting(const char *text, Span token);

/*
 * One item, from 0, of a list with commas, which ends with the span or at its closing bracket. It
 * is empty, at the span's end, if there is none.
 */
Span scanner_item(Language language, const char *text, Span list, int number);

#endif
