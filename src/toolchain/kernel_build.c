/*
 * Runs nvcc on a kernel alone, twice at once: for its PTX, and with -G for the types of its
 * parameters and a second look. If that fails, the source is put together in another way and tried
 * again.
 */
#include "cuwhy/toolchain/kernel_build.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/mapped_file.h"
#include "cuwhy/ptx/line_table.h"
#include "cuwhy/ptx/parse.h"
#include "cuwhy/toolchain/binary_tools.h"

#include <ctype.h>
#include <stdlib.h>

#define SOURCE_FILE "kernel.cu"

typedef struct {
    CompiledKernel *compiled;
    KernelOrder *order;
    Problem *problem;
    Workspace workspace;
    Toolkit toolkit;
    NvccFlags flags;
    Build build;
    Arch ptx_arch, machine_arch;
    Text debug_ptx;
    StringList undefined;
} Compiling;

static void read_result(const Compiling *compiling, const char *name, Text *text)
{
    MappedFile file;
    text_cut(text, 0);
    if (mapped_file_open(&file, workspace_path(&compiling->workspace, name).s))
        text_add_bytes(text, file.bytes, file.size);
    mapped_file_close(&file);
}

static StringList command_for(const Compiling *compiling, bool is_debug, const char *result)
{
    StringList words = build_ptx_command(&compiling->build, compiling->ptx_arch, is_debug, result);
    char folder[PATH_MAX];
    char *end = !compiling->order->is_untrusted && realpath(compiling->order->file, folder)
                    ? strrchr(folder, '/')
                    : NULL;
    if (end && (*end = '\0', workspace_is_plain(folder, " ") && !strchr(folder, ',')))
        string_list_add(&words, "-I%s/", folder);
    /* With the host's code left out, much seems to be unused. */
    string_list_add(&words, "-diag-suppress=177,550");
    string_list_add(&words, "%s", workspace_path(&compiling->workspace, SOURCE_FILE).s);
    return words;
}

static bool measure(Compiling *compiling, const char *ptx)
{
    CompiledKernel *compiled = compiling->compiled;
    CompilerOutput output = {0};
    const bool measured =
        build_measure(&compiling->build, ptx, compiling->machine_arch, &output, compiling->problem);
    if (measured) {
        compiled->kernels = output.kernels;
        output.kernels = (KernelList){0};
        read_result(compiling, BUILT_MACHINE_CODE, &compiled->image);
    }
    compiler_free(&output);
    return measured;
}

/* The preprocessor's own lines start in the first column, and are pragmas or give a line's number.
 */
static bool has_made_directive(const char *text, size_t size)
{
    for (const char *line = text, *end = text + size; line && line < end;
         line = memchr(line, '\n', (size_t)(end - line)), line += line != NULL) {
        const char *first = line;
        while (first < end && *first != '\n' && !isgraph((unsigned char)*first))
            first++;
        if ((*first == '#' || util_starts(first, "%:")) && !util_starts(line, "#pragma") &&
            !(util_starts(line, "# ") && isdigit((unsigned char)line[2])))
            return true;
    }
    return false;
}

/* Then nothing that the compiler has made or said is used. */
static bool compile_untrusted(Compiling *compiling, bool is_debug, const char *result,
                              Text *messages)
{
    StringList words = command_for(compiling, is_debug, result);
    Text expanded = {0};
    string_list_add(&words, "--keep");
    string_list_add(&words, "--keep-dir=%s", compiling->workspace.folder);
    const bool made = workspace_run(&compiling->workspace, &words, messages);
    read_result(compiling, "kernel.cpp1.ii", &expanded);
    const bool is_refused =
        has_made_directive(text_string(&expanded), expanded.length) || (made && !expanded.length);
    if (is_refused) {
        text_cut(messages, 0);
        problem_set(compiling->problem, NOWHERE,
                    "a macro may not make a line for the preprocessor");
    }
    text_free(&expanded);
    string_list_free(&words);
    return made && !is_refused;
}

/* It may lack the build with -G, which only adds to what is known. */
static bool run_compilers(Compiling *compiling)
{
    Workspace *workspace = &compiling->workspace;
    Text *messages = &compiling->build.messages;
    const bool has_debug = !compiling->order->skips_types;
    Text unused = {0};
    bool made;
    if (compiling->order->is_untrusted) {
        made = compile_untrusted(compiling, false, "kernel.ptx", messages) &&
               (!has_debug || compile_untrusted(compiling, true, "debug.ptx", &unused) ||
                !compiling->problem->message[0]);
    } else {
        StringList debug = command_for(compiling, true, "debug.ptx");
        StringList optimised = command_for(compiling, false, "kernel.ptx");
        const Child typing =
            has_debug ? workspace_start_compiling(workspace, &debug, "debug.ptx") : (Child){0};
        made = workspace_compile(workspace, &optimised, "kernel.ptx", messages);
        workspace_finish(workspace, typing, &unused);
        string_list_free(&debug);
        string_list_free(&optimised);
    }
    text_free(&unused);
    read_result(compiling, "kernel.ptx", &compiling->compiled->ptx);
    read_result(compiling, "debug.ptx", &compiling->debug_ptx);
    return made;
}

