/* The ways in which C and C++ launch a kernel, or say something about one. */
#include "cuwhy/source/reader.h"

enum { ARGUMENT_LIMIT = 12 };

/* Argument i is the tokens from starts[i] up to starts[i + 1] - 1. */
typedef struct {
    size_t starts[ARGUMENT_LIMIT + 1];
    int count;
} Arguments;

static Arguments split(Reader *reader, size_t at, size_t end)
{
    Arguments arguments = {{at}, 0};
    while (at < end && arguments.count < ARGUMENT_LIMIT)
        arguments.starts[++arguments.count] = at = reader_find(reader, at, end, ",") + 1;
    return arguments;
}

/*
 * The commas of work<float, 4> part no arguments. Returns the token after the kernel, and its name.
 */
static size_t read_kernel(Reader *reader, size_t at, size_t end, int *kernel)
{
    size_t name = at;
    for (int depth = 0; at < end && !reader->failed && (depth > 0 || !reader_is(reader, at, ","));
         at++) {
        const Token *token = reader_token(reader, at);
        name = depth == 0 && token->kind == TOKEN_NAME ? at : name;
        depth += token->kind != TOKEN_SIGN
                     ? 0
                     : (int)token->length * ((token->text[0] == '<') - (token->text[0] == '>'));
    }
    *kernel = reader_symbol_of(reader, name, name + 1);
    return at + 1;
}

static void read_argument(Reader *reader, Site *site, SettingId id, const Arguments *arguments,
                          int index)
{
    if (index < arguments->count)
        sighting_read(reader, site, id, arguments->starts[index], arguments->starts[index + 1] - 1);
}

static void read_chevrons(Reader *reader, size_t open, size_t end)
{
    const size_t close = reader_find(reader, open + 1, end, ">>>");
    size_t name = open - 1;
    for (int depth = 0; name < open && open - name < 200; name--) {
        const Token *token = reader_token(reader, name);
        depth += token->kind != TOKEN_SIGN
                     ? 0
                     : (int)token->length * ((token->text[0] == '>') - (token->text[0] == '<'));
        if (depth <= 0 && token->kind == TOKEN_NAME)
            break;
    }
    const Arguments arguments = split(reader, open + 1, close);
    if (close == end || arguments.count < 2 || arguments.count > 4)
        return;
    const bool named = name < open && reader_token(reader, name)->kind == TOKEN_NAME;
    Site site = sighting_start(reader,
                               named ? reader_symbol_of(reader, name, name + 1)
                                     : reader_symbol(reader, "kernel", 6),
                               reader_token(reader, open));
    read_argument(reader, &site, SET_GRID, &arguments, 0);
    read_argument(reader, &site, SET_BLOCK, &arguments, 1);
    read_argument(reader, &site, SET_SMEM, &arguments, 2);
    sighting_finish(reader, &site, NULL);
}

static void read_driver_axes(Reader *reader, Site *site, SettingId id, const Arguments *arguments,
                             int first)
{
    const size_t at = arguments->starts[first];
    const size_t end = arguments->starts[first + 3] - 1;
    sighting_set(reader, site, id, eval_list(reader, at, end), at, end);
}

static void read_call(Reader *reader, size_t name)
{
    const size_t close = reader_skip(reader, name + 1) - 1;
    const bool driver =
        reader_is_one_of(reader, name, " cuLaunchKernel cuLaunchCooperativeKernel ");
    int kernel;
    const Arguments arguments = split(reader, read_kernel(reader, name + 2, close, &kernel), close);
    Site site = sighting_start(reader, kernel, reader_token(reader, name));
    /* After a type's name it is a declaration. */
    if (arguments.count < (driver ? 7 : 3) ||
        reader_is_one_of(reader, name - 1, " cudaError_t CUresult CUDAAPI CUDARTAPI "))
        return;
    if (driver) {
        read_driver_axes(reader, &site, SET_GRID, &arguments, 0);
        read_driver_axes(reader, &site, SET_BLOCK, &arguments, 3);
    } else {
        read_argument(reader, &site, SET_GRID, &arguments, 0);
        read_argument(reader, &site, SET_BLOCK, &arguments, 1);
    }
    read_argument(reader, &site, SET_SMEM, &arguments, driver ? 6 : 3);
    if (reader_is_one_of(reader, name, " cudaLaunchCooperativeKernel cuLaunchCooperativeKernel ")) {
        site.values[SET_COOP].at[0] = value_integer(1, TYPE_OF_INT);
        site.given |= SETTING_BIT(SET_COOP);
    }
    sighting_finish(reader, &site, NULL);
}

static void read_attribute(Reader *reader, size_t name)
{
    const size_t close = reader_skip(reader, name + 1) - 1;
    const size_t first_use = reader->use_count;
    int kernel;
    const size_t which = read_kernel(reader, name + 2, close, &kernel);
    const bool optin = reader_is_one_of(reader, which,
                                        " cudaFuncAttributeMaxDynamicSharedMemorySize "
                                        "CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES ");
    if (which + 2 < close &&
        (optin || reader_is(reader, which, "cudaFuncAttributeNonPortableClusterSizeAllowed")))
        sighting_attribute(reader, kernel, optin ? SET_OPTIN : SET_NONPORTABLE,
                           eval_range(reader, which + 2, close), which + 2, close, first_use);
}

void c_launch_at(Reader *reader, size_t at, size_t end)
{
    if (reader->muted)
        return;
    if (reader_is(reader, at, "<<<"))
        read_chevrons(reader, at, end);
    else if (!reader_is(reader, at + 1, "("))
        return;
    else if (reader_is_one_of(reader, at,
                              " cudaLaunchKernel cudaLaunchCooperativeKernel cuLaunchKernel "
                              "cuLaunchCooperativeKernel "))
        read_call(reader, at);
    else if (reader_is_one_of(reader, at, " cudaFuncSetAttribute cuFuncSetAttribute "))
        read_attribute(reader, at);
}

void c_kernel_header(Reader *reader, size_t at, size_t end)
{
    size_t name = reader_find(reader, at, end, "__global__");
    while (name < end && !reader->failed &&
           !(reader_is(reader, name + 1, "(") && reader_token(reader, name)->text[0] != '_'))
        name = reader_skip(reader, name);
    for (const bool templated = reader_is(reader, at, "template");
         at < end && name < end && !reader->failed; at = reader_skip(reader, at)) {
        const bool bounds = reader_is(reader, at, "__launch_bounds__");
        if ((!bounds && !reader_is(reader, at, "__cluster_dims__")) ||
            !reader_is(reader, at + 1, "("))
            continue;
        const size_t first_use = reader->use_count;
        const size_t close = reader_skip(reader, at + 1) - 1;
        const size_t last = bounds ? reader_find(reader, at + 2, close, ",") : close;
        const Value value = bounds ? eval_range(reader, at + 2, last) : eval_dim3(reader, at + 1);
        /*
         * One that rests on a template's parameter differs from launch to launch, and is left out.
         */
        if (value_is_known(&value) || !templated)
            sighting_attribute(reader, reader_symbol_of(reader, name, name + 1),
                               bounds ? SET_BOUNDS : SET_CLUSTER, value, at + 2, last, first_use);
    }
}
