/* Statements of Python and Julia. The blocks of both are told by their indentation. */
#include "cuwhy/source/reader.h"

#include <string.h>

#define ASSIGNMENTS " = += -= *= /= //= %= **= <<= >>= &= |= ^= "

static size_t line_end(Reader *reader, size_t at, size_t end)
{
    do
        at = reader_skip(reader, at);
    while (at < end && !reader_token(reader, at)->starts_line);
    return at < end ? at : end;
}

/* Each name among these tokens gets a value that cannot be followed. */
static void lose_names(Reader *reader, size_t at, size_t end, const char *why)
{
    for (; at < end && !reader->failed; at++) {
        const int symbol = reader_symbol_of(reader, at, at + 1);
        if (!reader_is_name(reader, at) || reader_is(reader, at - 1, "."))
            continue;
        if (!reader->symbols[symbol].binding)
            scope_declare(reader, symbol, (Type){0}, false, why, reader_token(reader, at));
        scope_lose(reader, symbol, why, reader_token(reader, at));
        at = reader_is(reader, at + 1, "[") ? reader_skip(reader, at + 1) - 1 : at;
    }
}

static bool is_path(Reader *reader, size_t at, size_t end)
{
    while (at + 1 < end && reader_is_name(reader, at) && reader_is(reader, at + 1, "."))
        at += 2;
    return reader_is_name(reader, at) &&
           (at + 1 == end || reader_is_one_of(reader, at + 1, " : :: "));
}

static void assign_one(Reader *reader, size_t at, size_t end, Value value, Span text,
                       size_t first_use)
{
    /* Less its annotation. */
    end = reader_find(reader, at, end, reader->language == LANGUAGE_PYTHON ? ":" : "::");
    scope_assign(reader, reader_symbol_of(reader, at, end), ALL_AXES, value, text, first_use,
                 reader_token(reader, at));
}

/* One name, or several that share out a tuple. */
static void assign(Reader *reader, size_t at, size_t end, const Value *value, Span text,
                   size_t first_use)
{
    if (reader_is_one_of(reader, at, " ( [ ") && reader_skip(reader, at) == end) {
        at++;
        end--;
    }
    if (reader_find(reader, at, end, ",") == end && is_path(reader, at, end)) {
        assign_one(reader, at, end, *value, text, first_use);
        return;
    }
    const bool unpacks = reader_find(reader, at, end, ",") < end && value->count <= 3;
    for (size_t comma, index = 0; at < end && !reader->failed; at = comma + 1, index++) {
        comma = reader_find(reader, at, end, ",");
        if (unpacks && (int)index < value->count && is_path(reader, at, comma))
            assign_one(reader, at, comma, (Value){.at = {value->at[index]}}, (Span){0, 0},
                       first_use);
        else
            lose_names(reader, at, comma, "is computed when the program runs");
    }
}

static size_t find_assignment(Reader *reader, size_t at, size_t end)
{
    while (at < end && !reader->failed && !reader_is_one_of(reader, at, ASSIGNMENTS "lambda @ "))
        at = reader_skip(reader, at);
    return at < end && reader_is_one_of(reader, at, ASSIGNMENTS) ? at : end;
}

static void simple(Reader *reader, size_t at, size_t end)
{
    at += reader_is_one_of(reader, at, " const local ");
    for (size_t i = at; i < end && !reader->failed; i++) {
        python_launch_at(reader, i, end);
        if (reader_is(reader, i + 1, ":=") || (reader_is(reader, at, "global") && i > at)) {
            const int symbol = reader_symbol_of(reader, i, i + 1);
            reader->symbols[symbol].unstable = true;
            scope_lose(reader, symbol, "is set in more than one place", reader_token(reader, i));
        }
    }
    size_t last = find_assignment(reader, at, end);
    if (last + 1 >= end || last == at)
        return;
    for (size_t next; (next = find_assignment(reader, last + 1, end)) < end;)
        last = next;
    const Token *how = reader_token(reader, last);
    const size_t first_use = reader->use_count;
    Value value = eval_list(reader, last + 1, end);
    if (how->length > 1) {
        char operation[4];
        const Value old = eval_range(reader, at, last);
        util_format(operation, sizeof operation, "%.*s", (int)how->length - 1, how->text);
        value = old.count || value.count
                    ? (Value){0}
                    : (Value){.at = {value_binary(operation, old.at[0], value.at[0])}};
    }
    if (reader_is(reader, last - 1, "max_dynamic_shared_size_bytes") && last >= at + 3)
        sighting_attribute(reader, reader_symbol_of(reader, last - 3, last - 2), SET_OPTIN, value,
                           last + 1, end, first_use);
    const Span text = {reader_token(reader, how->length > 1 ? at : last + 1)->start,
                       reader_token(reader, end - 1)->end};
    for (size_t sign; at < last && !reader->failed; at = sign + 1) {
        sign = find_assignment(reader, at, end);
        assign(reader, at, sign, &value, text, first_use);
    }
}