static bool compile_or_reuse(Compiling *compiling, const Text *source)
{
    CompiledKernel *compiled = compiling->compiled;
    LastBuild *last = compiling->order->last;
    if (last && last->cc == compiling->order->cc &&
        strcmp(text_string(&last->source), source->data) == 0) {
        free(compiled->source_path);
        compiled->source_path = util_duplicate(last->path.data, SIZE_MAX);
        text_set(&compiled->ptx, last->ptx.data);
        text_set(&compiling->debug_ptx, text_string(&last->debug_ptx));
        text_set(&compiling->build.messages, text_string(&last->messages));
        return true;
    }
    const bool made =
        workspace_write(&compiling->workspace, SOURCE_FILE, source->data, compiling->problem) &&
        run_compilers(compiling);
    if (last && made) {
        last->cc = compiling->order->cc;
        text_set(&last->source, source->data);
        text_set(&last->path, compiled->source_path);
        text_set(&last->ptx, text_string(&compiled->ptx));
        text_set(&last->debug_ptx, text_string(&compiling->debug_ptx));
        text_set(&last->messages, text_string(&compiling->build.messages));
    }
    return made;
}

void last_build_free(LastBuild *last)
{
    Text *const texts[] = {&last->source, &last->path, &last->ptx, &last->debug_ptx,
                           &last->messages};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        text_free(texts[i]);
}

static bool compile_once(Compiling *compiling)
{
    Text source = {0};
    if (compiling->order->is_verbatim)
        text_add(&source, compiling->order->code->original);
    else
        device_code_write(compiling->order->code, &compiling->order->recipe, &source);
    const bool made = compile_or_reuse(compiling, &source);
    text_free(&source);
    byproducts_free(&compiling->build.byproducts);
    byproducts_read_messages(&compiling->build.byproducts, text_string(&compiling->build.messages));
    return made && measure(compiling, text_string(&compiling->compiled->ptx));
}

/* The messages, with the user's name for the file. */
static void keep_messages(Compiling *compiling)
{
    const char *path = compiling->compiled->source_path;
    Text *kept = &compiling->order->messages;
    Text renamed = {0};
    for (const char *at = text_string(&compiling->build.messages); *at;
         at += util_starts(at, path) ? strlen(path) : 1)
        text_add_bytes(&renamed, util_starts(at, path) ? compiling->order->file : at,
                       util_starts(at, path) ? strlen(compiling->order->file) : 1);
    Build shown = compiling->build;
    shown.messages = renamed;
    text_cut(kept, 0);
    build_write_messages(&shown, kept);
    text_free(&renamed);
}

static void name_what_lacks(Compiling *compiling, const StringList *undefined)
{
    enum { MOST_NAMES = 8 };
    const KernelOrder *order = compiling->order;
    Text names = {0};
    const char *constant = NULL;
    bool lacks_definition = false;
    for (size_t i = 0, listed = 0; i < undefined->count; i++) {
        const char *name = undefined->items[i];
        const bool is_number = device_code_takes_number(order->code, name);
        if (!strstr(text_string(&order->messages), intern_format("\"%s\" is undefined", name)))
            continue;
        if (listed++ < MOST_NAMES)
            text_format(&names, "%s%s", names.length ? ", " : "", name);
        if (order->numbers)
            string_list_add(is_number ? order->numbers : order->definitions, "%s", name);
        constant = constant || !is_number ? constant : name;
        lacks_definition |= !is_number;
    }
    problem_set(compiling->problem, NOWHERE, "%s does not compile%s%s", order->recipe.kernel,
                names.length ? "; it lacks " : "", text_string(&names));
    if (constant && !lacks_definition)
        problem_hint(compiling->problem,
                     "add the definition to the text. A number can also come from let %s=VALUE, "
                     "and a header from nvcc=\"-I FOLDER\"",
                     constant);
    else if (names.length)
        problem_hint(
            compiling->problem,
            "add the definition to the text, or name its header's folder with nvcc=\"-I FOLDER\"");
    else if (build_lacks_rdc(&compiling->build))
        problem_hint(compiling->problem, LACKS_RDC_HINT);
    else if (build_lacks_instruction(&compiling->build))
        problem_hint(compiling->problem, LACKS_INSTRUCTION_HINT);
    text_free(&names);
}

