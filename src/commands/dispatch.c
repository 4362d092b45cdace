/*
 * Runs one line. If it is no command as it stands, it may be CUDA C++ or the user's own words. If
 * it is not understood, or its GPU is not there, it changes nothing.
 */
#include "cuwhy/commands/dispatch.h"

#include <string.h>
#include <unistd.h>

#include "cuwhy/commands/call.h"
#include "cuwhy/commands/reading.h"
#include "cuwhy/commands/rephrase.h"
#include "cuwhy/commands/table.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/debugger.h"
#include "cuwhy/commands/declarations.h"
#include "cuwhy/commands/follow.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/question.h"
#include "cuwhy/session/output.h"
#include "cuwhy/session/target.h"
#include "cuwhy/session/undo.h"

static Status run_command(Call *call)
{
    Session *session = call->session;
    Status status = STATUS_FINE;
    if (!call->command)
        return status;
    if (session->state.lesson && session->state.lesson->kind == LESSON_CODE &&
        call->command->takes >= TAKES_SETTINGS && call->command->run != command_learn &&
        !(call->command->run == command_thread && session_is_debugging(session)))
        return call_refuse(
            call, -1, "this lesson runs your code with launches of its own; learn stop leaves it");
    if (session->simulation_failed && !session->state.launch.given &&
        (call->command->run == command_fix || call->command->run == command_map ||
         call->command->run == command_thread))
        return call_refuse(call, -1, "the last simulate failed, so there is no launch yet");
    if (call->edits.gpu[0])
        status = target_choose(session, call->edits.gpu, call->edits.gpu_span, &call->problem);
    else if (call->command->needs_gpu)
        status = target_ensure(session, &call->problem);
    return status == STATUS_FINE ? call->command->run(call) : status;
}

static bool read_again(Call *call, const char *text, State *state)
{
    call->problem.message[0] = '\0';
    return line_split(&call->line, text, &call->problem) && call_read(call, state->lesson, state);
}

static Status run_as(Call *call, const char *meant)
{
    Session *session = call->session;
    if (!read_again(call, meant, &session->state))
        return STATUS_NOT_UNDERSTOOD;
    if (call->command->run != command_explain)
        SHOW(session,
             (doc_text(&session->doc, STYLE_PLAIN, "Read as "),
              doc_put(&session->doc, STYLE_CODE, "%s\n", meant)),
             NULL);
    return run_command(call);
}

static Status run_code(Call *call, const char *text)
{
    Session *session = call->session;
    State *state = &session->state;
    TypedCode code = {0};
    call->problem.message[0] = '\0';
    Status status = target_ensure(session, &call->problem);
    if (status != STATUS_FINE)
        return status;
    if (!declarations_read(state, text, &code, &call->problem) ||
        !follow_formulas(state, &call->problem)) {
        status = STATUS_NOT_UNDERSTOOD;
    } else if (code.source.length && !code.settings.length && state->lesson) {
        problem_set(&call->problem, NOWHERE,
                    "this launch has a name with no value, or a pair that lacks dim3");
        problem_hint(&call->problem, "C takes (32, 8) for 8; write dim3(32, 8)");
        status = STATUS_NOT_UNDERSTOOD;
    } else if (code.source.length && !(code.settings.length && (code.is_bare || state->lesson))) {
        status = reading_typed(session, code.source.data, &call->problem);
    } else if (code.settings.length) {
        status = run_as(call, code.settings.data);
    } else if (code.values.length) {
        output_line(session, "%s", code.values.data);
    }
    declarations_free(&code);
    return status;
}

static bool is_code(const Line *line, const char *text)
{
    return declarations_is_code(text) && (line->count == 0 || !command_find(line->words[0].text));
}

/* A line with a real key first is meant as settings, so its own message is the better one. */
static bool may_rephrase(const Line *line, const State *state, Text *meant)
{
    Call trial;
    State unused = *state;
    if (!rephrase(state, line, meant))
        return false;
    const char *first = line->words[0].text;
    const bool is_own =
        command_find(first) || setting_find(first, strcspn(first, ".=")) != SETTING_COUNT;
    return !is_own || read_again(&trial, meant->data, &unused);
}

