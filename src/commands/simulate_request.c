/* Reads the files, flags and arguments of a line, or else takes the code that was last read, and
 * tells a whole program from a kernel alone. */
#include "cuwhy/commands/simulate_request.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/files/files.h"
#include "cuwhy/read/json_block.h"
#include "cuwhy/read/notebook.h"
#include "cuwhy/session/headers.h"
#include "cuwhy/session/output.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_input(SimulateRequest *request, Problem *problem)
{
    request->used_input = true;
    if (!files_read("-", SOURCE_BYTE_LIMIT, &request->pasted, problem))
        return false;
    return (request->pasted.length && strlen(request->pasted.data) == request->pasted.length) ||
           problem_set(problem, NOWHERE, "the input is %s",
                       request->pasted.length ? "not source code in UTF-8" : "empty");
}

static void read_flags(SimulateRequest *request, const char *flags, Span span, Problem *problem)
{
    text_format(&request->flag_text, "%s ", flags);
    nvcc_flags_read(&request->flags, flags, span, problem);
}

/* A built program is often named like its kernel, so a file counts only if nothing else could be
 * meant. */
static bool is_kernel_name(const SimulateRequest *request, const Call *call, const char *word)
{
    const size_t length = strcspn(word, "<(");
    if (request->kernel || !*word || strcspn(word, "./-") < length)
        return false;
    if (request->files.count || request->used_input ||
        user_text_defines(&call->session->state, word))
        return true;
    return access(word, F_OK) != 0 && (call->count > 1 || call->session->state.loaded.code);
}

static void read_comparison(SimulateRequest *request, Call *call, const char *text, Span span)
{
    const char *value = strchr(text, '=') + 1;
    const bool is_against = tolower(*text) == 'a';
    if (strcmp(call->command->name, "simulate") != 0 && strcmp(call->command->name, "debug") != 0)
        problem_set(&call->problem, span,
                    "only simulate and debug compare a kernel with a reference");
    else if (is_against ? !*value : strcasecmp(value, "none") != 0)
        problem_set(&call->problem, span,
                    is_against ? "against takes a function, a kernel or a .npy file"
                               : "vary takes only none");
    request->against.is_fixed |= !is_against;
    request->needs_kernel = true;
    if (is_against)
        request->against = (Against){intern(value), span, request->against.is_fixed};
}

static bool read_words(SimulateRequest *request, Call *call)
{
    bool is_argument = false;
    for (int i = 0; i < call->count && !call->problem.message[0];) {
        const Span span = call->words[i]->span;
        Text word = {0};
        i = call_take_word(call, i, &word);
        const char *text = text_string(&word);
        if (is_argument)
            string_list_add(&request->arguments, "%s", text);
        else if (strcmp(text, "--") == 0)
            is_argument = true;
        else if (strncasecmp(text, "nvcc=", strlen("nvcc=")) == 0)
            read_flags(request, text + strlen("nvcc="), span, &call->problem);
        else if (strncasecmp(text, "against=", strlen("against=")) == 0 ||
                 strncasecmp(text, "vary=", strlen("vary=")) == 0)
            read_comparison(request, call, text, span);
        else if (strcmp(text, "-") == 0 && !request->used_input &&
                 !session_reads_input(call->session))
            read_input(request, &call->problem);
        else if (call_is_define(call, text) && !request->define)
            request->define = intern(text);
        else if (call_is_define(call, text))
            problem_set(&call->problem, span, "sweep varies one define at a time");
        else if (is_kernel_name(request, call, text))
            request->kernel = intern(text);
        else if (text[0] != '-')
            string_list_add(&request->files, "%s", text);
        else
            problem_set(&call->problem, span, "%s",
                        text[1] ? SIMULATE_FLAGS_HINT : "standard input is already in use");
        text_free(&word);
    }
    for (char *const *word = call->program; word && *word; word++)
        string_list_add(&request->arguments, "%s", *word);
    return !call->problem.message[0];
}

/* Python with CUDA C++ in a string is no script to run, unless it has kernels of its own too. */
static bool is_script(const LoadedCode *code)
{
    const char *text = text_string(&code->source);
    const bool has_framework =
        strstr(text, "numba") || strstr(text, "triton") || strstr(text, "@cuda.jit");
    const bool has_file = user_text_has_file(code) && util_after(code->file, ".py");
    return code->language == LANGUAGE_PYTHON && !device_code_is_ptx(text) &&
           (has_framework || (has_file && !strstr(text, "__global__")));
}

