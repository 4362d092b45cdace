/*
 * Writes a source file of one kernel and all that it names, directly or through others. The rest of
 * the text is left out, so prose and the host's code need not compile.
 */
#include "cuwhy/harness/device_code.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/read/embedded_code.h"
#include "cuwhy/read/scanner.h"

#include <ctype.h>
#include <stdlib.h>

INCLUDE_TEXT(torch_text, "cuda/headers/torch.cuh");

static bool lists(const StringList *list, const char *word, size_t length)
{
    for (size_t i = 0; i < list->count; i++)
        if (strncmp(list->items[i], word, length) == 0 && !list->items[i][length])
            return true;
    return false;
}

static const char *last_name(const Item *item)
{
    return item->names.count ? item->names.items[item->names.count - 1] : "";
}

static bool defines_main(const char *text)
{
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, (Span){0, SIZE_MAX}, &token);) {
        if (!scanner_is(text, token, "main") ||
            text[scanner_next(LANGUAGE_C, text, token.end).start] != '(')
            continue;
        const size_t close = token.end + strcspn(text + token.end, ")");
        const char *next =
            text + scanner_next(LANGUAGE_C, text, close + (text[close] != '\0')).start;
        if (*next == '{' || util_starts(next, "try"))
            return true;
    }
    return false;
}

bool device_code_is_ptx(const char *text)
{
    return strstr(text, ".version ") && strstr(text, ".target ") && strstr(text, ".entry ") &&
           !strstr(text, "__global__");
}

/* Of a header's kernels, it takes those that the text names. */
static void list_kernels(DeviceCode *code, const Items *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const Item *item = &items->items[i];
        const char *name = last_name(item);
        if (item->kind == ITEM_KERNEL && item->head_end && *name &&
            !lists(&code->kernels, name, strlen(name)) && strstr(code->text.data, name))
            string_list_add(&code->kernels, "%s", name);
    }
}

void device_code_find(DeviceCode *code, const char *text, bool is_python)
{
    *code = (DeviceCode){text, .is_ptx = device_code_is_ptx(text)};
    const bool is_embedded = is_python && embedded_code_find(text, &code->text);
    text_add(&code->text, is_embedded ? "" : text);
    code->has_main = !is_python && defines_main(text);
    if (!code->is_ptx)
        code->items = items_find(code->text.data);
    list_kernels(code, &code->items);
}

static void add_includes(DeviceCode *code, const Source *source, const char *signs, Header from,
                         Items items)
{
    enum { HEADER_LIMIT = 64 };
    for (size_t i = 0; i < items.count && code->header_count < HEADER_LIMIT; i++) {
        const char *quoted = from.text + items.items[i].value.start;
        Header file;
        size_t old = 0;
        if (items.items[i].kind != ITEM_INCLUDE || !strspn(quoted, signs) ||
            !source->find_header(
                source->context, from.path,
                intern_format("%.*s", (int)strcspn(quoted + 1, "\">\n"), quoted + 1), &file))
            continue;
        while (old < code->header_count && code->headers[old].file.text != file.text)
            old++;
        if (old < code->header_count)
            continue;
        const DeviceHeader header = {file, items_find(file.text)};
        APPEND(code->headers, code->header_count, header);
        list_kernels(code, &header.items);
        add_includes(code, source, signs, file, header.items);
    }
}

void device_code_add_headers(DeviceCode *code, const Source *source, const char *signs)
{
    add_includes(code, source, signs, (Header){.path = NULL, code->text.data}, code->items);
    for (size_t i = 0; i < code->header_count; i++)
        code->has_main |= defines_main(code->headers[i].file.text);
}

void device_code_free(DeviceCode *code)
{
    for (size_t i = 0; i < code->header_count; i++)
        items_free(&code->headers[i].items);
    free(code->headers);
    text_free(&code->text);
    items_free(&code->items);
    string_list_free(&code->kernels);
}

