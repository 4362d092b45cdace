/* The few functions that launch arithmetic uses. Any other call is a name to ask for. */
#include "cuwhy/source/reader.h"

#include "cuwhy/parse/idioms.h"

#include <math.h>

static bool size_of(Reader *reader, size_t at, size_t close, Number *size)
{
    const Token *last = reader_token(reader, close - 1);
    Type type;
    bool is_dim3;
    int bytes = reader_is(reader, close - 1, "*") ? 8
                : close == at + 1                 ? idioms_size_of(last->text, last->length)
                                                  : 0;
    if (!bytes && eval_type(reader, &at, &type, &is_dim3) && at == close)
        bytes = type.bits / 8;
    *size = value_integer(bytes, TYPE_OF_SIZE);
    return bytes > 0;
}

static Number divide_up(Number top, Number bottom)
{
    const Number one = value_integer(1, top.type.bits ? TYPE_OF_INT : TYPE_OF_PYTHON);
    top.is_sum = false;
    return value_binary(top.type.bits ? "/" : "//",
                        value_binary("-", value_binary("+", top, bottom), one), bottom);
}

static Number extreme(bool least, const Value *arguments)
{
    Number best = arguments->at[0];
    for (int i = 1; i < arguments->count; i++) {
        const Number next = arguments->at[i];
        const Type type = value_common_type(best, next);
        best = value_binary(least ? "<" : ">", next, best).value ? next : best;
        best = type.bits && best.type.bits ? value_convert(best, type) : best;
    }
    return best;
}

/* Python's math.ceil gives an integer, but NumPy's and C's give a float. */
static Number round_number(Reader *reader, size_t name, Number number, bool to_integer)
{
    const double real = value_as_real(number);
    Number result = number;
    if (number.type.kind == NUMBER_REAL)
        result.real = reader_is_one_of(reader, name, " ceil ceilf ") ? ceil(real) : floor(real);
    return value_convert(result, to_integer                        ? TYPE_OF_PYTHON
                                 : result.type.kind == NUMBER_REAL ? result.type
                                                                   : TYPE_OF_DOUBLE);
}

static void call_with_one(Reader *reader, size_t name, Number number, bool typed, Number *result)
{
    const bool c = reader->language == LANGUAGE_C;
    const bool numpy = reader_is(reader, name - 1, ".") &&
                       reader_is_one_of(reader, name - 2, " np numpy cp cupy ");
    if (reader_is_one_of(reader, name, " ceil ceilf floor floorf "))
        *result = round_number(reader, name, number,
                               typed || (reader->language == LANGUAGE_PYTHON && !numpy));
    else if (!c && reader_is_one_of(reader, name, " int Int Int32 Int64 int32 int64 uint32 "))
        *result = value_convert(number, TYPE_OF_PYTHON);
    else if (!c && reader_is_one_of(reader, name, " float Float32 Float64 "))
        *result = value_convert(number, TYPE_OF_DOUBLE);
    else if (reader_is_one_of(reader, name, " sqrt sqrtf "))
        *result =
            value_real(sqrt(value_as_real(number)), reader_is(reader, name, "sqrt") ? 64 : 32);
    else
        for (*result = value_integer(1, TYPE_OF_PYTHON);
             result->value < number.value && result->value > 0;)
            *result = value_integer(result->value * 2, TYPE_OF_PYTHON);
}

bool calls_evaluate(Reader *reader, size_t name, size_t open, Value *result)
{
    const Token *token = reader_token(reader, name);
    const size_t close = reader_skip(reader, open) - 1;
    size_t type_at = name + 2;
    Type type;
    bool is_dim3;
    if (reader_is(reader, name, "sizeof"))
        return size_of(reader, open + 1, close, &result->at[0]);
    if (reader_is_one_of(reader, name, " make_uint3 make_int3 tuple ")) {
        *result = reader_is(reader, name, "tuple") ? eval_list(reader, open + 1, close)
                                                   : eval_dim3(reader, open);
        return true;
    }
    /* Julia writes ceil(Int, x). */
    const bool typed =
        reader_is_one_of(reader, open + 1, " Int Int32 Int64 ") && reader_is(reader, open + 2, ",");
    const bool rounds_up = idioms_divides_up(token->text, token->length);
    const bool casts =
        reader_is(reader, name, "static_cast") && eval_type(reader, &type_at, &type, &is_dim3);
    const bool takes_one =
        reader_is_one_of(reader, name,
                         " ceil ceilf floor floorf sqrt sqrtf next_power_of_2 int Int Int32 "
                         "Int64 int32 int64 uint32 float Float32 Float64 ");
    const bool takes_more =
        rounds_up || reader_is_one_of(reader, name, " min max MIN MAX fmin fmax pow div fld ");
    if (!casts && !takes_one && !takes_more)
        return false;
    const Value arguments = eval_list(reader, open + (typed ? 3 : 1), close);
    const Number first = arguments.at[0];
    if (!value_is_known(&arguments) || takes_more != (arguments.count > 1))
        return true;
    if (casts)
        result->at[0] = value_convert(first, type);
    else if (takes_one)
        call_with_one(reader, name, first, typed, &result->at[0]);
    else if (rounds_up)
        result->at[0] = divide_up(first, arguments.at[1]);
    else if (reader_is_one_of(reader, name, " div fld "))
        result->at[0] = value_binary("//", first, arguments.at[1]);
    else if (reader_is(reader, name, "pow"))
        result->at[0] = value_binary(
            "**", first.type.bits ? value_convert(first, TYPE_OF_DOUBLE) : first, arguments.at[1]);
    else
        result->at[0] = extreme(reader_is_one_of(reader, name, " min MIN fmin "), &arguments);
    return true;
}
