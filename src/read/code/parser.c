/* Gives the other files of this folder their tokens and symbols, and enforces the limits on code.
 */
#include "cuwhy/read/code/parser.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "cuwhy/base/util.h"

/* Looks at tokens, of which real source needs a small part. */
#define WORK_LIMIT INT64_C(200000000)
enum {
    WORK_FOR_A_BYTE = 200,
    MATCH_COUNT = 1 << 12,
    LIST_COUNT = 2039,
    TEMPLATE_TOKEN_LIMIT = 400
};

void parser_start(Parser *parser, const Source *source, CodeLaunches *found, Problem *problem)
{
    const size_t length = strlen(source->text);
    *parser = (Parser){source, found, &found->terms, problem, .language = source->language};
    parser->token_limit = (size_t)number_max(SOURCE_TOKEN_LIMIT, length);
    parser->work_left = (int64_t)number_max(WORK_LIMIT, (Int128)length * WORK_FOR_A_BYTE);
    parser->lists = util_zeroed(LIST_COUNT, sizeof *parser->lists);
    parser->matches = util_zeroed(MATCH_COUNT, sizeof *parser->matches);
    parser->evaluator = (Evaluator){parser->terms, .names = source->names};
    parser->path = term_integer(parser->terms, 1, TYPE_OF_INT);
    /* In each of these, index 0 means "none". */
    APPEND(parser->symbols, parser->symbol_count, (Symbol){.name = ""});
    APPEND(parser->bindings, parser->binding_count, (Binding){0});
    APPEND(parser->regions, parser->region_count, (Region){0});
    APPEND(parser->usings, parser->using_count, (Using){0});
    APPEND(parser->functions, parser->function_count, (Function){0});
    APPEND(parser->calls, parser->call_count, (CallRecord){0});
    APPEND(parser->attributes, parser->attribute_count, (Attribute){0});
}

void parser_free(Parser *parser)
{
    for (size_t i = 0; i < parser->function_count; i++)
        free(parser->functions[i].parameters);
    void *const arrays[] = {
        parser->tokens.items, parser->symbols,    parser->slots,      parser->matches,
        parser->lists,        parser->regions,    parser->bindings,   parser->log,
        parser->usings,       parser->functions,  parser->references, parser->arguments,
        parser->calls,        parser->attributes, parser->pending,    parser->grid_arguments};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    evaluator_free(&parser->evaluator);
}

bool parser_fail(Parser *parser, const char *format, ...)
{
    if (!parser->failed) {
        va_list arguments;
        va_start(arguments, format);
        problem_set(parser->problem, NOWHERE, "%s", "");
        util_vformat(parser->problem->message, sizeof parser->problem->message, format, arguments);
        va_end(arguments);
    }
    parser->failed = true;
    parser->work_left = 0;
    return false;
}

bool parser_enter(Parser *parser)
{
    if (parser->depth == SOURCE_NESTING_LIMIT)
        parser_fail(parser, "code may nest %d deep", SOURCE_NESTING_LIMIT);
    parser->depth += !parser->failed;
    return !parser->failed;
}

void parser_leave(Parser *parser)
{
    parser->depth--;
}

const Token *parser_no_token(Parser *parser)
{
    static const Token end = {.text = "", .starts_line = true};
    if (parser->work_left <= 0)
        parser_fail(parser,
                    "this code is too intricate to follow; give only the part with the launch");
    return &end;
}

static unsigned hash_word(const char *word, size_t length)
{
    return ((unsigned char)word[0] * 29U + (unsigned char)word[length - 1] * 6U +
            (unsigned)length * 67U) %
           256;
}

static void index_words(struct WordList *list, const char *words)
{
    *list = (struct WordList){words, {0}};
    for (size_t length; (length = strcspn(words += strspn(words, " "), " ")) != 0; words += length)
        list->bits[hash_word(words, length) / 64] |= UINT64_C(1) << hash_word(words, length) % 64;
}

static bool is_among(const Token *token, const char *words)
{
    for (const char *word = words; (word = strchr(word + 1, token->text[0])) != NULL;)
        if (word[-1] == ' ' && strncmp(word, token->text, token->length) == 0 &&
            word[token->length] == ' ')
            return true;
    return false;
}

/* Most of the reading time would go into this search, so a hash rules most words out, and the other
 * answers are kept. */
bool parser_is_one_of(Parser *parser, size_t at, const char *words)
{
    const Token *token = parser_token(parser, at);
    if (token->symbol == 0)
        return false;
    struct WordList *list = &parser->lists[(uintptr_t)words % LIST_COUNT];
    const unsigned hash = hash_word(token->text, token->length);
    if (list->words != words)
        index_words(list, words);
    if (!(list->bits[hash / 64] >> hash % 64 & 1))
        return false;
    struct WordMatch *match =
        &parser->matches[((uintptr_t)words * 31 + (uintptr_t)token->symbol) % MATCH_COUNT];
    if (match->words != words || match->symbol != token->symbol)
        *match = (struct WordMatch){words, token->symbol, is_among(token, words)};
    return match->is_among;
}

size_t parser_find(Parser *parser, size_t at, size_t end, const char *words)
{
    while (at < end && !parser->failed && !parser_is_one_of(parser, at, words))
        at = parser_skip(parser, at);
    return at < end && !parser->failed ? at : end;
}