static bool is_kernel_named(const Item *item, const char *name)
{
    const char *end = name + strcspn(name, "<( ");
    const char *colon = memrchr(name, ':', (size_t)(end - name));
    const char *start = colon ? colon + 1 : name;
    return item->kind == ITEM_KERNEL && strlen(last_name(item)) == (size_t)(end - start) &&
           util_starts(start, last_name(item));
}

static const Item *find_kernel(const Items *items, const char *name)
{
    for (size_t i = 0; i < items->count; i++)
        if (is_kernel_named(&items->items[i], name) && items->items[i].head_end)
            return &items->items[i];
    return NULL;
}

const Item *device_code_kernel(const DeviceCode *code, const char *name)
{
    const Item *item = find_kernel(&code->items, name);
    for (size_t i = 0; i < code->header_count && !item; i++)
        item = find_kernel(&code->headers[i].items, name);
    return item;
}

const char *device_code_text_of(const DeviceCode *code, const Item *item)
{
    for (size_t i = 0; i < code->header_count; i++)
        for (size_t j = 0; j < code->headers[i].items.count; j++)
            if (item == &code->headers[i].items.items[j])
                return code->headers[i].file.text;
    return code->text.data;
}

bool device_code_is_in_header(const DeviceCode *code, const char *name)
{
    for (size_t i = 0; i < code->header_count; i++) {
        const Items *items = &code->headers[i].items;
        for (size_t j = 0; j < items->count; j++)
            if (items->items[j].value.end && lists(&items->items[j].names, name, strlen(name)))
                return !device_code_declaration(code, name);
    }
    return false;
}

const Item *device_code_declaration(const DeviceCode *code, const char *name)
{
    for (size_t i = 0; i < code->items.count; i++)
        if (lists(&code->items.items[i].names, name, strlen(name)) &&
            code->items.items[i].kind != ITEM_HOST_FUNCTION)
            return &code->items.items[i];
    return NULL;
}

bool device_code_has_function(const DeviceCode *code, const char *name)
{
    for (const Item *item = code->items.items; item && item < code->items.items + code->items.count;
         item++)
        if ((item->kind == ITEM_HOST_FUNCTION || item->kind == ITEM_DEVICE_FUNCTION) &&
            item->head_end && strcmp(last_name(item), name) == 0)
            return true;
    return false;
}

bool device_code_has_constant(const DeviceCode *code, const char *name)
{
    const char *text = code->text.data;
    const Item *item = device_code_declaration(code, name);
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, (Span){0, item ? 0 : SIZE_MAX}, &token);)
        if (scanner_is(text, token, name))
            return isupper((unsigned char)*name);
    return item && item->value.end;
}

bool device_code_takes_number(const DeviceCode *code, const char *name)
{
    const char *text = code->text.data;
    for (const Item *item = code->items.items; item && item < code->items.items + code->items.count;
         item++) {
        Span before = {0};
        for (Span token = {0};
             item->kind != ITEM_HOST_FUNCTION && scanner_step(LANGUAGE_C, text, item->span, &token);
             before = token) {
            if (!scanner_is(text, token, name))
                continue;
            const Span next = scanner_next(LANGUAGE_C, text, token.end);
            const char *rest = text + next.start;
            const bool starts = strchr(";{}", text[before.start]) || token.start < item->head_end ||
                                scanner_is(text, before, "const volatile __shared__ struct");
            if (scanner_is_name(text, next) || strchr("([.:", *rest) || util_starts(rest, "->") ||
                (starts && strchr("*&<=", *rest)) || util_starts(rest, "*)") ||
                util_starts(rest, "* )"))
                return *rest == ':' && rest[1] != ':';
        }
    }
    return true;
}

Int128 device_code_value(const DeviceCode *code, const Names *names, const char *name)
{
    const Name *let = names_find(names, name, strlen(name));
    const Item *item = device_code_declaration(code, name);
    const Span constant = embedded_code_constant(code->original, name);
    return let            ? let->value
           : item         ? strtol(code->text.data + item->value.start, NULL, 0)
           : constant.end ? strtol(code->original + constant.start, NULL, 0)
                          : NO_DEFINITION;
}

