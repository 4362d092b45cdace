/*
 * Follows constants into the functions that launch. A launch that rests on its function's
 * parameters is made again for each call in the text, and so on outwards. Calls that give the same
 * launch count once.
 */
#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/arguments.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/sites.h"

enum { CALL_DEPTH_LIMIT = 6, INSTANCE_LIMIT = 256, VISIT_LIMIT = 2048, FEW_CALLS = 8 };

typedef struct {
    Parser *parser;
    PendingSite *items;
    size_t count;
    int visits;
    int64_t budget; /* of terms, for all launches together; beyond it, parameters stay unknown */
} Instances;

static void resolve_calls(Parser *parser)
{
    for (size_t i = 1; i < parser->call_count; i++) {
        CallRecord *call = &parser->calls[i];
        const Overloads found = function_find(parser, &call->callee, call->arguments);
        Function *function = &parser->functions[found.items[0]];
        if (found.count != 1 || !function->is_followed || call->arguments.count < 0)
            continue;
        *(function->last_call ? &parser->calls[function->last_call].later : &function->first_call) =
            (int)i;
        function->last_call = (int)i;
        parser->symbols[parser->tokens.items[call->callee.token].symbol].mentions--;
    }
}

static uint32_t shape_of_site(const Parser *parser, const PendingSite *pending)
{
    const Term *terms = parser->terms->items;
    uint32_t shape = terms[pending->own_path].shape * 31 + terms[pending->site.warps].shape;
    for (int id = 0; id < CODE_SETTING_COUNT; id++)
        shape = shape * 1000003 + terms[pending->site.settings[id]].shape;
    for (int i = 0; i < pending->site.argument_count; i++)
        shape = shape * 1000003 +
                terms[parser->found->arguments[pending->site.first_argument + i].value].shape;
    return shape * 31 + term_is_false(parser->terms, pending->site.optin_path);
}

/* What stands in an undecided #if may not be there. */
static TermId where_compiled(Parser *parser, TermId path, size_t token)
{
    return parser_region_holds(parser, parser->tokens.items[token].region, 0)
               ? path
               : term_and(parser->terms, path, term_unknown(parser->terms));
}

/* One that the text never names is taken to be called from outside. */
static TermId reach_of(Parser *parser, int index, int depth)
{
    Function *function = &parser->functions[index];
    if (!index || function->reach)
        return index ? function->reach : parser_integer(parser, 1);
    const bool is_named =
        parser->symbols[parser->tokens.items[function->token].symbol].mentions > 0;
    function->reach = term_unknown(parser->terms);
    if (depth == CALL_DEPTH_LIMIT)
        return function->reach;
    TermId reach = is_named              ? function->reach
                   : function->last_call ? parser_integer(parser, 0)
                                         : reach_of(parser, function->parent, depth + 1);
    for (int i = function->first_call; i && !term_is_true(parser->terms, reach);
         i = parser->calls[i].later) {
        const CallRecord *call = &parser->calls[i];
        reach =
            term_or(parser->terms, reach,
                    term_and(parser->terms, where_compiled(parser, call->path, call->callee.token),
                             reach_of(parser, call->caller, depth + 1)));
    }
    return function->reach = reach;
}

/* Its reach is so far that within `function`. */
static void add(Instances *instances, PendingSite *pending, int function)
{
    Parser *parser = instances->parser;
    Terms *terms = parser->terms;
    pending->site.reach = term_and(terms, pending->site.reach, reach_of(parser, function, 0));
    const bool is_dead = term_is_false(terms, pending->site.path);
    if (instances->count > 0 && is_dead)
        return;
    if (instances->count == 1 && term_is_false(terms, instances->items[0].site.path))
        instances->count = 0;
    const uint32_t shape = shape_of_site(parser, pending);
    for (size_t i = 0; i < instances->count; i++) {
        PendingSite *earlier = &instances->items[i];
        if (earlier->shape != shape)
            continue;
        if (terms->items[earlier->site.path].shape != terms->items[pending->site.path].shape)
            earlier->site.path = earlier->own_path;
        earlier->site.reach = term_or(terms, earlier->site.reach, pending->site.reach);
        return;
    }
    APPEND(instances->items, instances->count, *pending);
    instances->items[instances->count - 1].shape = shape;
}

static bool has_parameter(const CodeLaunches *code, const CodeSite *site)
{
    const Terms *terms = &code->terms;
    bool found = terms->items[site->path].has_parameter;
    for (int id = 0; id < CODE_SETTING_COUNT; id++)
        found |= terms->items[site->settings[id]].has_parameter;
    for (int i = 0; i < site->argument_count; i++)
        found |= terms->items[code->arguments[site->first_argument + i].value].has_parameter;
    return found;
}