static bool take_loaded(SimulateRequest *request, Call *call)
{
    Session *session = call->session;
    const LoadedCode *code = session->state.loaded.code;
    if (!code ||
        (code->language != LANGUAGE_C && !is_script(code) &&
         !strstr(code->source.data, "__global__") && !device_code_is_ptx(code->source.data))) {
        call_refuse(call, -1,
                    code ? "%s runs CUDA C++, PTX, Numba and Triton, and the code that was read is "
                           "none of those"
                         : "expected a file here, as in %s blur.cu",
                    call->command->name);
        if (code && code->language == LANGUAGE_JULIA)
            problem_hint(&call->problem, JULIA_HINT);
        else if (session->frontend.interactive)
            problem_hint(&call->problem, "or paste a kernel or a whole program first");
        return false;
    }
    if (!request->flag_text.length && session->state.nvcc_flags)
        read_flags(request, session->state.nvcc_flags, NOWHERE, &call->problem);
    if (user_text_has_file(code)) {
        Text path = {0};
        files_expand(&path, code->file);
        string_list_add(&request->files, "%s", path.data);
        text_free(&path);
    } else {
        text_add(&request->pasted, text_string(&code->source));
    }
    return true;
}

/* A file that was only read before is read again, since it may have been edited. What cannot be
 * read is left for the build to explain. */
static bool load_text(SimulateRequest *request, Call *call, bool is_new)
{

    if (request->files.count + (request->pasted.length > 0) != 1)
        return false;
    if (request->pasted.length)
        return (!is_new && call->session->state.loaded.code->language == LANGUAGE_C) ||
               user_text_load(call, PASTED, &request->pasted, is_new);
    return user_text_load_file(call, request->files.items[0], is_new);
}

/* The program of a notebook is in its cells. */
static void take_cells(SimulateRequest *request, const char *file)
{
    Problem unused;
    Text text = {0};
    Text cells = {0};
    Text outputs = {0};
    if (request->files.count)
        files_read(file, JSON_BLOCK_LIMIT, &text, &unused);
    const char *start = strchr(text_string(request->files.count ? &text : &request->pasted), '{');
    json_t *json = start ? json_loads(start, 0, NULL) : NULL;
    if (notebook_read(json, &cells, &outputs) && cells.length) {
        request->notebook = intern(file);
        string_list_free(&request->files);
        text_set(&request->pasted, cells.data);
    }
    json_decref(json);
    text_free(&text);
    text_free(&cells);
    text_free(&outputs);
}

/* Whether one of the user's own headers that the text includes, directly or not, defines main. */
static bool includes_main(const State *state)
{
    DeviceCode code;
    device_code_find(&code, text_string(&state->loaded.code->source), false);
    device_code_add_headers(&code, &(Source){.find_header = headers_find, .context = (void *)state},
                            "\"<");
    const bool has_main = code.has_main;
    device_code_free(&code);
    return has_main;
}

static void choose_form(SimulateRequest *request, Call *call, bool is_new)
{
    State *state = &call->session->state;
    const bool was_alone = !is_new && state->simulated.name && !state->simulated.uses_passed &&
                           !state->simulated.is_unasked;
    DeviceCode code;
    request->is_program = !load_text(request, call, is_new);
    call->problem.message[0] = '\0';
    if (request->is_program)
        return;
    user_text_device_code(state, &code);
    request->is_command =
        is_script(state->loaded.code) && !(request->kernel && (code.kernels.count || code.is_ptx));
    if (request->is_command) {
        request->is_program = true;
        take_cells(request, state->loaded.code->file);
        device_code_free(&code);
        return;
    }
    request->is_loaded = code.kernels.count > 0 || code.is_ptx;
    const bool wants_kernel = request->kernel || was_alone || request->needs_kernel ||
                              (!is_new && call->edits.named & ~SETTING_BIT(SET_TIMEOUT));
    const bool may_be_c = state->loaded.code->language == LANGUAGE_C ||
                          (!strstr(code.original, "import ") && !request->is_loaded);
    state->nvcc_flags = intern(text_string(&request->flag_text));
    request->is_program =
        may_be_c && !wants_kernel &&
        (code.has_main ||
         (request->is_loaded ? includes_main(state) : strchr(code.original, '#') != NULL));
    if (request->is_program)
        take_cells(request, state->loaded.code->file);
    device_code_free(&code);
}

