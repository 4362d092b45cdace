/*
 * Tracks variables. A value holds only while it is certain. A clock orders all changes, so that a
 * value can tell whether something that could reach it has happened since it was set.
 */
#include "cuwhy/read/code/scope.h"

#include <ctype.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/namespaces.h"

static bool is_member(Parser *parser, TokenRange name)
{
    for (size_t at = name.at; at < name.end; at++)
        if (!(parser_is_name(parser, at) &&
              (at + 1 == name.end || parser_is(parser, at + 1, "::"))) &&
            !parser_is(parser, at, "::"))
            return true;
    return name.at >= name.end || !parser_is_name(parser, name.end - 1);
}

int scope_find(Parser *parser, TokenRange name)
{
    if (is_member(parser, name)) {
        const int symbol = parser_symbol_of(parser, name.at, name.end);
        const int binding = parser->symbols[symbol].binding;
        return parser->bindings[binding].path.end ? binding : 0;
    }
    const int symbol = parser_token(parser, name.end - 1)->symbol;
    int binding = parser->symbols[symbol].binding;
    if (name.end == name.at + 1 &&
        (parser->bindings[binding].is_local || !parser->symbols[symbol].is_in_namespace))
        return binding;
    const int whole = namespace_find(parser, namespace_lookup(parser, name.at, name.end - 1),
                                     symbol, WANT_VARIABLE);
    for (binding = whole > 0 ? parser->symbols[whole].binding : 0;
         parser->bindings[binding].is_local;)
        binding = parser->bindings[binding].shadowed;
    return binding;
}

static uint32_t last_touched(Parser *parser, TokenRange name, bool or_exposed)
{
    uint32_t last = 0;
    for (size_t at = name.at; at < name.end && !parser->failed; at++) {
        const Symbol *symbol = parser_symbol_at(parser, at);
        last = (uint32_t)number_max(last,
                                    number_max(symbol->changed, or_exposed ? symbol->exposed : 0));
    }
    return last;
}

/* A function that is written inside another runs at some later time. */
static bool changes_after_capture(Parser *parser, int index)
{
    const Binding *binding = &parser->bindings[index];
    const Frame *inner = NULL;
    for (const Frame *frame = parser->frame; frame && frame->first_binding > (size_t)index;
         frame = frame->outer)
        inner = frame;
    if (!inner || binding->type.is_const || binding->now.since > inner->entered)
        return false;
    if (binding->path.end)
        return parser->language != LANGUAGE_C || !binding->is_local ||
               parser_symbol_at(parser, binding->path.end - 1)->last_local_change > inner->body.at;
    if (parser->language != LANGUAGE_C)
        return binding->last_change > inner->body.at;
    const Symbol *symbol = parser_symbol_at(parser, binding->declared);
    return (binding->is_local && inner->outer ? symbol->last_local_change : symbol->last_change) >
           inner->body.at;
}

/* Why what a binding holds cannot be relied on at this token, or NULL. */
static const char *doubt_of(Parser *parser, int index, size_t at)
{
    const Binding *binding = &parser->bindings[index];
    if (!parser_region_holds(parser, binding->now.region, parser_token(parser, at)->region))
        return "depends on an #if";
    if (!binding->now.value && binding->now.why)
        return NULL;
    if (binding->has_escaped || (binding->is_shared && binding->now.since < parser->last_call) ||
        changes_after_capture(parser, index))
        return binding->now.why ? binding->now.why : "is set in more than one place";
    return last_touched(parser, binding->path, true) > binding->now.since
               ? "is set when the program runs"
               : NULL;
}

static Variable variable_for(Parser *parser, const Binding *binding, int file, int line)
{
    return (Variable){binding->name, .file = file, .line = line, .is_dim3 = binding->type.is_dim3,
                      .type =
                          parser->language != LANGUAGE_C ? TYPE_OF_PYTHON : binding->type.number};
}

/* One term stands for a name for as long as nothing changes it, so that a guard on it counts. */
static TermId unknown_for(Parser *parser, int symbol, uint32_t changed, Variable variable)
{
    Symbol *entry = &parser->symbols[symbol];
    if (!entry->unknown || entry->unknown_at < changed ||
        (parser->frame && entry->unknown_at < parser->frame->entered) ||
        term_variable_of(parser->terms, entry->unknown)->why != variable.why) {
        entry->unknown = term_variable(parser->terms, variable, 0);
        entry->unknown_at = ++parser->clock;
    }
    return entry->unknown;
}