typedef struct {
    const DeviceCode *code;
    const Recipe *recipe;
    bool *needed;     /* for each item */
    StringList words; /* that the needed ones use */
} Selection;

static void select_item(Selection *selection, size_t index);

static void select_named(Selection *selection, const char *text, Span span)
{
    const Items *items = &selection->code->items;
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, span, &token);) {
        const size_t length = token.end - token.start;
        if (!scanner_is_name(text, token) || lists(&selection->words, text + token.start, length))
            continue;
        string_list_add(&selection->words, "%.*s", (int)length, text + token.start);
        for (size_t i = 0; i < items->count; i++)
            if (lists(&items->items[i].names, text + token.start, length) &&
                (items->items[i].kind != ITEM_HOST_FUNCTION || selection->recipe->is_wide ||
                 selection->recipe->wrapper))
                select_item(selection, i);
    }
}

static void select_item(Selection *selection, size_t index)
{
    if (selection->needed[index] ||
        (selection->recipe->left_out && selection->recipe->left_out[index]))
        return;
    selection->needed[index] = true;
    select_named(selection, selection->code->text.data, selection->code->items.items[index].span);
}

static bool uses(const Selection *selection, const char *start)
{
    for (size_t i = 0; i < selection->words.count; i++)
        if (util_starts(selection->words.items[i], start))
            return true;
    return false;
}

/* A dispatch macro of PyTorch's runs its code for several types, of which this takes the first that
 * is usual. */
static void write_torch(const Selection *selection, Text *source)
{
    const char *text = selection->code->text.data;
    const char *const types[][2] = {{"scalar_t", strstr(text, "AT_DISPATCH_INTEGRAL")  ? "int"
                                                 : strstr(text, "AT_DISPATCH_REDUCED") ? "at::Half"
                                                                                       : "float"},
                                    {"index_t", "int64_t"},
                                    {"accscalar_t", "at::acc_type<scalar_t, true>"},
                                    {"acc_t", "at::acc_type<scalar_t, true>"},
                                    {"opmath_t", "at::opmath_type<scalar_t>"}};
    if (!strstr(text, "torch::") && !strstr(text, "at::Tensor") && !strstr(text, "at::Half") &&
        !strstr(text, "at::BFloat16") && !strstr(text, "at::Packed") && !strstr(text, "c10::") &&
        !strstr(text, "AT_DISPATCH"))
        return;
    text_format(source, "#line 1 \"/usr/include/cuwhy/torch.cuh\"\n%s", torch_text);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (!device_code_declaration(selection->code, types[i][0]))
            text_format(source, "using %s = %s;\n", types[i][0], types[i][1]);
    if (!device_code_declaration(selection->code, "CUDA_KERNEL_LOOP"))
        text_add(source, "#define CUDA_KERNEL_LOOP(i, n) for (int i = blockIdx.x * blockDim.x + "
                         "threadIdx.x; i < (n); i += blockDim.x * gridDim.x)\n");
    text_add(source, "#line 1 __BASE_FILE__\n");
}

