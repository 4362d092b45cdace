/*
 * Statements of C and C++: declarations and assignments are followed, and the rest is only
 * searched.
 */
#include "cuwhy/source/reader.h"

#define ASSIGNMENTS " = += -= *= /= %= <<= >>= &= |= ^= "

static size_t statement(Reader *reader, size_t at, size_t end);

static Span span_of(Reader *reader, size_t at, size_t end)
{
    return at < end ? (Span){reader_token(reader, at)->start, reader_token(reader, end - 1)->end}
                    : (Span){0, 0};
}

/* The token after a name and its members. */
static size_t path_end(Reader *reader, size_t at)
{
    while (reader_is_one_of(reader, at + 1, " . -> ") && reader_is_name(reader, at + 2))
        at += 2;
    return at + 1;
}

static size_t block_body(Reader *reader, size_t open, size_t end)
{
    const size_t close = reader_skip(reader, open) - 1;
    c_statements(reader, open + 1, close < end ? close : end);
    return close + 1;
}

/* From its header, whose parameters hide other variables, to the end of its body. */
static size_t function_body(Reader *reader, size_t at, size_t end)
{
    const size_t open = reader_find(reader, at, end, "{");
    for (size_t start = at, name = at + 1; name < open && !reader->failed; name++) {
        Type type;
        bool is_dim3;
        start = reader_is_one_of(reader, name - 1, " ( , < ") ? name : start;
        if (!reader_is_name(reader, name) || !reader_is_one_of(reader, name + 1, " , ) = > [ ") ||
            !(reader_is_name(reader, name - 1) || reader_is_one_of(reader, name - 1, " * & > ")))
            continue;
        size_t words = start;
        if (!eval_type(reader, &words, &type, &is_dim3))
            type = (Type){0};
        scope_declare(reader, reader_symbol_of(reader, name, name + 1), type, is_dim3,
                      "is a parameter", reader_token(reader, name));
    }
    return block_body(reader, open, end);
}

/* Finds launches, and whatever may change a variable, anywhere among these tokens. */
static void search(Reader *reader, size_t at, size_t end)
{
    const size_t first = at;
    for (size_t header = end; at < end && !reader->failed; at++) {
        header = reader_is(reader, at, "[") && !reader_is_name(reader, at - 1) ? at : header;
        if (reader_is(reader, at, "{") && header < at) {
            at = scope_run(reader, SCOPE_BRANCH, function_body, header, end) - 1; /* a lambda */
            header = end;
            continue;
        }
        c_launch_at(reader, at, end);
        if (!reader_is_name(reader, at) || reader_is_one_of(reader, at - 1, " . -> "))
            continue;
        const size_t after = path_end(reader, at);
        const bool address =
            reader_is(reader, at - 1, "&") && reader_is_one_of(reader, at - 2, " ( , = ");
        const bool streamed = reader_is(reader, at - 1, ">>") &&
                              reader_find(reader, first, at, "<<<") == at &&
                              reader_is_one_of(reader, after, " ; >> ) ") && reader->in_statement;
        if (address || streamed || reader_is_one_of(reader, after, ASSIGNMENTS "++ -- ") ||
            reader_is_one_of(reader, at - 1, " ++ -- ")) {
            const char *why = "is set when the program runs";
            scope_lose(reader, reader_symbol_of(reader, at, at + 1), why, reader_token(reader, at));
            scope_lose(reader, reader_symbol_of(reader, at, after), why, reader_token(reader, at));
        }
    }
}

static void search_value(Reader *reader, size_t at, size_t end)
{
    reader->in_statement = false;
    search(reader, at, end);
}

static void declarator(Reader *reader, size_t name, size_t end, Type type, bool is_dim3)
{
    const Token *where = reader_token(reader, name);
    const int symbol = reader_symbol_of(reader, name, name + 1);
    const size_t first_use = reader->use_count;
    const bool bracketed = reader_is_one_of(reader, name + 1, " ( { ") &&
                           reader_skip(reader, name + 1) == end && end > name + 2;
    const bool equals = reader_is(reader, name + 1, "=");
    Value value = {.at = {value_integer(1, TYPE_OF_DIM)}};
    if (bracketed && is_dim3)
        value = eval_dim3(reader, name + 1);
    else if (bracketed || equals)
        value = eval_range(reader, name + 2, end - bracketed);
    search_value(reader, name + 2, end);
    scope_declare(reader, symbol, type, is_dim3, "is not given a value", where);
    if (bracketed || equals || (is_dim3 && end == name + 1))
        scope_assign(reader, symbol, ALL_AXES, value,
                     span_of(reader,
                             equals      ? name + 2
                             : bracketed ? name
                                         : end,
                             end),
                     first_use, where);
}