TermId scope_contents(Parser *parser, int index, size_t at)
{
    Binding *binding = &parser->bindings[index];
    const char *doubt = doubt_of(parser, index, at);
    if (!doubt && binding->now.value)
        return binding->now.value;
    Variable variable = variable_for(parser, binding, parser_token(parser, binding->declared)->file,
                                     binding->now.line);
    variable.why = doubt ? doubt : binding->now.why;
    variable.origin = doubt && !binding->now.why ? ORIGIN_LOST
                      : binding->type.is_dim3    ? ORIGIN_OPAQUE
                                                 : binding->now.origin;
    if (doubt)
        return unknown_for(
            parser, binding->symbol,
            (uint32_t)number_max(binding->now.since, last_touched(parser, binding->path, false)),
            variable);
    return binding->now.value = term_variable(parser->terms, variable, 0);
}

/* A member, a length or a parsed number is a size. A constant's name, or another call, is not. */
static ValueOrigin origin_of(Parser *parser, TokenRange name)
{
    const size_t open = parser_find(parser, name.at, name.end, " ( < ");
    const char *last = parser_symbol_at(parser, name.end - 1)->name;
    bool is_size = false;
    for (size_t at = name.at; at < name.end && at < name.at + 40; at++)
        is_size |= parser_is_one_of(parser, at,
                                    " size shape numel len length sizes nelement atoi atol stoi "
                                    "stol strtol strtoul ggml_nelements ggml_nrows ");
    if (parser_is(parser, name.at, "sizeof") ||
        parser_find(parser, name.at, name.end, " :: ") < open)
        return is_size && open < name.end ? ORIGIN_DATA
               : parser_is(parser, name.end - 1, ")") && !parser_is(parser, name.at, "sizeof")
                   ? ORIGIN_OPAQUE
                   : ORIGIN_BUILD;
    if (is_size && !parser_is(parser, name.at, "*"))
        return ORIGIN_DATA;
    if (open < name.end || strcasestr(last, "grid") || strcasestr(last, "block") ||
        strcasestr(last, "thread"))
        return ORIGIN_OPAQUE;
    if (strcasestr(last, "smem") || strcasestr(last, "shared") || strcasestr(last, "warp") ||
        strcmp(last, "ndim") == 0 || strcmp(last, "itemsize") == 0)
        return ORIGIN_LOST;
    if (name.end <= name.at + 1 || !parser_is_one_of(parser, name.at + 1, " . -> ") ||
        strcmp(last, "value") == 0)
        return ORIGIN_BUILD;
    /* Another function may set it up or check it, as for any state of an object. */
    const bool is_state = parser->source->is_whole_file && parser->frame &&
                          !parser->bindings[parser_symbol_at(parser, name.at)->binding].is_local;
    return is_state || parser_symbol_at(parser, name.end - 1)->last_change ? ORIGIN_LOST
                                                                           : ORIGIN_DATA;
}

TermId scope_name_value(Parser *parser, TokenRange name, Variable variable, TermId value)
{
    const int symbol = parser_symbol_of(parser, name.at, name.end);
    variable.name = parser->symbols[symbol].name;
    variable.type = parser->language == LANGUAGE_C ? variable.type : TYPE_OF_PYTHON;
    return term_variable(parser->terms, variable, value);
}

TermId scope_value(Parser *parser, TokenRange name)
{
    const int binding = scope_find(parser, name);
    if (binding)
        return scope_contents(parser, binding, name.at);
    const int symbol = parser_symbol_of(parser, name.at, name.end);
    const Symbol *entry = &parser->symbols[symbol];
    const Variable variable = {entry->name,
                               entry->macro ? "depends on an #if" : "has no value in this text",
                               .type = parser->language == LANGUAGE_C ? (Type){0} : TYPE_OF_PYTHON,
                               .origin = origin_of(parser, name)};
    return unknown_for(parser, symbol, last_touched(parser, name, false), variable);
}

static void touch(Parser *parser, size_t name)
{
    if (parser_is_name(parser, name))
        parser_symbol_at(parser, name)->changed = ++parser->clock;
}

static int add_binding(Parser *parser, Binding binding, const char *why, ValueOrigin origin)
{
    const Token *where = parser_token(parser, binding.declared);
    binding.shadowed = parser->symbols[binding.symbol].binding;
    binding.now = (Contents){0, why, origin, where->line, where->region, ++parser->clock};
    APPEND(parser->bindings, parser->binding_count, binding);
    return parser->symbols[binding.symbol].binding = (int)parser->binding_count - 1;
}

