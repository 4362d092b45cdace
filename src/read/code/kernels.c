/*
 * Finds the kernel that a launch means, among namespaces, overloads and the instances of a
 * template, and gives the launch that kernel's bounds, shared memory and opt-in.
 */
#include "cuwhy/base/util.h"
#include "cuwhy/read/code/functions.h"
#include "cuwhy/read/code/namespaces.h"
#include "cuwhy/read/code/sites.h"

enum { ATTRIBUTE_SEARCH_LIMIT = 256 };

typedef enum { RELATION_DIFFERENT, RELATION_MAYBE, RELATION_SAME } Relation;

static void take_declarations(Parser *parser, PendingSite *pending)
{
    static const SettingId ids[] = {SET_BOUNDS, SET_CLUSTER, SET_STATIC};
    const Overloads found = function_find(parser, &pending->kernel, pending->arguments);
    CodeSite *site = &pending->site;
    TermId values[3] = {0};
    bool differs[3] = {false};
    site->static_is_partial = found.count == 0 || site->framework != FRAMEWORK_CUDA;
    site->may_loop = found.count == 0 && parser->has_loose_stride;
    pending->definition = found.count == 1 ? found.items[0] : 0;
    site->kernel_is_elsewhere =
        pending->definition && !parser->functions[pending->definition].is_defined;
    if (parser->has_hidden_bounds && site->framework != FRAMEWORK_NUMBA)
        site_note(pending,
                  "the launch bounds of a kernel in a string are not read, and were not checked");
    for (int i = 0; i < found.count; i++) {
        const Function *kernel = &parser->functions[found.items[i]];
        const TermId own[] = {kernel->bounds, kernel->cluster, kernel->static_smem};
        Substitution substitution;
        function_bind(parser, found.items[i], &pending->kernel, pending->arguments, site->place,
                      &substitution);
        site->static_is_partial |= kernel->static_is_partial || !kernel->is_defined;
        site->may_loop |= kernel->is_defined ? kernel->strides : parser->has_loose_stride;
        if (kernel->has_hidden_bounds)
            site_note(pending, "the kernel's launch bounds come from a macro that is not in this "
                               "text, and were not checked");
        for (int j = 0; j < 3; j++) {
            const TermId value = substitution_apply(&substitution, own[j]);
            differs[j] |=
                i > 0 && (!value != !values[j] || parser->terms->items[value].shape !=
                                                      parser->terms->items[values[j]].shape);
            values[j] = value;
        }
    }
    for (int j = 0; j < 3; j++)
        if (!differs[j] && values[j] && !site->settings[ids[j]])
            site->settings[ids[j]] = values[j];
    site->static_is_partial |= differs[2];
    if (differs[0] || differs[1])
        site_note(pending, "several kernels of this name fit, so their launch bounds and clusters "
                           "were not checked");
}

static Relation compare_arguments(const Terms *terms, const Argument *a, const Argument *b)
{
    if (a->type && b->type)
        return a->type == b->type ? RELATION_SAME : RELATION_DIFFERENT;
    if (!a->is_type && !b->is_type && term_is_known(terms, a->value) &&
        term_is_known(terms, b->value))
        return terms->items[a->value].integer == terms->items[b->value].integer
                   ? RELATION_SAME
                   : RELATION_DIFFERENT;
    const bool same_text =
        a->source.length == b->source.length &&
        (a->source.length == 0 || memcmp(a->source.text, b->source.text, a->source.length) == 0);
    return same_text || (a->value && a->value == b->value && !term_is_known(terms, a->value))
               ? RELATION_SAME
               : RELATION_MAYBE;
}

