/* Knows literals, standard constants and a few functions. Any other call is an unknown. */
#include "cuwhy/read/code/builtins.h"

#include <ctype.h>
#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/parse/known_names.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/properties.h"
#include "cuwhy/read/code/scope.h"

#define EXTREMES " min max MIN MAX fmin fmax fminf fmaxf Min Max minimum maximum "
#define TO_INTEGER " int Int Int32 Int64 UInt32 int32 int64 uint32 "
#define TO_REAL " float Float32 Float64 "

static Type literal_type(Int128 value, const char *suffix, bool decimal)
{
    const bool is_unsigned = strpbrk(suffix, "uU") != NULL;
    if (!strpbrk(suffix, "lL") && value <= (is_unsigned || !decimal ? UINT32_MAX : INT32_MAX))
        return is_unsigned || value > INT32_MAX ? TYPE_OF_DIM : TYPE_OF_INT;
    return is_unsigned || value > INT64_MAX ? TYPE_OF_SIZE : TYPE_OF_LONG;
}

TermId builtin_literal(Parser *parser, const Token *token)
{
    const bool c = parser->language == LANGUAGE_C;
    char text[128] = "";
    size_t used = 0;
    if (token->length >= sizeof text - 1)
        return 0;
    for (size_t i = 0; i < token->length; i++)
        if (token->text[i] != '\'' && token->text[i] != '_')
            text[used++] = (char)tolower((unsigned char)token->text[i]);
    text[used] = text[used + 1] = '\0';
    const int base = text[0] != '0'        ? 10
                     : text[1] == 'x'      ? 16
                     : text[1] == 'b'      ? 2
                     : text[1] == 'o' || c ? 8
                                           : 10;
    char *end;
    if (base != 16 && strpbrk(text, ".e")) {
        const double real = strtod(text, &end);
        return *end && strcmp(end, "f") != 0
                   ? 0
                   : term_constant(parser->terms, value_real(real, *end ? 32 : 64));
    }
    Int128 value = 0;
    for (end = text + (base != 10 && text[1] && strchr("xbo", text[1]) ? 2 : 0);
         isxdigit((unsigned char)*end); end++) {
        const int digit = isdigit((unsigned char)*end) ? *end - '0' : *end - 'a' + 10;
        if (digit >= base)
            break;
        value = number_times(value, base) + digit;
    }
    if (end[strspn(end, c ? "ul" : "")] || (c && value > UINT64_MAX))
        return 0;
    return term_integer(parser->terms, value,
                        c ? literal_type(value, end, base == 10) : TYPE_OF_PYTHON);
}

static TermId largest(Parser *parser, int bits, bool is_unsigned)
{
    const Type type = bits < 32 ? TYPE_OF_INT : (Type){NUMBER_INTEGER, bits, is_unsigned};
    return term_integer(parser->terms, ((Int128)1 << (bits - !is_unsigned)) - 1, type);
}

static TermId limit_macro(Parser *parser, size_t at)
{
    static const char *const names[] = {
        " INT8_MAX UINT8_MAX SCHAR_MAX UCHAR_MAX ", " INT16_MAX UINT16_MAX SHRT_MAX USHRT_MAX ",
        " INT32_MAX UINT32_MAX INT_MAX UINT_MAX ",
        " INT64_MAX UINT64_MAX LONG_MAX ULONG_MAX LLONG_MAX ULLONG_MAX SIZE_MAX "};
    for (int i = 0; i < 4; i++)
        if (parser_is_one_of(parser, at, names[i]))
            return largest(parser, 8 << i,
                           parser_token(parser, at)->text[0] == 'U' ||
                               parser_is(parser, at, "SIZE_MAX"));
    return parser_is(parser, at, "CHAR_BIT")   ? parser_integer(parser, 8)
           : parser_is(parser, at, "warpSize") ? parser_integer(parser, WARP_SIZE)
                                               : 0;
}

static TermId numeric_limit(Parser *parser, TokenRange name)
{
    size_t at = parser_find(parser, name.at, name.end, " numeric_limits ") + 2;
    DeclaredType type;
    if (at > name.end || !parser_is(parser, name.end - 3, "max") ||
        !c_type_read(parser, &at, false, &type) || type.number.kind != NUMBER_INTEGER)
        return 0;
    return largest(parser, type.number.bits, type.number.is_unsigned);
}