int scope_declare(Parser *parser, size_t name, DeclaredType type, const char *why,
                  ValueOrigin origin)
{
    const int bare = parser_token(parser, name)->symbol;
    const int shown = parser_symbol_of(parser, name, name + 1);
    const bool is_local = parser->block_depth > 0;
    const int symbol = is_local ? bare : namespace_member(parser, parser->lookup.space, bare);
    const Symbol *entry = &parser->symbols[bare];
    const bool changes =
        parser->language == LANGUAGE_C
            ? (!is_local || type.is_static) && !type.is_const && entry->last_change > name
            : entry->is_shared;
    touch(parser, name);
    origin =
        origin == ORIGIN_DATA && parser->in_class && !parser->frame && parser->source->is_whole_file
            ? ORIGIN_LOST
            : origin;
    return add_binding(parser,
                       (Binding){symbol, 0, parser->symbols[shown].name, type, .declared = name,
                                 .is_local = is_local, .is_shared = changes},
                       why, origin);
}

void scope_store(Parser *parser, int binding, Contents contents)
{
    APPEND(parser->log, parser->log_count, ((Change){binding, parser->bindings[binding].now}));
    contents.since = ++parser->clock;
    parser->bindings[binding].now = contents;
}

void scope_expose(Parser *parser, size_t name)
{
    if (parser_is_name(parser, name))
        parser_symbol_at(parser, name)->exposed = ++parser->clock;
}

void scope_note_call(Parser *parser)
{
    parser->last_call = ++parser->clock;
}

/* Setting a.b[i] may also set c.b[j], and spoils a value that `a` had as a whole. */
static void touch_aliases(Parser *parser, TokenRange name)
{
    size_t last = name.at;
    for (size_t at = name.at; at < name.end && !parser->failed; at = parser_skip(parser, at))
        last = parser_is_name(parser, at) ? at : last;
    touch(parser, last);
    const int root =
        is_member(parser, name) ? scope_find(parser, (TokenRange){name.at, name.at + 1}) : 0;
    const Token *where = parser_token(parser, name.at);
    if (root && parser->terms->items[parser->bindings[root].now.value].count > 0)
        scope_store(parser, root,
                    (Contents){0, "is set when the program runs", ORIGIN_LOST, where->line,
                               where->region, 0});
}

static int declare_member(Parser *parser, int symbol, TokenRange path)
{
    const Binding *root = &parser->bindings[scope_find(parser, (TokenRange){path.at, path.at + 1})];
    const bool is_own = root->is_local && !root->is_shared && root->type.stars == 0 &&
                        parser->language == LANGUAGE_C;
    return add_binding(parser,
                       (Binding){symbol, 0, parser->symbols[symbol].name, .path = path,
                                 .declared = path.at, .is_local = is_own, .is_shared = !is_own},
                       "has no value in this text", ORIGIN_LOST);
}

/* A variable that was never declared starts here, and belongs to something outside the text. */
static int target_of(Parser *parser, TokenRange name)
{
    const int found = scope_find(parser, name);
    if (found || is_member(parser, name) || name.end > name.at + 1)
        return found ? found
                     : declare_member(parser, parser_symbol_of(parser, name.at, name.end), name);
    const int binding =
        scope_declare(parser, name.at, (DeclaredType){0}, "has no value in this text", ORIGIN_LOST);
    parser->bindings[binding].is_shared = true;
    return binding;
}

/* For `n = atoi(argv[1])` it is better to ask for n. */
static const Variable *opaque_source(const Parser *parser, TermId value)
{
    const Terms *terms = parser->terms;
    while (terms->items[value].kind == TERM_CONVERT || terms->items[value].kind == TERM_VIA)
        value = terms->items[value].operands[0];
    const Variable *variable = term_variable_of(terms, value);
    return variable && !terms->items[value].operands[0] &&
                   (strpbrk(variable->name, "([") ||
                    !(isalpha((unsigned char)variable->name[0]) || variable->name[0] == '_'))
               ? variable
               : NULL;
}

/* What a function returns may be a whole dim3, so its other axes are 1 only once it is a number. */
static TermId as_dim3(Parser *parser, TermId value)
{
    Terms *terms = parser->terms;
    const Variable *opaque = term_variable_of(terms, value);
    TermId rest = term_integer(terms, 1, TYPE_OF_DIM);
    if (terms->items[value].count == 3)
        return value;
    if (opaque && opaque->origin == ORIGIN_OPAQUE && opaque->type.kind == NUMBER_UNKNOWN &&
        !term_is_known(terms, value))
        rest = term_binary(terms, "==", value, value);
    const bool is_pair = terms->items[value].count == 2;
    return term_tuple(
        terms,
        (TermId[]){term_axis(terms, value, 0), is_pair ? term_axis(terms, value, 1) : rest, rest},
        3);
}

static TermId convert(Parser *parser, const Binding *binding, TermId value)
{
    if (binding->type.is_dim3)
        return as_dim3(parser, value);
    if (!binding->type.is_auto || !binding->now.value || parser->terms->items[value].count)
        return term_convert(parser->terms, value, binding->type.number);
    return term_make(parser->terms,
                     (Term){.kind = TERM_CONVERT, .operands = {value, binding->now.value}});
}