static PendingSite as_called(Instances *instances, const PendingSite *pending,
                             const CallRecord *call)
{
    Parser *parser = instances->parser;
    const ArgumentList arguments = pending->kernel.template_arguments;
    PendingSite made = *pending;
    Substitution substitution;
    bool has_changed = false;
    function_bind(parser, pending->function, &call->callee, call->arguments, call->place,
                  &substitution);
    for (int id = 0; id < CODE_SETTING_COUNT; id++) {
        made.site.settings[id] = substitution_apply(&substitution, pending->site.settings[id]);
        has_changed |= parser->terms->items[made.site.settings[id]].shape !=
                       parser->terms->items[pending->site.settings[id]].shape;
    }
    made.site.warps = substitution_apply(&substitution, made.site.warps);
    made.site.optin_path = substitution_apply(&substitution, made.site.optin_path);
    made.own_path = substitution_apply(&substitution, made.own_path);
    made.site.path =
        term_and(parser->terms, call->path, substitution_apply(&substitution, made.site.path));
    made.site.reach =
        term_and(parser->terms, where_compiled(parser, call->path, call->callee.token),
                 substitution_apply(&substitution, made.site.reach));
    made.site.call = has_changed ? call->place : made.site.call;
    made.function = call->caller;
    made.kernel.template_arguments.first = (int)parser->argument_count;
    for (int i = 0; i < arguments.count; i++) {
        Argument argument = parser->arguments[arguments.first + i];
        argument.value = substitution_apply(&substitution, argument.value);
        APPEND(parser->arguments, parser->argument_count, argument);
    }
    made.site.first_argument = (int)parser->found->argument_count;
    for (int i = 0; i < pending->site.argument_count; i++) {
        CodeArgument argument = parser->found->arguments[pending->site.first_argument + i];
        argument.value = substitution_apply(&substitution, argument.value);
        APPEND(parser->found->arguments, parser->found->argument_count, argument);
    }
    instances->budget -= substitution.count;
    return made;
}

/* A function that is called only from branches that cannot be taken does not launch. */
static TermId path_of_calls(Parser *parser, const Function *function)
{
    TermId path = parser_integer(parser, 0);
    int count = 0;
    for (int i = function->first_call; i; i = parser->calls[i].later) {
        if (++count > FEW_CALLS)
            return parser_integer(parser, 1);
        path = term_or(parser->terms, path, parser->calls[i].path);
    }
    return path;
}

static void expand(Instances *instances, PendingSite pending, int depth)
{
    Parser *parser = instances->parser;
    Function *function = &parser->functions[pending.function];
    if (!pending.function || function->is_busy || depth == CALL_DEPTH_LIMIT) {
        add(instances, &pending, pending.function);
        return;
    }
    const bool has_other_callers =
        !function->last_call ||
        (function->is_exported && parser->source->is_whole_file && !parser->has_main) ||
        parser->symbols[parser->tokens.items[function->token].symbol].mentions > 0;
    const Symbol *name = &parser->symbols[parser->tokens.items[function->token].symbol];
    pending.site.is_uncalled = parser->has_main && !function->last_call && !function->parent &&
                               name->mentions <= 0 && strcmp(name->name, "main") != 0;
    if (!has_parameter(parser->found, &pending.site)) {
        if (!has_other_callers)
            pending.site.path =
                term_and(parser->terms, path_of_calls(parser, function), pending.site.path);
        add(instances, &pending, pending.function);
        return;
    }
    function->is_busy = true;
    int call = function->first_call;
    for (; call && instances->count < INSTANCE_LIMIT && instances->visits++ < VISIT_LIMIT &&
           instances->budget > 0;
         call = parser->calls[call].later)
        expand(instances, as_called(instances, &pending, &parser->calls[call]), depth + 1);
    function->is_busy = false;
    pending.site.reach =
        term_and(parser->terms, pending.site.reach, reach_of(parser, pending.function, 0));
    pending.function = function->parent;
    if (has_other_callers || call)
        expand(instances, pending, depth);
}

static void finish(Parser *parser, const PendingSite *pending)
{
    CodeSite site = pending->site;
    for (int axis = 0; axis < 3; axis++) {
        site.grid[axis] =
            site.settings[SET_GRID] ? term_axis(parser->terms, site.settings[SET_GRID], axis) : 0;
        site.block[axis] =
            site.settings[SET_BLOCK] ? term_axis(parser->terms, site.settings[SET_BLOCK], axis) : 0;
        site.cluster[axis] = site.settings[SET_CLUSTER]
                                 ? term_axis(parser->terms, site.settings[SET_CLUSTER], axis)
                                 : 0;
    }
    for (int axis = 0; axis < 3 && site.block[axis]; axis++)
        if (parser->terms->items[site.block[axis]].integer != 1)
            site.threads = site.threads
                               ? term_binary(parser->terms, "*", site.threads, site.block[axis])
                               : site.block[axis];
    site.kernel = kernels_describe(parser, pending);
    site.instance = arguments_instance(parser, pending);
    APPEND(parser->found->sites, parser->found->count, site);
    if (parser->found->count > SOURCE_LAUNCH_LIMIT)
        parser_fail(parser, "code may have %d launches", SOURCE_LAUNCH_LIMIT);
}

void instances_make(Parser *parser)
{
    Instances instances = {parser, .budget = 100000 + (int64_t)parser->tokens.count};
    resolve_calls(parser);
    for (size_t i = 0; i < parser->pending_count && !parser->failed; i++) {
        PendingSite *pending = &parser->pending[i];
        const Function *outermost = &parser->functions[pending->function];
        while (outermost->parent)
            outermost = &parser->functions[outermost->parent];
        pending->site.function = parser->symbols[outermost->symbol].name;
        pending->site.reach = pending->site.unused
                                  ? pending->site.path
                                  : where_compiled(parser, pending->site.path, pending->token);
        kernels_complete(parser, pending);
        instances.count = 0;
        instances.visits = 0;
        expand(&instances, *pending, 0);
        for (size_t j = 0; j < instances.count; j++)
            finish(parser, &instances.items[j]);
    }
    free(instances.items);
}
