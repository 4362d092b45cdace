/*
 * Takes the GPU and the error from the text, judges its launches and its host code, and runs its
 * kernels. A text that needs none of that is simply read.
 */
#include "cuwhy/commands/question.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/reading.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/files/files.h"
#include "cuwhy/read/host_code.h"
#include "cuwhy/read/prose.h"
#include "cuwhy/report/json.h"
#include "cuwhy/session/target.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_TEXT = 64 << 20 };

static bool read_text(Reader *reader, ReadOutput *output, const char *file, const Text *text,
                      const Names *names)
{
    for (size_t fed = 0; !output && fed < text->length;)
        fed += reader_feed(reader, text->data + fed, text->length - fed);
    if (output)
        reading_feed(output, reader, text_string(text), text->length);
    Problem unused;
    return reader_finish(reader, file, names, output ? output->problem : &unused);
}

/* Code that the reader finds no launch in. */
static bool has_cuda(const Reader *reader)
{
    static const char *const signs[] = {"cudaMalloc", "cudaMemcpy", "__global__",
                                        "threadIdx",  "blockIdx",   "syncthreads",
                                        "thrust::",   "@cuda.jit",  "@triton.jit"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(text_string(&reader->source), signs[i]) && strchr(reader->source.data, '\n') &&
            strpbrk(reader->source.data, ";="))
            return true;
    return false;
}

/* A text with no kernel and no launch of its own may be what the last one lacked. */
static bool completes_last(const Session *session, const Reader *reader)
{
    const char *lacks = session->state.loaded.code ? session->state.lacks : NULL;
    const char *text = text_string(&reader->source);
    bool has_any = false;
    for (Span token = {0}; lacks && !reader->code.first_kernel && !reader->code.count &&
                           scanner_step(LANGUAGE_C, lacks, (Span){0, SIZE_MAX}, &token);)
        has_any |= scanner_is_name(lacks, token) && strpbrk(text, ";#{") &&
                   strstr(text, intern_format("%.*s", (int)(token.end - token.start),
                                              lacks + token.start));
    return has_any;
}

bool question_is_in(const Session *session, const char *text)
{
    Reader reader = {.guesses = true};
    const Text whole = {(char *)text, strlen(text), 0};
    const bool is_in = !read_text(&reader, NULL, NULL, &whole, &session->state.names) ||
                       !reader_is_empty(&reader) || has_cuda(&reader) ||
                       completes_last(session, &reader);
    reader_free(&reader);
    return is_in;
}

static void take_gpu(UserQuestion *question, const char *text)
{
    State *state = &question->call->session->state;
    Gpu gpu;
    const int line = prose_find_gpu(text, &gpu);
    if (line && state->target.origin == TARGET_CHOSEN &&
        gpu.limits.cc != state->target.gpu.limits.cc)
        string_list_add(&question->conclusion.assumed,
                        "the GPU is the one that you chose, and not the %s of line %d", gpu.name,
                        line);
    if (!line || state->target.origin == TARGET_CHOSEN || state->target.denied)
        return;
    state_set_target(state, &gpu, TARGET_INFERRED);
    state->target.is_from_text = true;
    string_list_add(&question->conclusion.assumed, "the GPU is the one that line %d names", line);
}

static void take_failure(UserQuestion *question, const Reader *reader)
{
    const LoggedError *logged = reader->errors.count ? &reader->errors.items[0] : NULL;
    const int line = prose_find_failure(text_string(&reader->whole));
    const Call *call = question->call;
    const Latest *before = &call->session->latest;
    question->conclusion.is_edited = (logged || line) && call->command &&
                                     strcmp(call->command->name, "edit") == 0 &&
                                     (before->kind >= CONCLUDED_FAULTY || before->is_edited);
    if (question->conclusion.is_edited) {
        string_list_add(
            &question->conclusion.gaps,
            "whether the failure that the text describes is gone, since you have edited the code");
        return;
    }
    question->error = logged ? logged->error : NULL;
    question->conclusion.failure =
        logged ? intern_format("Line %ld reports \"%s\" (%s).", logged->line, logged->error->text,
                               logged->error->name)
        : line ? intern_format("Line %d describes a failure, but no fault is certain.", line)
               : NULL;
}

