/*
 * Recognises the launches of Numba, Triton, CuPy and PyCUDA. Each looks like other code, so each
 * has a test.
 */
#include "cuwhy/read/code/arguments.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/python.h"
#include "cuwhy/read/code/scope.h"
#include "cuwhy/read/code/sites.h"

static TokenRange positional(Parser *parser, size_t open, int index)
{
    const TokenRange range = parser_argument(parser, open, index);
    return parser_is(parser, range.at + 1, "=") ? (TokenRange){0, 0} : range;
}

static bool is_tuple(Parser *parser, TokenRange range)
{
    if (range.end != range.at + 1)
        return range.end > 0 && parser_is(parser, range.at, "(") &&
               parser_skip(parser, range.at) == range.end &&
               parser_find(parser, range.at + 1, range.end - 1, " , ") < range.end - 1;
    return parser->terms->items[parser->bindings[scope_find(parser, range)].now.value].count > 0;
}

static bool is_named_like(Parser *parser, TokenRange range, const char *word)
{
    return range.end > 0 && strcasestr(parser_symbol_at(parser, range.end - 1)->name, word);
}

static bool is_all_numbers(Parser *parser, TokenRange range)
{
    bool has_number = false;
    for (size_t at = range.at; at < range.end; at++) {
        if (parser_is_name(parser, at))
            return false;
        has_number |= parser_token(parser, at)->kind == TOKEN_NUMBER;
    }
    return has_number;
}

static void read_bounds(Parser *parser, PendingSite *pending, const Function *kernel)
{
    const size_t open = parser_find(parser, kernel->decorators.at, kernel->decorators.end, " ( ");
    const TokenRange bounds = open < kernel->decorators.end
                                  ? python_keyword(parser, open, " launch_bounds ")
                                  : (TokenRange){0, 0};
    if (bounds.end)
        site_set(parser, pending, SET_BOUNDS,
                 term_axis(parser->terms, eval_range(parser, bounds.at, bounds.end), 0), bounds);
}

static void read_numba(Parser *parser, PendingSite *pending, const Function *kernel,
                       size_t subscript)
{
    static const SettingId ids[] = {SET_GRID, SET_BLOCK, SETTING_COUNT, SET_SMEM};
    const TokenRange first = positional(parser, subscript, 0);
    const bool is_packed = !positional(parser, subscript, 1).end;
    const TermId packed =
        is_packed ? term_core(parser->terms, eval_range(parser, first.at, first.end)) : 0;
    const Term tuple = parser->terms->items[packed];
    for (int i = 0; i < 4; i++) {
        if (ids[i] != SETTING_COUNT && !is_packed)
            site_read(parser, pending, ids[i], positional(parser, subscript, i));
        else if (ids[i] != SETTING_COUNT && tuple.kind == TERM_TUPLE)
            site_set(parser, pending, ids[i], tuple.operands[i], (TokenRange){0, 0});
    }
    if (!pending->site.settings[SET_BLOCK])
        pending->site.obstacle =
            "its grid and block come as one value, which cuwhy cannot take apart";
    pending->site.framework =
        kernel->framework == FRAMEWORK_CUPY ? FRAMEWORK_CUPY : FRAMEWORK_NUMBA;
    read_bounds(parser, pending, kernel);
    site_add(parser, pending);
}

/* A table of functions, or a generic type, is subscripted and called too. */
static bool is_other_subscript(Parser *parser, size_t name, size_t subscript)
{
    const TokenRange first = positional(parser, subscript, 0);
    const Binding *binding = &parser->bindings[scope_find(parser, (TokenRange){name, name + 1})];
    const Variable *variable = term_variable_of(parser->terms, binding->now.value);
    const bool is_table =
        variable && variable->source.length > 0 && !excerpt_has(variable->source, "jit") &&
        (strchr("[{", variable->source.text[0]) || !(parser->has_numba || parser->has_triton));
    return is_table || parser_token(parser, first.at)->kind == TOKEN_STRING ||
           parser_find(parser, subscript + 1, parser_skip(parser, subscript) - 1, " : ... ") <
               parser_skip(parser, subscript) - 1 ||
           (first.end == first.at + 1 &&
            (parser_is_one_of(parser, first.at, " int str float bool ") ||
             parser_is(parser, first.at, "0")));
}

