/* Proposes new wordings for an expression in the user's text. Whether one gives the right value is
 * for the caller to check. */
#include "cuwhy/harness/rewrites.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/model/shape.h"

#include <ctype.h>
#include <stdlib.h>

#define PIECE(text, span) (int)((span).end - (span).start), (text) + (span).start

static bool is_python(const Rewrite *rewrite)
{
    return rewrite->language != LANGUAGE_C;
}

bool rewrite_swap(Language language, const char *text, Span list, Text *edit)
{
    const Span first = scanner_item(language, text, list, 0);
    const Span second = scanner_item(language, text, list, 1);
    if (second.start >= second.end)
        return false;
    const Span pieces[] = {{list.start, first.start},
                           second,
                           {first.end, second.start},
                           first,
                           {second.end, list.end}};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        text_format(edit, "%.*s", PIECE(text, pieces[i]));
    return true;
}

/* The items of "dim3(x, y)", "grid{x, y}" or "(x, y)". It is empty for anything else. */
static Span list_of(const Rewrite *rewrite)
{
    const Span span = rewrite->span;
    const char *old = rewrite->text + span.start;
    const size_t name = line_name_length(old);
    const size_t open = name + strspn(old + name, " ");
    const bool has_list =
        rewrite->id != SET_SMEM && old[open] && strchr("({", old[open]) &&
        strchr(")}", rewrite->text[span.end - 1]) &&
        (name > 0 ? !is_python(rewrite) : memchr(old, ',', span.end - span.start) != NULL);
    return has_list ? (Span){span.start + open + 1, span.end - 1} : (Span){0};
}

static void write_rounded_up(const Rewrite *rewrite, Text *edit)
{
    enum { DEEPEST = 16 };
    const char *text = rewrite->text;
    size_t copied = rewrite->span.start;
    size_t starts[DEEPEST] = {copied}; /* of the item that is open at each depth of brackets */
    size_t end = copied;               /* of the token before */
    int depth = 0;
    for (Span token = {0}; scanner_step(rewrite->language, text, rewrite->span, &token);) {
        depth += scanner_nesting(text, token);
        if (depth < 0 || depth == DEEPEST)
            break;
        if (scanner_is(text, token, "( [ { ,"))
            starts[depth] = scanner_next(rewrite->language, text, token.end).start;
        if (text[token.start] == '/' && starts[depth] >= copied) {
            const Span sign = {token.start, token.end + (text[token.end] == '/')};
            const Span divisor =
                scanner_item(rewrite->language, text, (Span){sign.end, rewrite->span.end}, 0);
            text_format(edit, "%.*s(%.*s + %.*s - 1) %.*s %.*s",
                        PIECE(text, ((Span){copied, starts[depth]})),
                        PIECE(text, ((Span){starts[depth], end})), PIECE(text, divisor),
                        PIECE(text, sign), PIECE(text, divisor));
            copied = divisor.end;
        }
        end = token.end;
    }
    text_add_bytes(edit, text + copied, rewrite->span.end - copied);
}

/* A grid that spells out the old block, as in (n + 2047) / 2048, gets the new one. */
static void write_new_divisor(const Rewrite *rewrite, Text *edit)
{
    const char *text = rewrite->text;
    const Span list = list_of(rewrite);
    size_t copied = rewrite->span.start;
    int axis = 0;
    for (Span token = {0}; scanner_step(rewrite->language, text, rewrite->span, &token);) {
        char *end;
        const Int128 number = strtoll(text + token.start, &end, 10);
        axis += list.end && axis < 2 &&
                token.start >= scanner_item(rewrite->language, text, list, axis).end;
        const Int128 below = rewrite->original->config.block[axis] - number;
        if (!isdigit((unsigned char)text[token.start]) || number < 2 || below < 0 || below > 1)
            continue;
        text_format(edit, "%.*s%s", (int)(token.start - copied), text + copied,
                    number_text(rewrite->wanted->config.block[axis] - below).s);
        copied = (size_t)(end - text);
    }
    text_add_bytes(edit, text + copied, rewrite->span.end - copied);
}

static bool write_swapped_axes(const Rewrite *rewrite, Text *edit)
{
    const Span list = list_of(rewrite);
    if (!list.end || memmem(rewrite->text + list.start, list.end - list.start, ".x", 2))
        return false;
    text_add_bytes(edit, rewrite->text + rewrite->span.start, list.start - rewrite->span.start);
    const bool is_swapped = rewrite_swap(rewrite->language, rewrite->text, list, edit);
    text_add_bytes(edit, rewrite->text + list.end, 1);
    return is_swapped;
}

/* The block's size along an axis, in the user's words where it has any. */
static const char *block_axis(const Rewrite *rewrite, int axis)
{
    const Int128 *block = rewrite->wanted->config.block;
    const Span span = rewrite->block;
    const bool has_axes = block[1] * block[2] > 1;
    const bool is_name = span.end > span.start &&
                         line_name_length(rewrite->text + span.start) == span.end - span.start;
    if (!is_name || (is_python(rewrite) && has_axes))
        return intern(number_text(block[axis]).s);
    return intern_format("%.*s%s%s", PIECE(rewrite->text, span), has_axes ? "." : "",
                         has_axes ? shape_axis_name(axis) : "");
}