static void store_value(Parser *parser, int index, size_t where, TermId value, TokenRange source)
{
    Terms *terms = parser->terms;
    const Token *token = parser_token(parser, where);
    Binding *binding = &parser->bindings[index];
    Variable variable = variable_for(parser, binding, token->file, token->line);
    const Variable *opaque = binding->type.is_dim3 ? NULL : opaque_source(parser, value);
    variable.source = parser_excerpt(parser, source.at, source.end);
    variable.why = opaque || terms->items[value].kind == TERM_REFERENCE
                       ? "is computed when the program runs"
                       : NULL;
    variable.origin = opaque ? opaque->origin : ORIGIN_LOST;
    const TermId named = term_variable(terms, variable, convert(parser, binding, value));
    binding->type.is_dim3 |= binding->type.is_auto && terms->items[value].count == 3;
    if (binding->type.is_auto && term_is_known(terms, value)) {
        binding->type.number = term_known(terms, value).type;
        binding->type.is_auto = false;
    }
    scope_store(parser, index, (Contents){named, NULL, ORIGIN_LOST, token->line, token->region, 0});
}

static void store_axis(Parser *parser, int index, TermId whole, int axis, TermId value,
                       TokenRange name, TokenRange source)
{
    const Token *token = parser_token(parser, name.at);
    const Variable variable = {.source = parser_excerpt(parser, source.at, source.end),
                               .file = token->file,
                               .line = token->line};
    TermId axes[3];
    for (int i = 0; i < 3; i++)
        axes[i] = i == axis ? scope_name_value(parser, (TokenRange){name.at, name.end + 2},
                                               variable, value)
                            : term_axis(parser->terms, whole, i);
    parser->bindings[index].type.is_dim3 = true;
    scope_store(parser, index,
                (Contents){term_tuple(parser->terms, axes, 3), NULL, ORIGIN_LOST, token->line,
                           token->region, 0});
}

void scope_assign(Parser *parser, TokenRange name, int axis, TermId value, TokenRange source)
{
    const int known = scope_find(parser, name);
    if (known && axis != ALL_AXES)
        parser->bindings[known].type.is_dim3 = true;
    /* A dim3 that a fragment does not declare starts as dim3 does. */
    TermId whole = axis == ALL_AXES ? 0
                   : known          ? scope_contents(parser, known, name.at)
                                    : parser_integer(parser, 1);
    if (whole && parser->terms->items[whole].count == 0 && (known || parser->frame))
        whole = scope_name_value(
            parser, name,
            (Variable){.why = "has no value in this text", .origin = ORIGIN_LOST, .is_dim3 = true},
            0);
    touch_aliases(parser, name);
    const int index = target_of(parser, name);
    if (axis == ALL_AXES)
        store_value(parser, index, name.at, value, source);
    else
        store_axis(parser, index, whole, axis, value, name, source);
}

static int member_symbol(Parser *parser, size_t name, const char *path)
{
    char whole[NAME_LENGTH];
    util_format(whole, sizeof whole, "%s%s", parser_symbol_at(parser, name)->name, path);
    return parser_symbol(parser, whole, strlen(whole));
}

void scope_assign_member(Parser *parser, size_t name, const char *member, TermId value,
                         TokenRange source)
{
    const int index =
        declare_member(parser, member_symbol(parser, name, member), (TokenRange){name, name + 1});
    parser->bindings[index].type.is_dim3 =
        strcmp(member, ".gridDim") == 0 || strcmp(member, ".blockDim") == 0;
    store_value(parser, index, name, value, source);
}

TermId scope_member(Parser *parser, size_t name, const char *path)
{
    const int symbol = member_symbol(parser, name, path);
    const int binding = parser->symbols[symbol].binding;
    return binding ? scope_contents(parser, binding, name) : 0;
}

void scope_lose(Parser *parser, TokenRange name, const char *why, bool for_good)
{
    const Token *where = parser_token(parser, name.at);
    const int index = scope_find(parser, name);
    touch_aliases(parser, name);
    if (!index || parser->bindings[index].type.is_const || parser->bindings[index].is_type)
        return;
    parser->bindings[index].has_escaped |= for_good;
    scope_store(parser, index, (Contents){0, why, ORIGIN_LOST, where->line, where->region, 0});
}

void scope_drop_to(Parser *parser, size_t binding_count)
{
    while (parser->binding_count > binding_count) {
        const Binding *binding = &parser->bindings[--parser->binding_count];
        parser->symbols[binding->symbol].binding = binding->shadowed;
    }
}