static Relation relate(Parser *parser, const Attribute *attribute, const PendingSite *pending)
{
    const Reference *a = &attribute->kernel;
    const Reference *b = &pending->kernel;
    if (parser->language != LANGUAGE_C)
        return RELATION_SAME;
    if (a->is_indirect || b->is_indirect)
        return a->is_indirect == b->is_indirect && attribute->function == pending->function
                   ? RELATION_SAME
                   : RELATION_MAYBE;
    const int first = namespace_find(parser, a->lookup, a->symbol, WANT_FUNCTION);
    const int second = namespace_find(parser, b->lookup, b->symbol, WANT_FUNCTION);
    if (first > 0 && second > 0
            ? first != second
            : a->lookup.qualifier && b->lookup.qualifier &&
                  a->lookup.qualifier != b->lookup.qualifier && first + second == 0 &&
                  !strstr(parser->symbols[a->lookup.qualifier].name,
                          parser->symbols[b->lookup.qualifier].name) &&
                  !strstr(parser->symbols[b->lookup.qualifier].name,
                          parser->symbols[a->lookup.qualifier].name))
        return RELATION_DIFFERENT;
    const bool is_overloaded =
        first > 0 && parser->functions[parser->symbols[first].function].earlier;
    Relation relation = a->template_arguments.count == b->template_arguments.count &&
                                (!is_overloaded || a->template_arguments.count)
                            ? RELATION_SAME
                            : RELATION_MAYBE;
    for (int i = 0; i < a->template_arguments.count && i < b->template_arguments.count; i++)
        relation = (Relation)number_min(
            relation,
            compare_arguments(parser->terms, &parser->arguments[a->template_arguments.first + i],
                              &parser->arguments[b->template_arguments.first + i]));
    return relation;
}

/* Whether `callee` is called only by `caller`, and only on one side of this token. */
static bool is_called_only(const Parser *parser, int callee, int caller, size_t token, bool before)
{
    const Function *function = &parser->functions[callee];
    bool holds = function->last_call &&
                 parser->symbols[parser->tokens.items[function->token].symbol].mentions <= 0;
    for (int i = function->first_call, count = 0; i && holds; i = parser->calls[i].later)
        holds = ++count < ATTRIBUTE_SEARCH_LIMIT && parser->calls[i].caller == caller &&
                (parser->calls[i].callee.token < token) == before;
    return holds;
}

static bool comes_later(const Parser *parser, const Attribute *attribute,
                        const PendingSite *pending)
{
    if (attribute->function == pending->function)
        return attribute->kernel.token > pending->token;
    return is_called_only(parser, pending->function, attribute->function, attribute->kernel.token,
                          true) ||
           is_called_only(parser, attribute->function, pending->function, pending->token, false);
}

/* The call that settles this setting, or NULL. Sets `is_unclear` if others may too. */
static const Attribute *find_attribute(Parser *parser, const PendingSite *pending, SettingId id,
                                       bool *is_unclear)
{
    const Terms *terms = parser->terms;
    const Attribute *chosen = NULL;
    int searched = 0;
    for (int i = parser->symbols[pending->kernel.symbol].attribute; i;
         i = parser->attributes[i].earlier) {
        const Attribute *attribute = &parser->attributes[i];
        if (++searched > ATTRIBUTE_SEARCH_LIMIT) {
            *is_unclear = true;
            break;
        }
        if (attribute->id != id || term_is_false(terms, attribute->path) ||
            comes_later(parser, attribute, pending))
            continue;
        const Relation relation = relate(parser, attribute, pending);
        const bool is_near = attribute->function == pending->function;
        if (relation == RELATION_SAME && is_near &&
            !(chosen && chosen->function == pending->function) &&
            (attribute->path == pending->site.path || term_is_true(terms, attribute->path))) {
            *is_unclear = false;
            return attribute;
        }
        *is_unclear |= relation == RELATION_MAYBE ||
                       (relation == RELATION_SAME && chosen &&
                        terms->items[chosen->value].shape != terms->items[attribute->value].shape);
        chosen = relation == RELATION_SAME && (!chosen || is_near) ? attribute : chosen;
    }
    return chosen;
}

