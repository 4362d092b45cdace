/* Recognises the calls by which C and C++ launch a kernel, set its attributes, or ask about the
 * GPU. */
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/arguments.h"
#include "cuwhy/read/code/builtins.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/c_types.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/scope.h"
#include "cuwhy/read/code/sites.h"

enum { NAME_TOKEN_LIMIT = 400, ATTRIBUTE_LIMIT = 8 };

/* Past any casts and brackets, as in (const void *)&k<2>. */
static size_t kernel_start(Parser *parser, TokenRange range)
{
    size_t at = range.at;
    while (at + 1 < range.end && !parser->failed) {
        if (parser_is_one_of(parser, at, " reinterpret_cast static_cast ") &&
            parser_skip_angles(parser, at + 1))
            at = parser_skip_angles(parser, at + 1) + 1;
        else if (parser_is(parser, at, "(") &&
                 !parser_is_one_of(parser, parser_skip(parser, at), " , ) <<< "))
            at = parser_skip(parser, at);
        else if (parser_is_one_of(parser, at, " ( & * "))
            at++;
        else
            break;
    }
    return at;
}

static Reference read_kernel(Parser *parser, TokenRange range)
{
    const size_t at = kernel_start(parser, range);
    const size_t last = c_last_name(parser, at);
    if (parser_is_name(parser, last) && !parser_is_one_of(parser, last + 1, " . -> ( [ ? "))
        return eval_reference(parser, at);
    const size_t path_end = c_path_end(parser, last);
    const size_t name = parser_is_name(parser, path_end - 1) ? path_end - 1 : last;
    return (Reference){parser_is_name(parser, name) ? parser_token(parser, name)->symbol : 0,
                       .token = at, .is_indirect = true};
}

/* The first token of what stands before <<<. */
static size_t name_before(Parser *parser, size_t open)
{
    int depth = 0;
    for (size_t at = open - 1; at < open && open - at < NAME_TOKEN_LIMIT; at--) {
        if (parser_is_one_of(parser, at, " ; { } "))
            break;
        if (parser_is_one_of(parser, at, " > >> >>> ) ] "))
            depth += (int)parser_token(parser, at)->length;
        depth -= parser_is_one_of(parser, at, " < ( [ ");
        const bool goes_on =
            parser_is_one_of(parser, at - 1, " :: . -> ") &&
            (parser_is_name(parser, at - 2) || parser_is_one_of(parser, at - 2, " > ) ] ")) &&
            !parser_is_one_of(parser, at - 2, " else return ");
        if (depth <= 0 && !goes_on && parser_is_name(parser, at))
            return at - parser_is(parser, at - 1, "::");
        if (depth <= 0 && parser_is(parser, at, "(") &&
            (!parser_is_name(parser, at - 1) || parser_is_one_of(parser, at - 1, " else return ")))
            return at;
    }
    return open;
}

static void read_chevrons(Parser *parser, size_t open, size_t end)
{
    const size_t name = name_before(parser, open);
    size_t close = parser_find(parser, open + 1, end, " >>> ");
    PendingSite pending = site_start(parser,
                                     name < open ? read_kernel(parser, (TokenRange){name, open})
                                                 : (Reference){.is_indirect = true},
                                     name, open, FRAMEWORK_CUDA);
    TokenRange parts[5] = {{0, 0}};
    int count = 0;
    for (size_t at = open + 1; at < close && count < 5; at = parts[count++].end + 1)
        parts[count] = (TokenRange){at, parser_find_comma(parser, at, close)};
    if (close == end || count < 2 || count > 4 || parts[0].at == parts[0].end ||
        parts[1].at == parts[1].end) {
        /* Prose and the markers of a merge have these signs too. */
        if (name == open || close == end || !parser_is(parser, close + 1, "("))
            return;
        pending.site.obstacle =
            "its configuration is not a grid and a block, perhaps because of a macro";
    } else {
        for (int i = 0; i < 3; i++)
            site_read(parser, &pending, (SettingId)(SET_GRID + i), parts[i]);
        pending.arguments = eval_arguments(parser, close + 1, false);
        pending.site.configuration = parser_excerpt(parser, open + 1, close);
        arguments_take(parser, &pending, close + 1, 0);
        const Binding *third = &parser->bindings[count == 3 ? scope_find(parser, parts[2]) : 0];
        if (third->name && third->type.number.kind == NUMBER_UNKNOWN &&
            strcasestr(third->name, "stream"))
            pending.site.obstacle = "its third value is the size of the shared memory, and a "
                                    "stream goes fourth, as in <<<grid, block, 0, stream>>>";
    }
    site_add(parser, &pending);
}

static void read_axes(Parser *parser, PendingSite *pending, SettingId id, size_t open, int first)
{
    const TokenRange range = {parser_argument(parser, open, first).at,
                              parser_argument(parser, open, first + 2).end};
    site_set(parser, pending, id, eval_list(parser, range.at, range.end), range);
}

