/* Follows the lengths of arrays: CUDA's allocations, and the arrays of NumPy, CuPy and PyCUDA. */
#include "cuwhy/read/code/arguments.h"

#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/python.h"
#include "cuwhy/read/code/scope.h"

#include <stdlib.h>

typedef struct {
    TermId bytes, kind; /* as ARRAY_ITEM_BYTES and ARRAY_KIND */
} ItemType;

/* `at` is the token that makes it. */
static TermId make_array(Parser *parser, size_t at, TermId items, ItemType type, TermId shape)
{
    return term_make(parser->terms, (Term){.kind = TERM_ARRAY,
                                           .detail = (int)at,
                                           .operands = {items, type.bytes, shape, type.kind}});
}

static ItemType item_type(Parser *parser, long bytes, int kind)
{
    return (ItemType){bytes > 0 ? parser_integer(parser, bytes) : 0,
                      kind ? parser_integer(parser, kind) : 0};
}

static ItemType type_of(const Term *array)
{
    return (ItemType){array->operands[ARRAY_ITEM_BYTES], array->operands[ARRAY_KIND]};
}

void arrays_read_allocation(Parser *parser, size_t name, size_t open)
{
    if (!parser->source->wants_arguments ||
        !parser_is_one_of(
            parser, name,
            " cudaMalloc cudaMallocManaged cudaMallocAsync cudaMallocHost cudaHostAlloc "))
        return;
    const TokenRange address = parser_argument(parser, open, 0);
    const TokenRange bytes = parser_argument(parser, open, 1);
    size_t sign = address.at;
    while (sign < address.end && !parser_is(parser, sign, "&"))
        sign++;
    if (bytes.end && sign < address.end && parser_is_name(parser, sign + 1))
        scope_assign(parser, (TokenRange){sign + 1, c_path_end(parser, sign + 1)}, ALL_AXES,
                     make_array(parser, name, eval_range(parser, bytes.at, bytes.end),
                                item_type(parser, 1, 0), 0),
                     (TokenRange){name, parser_skip(parser, open)});
}

/* A type such as np.float32 or "int16". */
static ItemType read_type(Parser *parser, TokenRange type)
{
    const Token *last = parser_token(parser, type.end - 1);
    size_t digits = 0;
    while (digits < last->length && !strchr("0123456789", last->text[digits]))
        digits++;
    const long bits = digits > 2 && digits < last->length ? strtol(last->text + digits, NULL, 10)
                      : parser_is_one_of(parser, type.end - 1, " float int double ") ? 64
                      : parser_is_one_of(parser, type.end - 1, " bool bool_ ")       ? 8
                                                                                     : 0;
    const char *word = last->text + (last->kind == TOKEN_STRING);
    const int kind = util_starts(word, "float") || util_starts(word, "double") ? ITEMS_FLOAT
                     : util_starts(word, "int")                                ? ITEMS_INT
                     : util_starts(word, "uint")                               ? ITEMS_UINT
                                                                               : 0;
    /* PyTorch's float and int have 32 bits. */
    const bool is_narrow = parser_is(parser, type.end - 3, "torch") &&
                           parser_is_one_of(parser, type.end - 1, " float int ");
    return item_type(parser, is_narrow ? 4 : bits % 8 ? 0 : bits / 8, kind);
}

static TermId product(Parser *parser, TermId shape)
{
    TermId items = term_axis(parser->terms, shape, 0);
    for (int axis = 1; axis < parser->terms->items[shape].count; axis++)
        items = term_binary(parser->terms, "*", items, term_axis(parser->terms, shape, axis));
    return items;
}

/* The positional arguments of a call, as a shape. */
static TermId listed_shape(Parser *parser, size_t open)
{
    size_t end = open + 1;
    TokenRange next;
    for (int i = 0;
         (next = parser_argument(parser, open, i)).end && !parser_is(parser, next.at + 1, "="); i++)
        end = next.end;
    return end > open + 1 ? eval_list(parser, open + 1, end) : 0;
}