size_t parser_skip_angles(Parser *parser, size_t open)
{
    if (parser->language != LANGUAGE_C || !parser_is(parser, open, "<"))
        return 0;
    const bool declares = parser_is(parser, open - 1, "template");
    int depth = 0;
    for (size_t at = open; at < open + TEMPLATE_TOKEN_LIMIT && at < parser->tokens.count;
         at = parser_skip(parser, at)) {
        if (parser_is_one_of(parser, at, declares ? " ; ) } " : " ; ) ] { } && || = <<< "))
            return 0;
        depth += parser_is(parser, at, "<") && parser_is_name(parser, at - 1);
        depth -=
            parser_is_one_of(parser, at, " > >> >>> ") ? (int)parser_token(parser, at)->length : 0;
        if (depth <= 0)
            return depth == 0 ? at + 1 : 0;
    }
    return 0;
}

size_t parser_find_comma(Parser *parser, size_t at, size_t end)
{
    while ((at = parser_find(parser, at, end, " , < ")) < end && !parser_is(parser, at, ",")) {
        const Binding *binding = &parser->bindings[parser_symbol_at(parser, at - 1)->binding];
        const size_t after =
            parser_is_name(parser, at - 1) && binding->type.number.kind == NUMBER_UNKNOWN
                ? parser_skip_angles(parser, at)
                : 0;
        at = after && after <= end && parser_token(parser, after)->kind != TOKEN_NUMBER ? after
                                                                                        : at + 1;
    }
    return at;
}

TokenRange parser_argument(Parser *parser, size_t open, int index)
{
    const size_t close = parser_skip(parser, open) - 1;
    size_t at = open + 1;
    for (; index > 0 && at < close; index--)
        at = parser_find_comma(parser, at, close) + 1;
    return at >= close ? (TokenRange){0, 0}
                       : (TokenRange){at, parser_find_comma(parser, at, close)};
}

static int *slot_of(const Parser *parser, const char *name, size_t length)
{
    uint32_t hash = 2166136261;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 16777619;
    for (hash ^= hash >> 15;; hash++) {
        int *slot = &parser->slots[hash & (parser->slot_count - 1)];
        const char *known = parser->symbols[*slot].name;
        if (*slot == 0 || (strncmp(known, name, length) == 0 && !known[length]))
            return slot;
    }
}

int parser_symbol(Parser *parser, const char *name, size_t length)
{
    if (parser->symbol_count * 2 >= parser->slot_count) {
        free(parser->slots);
        parser->slot_count = parser->slot_count ? parser->slot_count * 4 : 1024;
        parser->slots = util_zeroed(parser->slot_count, sizeof *parser->slots);
        for (size_t i = 1; i < parser->symbol_count; i++)
            *slot_of(parser, parser->symbols[i].name, strlen(parser->symbols[i].name)) = (int)i;
    }
    int *slot = slot_of(parser, name, length);
    if (*slot == 0) {
        char *copy = util_duplicate(name, length);
        *slot = (int)parser->symbol_count;
        APPEND(parser->found->strings, parser->found->string_count, copy);
        APPEND(parser->symbols, parser->symbol_count, (Symbol){.name = copy});
    }
    return *slot;
}

int parser_find_symbol(const Parser *parser, const char *name)
{
    return parser->slot_count ? *slot_of(parser, name, strlen(name)) : 0;
}

int parser_symbol_of(Parser *parser, size_t at, size_t end)
{
    enum { LONGEST = NAME_LENGTH - sizeof ".x" };
    const Token *first = parser_token(parser, at);
    char name[NAME_LENGTH];
    size_t length = 0;
    if (end == at + 1 && first->kind == TOKEN_NAME && first->length <= LONGEST)
        return first->symbol;
    for (; at < end && length <= LONGEST && !parser->failed; at++) {
        const Token *token = parser_token(parser, at);
        /* It has to be a word that `let` can take. */
        for (size_t i = 0; i < token->length && length <= LONGEST; i++)
            if (token->text[i] > ' ' && token->text[i] <= '~' &&
                !strchr("=\"'#,;\\", token->text[i]))
                name[length++] = token->text[i];
    }
    /* What `let` would refuse is named after its place. */
    if (length > LONGEST || (length > 0 && isdigit((unsigned char)name[0])))
        length = (size_t)snprintf(name, sizeof name, "value@%d:%d", first->line, first->column + 1);
    return length ? parser_symbol(parser, name, length)
                  : parser_symbol(parser, "value", strlen("value"));
}

Place parser_place(Parser *parser, size_t at)
{
    const Token *token = parser_token(parser, at);
    return (Place){token->file, token->line, token->column + 1};
}

Excerpt parser_excerpt(Parser *parser, size_t at, size_t end)
{
    const Token *first = parser_token(parser, at);
    const Token *last = parser_token(parser, end - 1);
    const char *text =
        first->file ? parser->found->headers[first->file - 1].text : parser->source->text;
    const bool is_whole = at < end && last->file == first->file && last->end > first->start;
    return (Excerpt){text + first->start, is_whole ? last->end - first->start : 0};
}

TermId parser_integer(Parser *parser, Int128 value)
{
    return term_integer(parser->terms, value,
                        parser->language == LANGUAGE_C ? TYPE_OF_INT : TYPE_OF_PYTHON);
}

bool parser_region_holds(const Parser *parser, int defined, int used)
{
    while (parser->regions[defined].is_header)
        defined = parser->regions[defined].parent;
    while (used != 0 && used != defined)
        used = parser->regions[used].parent;
    return used == defined;
}

int parser_common_region(const Parser *parser, int one, int other)
{
    while (parser->regions[one].is_header || !parser_region_holds(parser, one, other))
        one = parser->regions[one].parent;
    return one;
}
