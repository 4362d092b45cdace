/* Reads the words that name a type in C and C++, and knows the arithmetic ones and dim3. */
#include "cuwhy/read/code/c_types.h"

#include "cuwhy/parse/known_names.h"
#include "cuwhy/read/code/scope.h"

#define ATTRIBUTES                                                                                 \
    " __align__ alignas __attribute__ __declspec __launch_bounds__ __cluster_dims__ __maxnreg__ "
#define SPECIFIERS                                                                                 \
    " const constexpr static extern volatile inline register mutable thread_local typename "       \
    "struct "                                                                                      \
    "class enum union virtual explicit friend __constant__ __shared__ __device__ __host__ "        \
    "__global__ __managed__ __forceinline__ __noinline__ __inline__ __grid_constant__ "
#define INTEGERS " int signed unsigned char short long "

size_t c_last_name(Parser *parser, size_t at)
{
    for (at += parser_is(parser, at, "::");;) {
        const size_t after = parser_skip_angles(parser, at + 1);
        const size_t next = after ? after : at + 1;
        if (!parser_is(parser, next, "::") || !parser_is_name(parser, next + 1))
            return at;
        at = next + 1 + parser_is(parser, next + 1, "template");
    }
}

static bool read_specifier(Parser *parser, size_t *at, DeclaredType *type)
{
    if (parser_is(parser, *at, "[") && parser_is(parser, *at + 1, "[")) {
        *at = parser_skip(parser, *at);
        return true;
    }
    if (parser_is_one_of(parser, *at, ATTRIBUTES)) {
        *at = parser_skip(parser, *at + 1);
        return true;
    }
    if (!parser_is_one_of(parser, *at, SPECIFIERS))
        return false;
    type->is_const |= parser_is_one_of(parser, *at, " const constexpr ");
    type->is_static |= parser_is_one_of(parser, *at, " static thread_local ");
    type->is_extern |= parser_is(parser, *at, "extern");
    type->is_shared |= parser_is(parser, *at, "__shared__");
    *at += parser_token(parser, *at + 1)->kind == TOKEN_STRING ? 2 : 1;
    return true;
}

static void set_size(Parser *parser, DeclaredType *type, int bytes, const char *name)
{
    type->size = bytes ? term_integer(parser->terms, bytes, TYPE_OF_SIZE) : 0;
    type->name = name ? parser_symbol(parser, name, strlen(name)) : 0;
}

static void set_integer(Parser *parser, DeclaredType *type, int bits, bool is_unsigned,
                        bool is_long_long)
{
    static const char *const names[] = {"unsigned char", "unsigned short", "unsigned int",
                                        "unsigned long", "unsigned long long"};
    const char *name = names[is_long_long ? 4 : __builtin_ctz((unsigned)bits / 8)];
    type->number = (Type){NUMBER_INTEGER, bits, is_unsigned};
    set_size(parser, type, bits / 8, is_unsigned ? name : name + strlen("unsigned "));
}

static void read_integer_words(Parser *parser, size_t *at, DeclaredType *type)
{
    int bits = 32;
    int longs = 0;
    bool is_unsigned = false;
    while (parser_is_one_of(parser, *at, INTEGERS)) {
        longs += parser_is(parser, *at, "long");
        is_unsigned |= parser_is(parser, *at, "unsigned");
        bits = parser_is(parser, *at, "char")    ? 8
               : parser_is(parser, *at, "short") ? 16
               : longs                           ? 64
                                                 : bits;
        for (++*at; read_specifier(parser, at, type);)
            continue;
    }
    set_integer(parser, type, bits, is_unsigned, longs > 1);
    if (longs && parser_is(parser, *at, "double")) {
        ++*at;
        type->number = (Type){NUMBER_REAL, 64, false};
        set_size(parser, type, 16, "long double");
    }
}

/* Returns whether the name is known as a type. */
static bool read_named(Parser *parser, size_t at, size_t last, DeclaredType *type)
{
    const Token *token = parser_token(parser, last);
    const int index = scope_find(parser, (TokenRange){at, last + 1});
    const Binding *binding = &parser->bindings[index];
    if (index) {
        const bool holds =
            binding->is_type && parser_region_holds(parser, binding->now.region, token->region);
        const DeclaredType own = holds ? binding->type : (DeclaredType){0};
        *type = (DeclaredType){own.number,
                               own.size,
                               own.name,
                               own.stars,
                               own.is_dim3,
                               false,
                               own.is_const || type->is_const,
                               type->is_static,
                               type->is_extern,
                               type->is_shared,
                               .array_size = 0};
        return binding->is_type;
    }
    const int bytes = known_size_of(token->text, token->length);
    if (parser_is_one_of(parser, last,
                         " uint uchar ushort ulong size_t ssize_t ptrdiff_t int8_t uint8_t int16_t "
                         "uint16_t int32_t uint32_t int64_t uint64_t ")) {
        set_integer(parser, type, bytes * 8, token->text[0] == 'u' || token_is(token, "size_t"),
                    false);
        return true;
    }
    const bool is_real = parser_is_one_of(parser, last, " float double ");
    type->number = is_real                   ? (Type){NUMBER_REAL, bytes * 8, false}
                   : token_is(token, "bool") ? TYPE_OF_BOOL
                                             : (Type){0};
    type->is_dim3 = parser_is_one_of(parser, last, " dim3 uint3 int3 ");
    type->is_auto = token_is(token, "auto");
    const bool is_plain = type->number.kind != NUMBER_UNKNOWN ||
                          parser_is_one_of(parser, last, " cudaDeviceProp cudaFuncAttributes ");
    set_size(parser, type, bytes, is_plain ? parser->symbols[token->symbol].name : NULL);
    return bytes > 0 || type->is_auto || token_is(token, "void");
}

bool c_type_read(Parser *parser, size_t *at, bool any_name, DeclaredType *type)
{
    size_t next = *at;
    *type = (DeclaredType){0};
    while (read_specifier(parser, &next, type))
        continue;
    if (parser_is_one_of(parser, next, INTEGERS)) {
        read_integer_words(parser, &next, type);
    } else if (parser_is(parser, next, "decltype") && any_name) {
        next = parser_skip(parser, next + 1);
    } else {
        const size_t last = c_last_name(parser, next);
        if (!parser_is_name(parser, last) ||
            parser_is_one_of(
                parser, last,
                " return else do new delete throw goto case using sizeof co_return operator ") ||
            (!read_named(parser, next, last, type) && !any_name))
            return false;
        const size_t after = parser_skip_angles(parser, last + 1);
        next = after ? after : last + 1;
    }
    while (read_specifier(parser, &next, type))
        continue;
    *at = next;
    return true;
}

bool c_type_read_stars(Parser *parser, size_t *at, DeclaredType *type)
{
    bool is_reference = false;
    for (; parser_is_one_of(parser, *at,
                            " * & && const volatile __restrict__ __restrict restrict ... ");
         ++*at) {
        is_reference |= parser_is_one_of(parser, *at, " & && ");
        type->stars += parser_is(parser, *at, "*");
        type->is_const =
            parser_is(parser, *at, "const") || (type->is_const && !parser_is(parser, *at, "*"));
    }
    if (type->stars > 0) {
        type->number = (Type){0};
        type->is_dim3 = false;
    }
    return is_reference;
}

TermId c_type_size(Parser *parser, const DeclaredType *type)
{
    return type->stars > 0 ? term_integer(parser->terms, 8, TYPE_OF_SIZE) : type->size;
}