static void read_subscripted(Parser *parser, size_t name, size_t subscript)
{
    const size_t open = parser_skip(parser, subscript);
    const TokenRange first = positional(parser, subscript, 0);
    const bool has_second = positional(parser, subscript, 1).end > 0;
    const bool is_called = parser_is(parser, open, "(") && !parser_token(parser, open)->starts_line;
    if (first.end == 0 || (!is_called && !parser_symbol_at(parser, name)->is_function))
        return;
    PendingSite pending =
        site_start(parser, eval_reference(parser, name), name, name, FRAMEWORK_NUMBA);
    const Overloads found = function_find(parser, &pending.kernel, pending.arguments);
    const Function kernel = parser->functions[found.items[0]];
    const bool is_likely = is_called && !kernel.is_kernel && !parser->is_unrelated &&
                           !is_other_subscript(parser, name, subscript);
    const bool may_be_numba =
        parser->has_numba ||
        (!parser->source->is_whole_file &&
         !(parser->has_triton && strstr(parser_symbol_at(parser, name)->name, "kernel")));
    const bool has_grid = is_tuple(parser, first) || parser_is(parser, first.at, "lambda") ||
                          (is_named_like(parser, first, "grid") && !has_second);
    if (kernel.is_kernel
            ? kernel.framework == FRAMEWORK_TRITON
            : is_called && (python_keyword(parser, open, " num_warps num_stages ").end ||
                            (is_likely && !has_second && has_grid &&
                             (parser->has_triton || !parser->has_numba) &&
                             (parser->has_triton || !parser->source->is_whole_file))))
        python_triton_launch(parser, &pending, (TokenRange){subscript + 1, open - 1},
                             is_called ? open : open - 1);
    else if (kernel.is_kernel || (is_likely && may_be_numba &&
                                  (has_second || (parser->has_numba && is_tuple(parser, first)))))
        read_numba(parser, &pending, &kernel, subscript);
    else if (is_likely && parser->has_triton && !parser->has_numba && has_second &&
             strstr(parser_symbol_at(parser, name)->name, "kernel"))
        python_triton_launch(parser, &pending, (TokenRange){subscript + 1, open - 1}, open);
}

static void read_call(Parser *parser, size_t name, size_t open)
{
    const bool is_prepared =
        parser_is_one_of(parser, name, " prepared_call prepared_timed_call prepared_async_call ");
    TokenRange grid = python_keyword(parser, open, " grid ");
    TokenRange block = python_keyword(parser, open, " block ");
    const bool has_arguments = python_keyword(parser, open, " args ").end > 0;
    const bool has_framework = parser->has_cupy || parser->has_pycuda;
    const bool by_keyword = block.end && (grid.end || is_tuple(parser, block));
    if (!by_keyword) {
        const TokenRange arguments = positional(parser, open, 2);
        grid = positional(parser, open, 0);
        block = positional(parser, open, 1);
        const bool is_named = is_named_like(parser, grid, "grid") &&
                              is_named_like(parser, block, "block") &&
                              (parser->has_cupy || is_tuple(parser, arguments));
        const bool is_listed =
            has_arguments || (arguments.end && !is_all_numbers(parser, arguments) &&
                              (parser_is_one_of(parser, arguments.at, " ( [ args ") ||
                               (parser->has_cupy && is_tuple(parser, arguments))));
        const Variable *callee = term_variable_of(
            parser->terms,
            parser->bindings[scope_find(parser, (TokenRange){name, name + 1})].now.value);
        const bool is_kernel = arguments.end && open > name + 1
                                   ? true
                                   : callee && arguments.end &&
                                         (excerpt_has(callee->source, "RawKernel") ||
                                          excerpt_has(callee->source, "get_function"));
        if (!is_prepared &&
            (positional(parser, open, 3).end ||
             !(is_kernel ||
               ((is_named || (is_tuple(parser, grid) && is_tuple(parser, block))) && is_listed))))
            return;
    }
    /* Early PyCUDA gave the block to prepare(), and none here. */
    if (is_prepared && !is_tuple(parser, block) && !is_named_like(parser, block, "block"))
        block = (TokenRange){0, 0};
    const size_t kernel = is_prepared && parser_is(parser, name - 1, ".") ? name - 2 : name;
    const Reference reference = eval_reference(parser, kernel);
    const Overloads found = function_find(parser, &reference, (ArgumentList){0, -1});
    if (parser->is_unrelated ||
        (parser->source->is_whole_file && !has_framework &&
         !parser_is(parser, name, "LaunchConfig")) ||
        (found.count && !parser->functions[found.items[0]].is_kernel))
        return;
    const bool is_cupy = !is_prepared && (!by_keyword || has_arguments);
    PendingSite pending =
        site_start(parser, reference, kernel, name, is_cupy ? FRAMEWORK_CUPY : FRAMEWORK_PYCUDA);
    site_read(parser, &pending, SET_GRID, grid);
    site_read(parser, &pending, SET_BLOCK, block);
    site_read(parser, &pending, SET_SMEM,
              python_keyword(parser, open, " shared_mem shared shared_size shmem_size "));
    arguments_take_python(parser, &pending, kernel, open,
                          has_arguments ? python_keyword(parser, open, " args ")
                                        : positional(parser, open, 2));
    if (python_keyword(parser, open, " cluster ").end)
        pending.site.obstacle = "its grid counts clusters, which cuwhy does not follow";
    else if (!block.end || parser_find(parser, open + 1, parser_skip(parser, open) - 1, " ** ") <
                               parser_skip(parser, open) - 1)
        pending.site.obstacle = "some of its configuration is given somewhere else";
    site_add(parser, &pending);
}