static void read_call(Parser *parser, size_t name, size_t open)
{
    const bool is_driver =
        parser_is_one_of(parser, name, " cuLaunchKernel cuLaunchCooperativeKernel ");
    PendingSite pending = site_start(parser, read_kernel(parser, parser_argument(parser, open, 0)),
                                     name, name, FRAMEWORK_CUDA);
    if (!parser_argument(parser, open, is_driver ? 7 : 3).end) {
        pending.site.obstacle = "the call lacks some of its arguments";
    } else if (is_driver) {
        read_axes(parser, &pending, SET_GRID, open, 1);
        read_axes(parser, &pending, SET_BLOCK, open, 4);
    } else {
        site_read(parser, &pending, SET_GRID, parser_argument(parser, open, 1));
        site_read(parser, &pending, SET_BLOCK, parser_argument(parser, open, 2));
    }
    site_read(parser, &pending, SET_SMEM, parser_argument(parser, open, is_driver ? 7 : 4));
    if (strstr(parser_symbol_at(parser, name)->name, "Cooperative"))
        pending.site.settings[SET_COOP] = parser_integer(parser, 1);
    site_add(parser, &pending);
}

static TermId member_axes(Parser *parser, size_t name, const char *member)
{
    TermId axes[3];
    Label path;
    const TermId whole = scope_member(parser, name, member);
    for (int axis = 0; axis < 3 && !whole; axis++) {
        util_format(path.s, sizeof path.s, "%s%c", member, 'X' + axis);
        if (!(axes[axis] = scope_member(parser, name, path.s)))
            return 0;
    }
    return whole ? whole : term_tuple(parser->terms, axes, 3);
}

/* Whether a launch's own mode, from CUDA 13.2 on, may opt in. */
static bool allows_more(const Parser *parser, TermId mode)
{
    const Variable *name = term_variable_of(parser->terms, term_core(parser->terms, mode));
    return mode &&
           !(name && (strcasestr(name->name, "require") || strcasestr(name->name, "default")));
}

static void read_launch_attributes(Parser *parser, PendingSite *pending, size_t config)
{
    const TermId count = scope_member(parser, config, ".numAttrs");
    const Variable *list = term_variable_of(parser->terms, scope_member(parser, config, ".attrs"));
    size_t name = config;
    if (!list || term_is_false(parser->terms, count))
        return;
    /* The array is named where the member was set. */
    while (name > 0 && config - name < 4000 &&
           !(parser_is(parser, name - 2, "attrs") && parser_is(parser, name - 1, "=")))
        name--;
    name += parser_is(parser, name, "&");
    for (int i = -1; i < ATTRIBUTE_LIMIT && term_is_known(parser->terms, count) &&
                     i < parser->terms->items[count].integer;
         i++) {
        for (int driver = 0; driver < 2; driver++) {
            Label index = {""};
            Label path;
            if (i >= 0)
                util_format(index.s, sizeof index.s, "[%d]", i);
            util_format(path.s, sizeof path.s, "%s.%s.clusterDim", index.s,
                        driver ? "value" : "val");
            const TermId cluster = scope_member(parser, name, path.s);
            util_format(path.s, sizeof path.s, "%s.%s.cooperative", index.s,
                        driver ? "value" : "val");
            const TermId cooperative = scope_member(parser, name, path.s);
            util_format(path.s, sizeof path.s, "%s.%s.sharedMemoryMode", index.s,
                        driver ? "value" : "val");
            if (allows_more(parser, scope_member(parser, name, path.s)))
                pending->site.settings[SET_OPTIN] = pending->site.settings[SET_SMEM];
            util_format(path.s, sizeof path.s, "%s.%s.portableClusterSizeMode", index.s,
                        driver ? "value" : "val");
            if (allows_more(parser, scope_member(parser, name, path.s)))
                pending->site.settings[SET_NONPORTABLE] = parser_integer(parser, 1);
            pending->site.settings[SET_CLUSTER] =
                cluster ? cluster : pending->site.settings[SET_CLUSTER];
            pending->site.settings[SET_COOP] =
                cooperative ? cooperative : pending->site.settings[SET_COOP];
        }
    }
    if (!pending->site.settings[SET_CLUSTER] && !pending->site.settings[SET_COOP])
        site_note(pending, "its launch attributes were not followed");
}

/* A launch whose values are the members of a struct. */
static void read_struct(Parser *parser, size_t name, size_t open)
{
    const bool is_node = strstr(parser_symbol_at(parser, name)->name, "Node") != NULL;
    const TokenRange address =
        parser_argument(parser, open,
                        !is_node                                               ? 0
                        : strstr(parser_symbol_at(parser, name)->name, "Add")  ? 4
                        : strstr(parser_symbol_at(parser, name)->name, "Exec") ? 2
                                                                               : 1);
    const size_t config = address.at + 1;
    const bool is_plain = parser_is(parser, address.at, "&") && address.end == config + 1;
    const Term *held =
        &parser->terms->items[is_plain && is_node
                                  ? term_core(parser->terms, scope_member(parser, config, ".func"))
                                  : 0];
    const Reference kernel = !is_node ? read_kernel(parser, parser_argument(parser, open, 1))
                             : held->kind == TERM_REFERENCE ? parser->references[held->detail]
                                                            : (Reference){.is_indirect = true};
    PendingSite pending = site_start(parser, kernel, name, name, FRAMEWORK_CUDA);
    TermId *settings = pending.site.settings;
    if (is_plain) {
        const TermId smem = scope_member(parser, config, ".sharedMemBytes");
        settings[SET_GRID] = member_axes(parser, config, ".gridDim");
        settings[SET_BLOCK] = member_axes(parser, config, ".blockDim");
        settings[SET_SMEM] = smem ? smem : scope_member(parser, config, ".dynamicSmemBytes");
        read_launch_attributes(parser, &pending, config);
    }
    if (!settings[SET_GRID] || !settings[SET_BLOCK])
        pending.site.obstacle = "its configuration is filled in somewhere else";
    site_add(parser, &pending);
}

