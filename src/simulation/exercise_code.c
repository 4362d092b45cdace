/* Compiles the kernel of a lesson or of a student, and reads its launch. No host code is ever run.
 */
#include "cuwhy/simulation/exercise_run.h"

#include "cuwhy/base/intern.h"

#include "cuwhy/learn/exercise.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/read/code_launch.h"

#include <limits.h>
#include <stdlib.h>

enum { COMPILER_SECONDS = 20 };

#define SOURCE_NAME "answer.cu"

static const Names no_names;

/* `order` has only what differs between the kinds of code. */
static CompileStatus compile(Exercise *exercise, ExerciseCode *code, KernelOrder order,
                             Problem *problem)
{
    Kernel wanted = kernel_make(order.recipe.kernel, SIZE_MAX);
    order.file = SOURCE_NAME;
    order.recipe.names = &no_names;
    order.wanted = &wanted;
    order.flags = order.flags ? order.flags : "";
    order.cc = exercise->lesson->gpu.limits.cc;
    order.waiter = (Waiter){exercise->waiter.wait, "compiling"};
    order.seconds = COMPILER_SECONDS;
    problem->message[0] = '\0';
    const CompileStatus status = kernel_build(&code->compiled, &order, problem);
    exercise->was_interrupted |= status == COMPILE_CANCELLED;
    text_free(&code->messages);
    code->messages = order.messages;
    code->typed = code->compiled;
    code->typed.signature = exercise->own.compiled.signature;
    kernel_free(&wanted);
    return status;
}

const char *exercise_first_error(const ExerciseCode *code, const Problem *problem)
{
    const char *messages = text_string(&code->messages);
    const char *error = strstr(messages, "error");
    const char *start = error ? memrchr(messages, '\n', (size_t)(error - messages)) : NULL;
    const char *place = util_after(start ? start + 1 : messages, SOURCE_NAME);
    const long line = place && *place && place < error ? strtol(place + 1, NULL, 10) : 0;
    error = error ? error + strlen("error") + strspn(error + strlen("error"), " :") : NULL;
    return error ? intern_format(
                       "it does not compile: %.*s%s", (int)strcspn(error, "\n"), error,
                       line ? intern_format(" (%s)", exercise_line_name(code->source.data, line))
                            : "")
                 : intern(problem->message);
}

/* With no answer, the lesson's code gives the kernel's head. */
static void cut_body(Text *source)
{
    DeviceCode device;
    Text head = {0};
    device_code_find(&device, source->data, false);
    const Item *kernel =
        device.kernels.count ? device_code_kernel(&device, device.kernels.items[0]) : NULL;
    text_format(&head, "%.*s{}\n", (int)(kernel ? kernel->head_end : 0), source->data);
    device_code_free(&device);
    text_free(source);
    *source = head;
}

/* The kernel that the lesson asks for is the first of its code. */
CompileStatus exercise_compile_own(Exercise *exercise, Problem *problem)
{
    DeviceCode asked;
    DeviceCode device;
    if (!exercise->lesson->answer.length)
        cut_body(&exercise->own.source);
    device_code_find(&asked, exercise->lesson->code.data, false);
    device_code_find(&device, exercise->own.source.data, false);
    const char *name = asked.kernels.count && device_code_kernel(&device, asked.kernels.items[0])
                           ? asked.kernels.items[0]
                       : device.kernels.count ? device.kernels.items[0]
                                              : "";
    const CompileStatus status =
        compile(exercise, &exercise->own,
                (KernelOrder){&device, .recipe = {.kernel = name},
                              .is_verbatim = exercise->lesson->answer.length},
                problem);
    device_code_free(&asked);
    device_code_free(&device);
    return status;
}

/* Its last function is the one to call. */
CompileStatus exercise_compile_reference(Exercise *exercise, Problem *problem)
{
    DeviceCode device;
    const char *function = "reference";
    device_code_find(&device, exercise->reference.source.data, false);
    for (size_t i = 0; i < device.items.count; i++) {
        const Item *item = &device.items.items[i];
        if ((item->kind == ITEM_HOST_FUNCTION || item->kind == ITEM_DEVICE_FUNCTION) &&
            item->names.count)
            function = item->names.items[item->names.count - 1];
    }
    const Recipe recipe = {REFERENCE_WRAPPER,
                           .wrapper = device_code_wrapper(exercise->own.compiled.kernel, function)};
    const CompileStatus status =
        compile(exercise, &exercise->reference,
                (KernelOrder){&device, .recipe = recipe, .flags = "--expt-relaxed-constexpr",
                              .skips_types = true},
                problem);
    device_code_free(&device);
    return status;
}

const char *exercise_kernel_name(const Exercise *exercise)
{
    const Kernel *compiled = exercise->own.compiled.kernel;
    DeviceCode asked;
    if (compiled)
        return kernel_bare_name(compiled);
    device_code_find(&asked, exercise->lesson->code.data, false);
    const char *name = intern(asked.kernels.count ? asked.kernels.items[0] : "");
    device_code_free(&asked);
    return name;
}

