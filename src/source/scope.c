/*
 * Variables. A value holds only while it is certain: what a branch, a loop or another function may
 * have set is lost, and becomes a name to ask for.
 */
#include "cuwhy/source/reader.h"

#include <string.h>

static const Name *let_of(const Reader *reader, int symbol)
{
    const char *name = reader->symbols[symbol].name;
    return names_find(reader->source->names, name, strlen(name));
}

static Value ask(Reader *reader, int symbol, Type type, const char *why, int line)
{
    const Name *let = let_of(reader, symbol);
    Value value = {0};
    if (let) {
        const bool small = let->value >= INT32_MIN && let->value <= INT32_MAX;
        const Type own = reader->language != LANGUAGE_C ? TYPE_OF_PYTHON
                         : small                        ? TYPE_OF_INT
                         : let->value > INT64_MAX       ? TYPE_OF_SIZE
                                                        : TYPE_OF_LONG;
        value.at[0] = value_convert(value_integer(let->value, own), type);
    }
    reader_use(reader,
               reader_derive(reader, (Derived){symbol, let ? 0 : line, .value = value_text(&value),
                                               .why = let ? NULL : why}));
    return value;
}

static Value ask_axes(Reader *reader, int symbol, const char *why, int line)
{
    Value value = {.count = 3};
    for (int axis = 0; axis < 3; axis++) {
        char name[NAME_LENGTH];
        util_format(name, sizeof name, "%.60s.%c", reader->symbols[symbol].name, 'x' + axis);
        value.at[axis] =
            ask(reader, reader_symbol(reader, name, strlen(name)), TYPE_OF_LONG, why, line).at[0];
    }
    return value;
}

Value scope_value(Reader *reader, int symbol, const Token *where)
{
    const int index = reader->symbols[symbol].binding;
    const Binding binding = reader->bindings[index];
    const Name *let = let_of(reader, symbol);
    const char *why = binding.why;
    if (index == 0)
        why = reader->symbols[symbol].macro ? "depends on an #if" : "has no value in this text";
    else if (!reader_region_holds(reader, binding.region, where->region))
        why = "depends on an #if";
    else if (!why && reader->function_start && (size_t)index < reader->global_count &&
             reader->symbols[symbol].unstable && binding.function_token != reader->function_token)
        why = "is set in more than one place";
    if (why && (binding.is_dim3 || binding.value.count == 3))
        return ask_axes(reader, symbol, why, binding.line);
    if (why || (let && !binding.value.count &&
                (let->serial > reader->source->since || !value_is_known(&binding.value))))
        return ask(reader, symbol, binding.type, why, binding.line);
    const char *watched = reader->source->watched;
    if (watched && !reader->muted && strcmp(watched, reader->symbols[symbol].name) == 0 &&
        !binding.value.count && binding.value.at[0].type.kind == NUMBER_INTEGER) {
        reader->findings->has_watched = true;
        reader->findings->watched = binding.value.at[0].value;
    }
    reader_use(reader, binding.step);
    return binding.value;
}

void scope_declare(Reader *reader, int symbol, Type type, bool is_dim3, const char *why,
                   const Token *where)
{
    const Binding binding = {symbol,
                             reader->symbols[symbol].binding,
                             type,
                             is_dim3,
                             .region = where->region,
                             .why = why,
                             .line = where->line};
    reader->symbols[symbol].binding = (int)reader->binding_count;
    APPEND(reader->bindings, reader->binding_count, binding);
}

/* The variable that an assignment sets. One that was never declared starts here. */
static Binding *target_of(Reader *reader, int symbol, const Token *where)
{
    const size_t index = (size_t)reader->symbols[symbol].binding;
    const bool global = index > 0 && (!reader->function_start || index < reader->global_count);
    /* In Python, a function that sets a name has its own. */
    if (index == 0 || (reader->language != LANGUAGE_C && index < reader->function_start))
        scope_declare(reader, symbol, (Type){0}, false, "has no value in this text", where);
    else if (global && (reader->function_start || !reader->bindings[index].why))
        reader->symbols[symbol].unstable = true;
    APPEND(reader->assigned, reader->assigned_count, reader->symbols[symbol].binding);
    Binding *binding = &reader->bindings[reader->symbols[symbol].binding];
    binding->line = where->line;
    binding->function_token = reader->function_token;
    binding->region = where->region;
    return binding;
}

/* For `n = atoi(argv[1])` it is better to ask for n. */
static bool is_opaque(const Reader *reader, const Value *value, size_t first_use)
{
    if (reader->muted || value_is_known(value) || value->count)
        return false;
    for (size_t i = first_use; i < reader->use_count; i++) {
        const Derived *derived = &reader->derived[reader->uses[i]];
        if (derived->value.s[0] == '?' && !derived->why)
            return false;
        if (derived->why && (!strpbrk(reader->symbols[derived->symbol].name, "([") ||
                             reader->use_count - first_use > 1))
            return false;
    }
    return true;
}

