/*
 * The launches of Numba, Triton, CuPy, PyCUDA and CUDA.jl. Each looks like other code, so each has
 * a test.
 */
#include "cuwhy/source/reader.h"

typedef struct {
    size_t at, end;
} Range;

static Range positional(Reader *reader, size_t open, int index)
{
    const size_t close = reader_skip(reader, open) - 1;
    size_t at = open + 1;
    for (; index > 0 && at < close; index--)
        at = reader_find(reader, at, close, ",") + 1;
    return at >= close || reader_is(reader, at + 1, "=")
               ? (Range){0, 0}
               : (Range){at, reader_find(reader, at, close, ",")};
}

static Range keyword(Reader *reader, size_t open, const char *names)
{
    const size_t close = reader_skip(reader, open) - 1;
    for (size_t at = open + 1; at < close && !reader->failed;
         at = reader_find(reader, at, close, ",") + 1)
        if (reader_is_one_of(reader, at, names) && reader_is(reader, at + 1, "="))
            return (Range){at + 2, reader_find(reader, at, close, ",")};
    return (Range){0, 0};
}

static bool is_tuple(Reader *reader, Range range)
{
    if (range.end != range.at + 1)
        return range.end > 0 && reader_is(reader, range.at, "(") &&
               reader_skip(reader, range.at) == range.end &&
               reader_find(reader, range.at + 1, range.end - 1, ",") < range.end - 1;
    const int symbol = reader_symbol_of(reader, range.at, range.end);
    return reader->bindings[reader->symbols[symbol].binding].value.count > 0;
}

static void read_setting(Reader *reader, Site *site, SettingId id, Range range)
{
    if (range.end > 0)
        sighting_read(reader, site, id, range.at, range.end);
}

/* A Triton grid may be a function of the call's keyword arguments. */
static Value call_lambda(Reader *reader, Site *site, size_t lambda, size_t open, Range *body)
{
    const size_t binding_count = reader->binding_count;
    const size_t assigned_count = reader->assigned_count;
    const size_t close = reader_skip(reader, open) - 1;
    for (size_t at = open + 1, comma; at < close && !reader->failed; at = comma + 1) {
        comma = reader_find(reader, at, close, ",");
        if (!reader_is(reader, at + 1, "=") || at + 2 >= comma)
            continue;
        const Token *where = reader_token(reader, at);
        const size_t uses = reader->use_count;
        const Value value = eval_range(reader, at + 2, comma);
        const int symbol = reader_symbol_of(reader, at, at + 1);
        scope_declare(reader, symbol, (Type){0}, false, "is a parameter", where);
        scope_assign(
            reader, symbol, ALL_AXES, value,
            (Span){reader_token(reader, at + 2)->start, reader_token(reader, comma - 1)->end}, uses,
            where);
    }
    /* Only the arguments that the grid uses belong to its derivation. */
    site->first_use = reader->use_count;
    body->at = reader_find(reader, lambda, reader->tokens.count, ":") + 1;
    body->end = reader_skip(reader, body->at);
    const Value grid = reader_is_one_of(reader, body->at, " ( [ ")
                           ? eval_range(reader, body->at, body->end)
                           : (Value){0};
    scope_drop_to(reader, binding_count);
    reader->assigned_count = assigned_count;
    return grid;
}

static void read_triton(Reader *reader, Site *site, size_t subscript, size_t open)
{
    Range range = {subscript + 1, open - 1};
    Value grid = eval_list(reader, range.at, range.end);
    if (grid.lambda)
        grid = call_lambda(reader, site, (size_t)grid.lambda, open, &range);
    sighting_set(reader, site, SET_GRID, grid, range.at, range.end);
    const Range warps = keyword(reader, open, " num_warps ");
    const Number count = warps.end ? eval_range(reader, warps.at, warps.end).at[0]
                                   : value_integer(4, TYPE_OF_PYTHON);
    site->values[SET_BLOCK].at[0] = value_binary("*", value_integer(32, TYPE_OF_PYTHON), count);
    site->given |= SETTING_BIT(SET_BLOCK);
    sighting_finish(reader, site,
                    warps.end ? "Triton's block is 32 × num_warps"
                              : "Triton's block is 32 × num_warps, taken as its default of 4");
}