/* Numbers with blanks between them, where the data has that many axes; or NULL. */
static const char *bare_axes(const Line *line, const Lesson *lesson)
{
    if (line->count < 2 || line->count > 3 || lesson->start.data.size[line->count - 1] <= 1)
        return NULL;
    const char *axes = line->words[0].text;
    for (int i = 1; i < line->count; i++)
        axes = intern_format("%s,%s", axes, line->words[i].text);
    return !axes[strspn(axes, "0123456789,")] && !strstr(axes, ",,") ? axes : NULL;
}

/* Elsewhere a bare number is the block, and two are a grid and a block. A lesson is more often
 * about the grid, so there they are that if the block is to stay. */
static bool settle_bare_number(Call *call, const State *state, Text *meant)
{
    const Lesson *lesson = state->lesson;
    const char *typed = call->line.text;
    const char *axes = lesson ? bare_axes(&call->line, lesson) : NULL;
    const char *value = axes                                        ? axes
                        : util_starts(text_string(meant), "block=") ? meant->data + strlen("block=")
                                                                    : NULL;
    if (!lesson || !value || strstr(value, "=") || strcasestr(typed, "block") ||
        strcasestr(typed, "thread"))
        return true;
    const char *copy = intern(value);
    const bool is_plain = !copy[strspn(copy, "0123456789,x")];
    const char *answer = text_string(&lesson->answer);
    text_cut(meant, 0);
    text_format(meant, "grid=%s", copy);
    if (is_plain && (lesson->locked & SETTING_BIT(SET_BLOCK) ||
                     (strpbrk(copy, ",x") && util_starts(answer, "grid=") && !strchr(answer, ' '))))
        return true;
    problem_set(&call->problem, NOWHERE,
                is_plain ? "is that the grid or the block?"
                         : "this lesson takes settings, such as those in its start");
    if (is_plain)
        problem_hint(&call->problem, "type grid=%s or block=%s", copy, copy);
    else
        problem_hint(&call->problem, "help settings lists them, and hint gives a hint");
    return false;
}

static Status perform(Call *call, const char *text, const State *before)
{
    State *state = &call->session->state;
    const bool is_read = call_read(call, state->lesson, state);
    /* Outside the debugger, next goes to the next lesson. */
    if (is_read && call->command &&
        (session_is_debugging(call->session) || !lesson_answer_bare_order(state, &call->line) ||
         (call->command->run == command_edit && !state->lesson)))
        return run_command(call);
    *state = *before;
    if (is_code(&call->line, text))
        return run_code(call, text);
    if (lesson_answer_bare_order(state, &call->line))
        return read_again(call,
                          intern_format("learn %s", lesson_answer_bare_order(state, &call->line)),
                          state)
                   ? run_command(call)
                   : STATUS_NOT_UNDERSTOOD;
    /* A command of gdb must not be taken for words about a launch, which would end the debugger. */
    const char *first = call->line.count ? call->line.words[0].text : "";
    if (!is_read && session_is_debugging(call->session) && *first && !strchr(first, '=') &&
        !command_find(first)) {
        problem_set(&call->problem, call->line.words[0].span, "the debugger has no such command");
        problem_hint(&call->problem, "it has break, continue, next, step, finish, back, thread, "
                                     "print, display, list, info and why; debug off leaves it");
        return STATUS_NOT_UNDERSTOOD;
    }
    Text meant = {0};
    const Status status =
        is_read ? STATUS_FINE
        : may_rephrase(&call->line, state, &meant) && settle_bare_number(call, state, &meant)
            ? run_as(call, meant.data)
            : STATUS_NOT_UNDERSTOOD;
    text_free(&meant);
    return status;
}

static Status conclude(Session *session, Status status, const Problem *problem, const char *text)
{
    if (problem->message[0])
        output_problem(session, problem, text);
    if (status > session->status)
        session->status = status;
    return status;
}

/* `text` is NULL if the line could not be split. */
static Status dispatch(Call *call, const char *text)
{
    Session *session = call->session;
    Snapshot before;
    snapshot_take(&before, &session->state);
    const Status status = text ? perform(call, text, &before.state) : STATUS_NOT_UNDERSTOOD;
    const bool failed = call->problem.message[0];
    if (!failed && call->is_no_step)
        snapshot_end(&before, &session->state, false);
    else
        undo_end_line(session, &before, failed);
    return conclude(session, status, &call->problem, call->line.text);
}