TermId builtin_attribute(Parser *parser, const char *name)
{
    const int property = property_find(name);
    const Type type = parser->language != LANGUAGE_C   ? TYPE_OF_PYTHON
                      : util_starts(name, "sharedMem") ? TYPE_OF_SIZE
                                                       : TYPE_OF_INT;
    return property < 0 ? 0
                        : term_make(parser->terms,
                                    (Term){.kind = TERM_DEVICE, .detail = property, .type = type});
}

/* prop.maxGridSize[1], dev.attributes["MultiProcessorCount"], get_attribute(a.WARP_SIZE). */
static TermId property(Parser *parser, TokenRange name)
{
    const bool is_indexed = parser_is_one_of(parser, name.end - 1, " ] ) ") &&
                            parser_token(parser, name.end - 2)->kind == TOKEN_NUMBER;
    const size_t last =
        name.end - 1 - (is_indexed ? 3 : parser_is_one_of(parser, name.end - 1, " ] ) "));
    const Binding *root = &parser->bindings[scope_find(parser, (TokenRange){name.at, name.at + 1})];
    const bool is_declared = strcmp(parser->symbols[root->type.name].name, "cudaDeviceProp") == 0;
    bool names_device = false;
    Label word;
    if (last <= name.at || last >= name.end)
        return 0;
    for (size_t at = name.at; at < last && at < name.at + 20; at++)
        names_device |= strcasestr(parser_symbol_at(parser, at)->name, "prop") ||
                        strcasestr(parser_symbol_at(parser, at)->name, "dev");
    if (!is_declared && !names_device &&
        !parser_is_one_of(
            parser, last,
            " multiProcessorCount multi_processor_count MULTIPROCESSOR_COUNT maxThreadsPerBlock "))
        return 0;
    const Token *token = parser_token(parser, last);
    util_format(word.s, sizeof word.s, "%.*s%.*s", (int)token->length, token->text,
                is_indexed ? 2 : 0, parser_token(parser, name.end - 2)->text);
    /* A kernel's attributes have a member of this name too, which may be smaller. */
    if (token_is(token, "maxThreadsPerBlock") && !is_declared && (!names_device || root->type.name))
        return term_between(parser->terms, 1, 1024);
    return builtin_attribute(parser, word.s);
}

TermId builtin_constant(Parser *parser, TokenRange name)
{
    const bool is_bare = name.end == name.at + 1;
    if (is_bare && parser_is_one_of(parser, name.at, " true True false False NULL nullptr "))
        return parser_integer(parser, parser_is_one_of(parser, name.at, " true True "));
    TermId value = is_bare ? (parser->language == LANGUAGE_C ? limit_macro(parser, name.at) : 0)
                           : numeric_limit(parser, name);
    value = value || is_bare ? value : property(parser, name);
    if (!value || scope_find(parser, name))
        return 0;
    const Token *where = parser_token(parser, name.at);
    const Variable variable = {.why = "depends on the GPU",
                               .source = {"", 0},
                               .file = where->file,
                               .line = where->line,
                               .origin = ORIGIN_BUILD,
                               .is_standard = true};
    return scope_name_value(parser, name, variable, value);
}

static bool divides_up(Parser *parser, size_t name)
{
    const Token *token = parser_token(parser, name);
    return token->length < 20 && known_divides_up(token->text, token->length);
}

bool builtin_is_function(Parser *parser, size_t name)
{
    return parser_is_one_of(
               parser, name,
               EXTREMES "pow ceil ceilf floor floorf sqrt sqrtf log2 abs clamp next_power_of_2 ") ||
           (parser->language != LANGUAGE_C &&
            parser_is_one_of(parser, name, TO_INTEGER "div fld" TO_REAL)) ||
           divides_up(parser, name);
}

