/* A definition in a header is needed if the file names it, or a needed definition does. All else in
 * a header is always needed, and so is the whole header for the first file that includes it. */
#include "cuwhy/read/header_index.h"

#include "cuwhy/protocol/ledger.h"
#include "cuwhy/read/items.h"

#include <stdlib.h>

typedef struct IndexedName {
    struct Definition **definitions;
    size_t definition_count;
    uint32_t round; /* in which it was last needed */
    size_t length;
    char text[];
} IndexedName;

typedef struct {
    IndexedName **items;
    size_t count;
} Mentions;

typedef struct Definition {
    const HeaderIndex *header;
    Span span;
    int last_line;
    uint32_t round;
    Mentions mentions;
} Definition;

struct HeaderIndex {
    Definition *definitions;
    size_t count, length;
    Mentions mentions; /* outside those */
    uint32_t first_round, round;
    Piece *pieces;
    size_t piece_count;
};

static IndexedName **slot_of(const HeaderNames *names, const char *text, size_t length)
{
    size_t at = ledger_hash(text, length) % names->slot_count;
    while (names->slots[at] && (names->slots[at]->length != length ||
                                memcmp(names->slots[at]->text, text, length) != 0))
        at = (at + 1) % names->slot_count;
    return &names->slots[at];
}

static IndexedName *name_of(HeaderNames *names, const char *text, size_t length)
{
    if (2 * names->count >= names->slot_count) {
        const HeaderNames old = *names;
        names->slot_count = 4 * old.slot_count + 1021;
        names->slots = (IndexedName **)util_zeroed(names->slot_count, sizeof(void *));
        for (size_t i = 0; i < old.slot_count; i++)
            if (old.slots[i])
                *slot_of(names, old.slots[i]->text, old.slots[i]->length) = old.slots[i];
        free((void *)old.slots);
    }
    IndexedName **slot = slot_of(names, text, length);
    if (!*slot) {
        *slot = util_zeroed(1, sizeof(IndexedName) + length);
        memcpy((*slot)->text, text, (*slot)->length = length);
        names->count++;
    }
    return *slot;
}

static void add_mentions(HeaderNames *names, const char *text, Span span, Mentions *mentions)
{
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, span, &token);)
        if (scanner_is_name(text, token))
            APPEND_POINTER(mentions->items, mentions->count,
                           name_of(names, text + token.start, token.end - token.start));
}

static size_t count_of(const char *text, Span span, const char *word)
{
    size_t count = 0;
    for (const char *at = text + span.start;
         (at = memmem(at, (size_t)(text + span.end - at), word, strlen(word))) != NULL; at++)
        count++;
    return count;
}

/* An opt-in matters wherever it stands, and each file compiles a launch that is not inline. */
static bool may_leave_out(const char *text, const Item *item)
{
    const Span span = item->span;
    const Span head = {span.start, item->head_end ? item->head_end : span.end};
    size_t start = span.start;
    while (start > 0 && text[start - 1] == ' ')
        start--;
    if (item->kind == ITEM_DEFINE || !item->names.count || (start > 0 && text[start - 1] != '\n'))
        return item->kind == ITEM_DEFINE && item->names.count;
    const size_t conditions = count_of(text, span, "#if");
    return conditions == count_of(text, span, "#endif") &&
           count_of(text, span, "#") == 2 * conditions +
                                            (conditions ? count_of(text, span, "#el") : 0) +
                                            count_of(text, span, "#pragma") &&
           !count_of(text, span, "FuncSetAttribute") &&
           (item->is_template || count_of(text, head, "inline") || count_of(text, head, "static") ||
            !(count_of(text, span, "<<<") || count_of(text, span, "Launch")));
}

/* Any function may change it. */
static bool is_variable(const char *text, const Item *item)
{
    return item->kind == ITEM_TYPE_OR_VALUE && item->value.end &&
           !count_of(text, item->span, "const") && !count_of(text, item->span, "using");
}