static bool declaration(Reader *reader, size_t at, size_t end)
{
    Type type;
    bool is_dim3;
    if (!eval_type(reader, &at, &type, &is_dim3)) {
        /* A type of the program's own is taken to be wide enough. */
        while (reader_is_one_of(reader, at, " const constexpr static ") ||
               reader_is(reader, at + 1, "::"))
            at += reader_is(reader, at + 1, "::") ? 2 : 1;
        if (!reader_is_name(reader, at) || reader_is_one_of(reader, at, " return else using ") ||
            !reader_is_one_of(reader, at + 2, " = ; "))
            return false;
        type = TYPE_OF_LONG;
        at++;
    }
    if (!reader_is_name(reader, at) || at >= end ||
        !(at + 1 == end || reader_is_one_of(reader, at + 1, " = , ( { [ ")))
        return false;
    for (size_t comma; at < end && !reader->failed; at = comma + 1) {
        comma = reader_find(reader, at, end, ",");
        if (reader_is_name(reader, at))
            declarator(reader, at, comma, type, is_dim3);
    }
    return true;
}

static bool assignment(Reader *reader, size_t at, size_t end)
{
    const size_t sign = path_end(reader, at);
    if (!reader_is_name(reader, at) || sign >= end ||
        !reader_is_one_of(reader, sign, ASSIGNMENTS "++ -- "))
        return false;
    const Token *where = reader_token(reader, at);
    const Token *how = reader_token(reader, sign);
    const bool component = sign == at + 3 && reader_is_one_of(reader, at + 2, " x y z ");
    const bool steps = reader_is_one_of(reader, sign, " ++ -- ");
    const size_t first_use = reader->use_count;
    /* In `a.x = a.y = 16` both are set. */
    const bool chained = reader_is_name(reader, sign + 1) &&
                         reader_is(reader, path_end(reader, sign + 1), "=") && reader_enter(reader);
    if (chained) {
        assignment(reader, sign + 1, end);
        reader_leave(reader);
    }
    Value value = steps ? (Value){.at = {value_integer(1, TYPE_OF_INT)}}
                        : eval_range(reader, sign + 1, chained ? path_end(reader, sign + 1) : end);
    if (how->length > 1) {
        char operation[4];
        util_format(operation, sizeof operation, "%.*s", (int)how->length - 1, how->text);
        value = (Value){
            .at = {value_binary(operation, eval_range(reader, at, sign).at[0], value.at[0])}};
    }
    if (!chained)
        search_value(reader, sign + 1, end);
    scope_assign(reader, reader_symbol_of(reader, at, component ? at + 1 : sign),
                 component ? reader_token(reader, at + 2)->text[0] - 'x' : ALL_AXES, value,
                 span_of(reader, how->length > 1 ? at : sign + 1, end), first_use, where);
    return true;
}

static void simple(Reader *reader, size_t at, size_t end)
{
    c_kernel_header(reader, at, end);
    if (declaration(reader, at, end))
        return;
    for (size_t comma; at < end && !reader->failed; at = comma + 1) {
        const bool listed = reader_is_name(reader, at) &&
                            reader_is_one_of(reader, path_end(reader, at), ASSIGNMENTS) &&
                            reader_find(reader, at, end, "<<<") == end;
        comma = listed ? reader_find(reader, at, end, ",") : end;
        if (!assignment(reader, at, comma)) {
            reader->in_statement = true;
            search(reader, at, comma);
        }
    }
}

/* Prose has no semicolons, so a line that plainly starts a statement also ends the one before. */
static bool starts_afresh(Reader *reader, size_t at)
{
    size_t words = at;
    Type type;
    bool is_dim3;
    if (!reader_token(reader, at)->starts_line || !reader_is_name(reader, at) ||
        reader_is_one_of(reader, at - 1, " , const static constexpr unsigned int dim3 "))
        return false;
    if (eval_type(reader, &words, &type, &is_dim3))
        return reader_is_name(reader, words) &&
               (is_dim3 || reader_is_one_of(reader, words + 1, " = , ; "));
    return reader_is_one_of(reader, at, " if for while ") ||
           (!reader_is(reader, at - 1, "=") &&
            reader_is_one_of(reader, path_end(reader, at), ASSIGNMENTS "<<< "));
}

/* Stops at a semicolon, or at the brace that opens a body. */
static size_t statement_end(Reader *reader, size_t at, size_t end)
{
    bool assigns = false;
    for (const size_t first = at; at < end && !reader->failed; at = reader_skip(reader, at)) {
        size_t words = first;
        Type type;
        bool is_dim3;
        const bool opens = reader_is(reader, at, "{");
        const bool initialises = opens && (assigns || (eval_type(reader, &words, &type, &is_dim3) &&
                                                       reader_is_name(reader, at - 1) &&
                                                       !reader_is(reader, at - 2, ")")));
        if (reader_is_one_of(reader, at, " ; } ") || (opens && !initialises) ||
            (at > first && starts_afresh(reader, at)))
            return at;
        assigns |= reader_is(reader, at, "=") && !reader_is(reader, first, "template");
    }
    return end;
}