static TermId call_with_one(Parser *parser, size_t name, TermId value, bool to_integer)
{
    Terms *terms = parser->terms;
    /* Python's math.ceil gives an integer, but NumPy's and C's give a float. */
    const bool is_numpy = parser_is(parser, name - 1, ".") &&
                          parser_is_one_of(parser, name - 2, " np numpy cp cupy ");
    if (parser_is_one_of(parser, name, " ceil ceilf floor floorf ")) {
        const TermId rounded = term_call(
            terms, parser_is_one_of(parser, name, " ceil ceilf ") ? BUILTIN_CEIL : BUILTIN_FLOOR,
            value, 0);
        if (parser->language == LANGUAGE_JULIA && !terms->items[value].is_real)
            return value;
        return to_integer || (parser->language == LANGUAGE_PYTHON && !is_numpy)
                   ? term_convert(terms, rounded, TYPE_OF_PYTHON)
                   : rounded;
    }
    if (parser_is_one_of(parser, name, TO_INTEGER TO_REAL))
        return term_convert(terms, value,
                            parser_is_one_of(parser, name, TO_REAL) ? TYPE_OF_DOUBLE
                                                                    : TYPE_OF_PYTHON);
    if (parser_is(parser, name, "sqrtf"))
        return term_call(terms, BUILTIN_SQRT,
                         term_convert(terms, value, (Type){NUMBER_REAL, 32, false}), 0);
    if (!parser_is_one_of(parser, name, " sqrt log2 abs next_power_of_2 "))
        return 0;
    const char first = parser_token(parser, name)->text[0];
    return term_call(terms,
                     first == 's'   ? BUILTIN_SQRT
                     : first == 'l' ? BUILTIN_LOG2
                     : first == 'a' ? BUILTIN_ABS
                                    : BUILTIN_NEXT_POWER_OF_2,
                     value, 0);
}

TermId builtin_call(Parser *parser, size_t name, const TermId *arguments, int count,
                    bool to_integer)
{
    Terms *terms = parser->terms;
    TermId result = arguments[0];
    if (count <= 1)
        return count ? call_with_one(parser, name, result, to_integer) : 0;
    if (parser_is_one_of(parser, name, EXTREMES)) {
        const Builtin builtin =
            strcasestr(parser_symbol_at(parser, name)->name, "min") ? BUILTIN_MIN : BUILTIN_MAX;
        result = parser_token(parser, name)->text[0] == 'f'
                     ? term_convert(terms, result, TYPE_OF_DOUBLE)
                     : result;
        for (int i = 1; i < count; i++)
            result = term_call(terms, builtin, result, arguments[i]);
        return result;
    }
    if (count == 3 && parser_is(parser, name, "clamp"))
        return term_call(terms, BUILTIN_MIN, term_call(terms, BUILTIN_MAX, result, arguments[1]),
                         arguments[2]);
    if (count != 2)
        return 0;
    if (parser_is(parser, name, "pow"))
        return term_binary(terms, "**",
                           parser->language == LANGUAGE_C || parser_is(parser, name - 1, ".")
                               ? term_convert(terms, result, TYPE_OF_DOUBLE)
                               : result,
                           arguments[1]);
    if (parser_is_one_of(parser, name, " div fld "))
        return term_binary(terms, "//", result, arguments[1]);
    return divides_up(parser, name) ? term_call(terms, BUILTIN_DIVIDE_UP, result, arguments[1]) : 0;
}

TermId builtin_size_of(Parser *parser, TokenRange operand)
{
    const size_t close = operand.end;
    size_t at = operand.at;
    DeclaredType type;
    if (c_type_read(parser, &at, false, &type) ||
        (parser_is(parser, close - 1, "*") && c_type_read(parser, &at, true, &type))) {
        c_type_read_stars(parser, &at, &type);
        return at == close ? c_type_size(parser, &type) : 0;
    }
    /* Of a variable, of *p or of p[0]. */
    const size_t name = at + parser_is(parser, at, "*");
    const bool is_element =
        name > at ? name + 1 == close
                  : parser_is(parser, name + 1, "[") && parser_skip(parser, name + 1) == close;
    type = parser->bindings[scope_find(parser, (TokenRange){name, name + 1})].type;
    size_t end = at + 1;
    for (int axis = 0; axis < type.axes && parser_is(parser, end, "["); axis++)
        if ((end = parser_skip(parser, end)) == close && axis > 0 && axis + 1 == type.axes)
            return type.item_size;
    if (type.row_size && (is_element || close == at + 1))
        return is_element ? type.row_size : type.array_size;
    return (is_element && type.stars == 1) || (close == at + 1 && type.stars == 0) ? type.size : 0;
}