static void check_host_code(UserQuestion *question, HostFindings found)
{
    Conclusion *conclusion = &question->conclusion;
    for (const HostFinding *own = found.items; own && own < found.items + found.count; own++) {
        const SourceLine line = {&conclusion->source, (uint32_t)own->line};
        if (source_line_accepts(line, own->rule))
            continue;
        if (!own->is_certain) {
            conclusion_add_cause(conclusion, (RankedCause){RANK_LIKELY, own->rule, line.line,
                                                           own->message, own->help});
            continue;
        }
        conclusion_add_finding(conclusion,
                               &(RunFinding){own->rule, SEVERITY_HAZARD, own->message,
                                             .remarks[REMARK_HELP] = own->help, .line = line});
        conclusion->is_explained |= question_is_explained_by(question, own->rule);
        question->lacks_host_sizes |= own->rule == RULE_BAD_COPY;
    }
}

/* What a tool has found on a real GPU is certain, and has been worded by the reader. */
static void take_logs(UserQuestion *question, const Reader *reader, const ReadOutput *output,
                      Doc *logs)
{
    Conclusion *conclusion = &question->conclusion;
    const bool has_fault = reader->sanitizer.count || reader->trace.count || output->logs_fault;
    if (output->exceeds_log && !has_fault)
        conclusion_add_cause(
            conclusion,
            (RankedCause){
                RANK_SEEN, RULE_SMEM_LIMIT, 0,
                "the launch needs more shared memory than the GPU of the log has; see below",
                "use smaller tiles or fewer stages"});
    if (output->exceeds_log && !conclusion->failure)
        conclusion->failure =
            "The log tells of a launch that failed on another GPU than the target.";
    doc_append(has_fault ? &conclusion->findings : &conclusion->working, logs);
    if (has_fault)
        APPEND(conclusion->faults, conclusion->fault_count,
               ((RankedCause){RANK_SEEN, RULE_COUNT, 0, "the log shows a fault", NULL}));
    conclusion->is_explained |= has_fault;
}

static const char *choose_step(const UserQuestion *question)
{
    const Session *session = question->call->session;
    const char *file = question->conclusion.source.name;
    const bool is_prompt = session->frontend.interactive;
    if (question->has_lost_lines)
        return "give the whole code, as it compiles";
    if (question->lacks)
        return intern_format(is_prompt ? "paste the definition of %s here"
                                       : "add the definition of %s to the text",
                             question->lacks);
    if (question->code->has_main && (question->kernels_run || strstr(question->text, "thrust::")) &&
        !question->unseen)
        return is_prompt ? "type simulate, which runs the whole program with its real data, once "
                           "you agree"
                         : intern_format("cuwhy simulate %s runs the whole program, its host code "
                                         "too, with its real data",
                                         strcmp(file, PASTED) == 0 ? "-" : file);
    if (question->open_name)
        return intern_format(is_prompt ? "give the real numbers, as in let %s=NUMBER"
                                       : "give the real numbers, as in -e 'let %s=NUMBER'",
                             question->open_name);
    if (question->unseen && session->state.loaded.code &&
        session->state.loaded.code->language == LANGUAGE_C)
        return intern_format("add the whole of %s to the text", question->unseen);
    if (question->kernels_run && session->state.simulated.made_up)
        return "add the launch and the cudaMalloc calls to the text, or give its grid= and block=";
    if (question->kernels_run && strstr(question->text, "cudaMalloc"))
        return "for a wrong number, why and an element such as out[0] tells where it came from";
    if (question->kernels_run)
        return "add the cudaMalloc calls to the text; for a wrong number, why and an element such "
               "as out[0] tells where it came from";
    const char *text = question->text;
    if (question->is_other_language && (strstr(text, "cuda.jit") || strstr(text, "triton")))
        return is_prompt
                   ? "type simulate, which runs the whole script with its kernels on the CPU, once "
                     "you agree"
                   : intern_format(
                         "cuwhy simulate %s runs the whole script, with its kernels on the CPU",
                         strcmp(file, PASTED) == 0 ? "-" : file);
    if (question->is_other_language)
        return strstr(text, "@cuda ") ? JULIA_HINT : OTHER_LANGUAGE_HINT;
    return question->error
               ? "cuwhy trace sync -- PROGRAM names the launch that fails; then paste its kernel"
               : "add the whole kernel and its launch to the text";
}