static size_t count_errors(const char *messages)
{
    size_t count = 0;
    while ((messages = util_after(messages, ": error")) != NULL)
        count++;
    return count;
}

static bool compile_source(Compiling *compiling)
{
    enum { ATTEMPTS = 5 };
    KernelOrder *order = compiling->order;
    CompiledKernel *compiled = compiling->compiled;
    for (int attempt = 0;
         attempt < ATTEMPTS && !compiling->workspace.cancelled && !compiling->problem->message[0];
         attempt++) {
        if (compile_once(compiling) ||
            (build_add_suffix(&compiling->build, &compiling->ptx_arch, &compiling->machine_arch) &&
             compile_once(compiling)))
            return true;
        /* What is left out makes other things undefined, which would mislead. */
        const size_t errors = count_errors(text_string(&compiling->build.messages));
        if (!order->recipe.left_out &&
            (!order->recipe.is_wide || errors < count_errors(text_string(&order->messages))))
            keep_messages(compiling);
        if (order->is_verbatim || order->recipe.has_all_kernels ||
            !device_code_revise(order->code, &order->recipe,
                                text_string(&compiling->build.messages), compiled->source_path,
                                &compiling->undefined))
            break;
    }
    if (!compiling->problem->message[0])
        name_what_lacks(compiling, &compiling->undefined);
    return false;
}

/* PTX runs with no nvcc too; only its registers are then unknown. */
static void take_ptx(Compiling *compiling, bool has_toolkit)
{
    CompiledKernel *compiled = compiling->compiled;
    const char *text = compiling->order->code->text.data;
    const char *start = strstr(text, ".version ");
    ptx_add_line_table(text, start, compiled->source_path, &compiled->ptx);
    text_add(&compiling->debug_ptx, start);
    const char *target = util_after(start, ".target sm_");
    const long cc = target ? strtol(target, NULL, 10) : 0;
    /* A GPU loads no PTX that is newer than itself. */
    if (cc > compiling->order->cc && cc < INT16_MAX)
        compiling->flags.arches = (ArchList){1, {{(int16_t)cc, true, '\0'}}};
    compiling->build.knows_registers &= has_toolkit && measure(compiling, start);
    if (!compiled->image.length)
        text_add(&compiled->image, start);
}

static bool choose_kernel(Compiling *compiling, const PtxModule *module)
{
    CompiledKernel *compiled = compiling->compiled;
    KernelList *list = &compiled->kernels;
    const Kernel *wanted = compiling->order->wanted;
    for (size_t i = 0, known = list->count; i < module->function_count && known == 0; i++)
        if (module->functions[i].is_kernel)
            APPEND(list->items, list->count, kernel_make(module->functions[i].name, SIZE_MAX));
    demangle_kernels(list);
    Kernel bare = kernel_make(wanted->name + strspn(wanted->name, ":"), SIZE_MAX);
    size_t count = kernel_list_match(list, wanted, &compiled->kernel);
    count = count == 1      ? 1
            : *wanted->name ? kernel_list_match(list, &bare, &compiled->kernel)
                            : list->count;
    compiled->kernel = *wanted->name ? compiled->kernel : list->items;
    kernel_free(&bare);
    if (count == 1)
        return true;
    problem_set(compiling->problem, NOWHERE,
                count ? "%s has several kernels that fit"
                      : "%s has no kernel %s that the compiler builds",
                compiling->order->file, compiling->order->recipe.kernel);
    if (list->count)
        problem_hint(compiling->problem, "name one, as in simulate \"%s\"",
                     kernel_title(&list->items[0]));
    return false;
}

static void keep_byproducts(Compiling *compiling)
{
    const KernelOrder *order = compiling->order;
    const Text *ptx = &compiling->debug_ptx;
    Byproducts *kept = &compiling->compiled->byproducts;
    *kept = compiling->build.byproducts;
    compiling->build.byproducts = (Byproducts){.warnings = NULL};
    byproducts_add_ptx(kept, text_string(ptx), ptx->length, ptx->length && !order->code->is_ptx);
    /* The host's code, which does not run, then decides how much stack there is. */
    while (kept->frame_count && strstr(order->code->original, "cudaLimitStackSize"))
        free(kept->frames[--kept->frame_count].symbol);
}