/* A fragment seldom shows its includes. */
static void write_usual_headers(const Selection *selection, Text *source)
{
    static const char *const headers[][2] = {
        {"half", "cuda_fp16.h"},
        {"__half", "cuda_fp16.h"},
        {"__float2half", "cuda_fp16.h"},
        {"__nv_bfloat", "cuda_bf16.h"},
        {"nv_bfloat", "cuda_bf16.h"},
        {"cuComplex", "cuComplex.h"},
        {"cuFloatComplex", "cuComplex.h"},
        {"cuDoubleComplex", "cuComplex.h"},
        {"CUDART_", "math_constants.h"},
        {"cooperative_groups", "cooperative_groups.h"},
        {"curand", "curand_kernel.h"},
        {"printf", "stdio.h"},
        {"assert", "assert.h"},
    };
    /* What older toolkits and common headers defined. */
    static const char *const old_names[][2] = {
        {"uchar", "typedef unsigned char uchar;"},
        {"BYTE", "typedef unsigned char BYTE;"},
        {"pycuda", "#include <cuda/std/complex>\nnamespace pycuda { using cuda::std::complex; }"},
        {"__shfl", "#define __shfl(...) __shfl_sync(__activemask(), __VA_ARGS__)"},
        {"__shfl_up", "#define __shfl_up(...) __shfl_up_sync(__activemask(), __VA_ARGS__)"},
        {"__shfl_down", "#define __shfl_down(...) __shfl_down_sync(__activemask(), __VA_ARGS__)"},
        {"__shfl_xor", "#define __shfl_xor(...) __shfl_xor_sync(__activemask(), __VA_ARGS__)"},
        {"__ballot", "#define __ballot(test) __ballot_sync(__activemask(), test)"},
        {"__any", "#define __any(test) __any_sync(__activemask(), test)"},
        {"__all", "#define __all(test) __all_sync(__activemask(), test)"},
    };
    text_add(source, "#include <float.h>\n#include <limits.h>\n#include <stdint.h>\n");
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (uses(selection, headers[i][0]))
            text_format(source, "#include <%s>\n", headers[i][1]);
    for (size_t i = 0; i < COUNT_OF(old_names); i++)
        if (lists(&selection->words, old_names[i][0], strlen(old_names[i][0])) &&
            !selection->code->header_count &&
            (old_names[i][1][1] == 'i' ||
             !device_code_declaration(selection->code, old_names[i][0])))
            text_format(source, "%s\n", old_names[i][1]);
}

/* The host's headers take most of a compiler's time, so they wait until something is missing. */
static void write_include(const Selection *selection, const Item *item, Text *source)
{
    const char *path = selection->code->text.data + item->value.start;
    const int length = (int)strcspn(path + 1, "\">\n") + 2;
    const bool is_wanted = selection->recipe->is_wide || *path == '"' ||
                           (util_starts(path, "<cub/") && uses(selection, "cub")) ||
                           util_starts(path, "<cooperative_groups");
    if (is_wanted && strchr("\"<", *path) && item->value.start + (size_t)length <= item->span.end)
        text_format(source, "#if __has_include(%.*s)\n#line %d\n#include %.*s\n#endif\n", length,
                    path, item->line, length, path);
}

/* Where __device__ can go in a function's head: after its template's parameters or its linkage. */
static size_t place_for_specifier(const char *text, const Item *item)
{
    size_t at = item->span.start;
    for (int depth = 0; item->is_template && at < item->span.end;) {
        depth += (text[at] == '<') - (text[at] == '>');
        if (text[at++] == '>' && depth == 0)
            break;
    }
    return at + (util_starts(text + at, "extern \"C\"") ? strlen("extern \"C\"") : 0);
}

static void write_item(const Selection *selection, const Item *item, Text *source)
{
    const char *text = selection->code->text.data;
    const Recipe *recipe = selection->recipe;
    const Name *let = item->value.end && item->names.count
                          ? names_find_any(recipe->names, last_name(item), strlen(last_name(item)))
                          : NULL;
    const bool is_set = let && let->serial > recipe->since;
    const size_t end = is_set ? item->value.start : item->span.end;
    if (item->kind == ITEM_INCLUDE) {
        write_include(selection, item, source);
        return;
    }
    const bool is_moved = recipe->wrapper && item->kind == ITEM_HOST_FUNCTION;
    const size_t middle = is_moved ? place_for_specifier(text, item) : end;
    text_format(source, "#line %d\n%.*s%s%.*s", item->line, (int)(middle - item->span.start),
                text + item->span.start, is_moved ? " __device__ " : "", (int)(end - middle),
                text + middle);
    if (is_set)
        text_format(source, " %s%s",
                    let->is_real ? number_real(let->real).s : number_text(let->value).s,
                    item->kind == ITEM_DEFINE ? "" : ";");
    text_add(source, "\n");
}

