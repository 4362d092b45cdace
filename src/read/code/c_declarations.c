/* Reads the declarations of C and C++: variables, shared arrays, aliases and enumerators. */
#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/namespaces.h"
#include "cuwhy/read/code/scope.h"
#include "cuwhy/read/code/sites.h"

/* The compiler drops an array that is never read. */
static bool is_read(Parser *parser, size_t name)
{
    const int symbol = parser_token(parser, name)->symbol;
    for (size_t at = name + 1; at < parser->frame->body.end && !parser->failed; at++)
        if (parser_token(parser, at)->symbol == symbol &&
            !parser_is(parser, c_path_end(parser, at), "="))
            return true;
    return false;
}

/* Whether a branch on a template's argument uses it, so that some instances may lack it. */
static bool depends_on_instance(Parser *parser, size_t name)
{
    const size_t end = parser->frame->body.end;
    for (size_t at = name;
         at < end && parser->functions[parser->frame->function].template_count > 0 &&
         !parser->failed;
         at++) {
        const size_t open = at + 1 + parser_is(parser, at + 1, "constexpr");
        if (!parser_is(parser, at, "if"))
            continue;
        const Binding *first =
            &parser->bindings[parser_symbol_at(parser, open + 1 + parser_is(parser, open + 1, "!"))
                                  ->binding];
        for (size_t i = open, stop = first->type.is_const || open > at + 1
                                         ? c_statement_end(parser, at, end)
                                         : 0;
             i < stop; i++)
            if (parser_token(parser, i)->symbol == parser_token(parser, name)->symbol)
                return true;
    }
    return false;
}

static void count_shared(Parser *parser, size_t name, const DeclaredType *type)
{
    Terms *terms = parser->terms;
    TermId size = c_type_size(parser, type);
    size_t end = name + 1;
    for (; parser_is(parser, end, "[") && !parser->failed; end = parser_skip(parser, end))
        size = size ? term_binary(terms, "*", size,
                                  eval_range(parser, end + 1, parser_skip(parser, end) - 1))
                    : 0;
    if (!parser->frame) {
        parser_symbol_at(parser, name)->has_static_smem = true;
        return;
    }
    Function *kernel = &parser->functions[parser->frame->function];
    size = depends_on_instance(parser, name) ? 0 : size;
    kernel->static_is_partial |= !size;
    if (!size || !is_read(parser, name))
        return;
    size = site_label(parser, SET_STATIC, size, (TokenRange){name, end});
    if (parser->frame->branch_depth > 0)
        size = term_choice(terms, parser->path, size, parser_integer(parser, 0));
    kernel->static_smem =
        kernel->static_smem ? term_binary(terms, "+", kernel->static_smem, size) : size;
}

/* cudaLaunchConfig_t config = {grid, block}, or {.gridDim = grid}. */
static void read_config(Parser *parser, size_t name, size_t open)
{
    static const char *const members[] = {".gridDim", ".blockDim", ".dynamicSmemBytes",
                                          ".stream",  ".attrs",    ".numAttrs"};
    for (int i = 0; i < (int)COUNT_OF(members); i++) {
        TokenRange value = parser_argument(parser, open, i);
        Label member;
        const bool is_named =
            parser_is(parser, value.at, ".") && parser_is(parser, value.at + 2, "=");
        util_format(member.s, sizeof member.s, ".%s",
                    is_named ? parser_symbol_at(parser, value.at + 1)->name : members[i] + 1);
        value.at += is_named ? 3 : 0;
        if (value.end > value.at && !(i == 0 && !is_named && parser_is(parser, value.at, "0")))
            scope_assign_member(parser, name, member.s, eval_range(parser, value.at, value.end),
                                value);
    }
}