void scope_assign(Reader *reader, int symbol, int axis, Value value, Span text, size_t first_use,
                  const Token *where)
{
    const bool opaque = axis == ALL_AXES && is_opaque(reader, &value, first_use);
    const Value given = value;
    if (axis != ALL_AXES) {
        /* A dim3 that the text does not declare starts as dim3 does. */
        const bool fresh = reader->symbols[symbol].binding == 0;
        value = value_as_dim3(fresh ? (Value){.at = {value_integer(1, TYPE_OF_DIM)}}
                                    : scope_value(reader, symbol, where));
        value.at[axis] = given.count ? (Number){0} : given.at[0];
        value.comma = false;
    }
    Binding *binding = target_of(reader, symbol, where);
    binding->is_dim3 |= axis != ALL_AXES;
    if (binding->is_dim3)
        value = value_as_dim3(value);
    else if (!value.count)
        value.at[0] = value_convert(value.at[0], binding->type);
    if (reader->language == LANGUAGE_C && binding->type.kind == NUMBER_UNKNOWN && !value.count &&
        binding->why && strcmp(binding->why, "is not given a value") == 0)
        binding->type = value.at[0].type; /* auto */
    binding->value = value;
    binding->why = opaque ? "is computed when the program runs" : NULL;
    char name[NAME_LENGTH];
    util_format(name, sizeof name, "%.60s%s%s", reader->symbols[symbol].name,
                axis == ALL_AXES ? "" : ".",
                axis == ALL_AXES ? "" : (char[]){(char)('x' + axis), '\0'});
    if (!reader->muted) {
        const Derived derived = {reader_symbol(reader, name, strlen(name)),
                                 where->line,
                                 text,
                                 value_text(axis == ALL_AXES ? &value : &given),
                                 NULL,
                                 first_use,
                                 reader->use_count,
                                 0};
        binding->step = reader_derive(reader, derived);
    }
}

void scope_lose(Reader *reader, int symbol, const char *why, const Token *where)
{
    if (reader->symbols[symbol].binding)
        target_of(reader, symbol, where)->why = why;
}

void scope_doubt_since(Reader *reader, size_t assigned_count, const char *why)
{
    reader->work += (int64_t)(reader->assigned_count - assigned_count);
    for (size_t i = assigned_count; i < reader->assigned_count; i++)
        if ((size_t)reader->assigned[i] < reader->binding_count)
            reader->bindings[reader->assigned[i]].why = why;
}

void scope_drop_to(Reader *reader, size_t binding_count)
{
    while (reader->binding_count > binding_count) {
        const Binding *binding = &reader->bindings[--reader->binding_count];
        reader->symbols[binding->symbol].binding = binding->shadowed;
    }
}

/* The log keeps only variables that still exist, since their places are used again. */
static void leave(Reader *reader, size_t binding_count, size_t assigned_count)
{
    size_t kept = assigned_count;
    scope_drop_to(reader, binding_count);
    for (size_t i = assigned_count; i < reader->assigned_count; i++)
        if ((size_t)reader->assigned[i] < binding_count)
            reader->assigned[kept++] = reader->assigned[i];
    reader->assigned_count = kept;
}

size_t scope_run(Reader *reader, ScopeKind kind, Body body, size_t at, size_t end)
{
    static const char *const whys[] = {NULL, "is set in a branch", "is set in a loop",
                                       "is set in another function"};
    const Reader outer = *reader;
    /* Python's variables outlive a branch, as unknowns. */
    const bool drops = reader->language == LANGUAGE_C || kind == SCOPE_FUNCTION;
    if (!reader_enter(reader))
        return end;
    /* A later step of a loop sees what an earlier one set. */
    if (kind == SCOPE_LOOP && !reader->muted) {
        reader->muted++;
        scope_run(reader, kind, body, at, end);
        reader->muted--;
    }
    if (kind == SCOPE_FUNCTION) {
        reader->global_count =
            reader->function_start ? reader->global_count : reader->binding_count;
        reader->function_start = reader->binding_count;
        reader->function_token = at + 1;
    }
    const size_t after = body(reader, at, end);
    if (drops)
        leave(reader, outer.binding_count, outer.assigned_count);
    if (kind != SCOPE_BLOCK)
        scope_doubt_since(reader, outer.assigned_count, whys[kind]);
    reader->function_start = outer.function_start;
    reader->function_token = outer.function_token;
    reader_leave(reader);
    return after;
}