/* Closes the conditionals and the namespaces that a fragment leaves open. */
static void close_frames(const DeviceCode *code, Text *source)
{
    Text closers = {0};
    for (size_t i = 0; i < code->items.count; i++) {
        const char *text = code->text.data + code->items.items[i].span.start;
        const char *word = text + strspn(text, "# ");
        if (code->items.items[i].kind != ITEM_FRAME)
            continue;
        if (*text == '}' || (*text == '#' && util_starts(word, "endif")))
            text_cut(&closers, closers.length - (closers.length > 0));
        else if (*text != '#' || util_starts(word, "if"))
            text_add(&closers, *text == '#' ? "#" : "}");
    }
    while (closers.length-- > 0)
        text_add(source, closers.data[closers.length] == '#' ? "#endif\n" : "}\n");
    text_free(&closers);
}

static Selection select_all(const DeviceCode *code, const Recipe *recipe)
{
    Selection selection = {code, recipe,
                           .needed = util_zeroed(code->items.count + 1, sizeof(bool))};
    for (size_t i = 0; i < code->items.count; i++) {
        const Item *item = &code->items.items[i];
        const bool is_nameless = item->names.count == 0 && (item->kind == ITEM_DEVICE_FUNCTION ||
                                                            item->kind == ITEM_TYPE_OR_VALUE);
        if (is_nameless && !recipe->is_wide &&
            memmem(code->text.data + item->span.start, item->span.end - item->span.start,
                   "namespace std", strlen("namespace std")))
            continue;
        if (is_nameless || is_kernel_named(item, recipe->kernel) ||
            (recipe->has_all_kernels && item->kind == ITEM_KERNEL))
            select_item(&selection, i);
    }
    /* A header may use what the text defines before it. */
    for (size_t i = 0; i < code->header_count && !find_kernel(&code->items, recipe->kernel); i++)
        select_named(&selection, code->headers[i].file.text,
                     (Span){0, strlen(code->headers[i].file.text)});
    if (recipe->instance)
        select_named(&selection, recipe->instance, (Span){0, strlen(recipe->instance)});
    if (recipe->wrapper)
        select_named(&selection, recipe->wrapper, (Span){0, strlen(recipe->wrapper)});
    return selection;
}

/* Whether the item has this name, and not as one of its own parameters. */
static bool takes_from_outside(const char *text, const Item *item, const char *name)
{
    int depth = 0;
    Span before = {0};
    for (Span token = {0}; scanner_step(LANGUAGE_C, text, item->span, &token); before = token) {
        depth += (text[token.start] == '(') - (text[token.start] == ')');
        if (scanner_is(text, token, name))
            return token.start >= item->head_end || depth != 1 || !scanner_is_name(text, before);
    }
    return false;
}

bool device_code_uses(const DeviceCode *code, const char *kernel, const char *name)
{
    if (!device_code_has_constant(code, name) || device_code_is_in_header(code, name))
        return false;
    const Recipe recipe = {.kernel = kernel};
    Selection selection = select_all(code, &recipe);
    const Item *declaration = device_code_declaration(code, name);
    bool is_free =
        (declaration && declaration->kind == ITEM_DEFINE) || !find_kernel(&code->items, kernel);
    for (size_t i = 0; i < code->items.count && !is_free; i++)
        is_free = selection.needed[i] && &code->items.items[i] != declaration &&
                  takes_from_outside(code->text.data, &code->items.items[i], name);
    const bool is_used = is_free && lists(&selection.words, name, strlen(name));
    free(selection.needed);
    string_list_free(&selection.words);
    return is_used;
}

void device_code_write(const DeviceCode *code, const Recipe *recipe, Text *source)
{
    Selection selection = select_all(code, recipe);
    write_usual_headers(&selection, source);
    write_torch(&selection, source);
    for (size_t i = 0; i < recipe->defines.count; i++)
        text_format(source, "#define %s\n", recipe->defines.items[i]);
    for (int is_last = 0; is_last < 2; is_last++) {
        for (size_t i = 0; i < code->items.count; i++) {
            const Item *item = &code->items.items[i];
            if ((selection.needed[i] || item->kind <= ITEM_FRAME) &&
                !(recipe->left_out && recipe->left_out[i]) &&
                is_last == (recipe->is_reordered && item->kind == ITEM_KERNEL))
                write_item(&selection, item, source);
        }
        if (!is_last)
            close_frames(code, source);
    }
    if (recipe->wrapper)
        text_format(source, "#line 1 \"the call of the reference\"\n%s\n", recipe->wrapper);
    if (recipe->instance)
        text_format(source, "void instantiate_kernel() { %s; }\n", recipe->instance);
    free(selection.needed);
    string_list_free(&selection.words);
}

