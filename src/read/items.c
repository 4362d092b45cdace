/*
 * Cuts a text into the top-level items of C++, a line at a time. A line that starts no item is
 * prose, or a piece of the host's code. This need not be exact: only what a kernel names is
 * compiled.
 */
#include "cuwhy/read/items.h"

#include "cuwhy/base/number.h"
#include "cuwhy/read/scanner.h"

#include <ctype.h>
#include <stdlib.h>

#define DEVICE_WORDS "__global__ __device__ __constant__ __managed__ __shared__ "
#define STARTERS                                                                                   \
    DEVICE_WORDS "__host__ __forceinline__ __inline__ __noinline__ __launch_bounds__ template "    \
                 "struct class union enum "                                                        \
                 "typedef using namespace extern static inline const constexpr "

enum { LONGEST_HEAD = 4000 };

typedef struct {
    const char *text;
    Items found;
    int open_braces, open_conditions;
    size_t counted; /* the lines before this place */
    int line;
} Finder;

static Span after(const Finder *finder, Span token)
{
    return scanner_next(LANGUAGE_C, finder->text, token.end);
}

static size_t line_end(const Finder *finder, size_t at)
{
    return at + strcspn(finder->text + at, "\n");
}

/* The brace that closes this one. Code that is cut off ends at a fence, or with the text. */
static Span closing_brace(const Finder *finder, Span token)
{
    for (int depth = 0; finder->text[token.start] && finder->text[token.start] != '`';
         token = after(finder, token))
        if ((depth += (finder->text[token.start] == '{') - (finder->text[token.start] == '}')) == 0)
            return token;
    return (Span){token.start, token.start};
}

static int line_at(Finder *finder, size_t at)
{
    for (; finder->counted < at; finder->counted++)
        finder->line += finder->text[finder->counted] == '\n';
    return finder->line;
}

static size_t add(Finder *finder, Item item)
{
    item.line = line_at(finder, item.span.start);
    item.last_line = line_at(finder, item.span.end);
    APPEND(finder->found.items, finder->found.count, item);
    return item.span.end;
}

static void add_name(const Finder *finder, Item *item, Span token)
{
    if (scanner_is_name(finder->text, token) && !util_starts(finder->text + token.start, "__") &&
        !scanner_is(finder->text, token, STARTERS "void int float double char public"))
        string_list_add(&item->names, "%.*s", (int)(token.end - token.start),
                        finder->text + token.start);
}

static size_t read_directive(Finder *finder, Span sign)
{
    const Span word = after(finder, sign);
    const Span name = after(finder, word);
    size_t end = sign.start + scanner_line(finder->text + sign.start);
    /* A comment may carry it beyond its line. */
    for (Span token = {0};
         scanner_step(LANGUAGE_C, finder->text, (Span){sign.start, end}, &token);) {
        const size_t next = token.end + strspn(finder->text + token.end, " ");
        const size_t comment = scanner_comment(LANGUAGE_C, finder->text + next);
        end = comment && next + comment > end ? next + comment : end;
    }
    Item item = {ITEM_FRAME, .span = {sign.start, end}};
    const bool closes = scanner_is(finder->text, word, "endif else elif");
    if (word.end > end || (closes && finder->open_conditions == 0) ||
        !(closes || scanner_is(finder->text, word, "include define undef if ifdef ifndef")))
        return line_end(finder, sign.start);
    finder->open_conditions +=
        scanner_is(finder->text, word, "if ifdef ifndef") - scanner_is(finder->text, word, "endif");
    if (scanner_is(finder->text, word, "include define"))
        item.kind = finder->text[word.start] == 'i' ? ITEM_INCLUDE : ITEM_DEFINE;
    if (item.kind == ITEM_DEFINE && name.end <= end)
        string_list_add(&item.names, "%.*s", (int)(name.end - name.start),
                        finder->text + name.start);
    if (item.kind == ITEM_INCLUDE || (item.names.count && finder->text[name.end] != '('))
        item.value =
            (Span){item.kind == ITEM_INCLUDE ? (size_t)number_min(name.start, end) : name.end, end};
    return add(finder, item);
}