void kernels_complete(Parser *parser, PendingSite *pending)
{
    CodeSite *site = &pending->site;
    bool is_unclear = false;
    take_declarations(parser, pending);
    const Attribute *optin = find_attribute(parser, pending, SET_OPTIN, &is_unclear);
    /* An opt-in or a launch through a pointer may be of any kernel. */
    is_unclear |=
        !optin &&
        (parser->has_indirect_optin ||
         (parser->language == LANGUAGE_C && parser->symbols[pending->kernel.symbol].is_passed) ||
         (parser->has_optin && pending->kernel.is_indirect));
    site->optin_is_doubtful = is_unclear || (optin && optin->function != pending->function &&
                                             !term_is_known(parser->terms, optin->value));
    site->optin_is_checked = optin && optin->is_checked;
    if (is_unclear) {
        const Variable unknown = {
            "optin", "may be set for this kernel by cudaFuncSetAttribute, which cuwhy cannot tell",
            .origin = ORIGIN_LOST};
        site->settings[SET_OPTIN] = term_variable(parser->terms, unknown, 0);
    } else if (optin) {
        site->settings[SET_OPTIN] = optin->value;
        site->optin_path = optin->path;
    }
    is_unclear = false;
    const Attribute *nonportable = find_attribute(parser, pending, SET_NONPORTABLE, &is_unclear);
    if (nonportable || (is_unclear && site->settings[SET_CLUSTER]))
        site->settings[SET_NONPORTABLE] =
            nonportable ? nonportable->value : parser_integer(parser, 1);
}

static void write_template_arguments(const Parser *parser, ArgumentList list, Text *text)
{
    for (int i = 0; i < list.count; i++) {
        const Argument *argument = &parser->arguments[list.first + i];
        const bool is_number = !argument->is_type && term_is_known(parser->terms, argument->value);
        text_format(text, "%s%s%s", i ? ", " : "<",
                    argument->type ? parser->symbols[argument->type].name
                    : is_number    ? number_text(parser->terms->items[argument->value].integer).s
                                   : KERNEL_ANY,
                    i + 1 == list.count ? ">" : "");
    }
}

static void write_parameters(const Parser *parser, const Function *function, ArgumentList arguments,
                             Text *text)
{
    text_add(text, "(");
    for (int i = function->template_count; i < function->parameter_count; i++) {
        const DeclaredType *type = &function->parameters[i].type;
        const int position = i - function->template_count;
        const Argument *argument =
            position < arguments.count ? &parser->arguments[arguments.first + position] : NULL;
        const int name =
            type->name || !argument || type->stars == 0 || argument->stars != type->stars
                ? type->name
                : argument->type;
        const bool is_certain = name && type->size;
        text_format(text, "%s%s", i > function->template_count ? ", " : "",
                    is_certain ? parser->symbols[name].name : KERNEL_ANY);
        text_repeat(text, "*", is_certain ? type->stars : 0);
    }
    text_add(text, ")");
}

const Kernel *kernels_describe(Parser *parser, const PendingSite *pending)
{
    const Reference *reference = &pending->kernel;
    const Function *function = &parser->functions[pending->definition];
    const char *name = reference->symbol ? parser->symbols[reference->symbol].name : "kernel";
    Kernel *kernel = kernel_new(name, SIZE_MAX);
    Text signature = {0};
    if (parser->language != LANGUAGE_C)
        return kernel;
    if (pending->definition)
        text_format(&signature, "::%s", parser->symbols[function->symbol].name);
    else
        text_format(&signature, "%s%s%s", parser->symbols[reference->lookup.qualifier].name,
                    reference->lookup.qualifier ? "::" : "", name);
    write_template_arguments(parser, reference->template_arguments, &signature);
    if (pending->definition && !function->is_variadic)
        write_parameters(parser, function, pending->arguments, &signature);
    kernel_set_signature(kernel, signature.data);
    return kernel;
}