bool exercise_is_answered_in(const Exercise *exercise, const char *text)
{
    DeviceCode device;
    device_code_find(&device, text, false);
    const bool is_there =
        device_code_kernel(&device, exercise_kernel_name(exercise)) ||
        strstr(text, intern_format("__global__ void %s(", exercise_kernel_name(exercise)));
    device_code_free(&device);
    return is_there;
}

static Source source_of(const ExerciseCode *code, const Names *names)
{
    return (Source){code->source.data, LANGUAGE_C, names, .wants_arguments = true};
}

static bool launches_kernel(const Exercise *exercise, const CodeSite *site)
{
    return strcmp(kernel_bare_name(site->kernel), exercise_kernel_name(exercise)) == 0;
}

/* A template gets the arguments of its first launch. */
static const char *find_instance(const Exercise *exercise, const ExerciseCode *code)
{
    const Source source = source_of(code, &no_names);
    const char *instance = NULL;
    CodeLaunches sites;
    Problem unused;
    source_read(&source, &sites, &unused);
    for (size_t i = 0; i < sites.count && !instance; i++)
        instance = launches_kernel(exercise, &sites.sites[i]) ? sites.sites[i].instance : NULL;
    source_free(&sites);
    return instance;
}

/* Inline PTX could name any file as its source, whose lines a finding would then quote. */
static bool names_other_files(const CompiledKernel *compiled, const Text *ptx)
{
    for (const char *at = text_string(ptx); (at = util_after(at, ".file")) != NULL;) {
        const char *line = intern_format("%.*s", (int)strcspn(at, "\n"), at);
        const char *path = line + strspn(line, " \t0123456789");
        const bool is_own = strcmp(path, intern_format("\"%s\"", compiled->source_path)) == 0;
        char real[PATH_MAX];
        if (!is_own && (*path != '"' || strchr(path, '\\') ||
                        strchr(path + 1, '"') != path + strlen(path) - 1 ||
                        !realpath(intern_format("%.*s", (int)strlen(path) - 2, path + 1), real) ||
                        !(util_starts(real, "/usr/include/") ||
                          (*compiled->headers && util_starts(real, compiled->headers)))))
            return true;
    }
    return false;
}

/* A file's host code is slow to compile, and another kernel in it may have an error. So a whole
 * file is first cut down to its kernels and then to this one, and a bare kernel is taken as it
 * stands. */
CompileStatus exercise_compile_answer(Exercise *exercise, ExerciseCode *code, LastBuild *last,
                                      Problem *problem)
{
    DeviceCode device;
    device_code_find(&device, code->source.data, false);
    const Item *item = device_code_kernel(&device, exercise_kernel_name(exercise));
    const bool is_file = item && (strstr(code->source.data, "#include") ||
                                  device.kernels.count > 1 || strstr(code->source.data, "<<<"));
    KernelOrder order = {
        &device,
        .recipe = {exercise_kernel_name(exercise),
                   item && item->is_template ? find_instance(exercise, code) : NULL,
                   .has_all_kernels = device.kernels.count > 1},
        .is_verbatim = !is_file, .is_untrusted = true, .last = last};
    CompileStatus status = compile(exercise, code, order, problem);
    if (status == COMPILE_REFUSED && is_file && order.recipe.has_all_kernels &&
        code->messages.length) {
        order.recipe.has_all_kernels = false;
        status = compile(exercise, code, order, problem);
    }
    if (status == COMPILE_REFUSED && is_file && code->messages.length) {
        ExerciseCode whole = {.source = code->source};
        Problem unused;
        order.is_verbatim = true;
        if (compile(exercise, &whole, order, &unused) == COMPILE_DONE) {
            const ExerciseCode cut = *code;
            *code = whole;
            whole = cut;
            status = COMPILE_DONE;
        }
        whole.source = (Text){0};
        exercise_code_free(&whole);
    }
    device_code_free(&device);
    if (status != COMPILE_DONE)
        return status;
    if (!compiled_kernels_match(&exercise->own.compiled, &code->compiled))
        problem_set(problem, NOWHERE, "the kernel has to stay %s",
                    kernel_title(exercise->own.compiled.kernel));
    else if (names_other_files(&code->compiled, &code->compiled.ptx) ||
             names_other_files(&code->compiled, &code->compiled.byproducts.debug_code))
        problem_set(problem, NOWHERE, "an answer may not name another file");
    else
        return COMPILE_DONE;
    text_cut(&code->messages, 0);
    return COMPILE_REFUSED;
}

/* Gives the case's value to the variable that the launch passes, and with `is_deep` to those that
 * it is a plain copy of. Returns the name of one that would get two values, or NULL. */
static const char *give_value(Names *names, const Terms *terms, TermId term, Int128 value,
                              bool is_deep)
{
    Problem unused;
    for (; term; term = terms->items[term].operands[0]) {
        const Variable *variable = term_variable_of(terms, term);
        const TermKind kind = terms->items[term].kind;
        if (kind == TERM_VIA && terms->items[term].operands[1])
            variable = term_variable_of(terms, terms->items[term].operands[1]);
        if (!variable && kind != TERM_CONVERT && kind != TERM_VIA)
            break;
        const Name *old =
            variable ? names_find(names, variable->name, strlen(variable->name)) : NULL;
        if (old && old->value != value)
            return variable->name;
        if (!variable || variable->is_label)
            continue;
        formulas_set_name(names, variable->name, value, "", 0, &unused);
        if (!is_deep)
            break;
    }
    return NULL;
}