/* Prose shows in its punctuation, in a run of plain words, or by running into a kernel. */
static bool is_prose(const Finder *finder, Span before, Span token, int words)
{
    const char *at = finder->text + token.start;
    return !*at || *at == '`' || *at == '#' || words > 8 ||
           (*at == '.' && isspace((unsigned char)at[1])) ||
           (*at == ':' && at[1] == '\n' && finder->text[before.start] != ')') ||
           (line_end(finder, before.end) < token.start &&
            scanner_is(finder->text, token, DEVICE_WORDS "template extern") &&
            !strchr(">)\"", finder->text[before.start]) &&
            !scanner_is(finder->text, before, STARTERS "void"));
}

/* Reads up to the semicolon or the brace, and returns that. It is empty for prose. */
static Span read_head(const Finder *finder, Span token, Item *item)
{
    Span before = token;
    Span name = {0, 0};
    int depth = 0;
    int angles = 0;
    int words = 0;
    bool has_call = false;
    for (; depth > 0 || !strchr(";{", finder->text[token.start]) || !finder->text[token.start];
         before = token, token = after(finder, token)) {
        const char sign = finder->text[token.start];
        words = scanner_is_name(finder->text, token) ? words + 1 : 0;
        const bool is_pack = item->is_template && sign == '.' && finder->text[before.start] == '.';
        if ((!is_pack && is_prose(finder, before, token, words)) ||
            token.start - item->span.start > LONGEST_HEAD)
            return (Span){0, 0};
        const bool is_outer = depth == 0 && angles == 0;
        if (scanner_is(finder->text, token, "__global__ __device__ constexpr") &&
            item->kind != ITEM_KERNEL)
            item->kind = finder->text[token.start + 2] == 'g' ? ITEM_KERNEL : ITEM_DEVICE_FUNCTION;
        if (!has_call && ((is_outer && strchr("([=,:", sign) && !item->value.start) ||
                          (sign == ')' && depth == 1 && finder->text[token.end] == '('))) {
            const size_t known = item->names.count;
            add_name(finder, item, sign == ')' ? before : name);
            has_call = sign == '(' && item->names.count > known;
        }
        if (is_outer && !has_call && strchr("=,", sign))
            item->value.start = sign == '=' ? token.end : 0;
        name = is_outer && scanner_is_name(finder->text, token) ? token : name;
        depth += (strchr("([", sign) != NULL) - (strchr(")]", sign) != NULL);
        angles += depth == 0 && !item->value.start && !has_call
                      ? (sign == '<') - (sign == '>' && angles > 0)
                      : 0;
        if (scanner_is(finder->text, token, "operator"))
            has_call = true;
    }
    if (!has_call && !item->value.start)
        add_name(finder, item, name);
    item->value = item->value.start && item->names.count == 1 && finder->text[token.start] == ';'
                      ? (Span){item->value.start, token.start}
                      : (Span){0, 0};
    item->kind = !has_call ? ITEM_TYPE_OR_VALUE : item->kind;
    return token;
}

/* Takes the enumerators, and the names between a closing brace and its semicolon. */
static size_t read_body(const Finder *finder, Span open, Item *item)
{
    const Span close = closing_brace(finder, open);
    const bool is_enum =
        memmem(finder->text + item->span.start, open.start - item->span.start, "enum", 4);
    item->head_end = open.start;
    for (Span token = open; is_enum && token.start < close.start; token = after(finder, token))
        if (strchr("{,", finder->text[token.start]))
            add_name(finder, item, after(finder, token));
    Span token = after(finder, close);
    for (int i = 0;
         item->kind == ITEM_TYPE_OR_VALUE && i < 16 && finder->text[token.start] &&
         (scanner_is_name(finder->text, token) || strchr("*,[]()", finder->text[token.start]));
         i++, token = after(finder, token))
        add_name(finder, item, token);
    return finder->text[token.start] == ';' ? token.end : close.end;
}