bool simulate_request_read(SimulateRequest *request, Call *call)
{
    if (call->session->state.lesson)
        return problem_set(&call->problem, NOWHERE, LESSON_IS_OPEN);
    if (!read_words(request, call))
        return false;
    if (request->against.is_fixed && !request->against.name)
        return problem_set(&call->problem, NOWHERE,
                           "vary=none needs a reference, as in against=NAME");
    const bool is_new = request->files.count || request->pasted.length;
    request->is_command = !is_new && request->arguments.count && !request->kernel &&
                          !request->needs_kernel && !call->session->state.loaded.code;
    request->is_program = request->is_command;
    if (request->is_command)
        return !request->flag_text.length ||
               problem_set(&call->problem, NOWHERE,
                           "nvcc= has no effect on a command, whose programs are already built");
    request->is_unnamed = !is_new;
    if (!is_new && !take_loaded(request, call))
        return false;
    choose_form(request, call, is_new);
    if (request->is_command && (request->kernel || request->needs_kernel))
        return problem_set(
            &call->problem, NOWHERE,
            "a Python kernel cannot run alone; launch it in the script, and simulate that");
    if (request->is_program && (request->kernel || request->needs_kernel))
        return problem_set(&call->problem, NOWHERE,
                           request->files.count == 1
                               ? "cannot read %s as source code"
                               : "a kernel alone comes from one file, and not from %s and more",
                           request->files.count ? request->files.items[0] : "the input");
    return request->is_program || request->arguments.count == 0 ||
           problem_set(&call->problem, NOWHERE,
                       "only a whole program takes arguments after --; a kernel's come from let");
}

/* What was pasted or read may be anybody's, and its host code will run like any program. A file
 * needs one permission, since it is run again after each edit. */
bool simulate_request_may_run(SimulateRequest *request, Call *call)
{
    Session *session = call->session;
    const SettingSet own = call->edits.named & ~SETTING_BIT(SET_TIMEOUT);
    if (own) {
        const SettingId id = (SettingId)__builtin_ctzll(own);
        problem_set(&call->problem, NOWHERE,
                    "a whole program makes its own launches, so %s has no effect on it",
                    setting_table[id].key);
        problem_hint(&call->problem,
                     id == SET_ARCH
                         ? "write nvcc=\"-arch=sm_86\""
                         : "it takes gpu=, timeout= and nvcc=; with a kernel's name after the "
                           "file, only that kernel runs, and takes any launch");
        return false;
    }
    const char *file = request->notebook           ? request->notebook
                       : request->files.count == 1 ? intern(request->files.items[0])
                                                   : NULL;
    if (!request->is_unnamed || !session->frontend.interactive || session->is_confirmed ||
        (file && file == session->permitted_file)) {
        session->permitted_file = file;
        return true;
    }
    text_set(&session->awaits_yes, call->line.text);
    doc_put(&session->doc, STYLE_WARN,
            "Run %s? Its host code can do all that you can on this machine. Type yes or no.\n",
            file ? file : "the pasted program");
    output_notice(session);
    return false;
}

bool simulate_request_save(SimulateRequest *request, const Workspace *workspace, Problem *problem)
{
    const char *name = request->is_command ? PASTED_SCRIPT : PASTED_FILE;
    /* A notebook's own commands, such as !pip and %matplotlib, become comments. */
    for (char *at = request->pasted.data; request->is_command && at && *at;
         at += strcspn(at, "\n"), at += *at == '\n')
        if (*at == '!' || (*at == '%' && (isalpha((unsigned char)at[1]) || at[1] == '%')))
            *at = '#';
    if (request->pasted.length)
        string_list_add(&request->files, "%s", workspace_path(workspace, name).s);
    return !request->pasted.length ||
           workspace_write(workspace, name, request->pasted.data, problem);
}

void simulate_request_words(const SimulateRequest *request, const Workspace *workspace,
                            StringList *words)
{
    const char *python = getenv("CUWHY_PYTHON");
    if (!request->is_command) {
        string_list_add(words, "%s", workspace_path(workspace, BUILT_PROGRAM).s);
    } else if (request->files.count) {
        string_list_add(words, "%s", python && *python ? python : "python3");
        string_list_add(words, "%s", request->files.items[0]);
    }
    for (size_t i = 0; i < request->arguments.count; i++)
        string_list_add(words, "%s", request->arguments.items[i]);
}

void simulate_request_free(SimulateRequest *request)
{
    string_list_free(&request->files);
    string_list_free(&request->arguments);
    nvcc_flags_free(&request->flags);
    text_free(&request->flag_text);
    text_free(&request->pasted);
}