static const char *give_values(Names *names, const CodeLaunches *sites, const CodeSite *site,
                               const InputValues *values)
{
    const char *clash = NULL;
    for (int is_deep = 0; is_deep < 2 && !clash; is_deep++)
        for (int i = 0; i < site->argument_count && !clash; i++)
            for (const InputValue *own = values->items;
                 own < values->items + values->count && !clash; own++) {
                const CodeArgument *argument = &sites->arguments[site->first_argument + i];
                const Input *input = own->input;
                if (input->parameter != argument->position || *argument->member || *input->member ||
                    input->scalar.kind > SCALAR_UNSIGNED)
                    continue;
                clash = give_value(names, &sites->terms, argument->value,
                                   (Int128)scalar_load(&input->scalar, own->bits), is_deep);
                clash = clash && !is_deep ? intern(clash) : NULL;
            }
    return clash;
}

static Int128 threads_of(const Launch *launch)
{
    return number_times(number_product(launch->config.grid), number_product(launch->config.block));
}

static void add_launch(OwnLaunches *found, const Launch *launch, int line)
{
    int at = 0;
    while (at < found->count && threads_of(&found->items[at]) > threads_of(launch))
        at++;
    if (at == MOST_OWN_LAUNCHES ||
        (at < found->count &&
         launch_difference(&found->items[at], launch, ALL_SETTINGS) == SETTING_COUNT))
        return;
    found->count += found->count < MOST_OWN_LAUNCHES;
    for (int i = found->count - 1; i > at; i--) {
        found->items[i] = found->items[i - 1];
        found->lines[i] = found->lines[i - 1];
    }
    found->items[at] = *launch;
    found->lines[at] = line;
}

/* The program is taken to be started with no arguments. */
static void compute_launch(OwnLaunches *found, const Exercise *exercise, const ExerciseCode *code,
                           const ExerciseCase *own, const CodeLaunches *sites, size_t index)
{
    const int line = sites->sites[index].place.line;
    Names *names = util_zeroed(1, sizeof *names);
    CodeLaunches again;
    Problem unused;
    LaunchSite site = {.status = SITE_UNREADABLE};
    formulas_set_name(names, "argc", 1, "", 0, &unused);
    const char *clash = give_values(names, sites, &sites->sites[index], &own->values);
    const Source source = source_of(code, names);
    source_read(&source, &again, &unused);
    Evaluator evaluator = {&again.terms, &exercise->lesson->gpu, .names = names};
    index = code_launch_find(&again, code_launch_key(sites, index));
    if (index < again.count)
        code_launch_describe(&evaluator, &again.sites[index], &site);
    Launch launch = own->launch;
    launch_take(&launch, &site.launch,
                SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) | SETTING_BIT(SET_SMEM) |
                    SETTING_BIT(SET_OPTIN) | SETTING_BIT(SET_COOP));
    if (clash)
        found->doubt = intern_format("the launch on %s passes %s for two sizes that differ here",
                                     exercise_line_name(code->source.data, line), clash);
    else if (site.status == SITE_KNOWN)
        add_launch(found, &launch, line);
    else if (site.status != SITE_SKIPPED)
        found->doubt = intern_format(
            "cuwhy cannot compute the launch on %s%s; write it with constants and the sizes that "
            "it passes to the kernel",
            exercise_line_name(code->source.data, line),
            site.missing_count && *site.missing[0].name
                ? intern_format(", since %s %s", site.missing[0].name, site.missing[0].why)
                : "");
    site_free(&site);
    evaluator_free(&evaluator);
    source_free(&again);
    free(names);
}

OwnLaunches exercise_find_launches(const Exercise *exercise, const ExerciseCode *code,
                                   const ExerciseCase *own)
{
    enum { MOST_READ = 32 };
    const Source plain = source_of(code, &no_names);
    OwnLaunches found = {.count = 0};
    CodeLaunches sites;
    Problem unused;
    source_read(&plain, &sites, &unused);
    for (int is_uncalled = 0, read = 0; is_uncalled < 2 && !read; is_uncalled++)
        for (size_t i = 0; i < sites.count; i++)
            if (launches_kernel(exercise, &sites.sites[i]) &&
                sites.sites[i].is_uncalled == is_uncalled && read++ < MOST_READ)
                compute_launch(&found, exercise, code, own, &sites, i);
    source_free(&sites);
    return found;
}

JobSource exercise_source(const ExerciseCode *code, const ExerciseCase *own)
{
    return (JobSource){&code->typed, &own->values, SOURCE_NAME, .text = code->source.data};
}

void exercise_code_free(ExerciseCode *code)
{
    compiled_kernel_free(&code->compiled);
    text_free(&code->source);
    text_free(&code->messages);
}