static void start_call(Call *call, Session *session)
{
    /* Not an initialiser, which would clear 16 KiB for each line of a script. */
    call->session = session;
    call->command = NULL;
    call->program = NULL;
    call->is_no_step = false;
    call->problem.message[0] = '\0';
}

Status dispatch_line(Session *session, const char *text)
{
    Call call;
    start_call(&call, session);
    session->request = REQUEST_NONE;
    output_echo(session, text);
    text = session->inspection.run.file.evidence.recording ? debugger_expand(session, text) : text;
    session->inspection.debugger.repeat = NULL;
    if (lesson_answer_is(&session->state, text) &&
        !(session_is_debugging(session) && command_is_debuggers(text)))
        return conclude(session, lesson_answer(&call, text), &call.problem, "");
    return dispatch(&call, line_split(&call.line, text, &call.problem) ? text : NULL);
}

Status dispatch_arguments(Session *session, char *const *arguments, int count, char *const *program)
{
    Call call;
    start_call(&call, session);
    call.program = program;
    /* cuwhy "check grid=8" can only mean a whole line. */
    if (count == 1 && strchr(arguments[0], ' ') && access(arguments[0], F_OK) != 0)
        return dispatch_line(session, arguments[0]);
    const bool split = line_join(&call.line, arguments, count, &call.problem);
    output_echo(session, call.line.text);
    return dispatch(&call, split ? call.line.text : NULL);
}

Status dispatch_paste(Session *session, const char *text)
{
    enum { LONGEST_ECHO = 200 };
    const char *start = text + strspn(text, " \r\n");
    const size_t first = strcspn(start, "\r\n");
    Call call = {session, &command_of_file, .count = 0};
    Snapshot before;
    long lines = 0;
    for (const char *at = text; *at; lines++, at += util_starts(at, "\r\n") + (*at != '\0'))
        at += strcspn(at, "\r\n");
    session->request = REQUEST_NONE;
    output_echo(session, intern_format(lines > 1 ? "%.*s%s (%ld lines)" : "%.*s%s",
                                       (int)number_min(first, LONGEST_ECHO), start,
                                       first > LONGEST_ECHO || lines > 1 ? " …" : "", lines));
    snapshot_take(&before, &session->state);
    const Status status =
        question_answer(&call, lines > 1 ? PASTED : TYPED, &(Text){(char *)text, strlen(text), 0});
    undo_end_line(session, &before, call.problem.message[0]);
    if (!call.problem.message[0])
        text_free(&session->draft);
    return conclude(session, status, &call.problem, "");
}

Status dispatch_gpu(Session *session, const char *name)
{
    Problem problem = {0};
    return conclude(session, target_choose(session, name, NOWHERE, &problem), &problem, "");
}

static bool preview_other(Call *call, const char *text, State *state)
{
    TypedCode code = {0};
    if (is_code(&call->line, text))
        call->problem.message[0] = '\0';
    const bool has_line = is_code(&call->line, text)
                              ? state->target.origin != TARGET_NONE &&
                                    declarations_read(state, text, &code, &call->problem) &&
                                    code.settings.length
                              : rephrase(state, &call->line, &code.settings) &&
                                    settle_bare_number(call, state, &code.settings);
    const bool ok = has_line && read_again(call, code.settings.data, state);
    declarations_free(&code);
    return ok;
}

bool dispatch_understand(Call *call, const char *text, State *state)
{
    const State before = *state;
    if (!line_split(&call->line, text, &call->problem))
        return false;
    if (call_read(call, state->lesson, state))
        return true;
    *state = before;
    return preview_other(call, text, state);
}

bool dispatch_preview(const Session *session, const char *text, State *state)
{
    Call call;
    Text name = {0};
    *state = session->state;
    if (!dispatch_understand(&call, text, state))
        return false;
    if (call.command && call.command->run == command_gpu)
        call_join(&call, &name);
    const char *gpu = name.length ? name.data : call.edits.gpu;
    Gpu named;
    const bool known = !*gpu || target_peek(session, gpu, &named);
    if (*gpu && known)
        state_set_target(state, &named, TARGET_CHOSEN);
    text_free(&name);
    return known;
}