static void finish(UserQuestion *question)
{
    Conclusion *conclusion = &question->conclusion;
    const Session *session = question->call->session;
    question_add_symptoms(question);
    if (question->code->has_main)
        string_list_add(&conclusion->gaps, "the host's code, which was only read");
    else if (!question->kernels_run && !conclusion->gaps.count && !question->error)
        string_list_add(&conclusion->gaps, "any kernel, since the text has none in CUDA C++");
    if (session->interrupted)
        string_list_add(&conclusion->gaps, "the rest, since cuwhy was stopped");
    conclusion->step = choose_step(question);
}

static void write_text(Doc *doc, const Latest *latest, const Conclusion *conclusion)
{
    doc_append(doc, &latest->answer);
    doc_text(doc, STYLE_STRONG, conclusion->working.marked.length ? "\nThe working\n" : "");
    doc_append(doc, &conclusion->working);
}

static Status conclude(UserQuestion *question, const Reader *reader, const ReadOutput *output,
                       Doc *logs, HostFindings host)
{
    Session *session = question->call->session;
    State *state = &session->state;
    Conclusion *conclusion = &question->conclusion;
    if (reader->code.count)
        question_judge_launches(question, &reader->code);
    take_logs(question, reader, output, logs);
    check_host_code(question, host);
    if (question->code->kernels.count && !conclusion->is_invalid && !question->lacks_host_sizes)
        question_run_kernels(question);
    finish(question);
    const RankedCause *first = conclusion->fault_count ? conclusion->faults : conclusion->causes;
    for (size_t i = 0; first && i < host.count; i++)
        conclusion->is_of_host |=
            first->rule == host.items[i].rule && first->line == (uint32_t)host.items[i].line;
    state->lacks = question->lacks;
    state->asked =
        question->kernels_run || !reader->code.count ? state->asked : question->open_name;
    latest_keep_conclusion(&session->latest, state, conclusion);
    session->request = REQUEST_FULL_HEIGHT;
    SHOW_AS(session, OUTPUT_RESULT, write_text(&session->doc, &session->latest, conclusion),
            json_pack("{ss so so}", "command", question->kernels_run ? "simulate" : "read", "gpu",
                      report_json_gpu(&state->target.gpu), "conclusion",
                      conclusion_json(conclusion)));
    const ConclusionKind kind = conclusion_kind(conclusion);
    return kind >= CONCLUDED_FAULTY || question->error || output->exceeds_log ? STATUS_FOUND
           : kind == CONCLUDED_CLEAN                                          ? STATUS_FINE
                                                                              : STATUS_INCOMPLETE;
}

static bool has_open_launch(const State *state, const CodeLaunches *code)
{
    Evaluator evaluator = {&code->terms, &state->target.gpu, .names = &state->names};
    LaunchSite site = {.status = SITE_KNOWN};
    for (size_t i = 0; i < code->count && site.status != SITE_OPEN; i++)
        code_launch_compute(&evaluator, &code->sites[i], &site);
    evaluator_free(&evaluator);
    return site.status == SITE_OPEN;
}