static bool is_macro(const Finder *finder, Span token)
{
    for (const Item *item = finder->found.items;
         item && item < finder->found.items + finder->found.count; item++)
        if (item->kind == ITEM_DEFINE && item->names.count &&
            scanner_is(finder->text, token, item->names.items[0]))
            return true;
    return false;
}

/* Where a declaration starts on this line, which may be after a few words of prose; or 0 bytes. */
static Span find_start(const Finder *finder, Span first)
{
    const size_t end = line_end(finder, first.start);
    Span start = first;
    int words = 0;
    for (Span token = first; token.start < end && !strchr("{;", finder->text[token.start]);
         token = after(finder, token)) {
        if (scanner_is(finder->text, token, words == 0 ? STARTERS : DEVICE_WORDS) ||
            (words == 0 && is_macro(finder, token)))
            return words > 2 ? token : start;
        if (finder->text[token.start] == '(')
            return scanner_is(finder->text, first,
                              "void int float double unsigned bool char long size_t") &&
                           words < 5
                       ? first
                       : (Span){0, 0};
        words += scanner_is_name(finder->text, token) ? 1 : 3;
    }
    return (Span){0, 0};
}

/* A block that starts on this line goes with it, unless it holds a kernel. */
static size_t skip_line(const Finder *finder, Span token)
{
    const size_t end = line_end(finder, token.start);
    while (token.start < end && finder->text[token.start] != '{')
        token = after(finder, token);
    const Span close = token.start < end ? closing_brace(finder, token) : token;
    const bool is_block = finder->text[close.start] == '}' && token.start < end &&
                          !memmem(finder->text + token.start, close.end - token.start, "__global__",
                                  strlen("__global__"));
    return is_block ? close.end : end;
}

static size_t read_item(Finder *finder, Span first)
{
    if (finder->text[first.start] == '#')
        return read_directive(finder, first);
    if (finder->text[first.start] == '}' && finder->open_braces > 0) {
        finder->open_braces--;
        return add(finder, (Item){ITEM_FRAME, .span = first});
    }
    const Span start = find_start(finder, first);
    Item item = {start.end && is_macro(finder, start) ? ITEM_DEVICE_FUNCTION : ITEM_HOST_FUNCTION,
                 start, .is_template = scanner_is(finder->text, start, "template")};
    const Span stop = start.end ? read_head(finder, start, &item) : start;
    const bool has_body = stop.end && finder->text[stop.start] == '{';
    const bool opens = has_body && (scanner_is(finder->text, start, "namespace") ||
                                    (scanner_is(finder->text, start, "extern") &&
                                     after(finder, after(finder, start)).start == stop.start));
    if (!stop.end || opens ||
        (scanner_is(finder->text, start, "using") &&
         scanner_is(finder->text, after(finder, start), "namespace")))
        string_list_free(&item.names);
    if (!stop.end)
        return start.end && start.start > first.start          ? start.end
               : scanner_is(finder->text, start, DEVICE_WORDS) ? line_end(finder, start.start)
                                                               : skip_line(finder, first);
    item.kind = opens ? ITEM_FRAME : item.kind;
    finder->open_braces += opens;
    item.span.end = has_body && !opens ? read_body(finder, stop, &item) : stop.end;
    return add(finder, item);
}

Items items_find(const char *text)
{
    Finder finder = {text, .line = 1};
    for (Span token = scanner_next(LANGUAGE_C, text, 0); token.end > token.start;)
        token = scanner_next(LANGUAGE_C, text,
                             (size_t)number_max(read_item(&finder, token), token.end));
    return finder.found;
}

void items_free(Items *items)
{
    for (size_t i = 0; i < items->count; i++)
        string_list_free(&items->items[i].names);
    free(items->items);
}