/* NVIDIA's own bindings: cuLaunchKernel(f, gx, gy, gz, bx, by, bz, smem, …). */
static void read_driver_call(Parser *parser, size_t name)
{
    PendingSite pending =
        site_start(parser, (Reference){.is_indirect = true}, name, name, FRAMEWORK_PYCUDA);
    if (!positional(parser, name + 1, 7).end ||
        parser_find(parser, name + 2, positional(parser, name + 1, 7).at, " * ") <
            positional(parser, name + 1, 1).end)
        pending.site.obstacle = "its arguments are not spelled out";
    for (SettingId id = SET_GRID; id <= SET_BLOCK && !pending.site.obstacle; id++) {
        const TokenRange axes = {positional(parser, name + 1, id == SET_GRID ? 1 : 4).at,
                                 positional(parser, name + 1, id == SET_GRID ? 3 : 6).end};
        site_set(parser, &pending, id, eval_list(parser, axes.at, axes.end), axes);
    }
    site_read(parser, &pending, SET_SMEM, positional(parser, name + 1, 7));
    site_add(parser, &pending);
}

static void read_attribute(Parser *parser, size_t name)
{
    const TokenRange value = parser_argument(parser, name + 1, 1);
    if (value.end && parser_is(parser, parser_argument(parser, name + 1, 0).end - 1,
                               "MAX_DYNAMIC_SHARED_SIZE_BYTES"))
        site_add_attribute(parser, eval_reference(parser, name - 2), SET_OPTIN, value, false);
}

void python_launch_at(Parser *parser, size_t at)
{
    if (!parser_is_name(parser, at) || !parser_token(parser, at + 1)->partner ||
        parser_is_one_of(parser, at - 2, " np numpy torch nn F plt ") ||
        parser_is_one_of(parser, at, " print zip return in dict "))
        return;
    const size_t after = parser_skip(parser, at + 1);
    if (parser_is(parser, at + 1, "[")) {
        read_subscripted(parser, at, at + 1);
    } else if (parser_is_one_of(parser, at, " wrap_triton capture_triton ") &&
               parser_is(parser, after, "[")) {
        const size_t name = after - 2;
        PendingSite pending =
            site_start(parser, eval_reference(parser, name), at, at, FRAMEWORK_TRITON);
        python_triton_launch(parser, &pending,
                             (TokenRange){after + 1, parser_skip(parser, after) - 1},
                             parser_skip(parser, after));
    } else if (parser_is(parser, at, "forall") && parser_is(parser, at - 1, ".") &&
               parser->has_numba) {
        PendingSite pending =
            site_start(parser, eval_reference(parser, at - 2), at - 2, at, FRAMEWORK_NUMBA);
        pending.site.obstacle = "forall leaves the grid and the block to Numba";
        site_add(parser, &pending);
    } else if (parser_is(parser, at, "set_attribute") && parser_is(parser, at - 1, ".")) {
        read_attribute(parser, at);
    } else if (parser_is(parser, at, "run") && parser->has_triton &&
               parser_is(parser, at - 1, ".") && python_keyword(parser, at + 1, " grid ").end &&
               python_keyword(parser, at + 1, " warmup ").end) {
        PendingSite pending =
            site_start(parser, eval_reference(parser, at - 2), at - 2, at, FRAMEWORK_TRITON);
        python_triton_launch(parser, &pending, python_keyword(parser, at + 1, " grid "), at + 1);
    } else if (parser_is(parser, at, "cuLaunchKernel")) {
        read_driver_call(parser, at);
    } else if (parser_is(parser, at + 1, "(")) {
        read_call(parser, at,
                  parser_is(parser, at, "get_function") && parser_is(parser, after, "(") ? after
                                                                                         : at + 1);
    }
}