static Term array_of(const Parser *parser, TermId value)
{
    const Term *term = &parser->terms->items[term_core(parser->terms, value)];
    return term->kind == TERM_ARRAY ? *term : (Term){0};
}

static TermId argument_value(Parser *parser, size_t open, int index)
{
    const TokenRange range = parser_argument(parser, open, index);
    return range.end && !parser_is(parser, range.at + 1, "=")
               ? eval_range(parser, range.at, range.end)
               : 0;
}

static TermId shape_made_by(Parser *parser, size_t name)
{
    const size_t open = name + 1;
    const TokenRange size = python_keyword(parser, open, " size shape ");
    if (size.end)
        return eval_range(parser, size.at, size.end);
    if (parser_is_one_of(parser, name, " rand randn "))
        return listed_shape(parser, open);
    if (parser_is(parser, name, "arange"))
        return argument_value(parser, open, 1) ? 0 : argument_value(parser, open, 0);
    return argument_value(
        parser, open, parser_is_one_of(parser, name, " randint uniform normal linspace ") ? 2 : 0);
}

/* NumPy and CuPy make 64-bit items unless they are told otherwise. */
static ItemType default_type(Parser *parser, size_t name)
{
    const size_t module = name - (parser_is(parser, name - 2, "random") ? 4 : 2);
    if (parser_is_one_of(parser, module, " torch curandom ") ||
        parser_is(parser, name - 2, "curandom"))
        return (ItemType){0};
    const bool is_certain = parser_is_one_of(parser, module, " np numpy cp cupy xp ");
    const TermId first = parser_is_one_of(parser, name, " arange full ")
                             ? argument_value(parser, name + 1, parser_is(parser, name, "full"))
                             : 0;
    const bool is_whole =
        parser_is(parser, name, "randint") || (first && !parser->terms->items[first].is_real);
    /* An argument with no name is in a place that is not looked at, and may be the type. */
    const bool may_have_type =
        parser_is_one_of(parser, name, " randint random standard_normal ") &&
        argument_value(parser, name + 1, parser_is(parser, name, "randint") ? 3 : 1);
    return item_type(parser, 8,
                     !is_certain || may_have_type ? 0
                     : is_whole                   ? ITEMS_INT
                                                  : ITEMS_FLOAT);
}

/* After d = mem_alloc(a.nbytes), it has the type of a if memcpy_htod(d, a) follows. */
static TermId read_mem_alloc(Parser *parser, size_t name)
{
    const size_t source = name + 2;
    size_t sign = name - 1;
    while (sign > 2 && parser_is(parser, sign, "."))
        sign -= 2;
    const Term array = parser_is(parser, source + 2, "nbytes") && parser_is(parser, source + 3, ")")
                           ? array_of(parser, eval_range(parser, source, source + 1))
                           : (Term){0};
    for (size_t at = source; array.kind && at + 4 < parser->tokens.count && !parser->failed; at++)
        if (parser_is(parser, at, "memcpy_htod") &&
            parser_token(parser, at + 2)->symbol == parser_token(parser, sign - 1)->symbol &&
            parser_token(parser, at + 4)->symbol == parser_token(parser, source)->symbol &&
            parser_is(parser, at + 5, ")"))
            return make_array(parser, name, array.operands[ARRAY_ITEMS], type_of(&array), 0);
    return make_array(parser, name, argument_value(parser, name + 1, 0), item_type(parser, 1, 0),
                      0);
}

