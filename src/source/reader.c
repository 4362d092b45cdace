/* Tokens, symbols and limits: what every part of the reading needs. */
#include "cuwhy/source/reader.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Looks at tokens, of which the largest real source needs a small part. */
#define WORK_LIMIT INT64_C(200000000)

bool reader_fail(Reader *reader, const char *format, ...)
{
    if (!reader->failed) {
        va_list arguments;
        va_start(arguments, format);
        *reader->problem = (Problem){0};
        vsnprintf(reader->problem->message, sizeof reader->problem->message, format, arguments);
        va_end(arguments);
    }
    reader->failed = true;
    return false;
}

bool reader_enter(Reader *reader)
{
    if (reader->depth == SOURCE_NESTING_LIMIT)
        reader_fail(reader, "code may nest %d deep", SOURCE_NESTING_LIMIT);
    reader->depth += !reader->failed;
    return !reader->failed;
}

void reader_leave(Reader *reader)
{
    reader->depth--;
}

const Token *reader_token(Reader *reader, size_t at)
{
    static const Token end = {.text = "", .starts_line = true};
    if (++reader->work > WORK_LIMIT)
        reader_fail(reader,
                    "this code is too intricate to follow; give only the part with the launch");
    return at < reader->tokens.count && !reader->failed ? &reader->tokens.items[at] : &end;
}

bool reader_is(Reader *reader, size_t at, const char *text)
{
    const Token *token = reader_token(reader, at);
    return token->text[0] == text[0] && strncmp(token->text, text, token->length) == 0 &&
           !text[token->length];
}

bool reader_is_one_of(Reader *reader, size_t at, const char *words)
{
    const Token *token = reader_token(reader, at);
    if (token->kind == TOKEN_END || token->kind == TOKEN_STRING)
        return false;
    for (const char *word = words; (word = strchr(word + 1, token->text[0])) != NULL;)
        if (word[-1] == ' ' && strncmp(word, token->text, token->length) == 0 &&
            word[token->length] == ' ')
            return true;
    return false;
}

bool reader_is_name(Reader *reader, size_t at)
{
    return reader_token(reader, at)->kind == TOKEN_NAME;
}

size_t reader_skip(Reader *reader, size_t at)
{
    const int partner = reader_token(reader, at)->partner;
    return (partner ? (size_t)partner : at) + 1;
}

size_t reader_find(Reader *reader, size_t at, size_t end, const char *sign)
{
    while (at < end && !reader->failed && !reader_is(reader, at, sign))
        at = reader_skip(reader, at);
    return at < end && !reader->failed ? at : end;
}

static int *slot_of(const Reader *reader, const char *name, size_t length)
{
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619;
    for (;; hash++) {
        int *slot = &reader->slots[hash & (reader->slot_count - 1)];
        const char *known = reader->symbols[*slot].name;
        if (*slot == 0 || (strncmp(known, name, length) == 0 && !known[length]))
            return slot;
    }
}

int reader_symbol(Reader *reader, const char *name, size_t length)
{
    if (reader->symbol_count * 2 >= reader->slot_count) {
        reader->slot_count = reader->slot_count ? reader->slot_count * 4 : 256;
        reader->slots = memset(util_resize(reader->slots, reader->slot_count * sizeof(int)), 0,
                               reader->slot_count * sizeof(int));
        for (size_t i = 1; i < reader->symbol_count; i++)
            *slot_of(reader, reader->symbols[i].name, strlen(reader->symbols[i].name)) = (int)i;
    }
    int *slot = slot_of(reader, name, length);
    if (*slot == 0) {
        *slot = (int)reader->symbol_count;
        APPEND(reader->symbols, reader->symbol_count,
               (Symbol){.name = util_duplicate(name, length)});
    }
    return *slot;
}

int reader_symbol_of(Reader *reader, size_t at, size_t end)
{
    char name[NAME_LENGTH] = "";
    size_t length = 0;
    for (; at < end && length + 1 < sizeof name && !reader->failed; at++) {
        const Token *token = reader_token(reader, at);
        /* It has to be a word that `let` can take. */
        for (size_t i = 0; i < token->length && length + 1 < sizeof name; i++)
            if (token->text[i] > ' ' && !strchr("=\"'#,;", token->text[i]))
                name[length++] = token->text[i];
    }
    return length ? reader_symbol(reader, name, length)
                  : reader_symbol(reader, "value", strlen("value"));
}

bool reader_region_holds(const Reader *reader, int defined, int used)
{
    while (used != 0 && used != defined)
        used = reader->region_parents[used];
    return used == defined;
}

int reader_derive(Reader *reader, Derived derived)
{
    if (reader->muted)
        return 0;
    APPEND(reader->derived, reader->derived_count, derived);
    return (int)reader->derived_count - 1;
}

void reader_use(Reader *reader, int step)
{
    if (step && !reader->muted)
        APPEND(reader->uses, reader->use_count, step);
}