static bool describe(Compiling *compiling)
{
    CompiledKernel *compiled = compiling->compiled;
    const Items *items = &compiling->order->code->items;
    PtxModule module = {0};
    const bool found = ptx_parse(&module, text_string(&compiled->ptx), compiling->problem) &&
                       choose_kernel(compiling, &module);
    for (size_t i = 0; found && i < module.function_count; i++) {
        const PtxFunction *function = &module.functions[i];
        if (function->has_body && strcmp(function->name, compiled->kernel->symbol) == 0 &&
            !compiled->signature.parameters) {
            compiled->signature = signature_of(&module, function, compiled->kernel,
                                               text_string(&compiling->debug_ptx));
            compiled->max_threads = function->max_threads;
        }
    }
    for (size_t i = 0; compiling->order->recipe.left_out && i < items->count; i++)
        if (compiling->order->recipe.left_out[i])
            string_list_add(&compiled->notes,
                            items->items[i].kind == ITEM_KERNEL
                                ? "line %d defines the kernel again; the first version was taken"
                                : "what starts on line %d does not compile, and was left out",
                            items->items[i].line);
    keep_byproducts(compiling);
    compiled->knows_registers = compiling->build.knows_registers;
    compiled->arches = compiling->flags.arches;
    compiled->headers = compiling->toolkit.headers ? compiling->toolkit.headers : "";
    ptx_free(&module);
    return found;
}

static CompileStatus compile(Compiling *compiling)
{
    static const StringList no_files;
    KernelOrder *order = compiling->order;
    Problem *problem = compiling->problem;
    if (!workspace_open(&compiling->workspace, order->waiter, problem))
        return COMPILE_UNABLE;
    compiling->workspace.deadline = order->seconds > 0 ? util_now() + order->seconds : 0;
    const bool has_toolkit =
        toolkit_find_compiler(&compiling->toolkit, &compiling->workspace, problem);
    if (!has_toolkit && !order->code->is_ptx)
        return COMPILE_UNABLE;
    problem->message[0] = '\0';
    compiling->compiled->source_path =
        util_duplicate(workspace_path(&compiling->workspace, SOURCE_FILE).s, SIZE_MAX);
    compiling->build = (Build){&compiling->workspace, &compiling->toolkit, &compiling->flags,
                               &no_files, .cc = order->cc};
    compiling->ptx_arch = build_choose_arch(&compiling->build, &compiling->machine_arch);
    if (order->code->is_ptx)
        take_ptx(compiling, has_toolkit);
    return (order->code->is_ptx || compile_source(compiling)) && describe(compiling)
               ? COMPILE_DONE
               : COMPILE_REFUSED;
}

CompileStatus kernel_build(CompiledKernel *compiled, KernelOrder *order, Problem *problem)
{
    Compiling compiling = {compiled, order, problem, .workspace = {0}};
    compiled_kernel_free(compiled);
    CompileStatus status = nvcc_flags_read(&compiling.flags, order->flags, NOWHERE, problem)
                               ? compile(&compiling)
                               : COMPILE_REFUSED;
    if (compiling.workspace.cancelled && order->seconds > 0 &&
        util_now() > compiling.workspace.deadline) {
        problem_set(problem, NOWHERE, "the compiler had not finished after %.0f s", order->seconds);
        text_cut(&order->messages, 0);
        status = COMPILE_REFUSED;
    } else if (compiling.workspace.cancelled) {
        problem_set(problem, NOWHERE, "the build was stopped");
        status = COMPILE_CANCELLED;
    }
    workspace_close(&compiling.workspace);
    nvcc_flags_free(&compiling.flags);
    text_free(&compiling.build.messages);
    byproducts_free(&compiling.build.byproducts);
    text_free(&compiling.debug_ptx);
    string_list_free(&compiling.undefined);
    recipe_free(&order->recipe);
    return status;
}

/* A demangled type has " const" after what it qualifies. */
static bool is_same_type(const char *one, const char *other)
{
    for (;; one++, other++) {
        one += util_starts(one, " const") ? strlen(" const") : 0;
        other += util_starts(other, " const") ? strlen(" const") : 0;
        if (*one != *other || !*one)
            return *one == *other;
    }
}

bool compiled_kernels_match(const CompiledKernel *one, const CompiledKernel *other)
{
    const StringList *own = &one->kernel->parameters;
    const StringList *others = &other->kernel->parameters;
    bool is_same = one->signature.parameter_count == other->signature.parameter_count &&
                   one->signature.argument_bytes == other->signature.argument_bytes;
    for (size_t i = 0; i < own->count && i < others->count; i++)
        is_same &= is_same_type(own->items[i], others->items[i]);
    return is_same;
}

void compiled_kernel_free(CompiledKernel *compiled)
{
    text_free(&compiled->ptx);
    text_free(&compiled->image);
    free(compiled->source_path);
    kernel_list_free(&compiled->kernels);
    signature_free(&compiled->signature);
    string_list_free(&compiled->notes);
    byproducts_free(&compiled->byproducts);
    *compiled = (CompiledKernel){.kernel = NULL};
}