static void define(const DeviceCode *code, Recipe *recipe, const char *name)
{
    const Name *let = names_find_any(recipe->names, name, strlen(name));
    const Span constant = embedded_code_constant(code->original, name);
    if (device_code_declaration(code, name))
        recipe->is_reordered = true;
    else if (let && (let->serial > recipe->since || !constant.end))
        string_list_add(&recipe->defines, "%s %s", name,
                        let->is_real ? number_real(let->real).s : number_text(let->value).s);
    else if (constant.end)
        string_list_add(&recipe->defines, "%s %.*s", name, (int)(constant.end - constant.start),
                        code->original + constant.start);
}

/* What the compiler complains of may be the host's, prose, or a second version of the kernel. */
static bool leave_out(const DeviceCode *code, Recipe *recipe, const char *messages,
                      const char *file)
{
    const Item *kernel = device_code_kernel(code, recipe->kernel);
    bool has_changed = false;
    recipe->left_out =
        recipe->left_out ? recipe->left_out : util_zeroed(code->items.count + 1, sizeof(bool));
    for (const char *at = messages; (at = util_after(at, file)) != NULL;) {
        const size_t length = strcspn(at, "\n");
        const long line = *at ? strtol(at + 1, NULL, 10) : 0;
        for (size_t i = 0; i < code->items.count; i++) {
            const Item *item = &code->items.items[i];
            const bool is_guilty = item->kind == ITEM_INCLUDE
                                       ? *at == ':' && strstr(at, "error")
                                       : memmem(at, length, "error", 5) != NULL;
            const bool may_go = item->kind == ITEM_KERNEL
                                    ? item != kernel && memmem(at, length, "already", 7)
                                    : item->kind != ITEM_FRAME;
            if (is_guilty && may_go && line >= item->line && line <= item->last_line &&
                !recipe->left_out[i])
                has_changed = recipe->left_out[i] = true;
        }
    }
    return has_changed;
}

bool device_code_revise(const DeviceCode *code, Recipe *recipe, const char *messages,
                        const char *file, StringList *undefined)
{
    const size_t defined = recipe->defines.count;
    const bool was_reordered = recipe->is_reordered;
    for (const char *at = messages; (at = util_after(at, "identifier \"")) != NULL;) {
        const size_t length = strcspn(at, "\"\n");
        if (!util_starts(at + length, "\" is undefined\n") || lists(undefined, at, length))
            continue;
        string_list_add(undefined, "%.*s", (int)length, at);
        define(code, recipe, undefined->items[undefined->count - 1]);
    }
    if (recipe->defines.count > defined || recipe->is_reordered != was_reordered)
        return true;
    if (!recipe->is_wide &&
        (undefined->count || strstr(messages, "name followed by") || strstr(messages, "namespace")))
        return recipe->is_wide = true;
    return leave_out(code, recipe, messages, file);
}

const char *device_code_wrapper(const Kernel *kernel, const char *function)
{
    const char *parameters = "";
    const char *arguments = "";
    for (size_t i = 0; i < kernel->parameters.count; i++) {
        parameters =
            intern_format("%s%s%s p%zu", parameters, i ? ", " : "", kernel->parameters.items[i], i);
        arguments = intern_format("%s%sp%zu", arguments, i ? ", " : "", i);
    }
    return intern_format("__global__ void " REFERENCE_WRAPPER "(%s) { %s(%s); }", parameters,
                         function, arguments);
}

void recipe_free(Recipe *recipe)
{
    string_list_free(&recipe->defines);
    free(recipe->left_out);
}