HeaderIndex *header_index_new(HeaderNames *names, const char *text)
{
    HeaderIndex *index = util_zeroed(1, sizeof *index);
    Items items = items_find(text);
    bool has_variable = false;
    size_t end = 0;
    index->length = strlen(text);
    index->definitions = util_zeroed(items.count + 1, sizeof(Definition));
    for (size_t i = 0; i < items.count; i++)
        has_variable |= is_variable(text, &items.items[i]);
    for (const Item *item = items.items; item < items.items + items.count; item++) {
        if (!may_leave_out(text, item) || (has_variable && item->kind == ITEM_HOST_FUNCTION))
            continue;
        Definition *definition = &index->definitions[index->count++];
        const bool follows = scanner_next(LANGUAGE_C, text, end).start >= item->span.start;
        *definition = (Definition){index,
                                   {follows ? end : item->span.start, item->span.end},
                                   .last_line = item->last_line};
        add_mentions(names, text, (Span){end, item->span.start}, &index->mentions);
        add_mentions(names, text, item->span, &definition->mentions);
        for (size_t i = 0; i < item->names.count; i++) {
            IndexedName *name = name_of(names, item->names.items[i], strlen(item->names.items[i]));
            APPEND_POINTER(name->definitions, name->definition_count, definition);
        }
        end = item->span.end;
    }
    add_mentions(names, text, (Span){end, index->length}, &index->mentions);
    items_free(&items);
    return index;
}

void header_index_free(HeaderIndex *index)
{
    for (size_t i = 0; index && i < index->count; i++)
        free((void *)index->definitions[i].mentions.items);
    if (index) {
        free(index->definitions);
        free((void *)index->mentions.items);
        free(index->pieces);
    }
    free(index);
}

void header_names_free(HeaderNames *names)
{
    for (size_t i = 0; i < names->slot_count; i++) {
        free(names->slots[i] ? (void *)names->slots[i]->definitions : NULL);
        free(names->slots[i]);
    }
    free((void *)names->slots);
}

void header_list_includes(const char *text, StringList *includes)
{
    for (const char *at = text; (at = util_after(at, "include")) != NULL;) {
        at += strspn(at, " ");
        if (*at == '"')
            string_list_add(includes, "%.*s", (int)strcspn(at + 1, "\"\n"), at + 1);
    }
}

static void need(uint32_t round, const Mentions *mentions, Mentions *pending)
{
    for (size_t i = 0; i < mentions->count; i++) {
        IndexedName *name = mentions->items[i];
        if (name->round != round && name->definition_count)
            APPEND_POINTER(pending->items, pending->count, name);
        name->round = round;
    }
}

static void cut_pieces(HeaderIndex *index)
{
    Piece piece = {{0, 0}, 1};
    index->piece_count = 0;
    for (size_t i = 0; i <= index->count; i++) {
        const Definition *definition = &index->definitions[i];
        if (i < index->count && definition->round == index->round)
            continue;
        piece.span.end = i < index->count ? definition->span.start : index->length;
        if (piece.span.end > piece.span.start || i == index->count)
            APPEND(index->pieces, index->piece_count, piece);
        piece = (Piece){{definition->span.end, 0}, definition->last_line};
    }
}

void header_index_select(HeaderNames *names, const char *text, HeaderIndex *const *headers,
                         size_t count)
{
    const uint32_t round = ++names->round;
    Mentions own = {0};
    Mentions pending = {0};
    if (count)
        add_mentions(names, text, (Span){0, strlen(text)}, &own);
    need(round, &own, &pending);
    for (size_t i = 0; i < count; i++) {
        HeaderIndex *index = headers[i];
        index->round = round;
        index->first_round = index->first_round ? index->first_round : round;
        need(round, &index->mentions, &pending);
        for (size_t k = 0; k < index->count && index->first_round == round; k++)
            need(round, &index->definitions[k].mentions, &pending);
    }
    for (size_t i = 0; i < pending.count; i++) {
        const IndexedName *name = pending.items[i];
        for (size_t k = 0; k < name->definition_count; k++) {
            Definition *definition = name->definitions[k];
            if (definition->header->round == round && definition->round != round)
                need(round, &definition->mentions, &pending);
            definition->round = round;
        }
    }
    for (size_t i = 0; i < count; i++)
        cut_pieces(headers[i]);
    free((void *)own.items);
    free((void *)pending.items);
}

void header_index_apply(const HeaderNames *names, const HeaderIndex *index, Header *header)
{
    if (index && index->round == names->round && index->first_round != names->round) {
        header->pieces = index->pieces;
        header->piece_count = index->piece_count;
    }
}