static TermId initial_value(Parser *parser, size_t name, size_t end, DeclaredType *type)
{
    const bool is_bracketed =
        parser_is_one_of(parser, name + 1, " ( { ") && parser_skip(parser, name + 1) == end;
    const size_t open = is_bracketed ? name + 1
                        : parser_is(parser, name + 2, "{") && parser_skip(parser, name + 2) == end
                            ? name + 2
                            : 0;
    const bool is_number = type->number.kind != NUMBER_UNKNOWN || type->is_auto;
    const bool is_plain_int3 = parser_is_one_of(parser, name - 1, " uint3 int3 ");
    if (type->is_dim3 && (open || (end == name + 1 && !type->is_extern)))
        return is_plain_int3 && (!open || !parser_argument(parser, open, 2).end) ? 0
               : open ? eval_dim3(parser, open)
                      : parser_integer(parser, 1);
    if (open)
        return !is_number        ? 0
               : end == open + 2 ? parser_integer(parser, 0)
                                 : eval_range(parser, open + 1, end - 1);
    const TermId value = parser_is(parser, name + 1, "=") && end > name + 2
                             ? c_assigned_value(parser, name + 2, end)
                             : 0;
    /* A type of the program's own is taken to be wide enough. */
    if (value && !is_number && !type->is_dim3 && !type->stars &&
        !parser->terms->items[value].is_real)
        type->number = TYPE_OF_LONG;
    return value;
}

static int count_axes(Parser *parser, size_t name)
{
    int count = 0;
    for (size_t at = name + 1; parser_is(parser, at, "[") && !parser->failed;
         at = parser_skip(parser, at))
        count++;
    return count;
}

/* The bytes of a[0], if `name` declares an array a. */
static TermId size_of_row(Parser *parser, size_t name, const DeclaredType *type)
{
    if (!parser_is(parser, name + 1, "["))
        return 0;
    const Variable of_struct = {
        intern_format("sizeof(%s[0])", parser_symbol_at(parser, name)->name),
        "is the size of a type that cuwhy does not lay out", .origin = ORIGIN_BUILD};
    TermId size = c_type_size(parser, type);
    size = size || parser_is(parser, parser_skip(parser, name + 1), "[")
               ? size
               : term_variable(parser->terms, of_struct, 0);
    for (size_t at = parser_skip(parser, name + 1);
         size && parser_is(parser, at, "[") && !parser->failed; at = parser_skip(parser, at))
        size = term_binary(parser->terms, "*", size,
                           eval_range(parser, at + 1, parser_skip(parser, at) - 1));
    return size;
}

/* Its length stands in the brackets, or follows from a list of its rows or from a plain string. */
static TermId size_of_array(Parser *parser, size_t name, TermId row_size)
{
    const size_t close = parser_skip(parser, name + 1) - 1;
    const size_t value = c_path_end(parser, name) + 1;
    const Token *first = parser_token(parser, value);
    int count = 0;
    if (!row_size)
        return 0;
    if (close > name + 2)
        return term_binary(parser->terms, "*", row_size, eval_range(parser, name + 2, close));
    if (first->text && first->text[0] == '"' && !memchr(first->text, '\\', first->length) &&
        parser_token(parser, value + 1)->kind != TOKEN_STRING)
        count = (int)first->length - 1;
    else if (parser_is(parser, value, "{") &&
             (value == close + 2 || parser_is(parser, value + 1, "{")))
        for (size_t at = value + 1, end = parser_skip(parser, value) - 1;
             at < end && !parser->failed; count++)
            at = parser_find_comma(parser, at, end) + 1;
    return count ? term_binary(parser->terms, "*", row_size, parser_integer(parser, count)) : 0;
}

