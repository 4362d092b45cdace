/* Splits a line into words, forgiving what editors and web pages do to typed text. */
#include "cuwhy/parse/line.h"

#include "cuwhy/base/lookalike.h"
#include "cuwhy/model/launch.h"

#include <ctype.h>
#include <string.h>

size_t line_name_length(const char *text)
{
    size_t length = 0;
    if (isalpha((unsigned char)text[0]) || text[0] == '_')
        while (isalnum((unsigned char)text[length]) || text[length] == '_' || text[length] == '.')
            length++;
    return length;
}

/* The length of KEY if the text starts with "KEY=", and else 0. */
static size_t key_length(const char *text)
{
    const size_t length = line_name_length(text);
    return text[length] == '=' ? length : 0;
}

/* Reads one character. A look-alike gives its plain twin, and an invisible one gives 0. */
static size_t read_plain(const char *text, char *plain)
{
    const size_t length = lookalike_read(text, plain);
    if (length > 0)
        return length;
    *plain = *text;
    if (*text >= '\t' && *text <= '\r')
        *plain = ' ';
    return 1;
}

/* `line->text` grows by what is shown, and `line->store` by what a word holds. */
typedef struct {
    Line *line;
    size_t shown, stored;
} Builder;

static void show(Builder *builder, char plain)
{
    if (plain)
        builder->line->text[builder->shown++] = plain;
    builder->line->text[builder->shown] = '\0';
}

static void store(Builder *builder, const char *bytes, size_t length)
{
    memcpy(builder->line->store + builder->stored, bytes, length);
    builder->stored += length;
}

static Word *start_word(Builder *builder)
{
    Line *line = builder->line;
    Word *word = &line->words[line->count++];
    *word = (Word){{builder->shown, builder->shown}, line->store + builder->stored};
    return word;
}

static void end_word(Builder *builder, Word *word)
{
    word->span.end = builder->shown;
    store(builder, "", 1);
}

static bool refuse_size(Line *line, Problem *problem)
{
    line->text[0] = '\0';
    line->count = 0;
    return problem_set(problem, NOWHERE, "a line may have at most %d bytes and %d words",
                       LINE_LIMIT, WORD_LIMIT);
}

/* Returns where the word ends, or NULL if it has a quote that is not closed. */
static const char *read_word(Builder *builder, const char *at)
{
    char quote = '\0';
    char before = '=';
    while (*at) {
        char plain;
        const size_t length = read_plain(at, &plain);
        if (plain == ' ' && !quote)
            break;
        if (quote ? plain == quote : before == '=' && (plain == '"' || plain == '\''))
            quote = (char)(quote ? '\0' : plain);
        else if (plain || quote)
            store(builder, at, length);
        show(builder, plain);
        at += length;
        before = plain;
        /* "grid=8,block=32" is two settings. */
        if (!quote && (plain == ',' || plain == ';') && key_length(at) > 0)
            break;
    }
    return quote ? NULL : at;
}

bool line_split(Line *line, const char *text, Problem *problem)
{
    Builder builder = {.line = line};
    line->count = 0;
    show(&builder, '\0');
    if (strnlen(text, LINE_LIMIT + 1) > LINE_LIMIT)
        return refuse_size(line, problem);
    while (*text && *text != '#') {
        char plain;
        const size_t length = read_plain(text, &plain);
        if (plain == ' ' || plain == '\0') {
            show(&builder, plain);
            text += length;
            continue;
        }
        if (line->count == WORD_LIMIT)
            return refuse_size(line, problem);
        Word *word = start_word(&builder);
        text = read_word(&builder, text);
        end_word(&builder, word);
        if (!text)
            return problem_set(problem, word->span, "this quote is never closed");
    }
    return true;
}

/* An argument is one word, but "grid=8 block=32" can only be two settings. */
static size_t first_word_length(const char *argument)
{
    const size_t key = key_length(argument);
    if (key == 0 || setting_find(argument, key) == SETTING_COUNT)
        return strlen(argument);
    const char *at = argument;
    while (*at && !(*at == ' ' && key_length(at + 1) > 0))
        at++;
    return (size_t)(at - argument);
}

bool line_join(Line *line, char *const *arguments, int count, Problem *problem)
{
    Builder builder = {.line = line};
    line->count = 0;
    show(&builder, '\0');
    for (int i = 0; i < count; i++) {
        const char *at = arguments[i];
        do {
            const size_t length = first_word_length(at);
            if (line->count == WORD_LIMIT || builder.stored + length >= LINE_LIMIT)
                return refuse_size(line, problem);
            show(&builder, line->count ? ' ' : '\0');
            Word *word = start_word(&builder);
            store(&builder, at, length);
            for (const char *end = at + length; at < end;) {
                char plain;
                at += read_plain(at, &plain);
                show(&builder, plain);
            }
            end_word(&builder, word);
        } while (*at++);
    }
    return true;
}