static Status examine(UserQuestion *question, Reader *reader, ReadOutput *output, Doc *logs)
{
    Session *session = question->call->session;
    State *state = &session->state;
    DeviceCode code;
    /* The text moves to the session if it has code, and stays in its place either way. */
    const Text source = reader->source;
    question->text = text_string(&reader->whole);
    question->has_lost_lines = reader->has_lost_lines;
    question->is_other_language = reader->language == LANGUAGE_JULIA ||
                                  (reader->language != LANGUAGE_C && reader->code.first_kernel);
    take_gpu(question, question->text);
    const Status status = target_ensure(session, &question->call->problem);
    if (status != STATUS_FINE)
        return status;
    take_failure(question, reader);
    question_take_values(question, &reader->code);
    for (size_t i = 0; i < reader->guessed.count; i++)
        string_list_add(&question->conclusion.assumed, "%s", reader->guessed.items[i]);
    const HostFindings host = reader->language == LANGUAGE_C || strstr(source.data, "cudaMalloc")
                                  ? host_code_check(source.data)
                                  : (HostFindings){0};
    device_code_find(&code, source.data, reader->language != LANGUAGE_C);
    output->loads_code = code.kernels.count > 0;
    output->is_concluded = code.kernels.count || question->conclusion.failure || host.count ||
                           reader_is_empty(reader) ||
                           (reader->code.first_kernel && !reader->code.count) ||
                           has_open_launch(state, &reader->code);
    Status result = reading_finish(output, reader);
    session->held = NULL;
    if (!output->problem->message[0] && (output->is_concluded || output->exceeds_log)) {
        if (state->loaded.code && state->loaded.code->source.data == source.data) {
            device_code_free(&code);
            user_text_device_code(state, &code);
        }
        question->code = &code;
        question->conclusion.source = (SourceFile){NULL, (char *)output->file, source};
        result = conclude(question, reader, output, logs, host);
    } else {
        latest_free(&session->latest);
        SHOW(session, doc_append(&session->doc, logs), NULL);
    }
    device_code_free(&code);
    free(host.items);
    return result;
}

Status question_answer(Call *call, const char *file, const Text *text)
{
    Session *session = call->session;
    State *state = &session->state;
    UserQuestion question = {.call = call};
    ReadOutput output = {session, intern(file), call->edits.named, .problem = &call->problem};
    Reader reader = {.guesses = true};
    Doc logs = {0};
    Text joined = {0};
    Status status = STATUS_NOT_UNDERSTOOD;
    names_drop(&state->names, NAME_FROM_PROSE);
    if (state->target.is_from_text)
        state_set_target(state, NULL, TARGET_NONE);
    session->held = output_is_text(session) ? &logs : NULL;
    const bool is_read =
        read_text(&reader, &output, strcmp(file, PASTED) == 0 ? NULL : file, text, &state->names);
    if (is_read && completes_last(session, &reader))
        text_format(&joined, "%s\n%s\n", state->loaded.code->question.data, text->data);
    else if (is_read && reader_is_empty(&reader) && !has_cuda(&reader) && !output.shown_any &&
             !(prose_find_failure(reader.whole.data) && strchr(reader.whole.data, ';')))
        reading_refuse_empty(&call->problem, strcmp(file, PASTED) == 0 ? "that text" : file,
                             text_string(text));
    else if (is_read)
        status = examine(&question, &reader, &output, &logs);
    session->held = NULL;
    json_decref(output.held);
    reader_free(&reader);
    conclusion_free(&question.conclusion);
    doc_free(&logs);
    if (joined.length)
        status = question_answer(call, PASTED, &joined);
    text_free(&joined);
    return status;
}

/* A binary, or a log that is too long to hold. */
static bool is_for_reading(const char *name)
{
    Problem unused;
    char start[BUFSIZ];
    struct stat about;
    const int fd = files_open(name, O_RDONLY | O_NONBLOCK, &unused);
    const bool is_regular = fd >= 0 && fstat(fd, &about) == 0 && S_ISREG(about.st_mode);
    const ssize_t length = is_regular ? read(fd, start, sizeof start) : 0;
    if (fd >= 0)
        close(fd);
    return length > 0 && (about.st_size > LARGEST_TEXT || memchr(start, '\0', (size_t)length));
}

Status question_answer_file(Call *call, const char *name)
{
    Text text = {0};
    Status status = STATUS_NOT_UNDERSTOOD;
    const bool is_input = strcmp(name, "-") == 0;
    if (is_input && session_reads_input(call->session))
        problem_set(&call->problem, NOWHERE, "standard input is already in use");
    else if (call->count && !is_input && is_for_reading(name))
        status = command_read(call);
    else if (files_read(name, LARGEST_TEXT, &text, &call->problem) && call->count && !is_input &&
             device_code_is_ptx(text_string(&text)))
        status = target_ensure(call->session, &call->problem) == STATUS_FINE
                     ? command_simulate(call)
                     : STATUS_NO_GPU;
    else if (!call->problem.message[0])
        status = question_answer(call, is_input ? PASTED : name, &text);
    text_free(&text);
    return status;
}

Status command_file(Call *call)
{
    return question_answer_file(call, call->words[0]->text);
}