/* The one argument that this axis of the grid just covers, or NULL. */
static const SizeArgument *size_for(const Rewrite *rewrite, int axis)
{
    const LaunchConfig *config = &rewrite->wanted->config;
    const SizeArgument *found = NULL;
    for (const SizeArgument *size = rewrite->sizes; size < rewrite->sizes + rewrite->size_count;
         size++) {
        if (config->block[axis] < 1 ||
            number_divide_up(size->value, config->block[axis]) != config->grid[axis])
            continue;
        if (found)
            return NULL;
        found = size;
    }
    return found;
}

static bool write_from_sizes(const Rewrite *rewrite, Text *edit)
{
    const Int128 *grid = rewrite->wanted->config.grid;
    const Span list = list_of(rewrite);
    const int count = grid[2] > 1 ? 3 : grid[1] > 1 ? 2 : 1;
    text_add_bytes(edit, rewrite->text + rewrite->span.start,
                   list.end ? list.start - rewrite->span.start : 0);
    text_add(edit, list.end || count == 1 ? "" : is_python(rewrite) ? "(" : "dim3(");
    for (int axis = 0; axis < count; axis++) {
        const SizeArgument *size = size_for(rewrite, axis);
        if (!size)
            return false;
        text_format(edit, "%s(%.*s + %s - 1) %s %s", axis ? ", " : "",
                    PIECE(rewrite->text, size->span), block_axis(rewrite, axis),
                    is_python(rewrite) ? "//" : "/", block_axis(rewrite, axis));
    }
    text_add(edit, is_python(rewrite) && list.end && count == 1 ? ", 1" : "");
    text_add_bytes(edit, list.end ? rewrite->text + list.end : ")", list.end || count > 1);
    return rewrite->id == SET_GRID;
}

/* The T of the text's first "extern __shared__ T name[]". */
static Span shared_type(const char *text)
{
    const char *start = util_after(text, "extern __shared__ ");
    Span type = {start ? (size_t)(start - text) : 0, 0};
    size_t name_end = 0;
    for (Span token = {0};
         scanner_step(LANGUAGE_C, text, (Span){type.start, start ? SIZE_MAX : 0}, &token);) {
        if (scanner_is(text, token, "[ ; ("))
            return text[token.start] == '[' ? type : (Span){0};
        type.end = name_end;
        name_end = token.end;
    }
    return (Span){0};
}

static bool write_bytes(const Rewrite *rewrite, RewriteWay way, Text *edit)
{
    const char *text = rewrite->text;
    const Span type = shared_type(text);
    const Span count = way == REWRITE_COUNT_BYTES ? rewrite->span : rewrite->block;
    const Int128 old = rewrite->original->config.smem;
    const bool is_sum = strcspn(text + count.start, "+-?<>|&") < count.end - count.start;
    const bool has_type = !is_python(rewrite) && type.end > type.start;
    if (rewrite->id != SET_SMEM || count.start == count.end ||
        (!has_type && (way != REWRITE_COUNT_BYTES || old == 0)))
        return false;
    text_add(edit, rewrite->span.start == rewrite->span.end ? ", " : "");
    if (way == REWRITE_BYTES_FOR_PLANE)
        text_format(edit, "%.*s.x * %.*s.y", PIECE(text, count), PIECE(text, count));
    else
        text_format(edit, "%s%.*s%s", is_sum ? "(" : "", PIECE(text, count), is_sum ? ")" : "");
    if (has_type)
        text_format(edit, " * sizeof(%.*s)", PIECE(text, type));
    else
        text_format(edit, " * %s", number_text(rewrite->wanted->config.smem / old).s);
    return true;
}

/* An item of a list that already has the right value stays as it is written. */
static void write_numbers(const Rewrite *rewrite, Text *edit)
{
    const Span span = rewrite->span;
    const Span list = list_of(rewrite);
    const Int128 *axes = launch_value(rewrite->wanted, rewrite->id);
    const int count = rewrite->id == SET_SMEM                           ? 1
                      : axes[2] > 1 || (is_python(rewrite) && list.end) ? 3
                      : axes[1] > 1                                     ? 2
                                                                        : 1;
    if (list.end)
        text_add_bytes(edit, rewrite->text + span.start, list.start - span.start);
    else
        text_add(edit, span.start == span.end ? ", "
                       : count == 1           ? ""
                       : is_python(rewrite)   ? "("
                                              : "dim3(");
    for (int axis = 0; axis < count; axis++) {
        const Span item =
            list.end ? scanner_item(rewrite->language, rewrite->text, list, axis) : list;
        text_add(edit, axis ? ", " : "");
        if (item.end > item.start && rewrite->id == SET_BLOCK &&
            axes[axis] == rewrite->original->config.block[axis])
            text_format(edit, "%.*s", PIECE(rewrite->text, item));
        else
            text_add(edit, number_text(axes[axis]).s);
    }
    text_add_bytes(edit, list.end ? rewrite->text + list.end : ")", list.end || count > 1);
}

bool rewrite_write(const Rewrite *rewrite, RewriteWay way, Text *edit)
{
    switch (way) {
    case REWRITE_ROUND_UP:
        write_rounded_up(rewrite, edit);
        return rewrite->id == SET_GRID;
    case REWRITE_NEW_DIVISOR:
        write_new_divisor(rewrite, edit);
        return rewrite->id != SET_BLOCK;
    case REWRITE_SWAP_AXES:
        return write_swapped_axes(rewrite, edit);
    case REWRITE_FROM_SIZES:
        return write_from_sizes(rewrite, edit);
    case REWRITE_NUMBERS:
        write_numbers(rewrite, edit);
        return true;
    default:
        return write_bytes(rewrite, way, edit);
    }
}