static void declare_parameters(Reader *reader, size_t open)
{
    const size_t close = reader_skip(reader, open) - 1;
    for (size_t at = open + 1; at < close && !reader->failed;
         at = reader_find(reader, at, close, ",") + 1)
        if (reader_is_name(reader, at))
            scope_declare(reader, reader_symbol_of(reader, at, at + 1), (Type){0}, false,
                          "is a parameter", reader_token(reader, at));
}

/* From a header such as "for i in r:" to the end of its block. */
static size_t block(Reader *reader, size_t at, size_t end)
{
    const size_t header_end = line_end(reader, at, end);
    const size_t colon = reader->language == LANGUAGE_PYTHON
                             ? reader_find(reader, at, header_end, ":")
                             : header_end - 1;
    if (reader_is_one_of(reader, at, " def function "))
        declare_parameters(reader, reader_find(reader, at, header_end, "("));
    else if (reader_is(reader, at, "for"))
        lose_names(reader, at + 1,
                   (size_t)number_min(reader_find(reader, at, header_end, "in"),
                                      reader_find(reader, at, header_end, "=")),
                   "is set in a loop");
    python_statements(reader, colon < header_end ? colon + 1 : header_end, end);
    return end;
}

static Decoration decoration_of(Reader *reader, size_t at, size_t end)
{
    if (reader_find(reader, at, end, "jit") == end)
        return DECORATED_NOT;
    return reader_find(reader, at, end, "triton") < end ? DECORATED_TRITON : DECORATED_NUMBA;
}

static bool is_header(Reader *reader, size_t at, size_t end)
{
    if (reader->language == LANGUAGE_JULIA)
        return reader_is_one_of(reader, at, " function if elseif else for while let catch ");
    return reader_is_one_of(
               reader, at,
               " def class if elif else for while except case try finally with match ") &&
           reader_find(reader, at, end, ":") < end && !reader_is(reader, at + 1, "=");
}

size_t python_statements(Reader *reader, size_t at, size_t end)
{
    Decoration decoration = DECORATED_NOT;
    while (at < end && !reader->failed) {
        size_t stop = line_end(reader, at, end);
        at += reader_is(reader, at, "async");
        if (reader_is(reader, at, "@") && reader->language == LANGUAGE_PYTHON) {
            decoration = decoration ? decoration : decoration_of(reader, at, stop);
        } else if (is_header(reader, at, stop)) {
            const int column = reader_token(reader, at)->column;
            const int name = reader_symbol_of(reader, at + 1, at + 2);
            while (stop < end && !reader->failed && reader_token(reader, stop)->column > column)
                stop = line_end(reader, stop, end);
            reader->symbols[name].decoration =
                reader_is(reader, at, "def") ? decoration : DECORATED_NOT;
            decoration = DECORATED_NOT;
            scope_run(reader,
                      reader_is_one_of(reader, at, " def function class ") ? SCOPE_FUNCTION
                      : reader_is_one_of(reader, at, " for while ")        ? SCOPE_LOOP
                      : reader_is_one_of(reader, at, " with try finally ") ? SCOPE_BLOCK
                                                                           : SCOPE_BRANCH,
                      block, at, stop);
        } else {
            for (size_t semicolon; at < stop && !reader->failed; at = semicolon + 1) {
                semicolon = reader_find(reader, at, stop, ";");
                simple(reader, at, semicolon);
            }
        }
        at = stop;
    }
    return end;
}
