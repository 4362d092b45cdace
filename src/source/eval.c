/* Expressions of C, Python and Julia, by precedence climbing. */
#include "cuwhy/source/reader.h"

#include "cuwhy/parse/idioms.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const Value unknown;

static Value scalar(Number number)
{
    return (Value){.at = {number}};
}

/* A tuple is no operand. */
static Number operand(const Value *value)
{
    return value->count ? unknown.at[0] : value->at[0];
}

static bool next_is(Reader *reader, const char *text)
{
    return reader->at < reader->end && reader_is(reader, reader->at, text);
}

static bool take(Reader *reader, const char *text)
{
    const bool found = next_is(reader, text);
    reader->at += found;
    return found;
}

static Value garbled(Reader *reader)
{
    reader->garbled = true;
    reader->at = reader->end;
    return unknown;
}

static Type literal_type(Wide value, const char *suffix, bool decimal)
{
    const bool is_unsigned = strpbrk(suffix, "uU") != NULL;
    if (!strpbrk(suffix, "lL") && value <= (is_unsigned || !decimal ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? TYPE_OF_DIM : TYPE_OF_INT;
    return is_unsigned || value > INT64_MAX ? TYPE_OF_SIZE : TYPE_OF_LONG;
}

static Value read_literal(Reader *reader, const Token *token)
{
    const bool c = reader->language == LANGUAGE_C;
    char text[64] = "";
    for (size_t i = 0, used = 0; i < token->length && used + 1 < sizeof text; i++)
        if (token->text[i] != '\'' && token->text[i] != '_')
            text[used++] = (char)tolower((unsigned char)token->text[i]);
    const int base = text[0] != '0'        ? 10
                     : text[1] == 'x'      ? 16
                     : text[1] == 'b'      ? 2
                     : text[1] == 'o' || c ? 8
                                           : 10;
    char *end;
    if (base != 16 && strpbrk(text, ".e")) {
        const double real = strtod(text, &end);
        return *end && strcmp(end, "f") != 0 ? garbled(reader)
                                             : scalar(value_real(real, *end ? 32 : 64));
    }
    Wide value = 0;
    for (end = text + (base != 10 && strchr("xbo", text[1]) && text[1] ? 2 : 0);
         isxdigit((unsigned char)*end); end++) {
        const int digit = isdigit((unsigned char)*end) ? *end - '0' : *end - 'a' + 10;
        if (digit >= base)
            break;
        value = number_times(value, base) + digit;
    }
    if (end[strspn(end, c ? "ul" : "")] || (c && value > UINT64_MAX))
        return garbled(reader);
    return scalar(value_integer(value, c ? literal_type(value, end, base == 10) : TYPE_OF_PYTHON));
}

bool eval_type(Reader *reader, size_t *at, Type *type, bool *is_dim3)
{
    bool found = false;
    size_t next = *at;
    *type = TYPE_OF_INT;
    *is_dim3 = false;
    for (;; next++) {
        const Token *token = reader_token(reader, next);
        if (reader_is_one_of(
                reader, next,
                " const constexpr static volatile inline register std :: __constant__ "))
            continue;
        const bool open =
            !found || reader_is_one_of(reader, next, " int long short char unsigned double ");
        if (open && reader_is_one_of(reader, next, " dim3 uint3 int3 auto ")) {
            *is_dim3 = !reader_is(reader, next, "auto");
            *type = (Type){0};
        } else if (open && reader_is_one_of(reader, next, " float double ")) {
            *type = (Type){NUMBER_REAL, token->text[0] == 'f' ? 32 : 64, false};
        } else if (open && reader_is_one_of(
                               reader, next,
                               " int signed unsigned uint char short long size_t ptrdiff_t int8_t "
                               "uint8_t int16_t uint16_t int32_t uint32_t int64_t uint64_t ")) {
            const int bits = 8 * idioms_size_of(token->text, token->length);
            type->is_unsigned |= token->text[0] == 'u' || reader_is(reader, next, "size_t");
            type->bits = bits && bits != 32 ? bits : type->bits;
        } else {
            break;
        }
        found = true;
    }
    *at = found ? next : *at;
    return found;
}

static Value read_items(Reader *reader, size_t at, size_t end)
{
    Value list = {0};
    for (size_t comma; at < end && list.count <= 3; at = comma + 1, list.count++) {
        comma = reader_find(reader, at, end, ",");
        const Value item = eval_range(reader, at, comma);
        if (list.count < 3)
            list.at[list.count] = operand(&item);
    }
    return list;
}

Value eval_list(Reader *reader, size_t at, size_t end)
{
    return reader_find(reader, at, end, ",") < end ? read_items(reader, at, end)
                                                   : eval_range(reader, at, end);
}

Value eval_dim3(Reader *reader, size_t open)
{
    const size_t close = reader_skip(reader, open) - 1;
    return value_as_dim3(open + 1 < close ? eval_list(reader, open + 1, close)
                                          : scalar(value_integer(1, TYPE_OF_DIM)));
}

static Value read_brackets(Reader *reader)
{
    const size_t open = reader->at;
    const size_t close = reader_skip(reader, open) - 1;
    if (close == open || close >= reader->end)
        return garbled(reader);
    reader->at = close + 1;
    if (reader->language != LANGUAGE_C)
        return reader_is(reader, open, "[") ? read_items(reader, open + 1, close)
                                            : eval_list(reader, open + 1, close);
    if (reader_is(reader, open, "{"))
        return eval_dim3(reader, open);
    if (reader_find(reader, open + 1, close, ",") == close)
        return eval_range(reader, open + 1, close);
    const Value items = read_items(reader, open + 1, close);
    if (!value_is_known(&items))
        return unknown;
    Value last = scalar(items.at[items.count - 1]);
    last.comma = true;
    for (int axis = 0; axis < 3; axis++)
        last.meant[axis] = axis < items.count ? (Wide)value_as_real(items.at[axis]) : 1;
    return last;
}

/* blk.x, tpb[0], and in a Triton grid meta["BLOCK"]. */
static bool read_component(Reader *reader, size_t name, size_t end, Value *result)
{
    const Token *token = reader_token(reader, name);
    const Token *key = reader_token(reader, name + 2);
    const bool dotted = end == name + 3 && reader_is(reader, name + 1, ".") &&
                        reader_is_one_of(reader, name + 2, " x y z ");
    const bool indexed =
        end == name + 4 && reader_is(reader, name + 1, "[") && reader->language != LANGUAGE_C;
    if (indexed && key->kind == TOKEN_STRING) {
        *result = scope_value(reader, reader_symbol_of(reader, name + 2, name + 3), key);
        return reader_is_one_of(reader, name, " meta META args opt ");
    }
    const int symbol = reader_symbol_of(reader, name, name + 1);
    const int binding = reader->symbols[symbol].binding;
    const int axis =
        dotted ? key->text[0] - 'x' : key->text[0] - '0' - (reader->language == LANGUAGE_JULIA);
    if (!(dotted || (indexed && key->length == 1)) || axis < 0 || axis > 2 ||
        (axis >= reader->bindings[binding].value.count && !reader->bindings[binding].is_dim3))
        return false;
    const Value whole = scope_value(reader, symbol, token);
    *result = scalar(dotted ? value_convert(whole.at[axis], TYPE_OF_DIM) : whole.at[axis]);
    return true;
}

/* A name with all that follows it: members, subscripts and calls. */
static Value read_name(Reader *reader)
{
    const size_t first = reader->at;
    size_t last = first;
    while (last + 2 < reader->end && reader_is_one_of(reader, last + 1, " . :: -> ") &&
           reader_token(reader, last + 2)->kind == TOKEN_NAME)
        last += 2;
    size_t open = last + 1;
    if (reader_is_one_of(reader, last, " static_cast min max ceil_div ") &&
        reader_is(reader, open, "<"))
        open = reader_find(reader, open, reader->end, ">") + 1;
    size_t end = open;
    while (end < reader->end && (reader_is_one_of(reader, end, " ( [ . -> ") ||
                                 (reader_is_one_of(reader, end - 1, " . -> ") &&
                                  reader_token(reader, end)->kind == TOKEN_NAME)))
        end = reader_skip(reader, end);
    if (end > reader->end)
        return garbled(reader);
    reader->at = end;
    Value result = unknown;
    const bool called =
        reader_is(reader, open, "(") && end == reader_skip(reader, open) && end > open + 1;
    if ((called && calls_evaluate(reader, last, open, &result)) ||
        read_component(reader, first, end, &result))
        return result;
    if (end == first + 1 && reader_is_one_of(reader, first, " true True false False NULL nullptr "))
        return scalar(value_integer(reader_is_one_of(reader, first, " true True "), TYPE_OF_INT));
    return scope_value(reader, reader_symbol_of(reader, first, end), reader_token(reader, first));
}

static Value read_binary(Reader *reader, int least);

/* (float)n, or float(n), or dim3(a, b). */
static bool read_cast(Reader *reader, Value *result)
{
    const bool bracketed = next_is(reader, "(");
    size_t after = reader->at + bracketed;
    Type type;
    bool is_dim3;
    if (reader->language != LANGUAGE_C || !eval_type(reader, &after, &type, &is_dim3) ||
        after >= reader->end || !reader_is_one_of(reader, after, bracketed ? " ) " : " ( { "))
        return false;
    reader->at = bracketed ? after + 1 : reader_skip(reader, after);
    if (!bracketed && (reader->at == after + 1 || reader->at > reader->end))
        *result = garbled(reader);
    else
        *result = bracketed ? read_binary(reader, 11)
                  : is_dim3 ? eval_dim3(reader, after)
                            : eval_range(reader, after + 1, reader->at - 1);
    if (!is_dim3)
        *result = scalar(value_convert(operand(result), type));
    return true;
}

static Value read_operand(Reader *reader)
{
    const Token *token = reader_token(reader, reader->at);
    Value result;
    if (reader->at >= reader->end)
        return garbled(reader);
    if (reader_is_one_of(reader, reader->at, " - + ~ ! ")) {
        reader->at++;
        result = read_binary(reader, 11);
        return scalar(value_unary(token->text[0], operand(&result)));
    }
    if (read_cast(reader, &result))
        return result;
    if (token->kind == TOKEN_NUMBER) {
        reader->at++;
        return read_literal(reader, token);
    }
    if (token->kind == TOKEN_NAME)
        return read_name(reader);
    return reader_is_one_of(reader, reader->at, " ( [ { ") ? read_brackets(reader)
                                                           : garbled(reader);
}

/* The precedence of the next operator, or 0. `sign` gets its name as value_binary() takes it. */
static int next_operator(Reader *reader, char sign[4])
{
    static const char *const in_c[] = {" || ",    " && ",        " | ",     " ^ ",   " & ",
                                       " == != ", " < > <= >= ", " << >> ", " + - ", " * / % "};
    static const char *const in_python[] = {
        "  ",  "  ", " == != < > <= >= ", " | ",   " ^ ",
        " & ", "  ", " << >> ",           " + - ", " * / % // ÷ "};
    const Token *token = reader_token(reader, reader->at);
    if (reader->at >= reader->end || token->kind != TOKEN_SIGN)
        return 0;
    util_format(sign, 4, "%.*s", (int)token->length, next_is(reader, "÷") ? "//" : token->text);
    if (next_is(reader, reader->language == LANGUAGE_JULIA ? "^" : "**")) {
        util_copy(sign, 4, "**");
        return 11;
    }
    for (int level = 0; level < 10; level++)
        if (reader_is_one_of(reader, reader->at,
                             (reader->language == LANGUAGE_C ? in_c : in_python)[level]))
            return level + 1;
    return 0;
}

static Value read_binary(Reader *reader, int least)
{
    if (!reader_enter(reader))
        return garbled(reader);
    Value left = read_operand(reader);
    char sign[4];
    for (int level; (level = next_operator(reader, sign)) >= least;) {
        reader->at++;
        const Value right = read_binary(reader, level + (level < 11));
        left = scalar(value_binary(sign, operand(&left), operand(&right)));
    }
    reader_leave(reader);
    return left;
}

static Value choose(const Value *condition, const Value *yes, const Value *no)
{
    if (condition->count || !value_is_known(condition))
        return unknown;
    Value chosen = value_as_real(condition->at[0]) != 0 ? *yes : *no;
    if (!chosen.count && value_is_known(yes) && value_is_known(no))
        chosen.at[0] = value_convert(chosen.at[0], value_common_type(yes->at[0], no->at[0]));
    return chosen;
}

static Value read_expression(Reader *reader)
{
    if (next_is(reader, "lambda")) {
        const Value lambda = {.count = 4, .lambda = (int)reader->at};
        reader->at = reader->end;
        return lambda;
    }
    const Value first = read_binary(reader, 1);
    const bool ternary = take(reader, "?");
    if (!ternary && !(reader->language == LANGUAGE_PYTHON && take(reader, "if")))
        return first;
    if (!reader_enter(reader))
        return garbled(reader);
    const Value second = read_expression(reader);
    const Value third =
        take(reader, ternary ? ":" : "else") ? read_expression(reader) : garbled(reader);
    reader_leave(reader);
    return ternary ? choose(&first, &second, &third) : choose(&second, &first, &third);
}

Value eval_range(Reader *reader, size_t at, size_t end)
{
    const size_t outer_at = reader->at;
    const size_t outer_end = reader->end;
    const bool outer_garbled = reader->garbled;
    const size_t first_use = reader->use_count;
    reader->at = at;
    reader->end = end;
    reader->garbled = false;
    Value value = read_expression(reader);
    if (reader->garbled || reader->at != end) {
        reader->use_count = first_use;
        value = scope_value(reader, reader_symbol_of(reader, at, end), reader_token(reader, at));
    }
    for (size_t i = at; i < end && !reader->failed; i = reader_skip(reader, i))
        reader_use(reader, reader_token(reader, i)->step);
    reader->at = outer_at;
    reader->end = outer_end;
    reader->garbled = outer_garbled;
    return value;
}