static void read_attribute(Parser *parser, size_t open)
{
    const size_t which = parser_argument(parser, open, 1).end - 1;
    const TokenRange value = parser_argument(parser, open, 2);
    const bool is_optin = parser_is_one_of(parser, which,
                                           " cudaFuncAttributeMaxDynamicSharedMemorySize "
                                           "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ");
    if (value.end &&
        (is_optin || parser_is_one_of(parser, which,
                                      " cudaFuncAttributeNonPortableClusterSizeAllowed "
                                      "CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED ")))
        site_add_attribute(parser, read_kernel(parser, parser_argument(parser, open, 0)),
                           is_optin ? SET_OPTIN : SET_NONPORTABLE, value,
                           parser_is_one_of(parser, open - 2, " ( = == != , "));
}

/* A call that answers through its argument number `index`. */
static void read_answer(Parser *parser, size_t open, int index, TermId value)
{
    const TokenRange address = parser_argument(parser, open, index);
    const TokenRange name = {address.at + 1, address.end};
    if (!value || !parser_is(parser, address.at, "&") || c_path_end(parser, name.at) != name.end)
        return;
    const Variable variable = {.why = "is set when the program runs",
                               .line = parser_token(parser, open)->line,
                               .origin = ORIGIN_BUILD,
                               .is_standard = true};
    scope_assign(parser, name, ALL_AXES, scope_name_value(parser, name, variable, value),
                 (TokenRange){open - 1, parser_skip(parser, open)});
}

void c_launch_at(Parser *parser, size_t at, size_t end)
{
    const Token *token = parser_token(parser, at);
    if (token_is(token, "<<<") && !parser_is(parser, at - 1, "operator"))
        read_chevrons(parser, at, end);
    if (token->kind != TOKEN_NAME || token->text[0] != 'c' || token->text[1] != 'u')
        return;
    const size_t angles = parser_skip_angles(parser, at + 1);
    const size_t open = angles ? angles : at + 1;
    /* After a type's name it is a declaration. */
    if (!parser_is(parser, open, "(") ||
        parser_is_one_of(parser, at - 1, " cudaError_t CUresult CUDAAPI CUDARTAPI "))
        return;
    arrays_read_allocation(parser, at, open);
    if (parser_is_one_of(parser, at,
                         " cudaLaunchKernel cudaLaunchCooperativeKernel cuLaunchKernel "
                         "cuLaunchCooperativeKernel ")) {
        read_call(parser, at, open);
    } else if (parser_is_one_of(parser, at,
                                " cudaLaunchKernelEx cudaLaunchKernelExC cuLaunchKernelEx "
                                "cudaGraphAddKernelNode cuGraphAddKernelNode "
                                "cudaGraphKernelNodeSetParams cudaGraphExecKernelNodeSetParams ")) {
        read_struct(parser, at, open);
    } else if (parser_is_one_of(
                   parser, at,
                   " cudaLaunchCooperativeKernelMultiDevice cuLaunchCooperativeKernelMultiDevice "
                   "cudaLaunch cudaLaunchDevice cuLaunch cuLaunchGrid cuLaunchGridAsync ")) {
        PendingSite pending =
            site_start(parser, (Reference){.is_indirect = true}, at, at, FRAMEWORK_CUDA);
        pending.site.obstacle = "cuwhy does not read this form of launch";
        site_add(parser, &pending);
    } else if (parser_is_one_of(parser, at, " cudaFuncSetAttribute cuFuncSetAttribute ")) {
        read_attribute(parser, open);
    } else if (parser_is_one_of(parser, at, " cudaDeviceGetAttribute cuDeviceGetAttribute ")) {
        read_answer(
            parser, open, 0,
            builtin_attribute(
                parser, parser_symbol_at(parser, parser_argument(parser, open, 1).end - 1)->name));
    } else if (parser_is_one_of(
                   parser, at,
                   " cudaOccupancyMaxPotentialBlockSize cuOccupancyMaxPotentialBlockSize ")) {
        read_answer(parser, open, 1, term_between(parser->terms, 1, 1024));
    } else if (parser_is_one_of(parser, at,
                                " cudaOccupancyMaxActiveBlocksPerMultiprocessor "
                                "cuOccupancyMaxActiveBlocksPerMultiprocessor ")) {
        read_answer(parser, open, 0, term_between(parser->terms, 1, 32));
    }
}