static void declarator(Parser *parser, size_t type_at, size_t name, size_t end, DeclaredType type)
{
    const bool is_reference = c_type_read_stars(parser, &name, &type);
    name += parser_is(parser, name, "(") && parser_is(parser, name + 1, "*") ? 2 : 0;
    if (!parser_is_name(parser, name)) {
        c_search(parser, parser_skip(parser, name), end);
        for (size_t at = name + 1; at < parser_skip(parser, name) && !parser->failed; at += 2)
            scope_declare(parser, at, (DeclaredType){0}, "is computed when the program runs",
                          ORIGIN_OPAQUE);
        return;
    }
    if (type.is_auto && parser_is(parser, name + 1, "=") && c_lambda_body(parser, name + 2) &&
        parser_skip(parser, c_lambda_body(parser, name + 2)) == end) {
        c_changes_apply(parser, name + 2, end, "is set when the program runs");
        c_lambda_read(parser, name + 2, name);
        return;
    }
    if (type.is_shared && !type.is_extern)
        count_shared(parser, name, &type);
    const TermId row_size = size_of_row(parser, name, &type);
    if (parser_is(parser, name + 1, "["))
        type = (DeclaredType){
            .size =
                type.stars || parser_is(parser, parser_skip(parser, name + 1), "[") ? 0 : type.size,
            .name = type.name,
            .stars = type.stars + 1,
            .array_size = size_of_array(parser, name, row_size),
            .row_size = row_size,
            .item_size = c_type_size(parser, &type),
            .axes = count_axes(parser, name)};
    const bool is_constructed =
        parser_is(parser, name + 1, "(") && !type.is_dim3 && type.number.kind == NUMBER_UNKNOWN;
    c_search(parser, name + !is_constructed, end);
    const bool is_alias =
        is_reference && (!type.is_const || parser_symbol_at(parser, end - 1)->last_change > name);
    const bool is_member = parser->in_class && !parser->frame && !(type.is_const && type.is_static);
    const TermId value =
        is_alias || is_member || parser->template_header.end || parser_is(parser, name + 1, "[")
            ? 0
            : initial_value(parser, name, end, &type);
    const bool is_global = parser->block_depth == 0 && !type.is_static && !type.is_const;
    /* Another file may set a global that is declared extern, or that starts as 0 where there is no
     * main. */
    const bool is_public =
        is_global &&
        (type.is_extern ||
         parser->bindings[scope_find(parser, (TokenRange){name, name + 1})].type.is_extern ||
         (!parser->has_main && term_is_false(parser->terms, value)));
    const ValueOrigin origin =
        (is_member && end == name + 1) || type.is_extern ? ORIGIN_DATA : ORIGIN_LOST;
    type.is_const &= !is_alias;
    const int index = scope_declare(parser, name, type,
                                    is_member  ? "is a member"
                                    : is_alias ? "is a reference"
                                               : "is not given a value",
                                    origin);
    parser->bindings[index].has_escaped = is_alias;
    parser->bindings[index].is_shared |= is_member || is_public;
    if (value)
        scope_assign(parser, (TokenRange){name, name + 1}, ALL_AXES, value,
                     (TokenRange){parser_is(parser, name + 1, "=") ? name + 2
                                  : end > name + 1                 ? name
                                                                   : end,
                                  end});
    /* A static variable keeps what an earlier call left in it. */
    if (parser->frame && parser->bindings[index].is_shared && type.is_static)
        scope_lose(parser, (TokenRange){name, name + 1}, "is static, and changes from call to call",
                   false);
    if (parser_find(parser, type_at, name, " cudaLaunchConfig_t ") < name &&
        parser_is(parser, end - 1, "}"))
        read_config(parser, name, parser_find(parser, name, end, " { "));
}

/* As in `int f(int n)` or `void g()`, and unlike `int n(5)`. */
static bool has_parameters(Parser *parser, size_t open, bool is_value)
{
    size_t at = open + 1;
    DeclaredType type;
    if (parser_is(parser, at, ")"))
        return true;
    if (c_type_read(parser, &at, false, &type))
        return !parser_is_one_of(parser, at, " ( { ");
    return !scope_find(parser, (TokenRange){at, at + 1}) && c_type_read(parser, &at, true, &type) &&
           (parser_is_name(parser, at) || (!is_value && parser_is_one_of(parser, at, " * & ")));
}