static void read_subscripted(Reader *reader, Site *site, size_t subscript)
{
    const size_t open = reader_skip(reader, subscript);
    const Decoration decoration = reader->symbols[site->kernel].decoration;
    const Range first = positional(reader, subscript, 0);
    const Range second = positional(reader, subscript, 1);
    /* A table of functions has been given a value, and no decorator. */
    const bool is_table = decoration == DECORATED_NOT && reader->symbols[site->kernel].binding &&
                          !reader->bindings[reader->symbols[site->kernel].binding].why;
    if (!reader_is(reader, open, "(") || first.end == 0 ||
        reader_token(reader, first.at)->kind == TOKEN_STRING)
        return;
    if (decoration == DECORATED_TRITON || keyword(reader, open, " num_warps num_stages ").end ||
        (decoration == DECORATED_NOT && !second.end &&
         (is_tuple(reader, first) || reader_is_one_of(reader, first.at, " lambda grid ")))) {
        read_triton(reader, site, subscript, open);
    } else if (second.end && !is_table &&
               !(first.end == first.at + 1 &&
                 reader_is_one_of(reader, first.at, " int str float bool "))) {
        read_setting(reader, site, SET_GRID, first);
        read_setting(reader, site, SET_BLOCK, second);
        read_setting(reader, site, SET_SMEM, positional(reader, subscript, 3));
        sighting_finish(reader, site, NULL);
    }
}

static void read_call(Reader *reader, Site *site, size_t open)
{
    Range grid = keyword(reader, open, " grid ");
    Range block = keyword(reader, open, " block ");
    if (!block.end || !(grid.end || is_tuple(reader, block))) {
        const Range arguments = positional(reader, open, 2);
        const bool named = reader_is(reader, open + 1, "grid") &&
                           reader_is(reader, open + 3, "block") && is_tuple(reader, arguments);
        grid = positional(reader, open, 0);
        block = positional(reader, open, 1);
        if (!(named || (is_tuple(reader, grid) && is_tuple(reader, block))) ||
            positional(reader, open, 3).end ||
            !((arguments.end && reader_is_one_of(reader, arguments.at, " ( [ args ")) ||
              keyword(reader, open, " args ").end))
            return;
    }
    read_setting(reader, site, SET_GRID, grid);
    read_setting(reader, site, SET_BLOCK, block);
    read_setting(reader, site, SET_SMEM, keyword(reader, open, " shared_mem shared "));
    sighting_finish(reader, site, NULL);
}

/* @cuda threads=256 blocks=n kernel(a) */
static void read_macro(Reader *reader, size_t at, size_t end)
{
    Site site = sighting_start(reader, 0, reader_token(reader, at));
    while (at + 2 < end && reader_is(reader, at + 1, "=") && !reader->failed) {
        const SettingId id = reader_is(reader, at, "threads")       ? SET_BLOCK
                             : reader_is(reader, at, "blocks")      ? SET_GRID
                             : reader_is(reader, at, "shmem")       ? SET_SMEM
                             : reader_is(reader, at, "cooperative") ? SET_COOP
                                                                    : SETTING_COUNT;
        size_t stop = reader_skip(reader, at + 2);
        /* A name that follows no operator starts the next part. */
        for (size_t last = at + 2; stop < end && !reader->failed;
             last = stop, stop = reader_skip(reader, stop))
            if (reader_token(reader, stop)->kind == TOKEN_NAME &&
                (reader_token(reader, last)->kind != TOKEN_SIGN ||
                 reader_token(reader, last)->partner))
                break;
        if (id != SETTING_COUNT && stop <= end)
            sighting_read(reader, &site, id, at + 2, stop);
        at = stop;
    }
    site.kernel = reader_symbol_of(reader, at, at + 1);
    if (site.given)
        sighting_finish(reader, &site, NULL);
}

void python_launch_at(Reader *reader, size_t at, size_t end)
{
    const Token *token = reader_token(reader, at);
    if (reader->muted || token->kind != TOKEN_NAME)
        return;
    if (reader->language == LANGUAGE_JULIA) {
        if (reader_is(reader, at - 1, "@") && reader_is(reader, at, "cuda"))
            read_macro(reader, at + 1, end);
        return;
    }
    if (!reader_token(reader, at + 1)->partner ||
        reader_is_one_of(reader, at - 2, " np numpy torch nn F plt ") ||
        reader_is_one_of(reader, at, " print zip return in dict "))
        return;
    Site site = sighting_start(reader, reader_symbol_of(reader, at, at + 1), token);
    if (reader_is(reader, at + 1, "["))
        read_subscripted(reader, &site, at + 1);
    else if (reader_is(reader, at + 1, "("))
        read_call(reader, &site, at + 1);
}