static void enumeration(Reader *reader, size_t open)
{
    const size_t close = reader_skip(reader, open) - 1;
    for (size_t at = open + 1, comma; at < close && !reader->failed; at = comma + 1) {
        comma = reader_find(reader, at, close, ",");
        declarator(reader, at, comma, (Type){0}, false);
    }
}

/* A member's first value says nothing about its later ones, unless it is constant. */
static size_t class_body(Reader *reader, size_t open, size_t end)
{
    const size_t close = reader_skip(reader, open) - 1;
    for (size_t at = open + 1; at < close && at < end && !reader->failed;) {
        const size_t first = reader->binding_count;
        const bool constant = reader_is_one_of(reader, at, " const constexpr enum ") ||
                              reader_is_one_of(reader, at + 1, " const constexpr ");
        at = statement(reader, at, close < end ? close : end);
        for (size_t i = first; i < reader->binding_count && !constant; i++)
            reader->bindings[i].why = "is a member";
    }
    return close + 1;
}

static size_t definition(Reader *reader, size_t at, size_t open, size_t end)
{
    if (reader_find(reader, at, open, "(") < open) {
        c_kernel_header(reader, at, open);
        return scope_run(reader, SCOPE_FUNCTION, function_body, at, end);
    }
    if (reader_find(reader, at, open, "enum") < open) {
        enumeration(reader, open);
        return reader_skip(reader, open);
    }
    if (reader_find(reader, at, open, "struct") < open ||
        reader_find(reader, at, open, "class") < open)
        return scope_run(reader, SCOPE_BLOCK, class_body, open, end);
    return reader_is_one_of(reader, at, " namespace extern ")
               ? open + 1
               : scope_run(reader, SCOPE_BLOCK, block_body, open, end);
}

/* From the keyword of an if, a loop or a switch to the end of what it governs. */
static size_t governed(Reader *reader, size_t at, size_t end)
{
    const size_t open = at + 1 + reader_is(reader, at + 1, "constexpr");
    const size_t outer_cases = reader->cases_start;
    size_t body = open;
    if (!reader_is_one_of(reader, at, " else do ")) {
        const size_t first = reader->binding_count;
        body = reader_skip(reader, open);
        for (size_t part = open + 1, semicolon; part + 1 < body && !reader->failed;
             part = semicolon + 1) {
            semicolon = reader_find(reader, part, body - 1, ";");
            const size_t colon = reader_find(reader, part, semicolon, ":");
            if (reader_is(reader, at, "for") && part == open + 1)
                simple(reader, part, colon);
            else
                search_value(reader, part, semicolon);
        }
        for (size_t i = first; i < reader->binding_count; i++)
            reader->bindings[i].why = "is set in a loop";
    }
    reader->cases_start = reader->assigned_count;
    const size_t after = body < end ? statement(reader, body, end) : end;
    reader->cases_start = outer_cases;
    return after;
}

static size_t statement(Reader *reader, size_t at, size_t end)
{
    const bool has_head = reader_is(reader, at + 1, "(") || reader_is(reader, at + 1, "constexpr");
    if (reader_is(reader, at, "{"))
        return scope_run(reader, SCOPE_BLOCK, block_body, at, end);
    if ((has_head && reader_is_one_of(reader, at, " for while ")) ||
        (reader_is(reader, at, "do") && reader_is(reader, at + 1, "{")))
        return scope_run(reader, SCOPE_LOOP, governed, at, end);
    if (reader_is(reader, at, "else") && reader_is(reader, at + 1, "if"))
        return at + 1; /* so that a long chain is no deep one */
    if ((has_head && reader_is_one_of(reader, at, " if switch catch ")) ||
        reader_is(reader, at, "else"))
        return scope_run(reader, SCOPE_BRANCH, governed, at, end);
    if (reader_is_one_of(reader, at, " case default public private protected ")) {
        const size_t stop = statement_end(reader, at, end);
        const size_t colon = reader_find(reader, at, stop, ":");
        if (reader_is_one_of(reader, at, " case default ") &&
            reader->cases_start <= reader->assigned_count)
            scope_doubt_since(reader, reader->cases_start, "is set in a branch");
        return colon < stop ? colon + 1 : at + 1;
    }
    const size_t stop = statement_end(reader, at, end);
    if (stop < end && reader_is(reader, stop, "{"))
        return definition(reader, at, stop, end);
    simple(reader, at, stop);
    return stop + (stop == at || reader_is(reader, stop, ";"));
}

size_t c_statements(Reader *reader, size_t at, size_t end)
{
    while (at < end && !reader->failed)
        at = statement(reader, at, end);
    return end;
}