static TermId read_function(Parser *parser, size_t name)
{
    const size_t open = name + 1;
    TokenRange type = python_keyword(parser, open, " dtype ");
    if (!type.end &&
        parser_is_one_of(
            parser, name,
            " zeros ones empty full asarray array GPUArray zeros_like ones_like empty_like "))
        type = parser_argument(parser, open, 1 + parser_is(parser, name, "full"));
    if (parser_is_one_of(parser, name,
                         " zeros ones empty full arange linspace rand randn random standard_normal "
                         "randint uniform normal GPUArray ")) {
        const TermId shape = shape_made_by(parser, name);
        return shape ? make_array(parser, name, product(parser, shape),
                                  type.end ? read_type(parser, type) : default_type(parser, name),
                                  shape)
                     : 0;
    }
    if (parser_is_one_of(parser, name, " mem_alloc "))
        return read_mem_alloc(parser, name);
    if (parser_is_one_of(parser, name,
                         " float16 float32 float64 int8 int16 uint8 uint16 uint64 intc bool_ "))
        return argument_value(parser, open, 0);
    if (!parser_is_one_of(parser, name,
                          " len zeros_like ones_like empty_like full_like asarray array "
                          "ascontiguousarray to_gpu to_device mem_alloc_like In Out InOut "))
        return 0;
    const Term other = array_of(parser, argument_value(parser, open, 0));
    const TermId *parts = other.operands;
    if (parser_is(parser, name, "len"))
        return parts[ARRAY_SHAPE] ? term_axis(parser->terms, parts[ARRAY_SHAPE], 0) : 0;
    return other.kind || type.end ? make_array(parser, name, parts[ARRAY_ITEMS],
                                               type.end ? read_type(parser, type) : type_of(&other),
                                               parts[ARRAY_SHAPE])
                                  : 0;
}

static TermId read_member(Parser *parser, TermId value, size_t name)
{
    const Term array = array_of(parser, value);
    const TermId *parts = array.operands;
    if (!array.kind || parser_is_one_of(parser, name, " gpudata data ptr "))
        return array.kind ? value : 0;
    if (parser_is_one_of(parser, name, " size shape "))
        return parts[parser_is(parser, name, "size") ? ARRAY_ITEMS : ARRAY_SHAPE];
    if (parser_is(parser, name, "nbytes"))
        return parts[ARRAY_ITEM_BYTES]
                   ? term_binary(parser->terms, "*", parts[ARRAY_ITEMS], parts[ARRAY_ITEM_BYTES])
                   : 0;
    if (!parser_is_one_of(parser, name, " astype reshape copy ravel flatten "))
        return 0;
    return make_array(parser, name, parts[ARRAY_ITEMS],
                      parser_is(parser, name, "astype")
                          ? read_type(parser, parser_argument(parser, name + 1, 0))
                          : type_of(&array),
                      parser_is_one_of(parser, name, " astype copy ") ? parts[ARRAY_SHAPE]
                      : parser_is(parser, name, "reshape") &&
                              parser_find(parser, name + 2, parser_skip(parser, name + 1),
                                          " - ( ") == parser_skip(parser, name + 1)
                          ? listed_shape(parser, name + 1)
                          : 0);
}

TermId arrays_python_value(Parser *parser, TokenRange range)
{
    if (range.end == range.at + 1)
        return 0;
    size_t at = range.at;
    TermId value = scope_find(parser, (TokenRange){at, at + 1})
                       ? scope_value(parser, (TokenRange){at, at + 1})
                       : 0;
    if (!array_of(parser, value).kind) {
        while (at + 2 < range.end && parser_is(parser, at + 1, "."))
            at += 2;
        value = parser_is(parser, at + 1, "(") && !parser_symbol_at(parser, at)->is_function
                    ? read_function(parser, at)
                    : 0;
    }
    for (at++; value && at < range.end && !parser->failed; at = parser_skip(parser, at)) {
        const Token *index = parser_token(parser, at + 1);
        const int axis =
            index->length == 1 && parser_skip(parser, at) == at + 3 ? index->text[0] - '0' : -1;
        if (parser_is(parser, at, "."))
            value = read_member(parser, value, ++at);
        else if (parser_is(parser, at, "["))
            value = parser_is(parser, at - 1, "shape") && axis >= 0 &&
                            (axis == 0 || axis < parser->terms->items[value].count)
                        ? term_axis(parser->terms, value, axis)
                        : 0;
    }
    return value;
}