bool c_declaration(Parser *parser, size_t at, size_t end)
{
    const size_t type_at = at;
    const int first = parser_is_name(parser, at) ? scope_find(parser, (TokenRange){at, at + 1}) : 0;
    DeclaredType type;
    if ((first && !parser->bindings[first].is_type) || !c_type_read(parser, &at, true, &type) ||
        at >= end)
        return false;
    DeclaredType unused = type;
    size_t name = at;
    c_type_read_stars(parser, &name, &unused);
    const bool is_pointer = parser_is(parser, name, "(") && parser_is(parser, name + 1, "*") &&
                            parser_is(parser, name + 3, ")") && parser_is(parser, name + 4, "(");
    const size_t last = parser_is_name(parser, name) ? c_last_name(parser, name) : name;
    const bool is_kernel = parser_find(parser, type_at, end, " __global__ ") < end &&
                           c_function_bracket(parser, type_at, end);

    if (is_kernel ||
        (parser_is_name(parser, name) && parser_is(parser, last + 1, "(") &&
         has_parameters(parser, last + 1, type.is_dim3) && (!parser->frame || type.is_extern))) {
        c_function_read(parser, type_at, end);
        return true;
    }
    if (!is_pointer && !(type.is_auto && parser_is(parser, name, "[")) &&
        !(parser_is_name(parser, name) &&
          (name + 1 == end || parser_is_one_of(parser, name + 1, " = , ( { [ : __attribute__ "))))
        return false;
    for (size_t comma; at < end && !parser->failed; at = comma + 1) {
        comma = parser_find_comma(parser, at, end);
        declarator(parser, type_at, at, comma, type);
    }
    return true;
}

void c_alias(Parser *parser, size_t at, size_t end)
{
    const bool is_typedef = parser_is(parser, at, "typedef");
    if (!is_typedef && !parser_is(parser, at + 2, "=")) {
        const size_t first = at + 1 + parser_is(parser, at + 1, "namespace");
        const size_t last = c_last_name(parser, first);
        const int index = first == at + 1 ? scope_find(parser, (TokenRange){first, last + 1}) : 0;
        if (!index) {
            namespace_use(parser, first, first > at + 1 || last < first + 2 ? last : last - 2,
                          false);
            return;
        }
        const Binding used = parser->bindings[index];
        const int own =
            scope_declare(parser, last, used.type, "is set in more than one place", ORIGIN_LOST);
        parser->bindings[own].is_type = used.is_type;
        parser->bindings[own].has_escaped = used.is_shared;
        parser->bindings[own].now.value = used.is_shared ? 0 : used.now.value;
        return;
    }
    DeclaredType type = {0};
    size_t after = is_typedef ? at + 1 : at + 3;
    const size_t name = is_typedef ? end - 1 : at + 1;
    if (c_type_read(parser, &after, true, &type))
        c_type_read_stars(parser, &after, &type);
    if (!parser_is_name(parser, name))
        return;
    const int index =
        scope_declare(parser, name, after == (is_typedef ? name : end) ? type : (DeclaredType){0},
                      "is a type", ORIGIN_BUILD);
    parser->bindings[index].is_type = true;
}

void c_enumerators(Parser *parser, size_t open)
{
    const size_t close = parser_skip(parser, open) - 1;
    TermId value = 0;
    for (size_t at = open + 1, comma; at < close && !parser->failed; at = comma + 1) {
        comma = parser_find_comma(parser, at, close);
        const bool is_given = parser_is(parser, at + 1, "=");
        /* One in an undecided #if may or may not count. */
        const bool counts = parser_token(parser, at)->region == parser_token(parser, open)->region;
        value = is_given ? eval_range(parser, at + 2, comma)
                : value  ? term_binary(parser->terms, "+", value, parser_integer(parser, 1))
                         : parser_integer(parser, 0);
        if (!parser_is_name(parser, at))
            continue;
        scope_declare(parser, at, (DeclaredType){.is_const = true}, "is not given a value",
                      ORIGIN_BUILD);
        scope_assign(parser, (TokenRange){at, at + 1}, ALL_AXES, value,
                     (TokenRange){is_given ? at + 2 : comma, comma});
        const Variable unknown = {.why = "depends on an #if", .origin = ORIGIN_BUILD};
        value = counts ? (term_is_known(parser->terms, value)
                              ? term_constant(parser->terms, term_known(parser->terms, value))
                              : value)
                       : scope_name_value(parser, (TokenRange){at, at + 1}, unknown, 0);
    }
}
