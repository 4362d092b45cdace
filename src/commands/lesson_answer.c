/* Tells an answer from a command, marks a value or a piece of code, and shows why it is wrong. */
#include "cuwhy/commands/lesson_answer.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/lookalike.h"

#include "cuwhy/commands/external_editor.h"
#include "cuwhy/commands/lesson_flow.h"
#include "cuwhy/commands/pictures.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/files/files.h"
#include "cuwhy/learn/exercise.h"
#include "cuwhy/learn/orders.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/report/lesson.h"
#include "cuwhy/report/map.h"
#include "cuwhy/report/simulation.h"
#include "cuwhy/session/output.h"
#include "cuwhy/simulation/exercise_run.h"

#include <stdlib.h>
#include <unistd.h>

const char *lesson_answer_bare_order(const State *state, const Line *line)
{
    const char *word = line->count == 1 && state->course ? line->words[0].text : "";
    return order_table[order_find(word)].works_alone ? word : NULL;
}

static bool is_command(const State *state, const char *text)
{
    Call call;
    State unused = *state;
    if (!line_split(&call.line, text, &call.problem))
        return false;
    const char *first = call.line.count ? call.line.words[0].text : "";
    return call.line.count == 0 || (command_find(first) && !command_is_debuggers(first)) ||
           lesson_answer_bare_order(state, &call.line) ||
           fillers_list_has(" what what's whats how define ", first) ||
           (!command_is_debuggers(first) && call_read(&call, NULL, &unused));
}

bool lesson_answer_is(const State *state, const char *text)
{
    const Lesson *lesson = state->lesson;
    const size_t first = strcspn(text, "\r\n");
    if (!lesson || lesson->kind == LESSON_LAUNCH)
        return false;
    const char *line = intern_format("%.*s", (int)number_min(first, LINE_LIMIT + 1), text);
    if (lesson->kind == LESSON_CODE)
        return (exercise_is_whole(text) && (first == 0 || *text == '#')) ||
               !is_command(state, line);
    return !text[first + strspn(text + first, " \r\n")] && !is_command(state, line) &&
           strpbrk(line, "0123456789");
}

Question lesson_answer_question(const Session *session)
{
    const State *state = &session->state;
    Answers answers = lesson_flow_read_answers(session);
    Question question;
    Problem unused;
    question_make(&question, state->lesson,
                  answers_of(&answers, state->course, state->lesson)->wrong, &unused);
    answers_free(&answers);
    return question;
}

static Status mark_value(Call *call, const char *text)
{
    Session *session = call->session;
    const Question question = lesson_answer_question(session);
    Int128 value = 0;
    if (!question_read_answer(intern_format("%.*s", (int)strcspn(text, "\r\n"), text), &value)) {
        problem_set(&call->problem, NOWHERE, QUESTION_EXPECTS);
        return STATUS_NOT_UNDERSTOOD;
    }
    const char *miss = question_miss(&question, value);
    lesson_flow_conclude(session, number_text(value).s, miss, OUTPUT_RESULT);
    if (!miss)
        return STATUS_FINE;
    const Question next = lesson_answer_question(session);
    doc_story(&session->doc, question.working);
    doc_text(&session->doc, STYLE_PLAIN, "\n");
    lesson_write_question(&session->doc, "Now", &next);
    output_prose(session, "learn");
    return STATUS_FOUND;
}

static void show_evidence(Session *session, ExerciseRun *run)
{
    enum { ROWS = 10, MESSAGE_LINES = 4 };
    Doc *doc = &session->doc;
    AccessMap map = {.watch = NULL};
    const bool has_map = run->failed_case && exercise_map(run, &map);
    const char *messages = text_string(&run->code.messages);
    size_t shown = 0;
    for (int lines = 0; lines < MESSAGE_LINES && messages[shown];
         lines += messages[shown++] == '\n')
        continue;
    doc_bytes(doc, STYLE_PLAIN, messages, shown);
    if (run->failed_case)
        doc_put(doc, STYLE_PLAIN, "Simulated with %s\n", run->failed_case);

    if (has_map) {
        const MapView view = map_of_accesses(&map);
        doc_text(doc, STYLE_PLAIN, "\n");
        map_write(doc, &view, session->frontend.width, ROWS);
        doc_clear(&session->picture);
        map_write(&session->picture, &view, PICTURE_WIDTH, PICTURE_ROWS);
    }
    if (run->finding)
        simulation_write_finding(doc, run->finding);
    if (run->code.messages.length || run->failed_case)
        output_prose(session, "learn");
    watch_free(map.watch);
}

bool lesson_answer_prepare(Call *call, const Course *course, const Lesson *lesson,
                           Exercise *exercise, bool is_for_author)
{
    Session *session = call->session;
    *exercise =
        (Exercise){lesson, course->folder, .waiter = {session->frontend.wait, "simulating"}};
    const bool is_ready = exercise_prepare(exercise, &call->problem);
    session->interrupted |= exercise->was_interrupted;
    for (size_t i = 0; is_for_author && i < exercise->warnings.count; i++) {
        doc_text(&session->doc, STYLE_WARN, "warning: ");
        doc_put(&session->doc, STYLE_PLAIN, "%s\n", exercise->warnings.items[i]);
        output_notice(session);
    }
    return is_ready;
}

/* why and debug look into the case that failed. */
static void keep_run(Session *session, ExerciseRun *run)
{
    inspection_keep(&session->inspection, &session->state, &run->job, &run->code.compiled.ptx,
                    &run->diagnosis);
    session->inspection.run.names = run->last->names;
}

static Status mark_code(Call *call, const char *text)
{
    Session *session = call->session;
    Exercise exercise;
    ExerciseRun run = {&exercise, .is_for_student = true};
    const bool is_marked = lesson_answer_prepare(call, session->state.course, session->state.lesson,
                                                 &exercise, false) &&
                           exercise_run(&run, text, &call->problem);
    const Status status = !is_marked ? STATUS_INCOMPLETE : run.miss ? STATUS_FOUND : STATUS_FINE;
    session->interrupted |= exercise.was_interrupted;
    session->inspection.debugger.is_on = false;
    if (is_marked)
        lesson_flow_conclude(session, strlen(text) > EXERCISE_BYTE_LIMIT ? "" : text, run.miss,
                             OUTPUT_RESULT);
    if (is_marked && run.miss)
        show_evidence(session, &run);
    if (is_marked && run.miss && run.job.job && !run.job.evidence.was_refused)
        keep_run(session, &run);
    exercise_run_free(&run);
    exercise_free(&exercise);
    return status;
}

Status lesson_answer(Call *call, const char *text)
{
    Session *session = call->session;
    Text plain = {0};
    session->request = REQUEST_FULL_HEIGHT;
    lookalike_copy(&plain, text);
    const Status status = session->state.lesson->kind == LESSON_CODE
                              ? mark_code(call, text_string(&plain))
                              : mark_value(call, text_string(&plain));
    text_free(&plain);
    return status;
}

/* The student's last try, so that no work is lost; or else the lesson's code. */
static const char *draft_of(const Session *session, bool is_whole)
{
    const State *state = &session->state;
    Answers answers = lesson_flow_read_answers(session);
    const char *last = answers_of(&answers, state->course, state->lesson)->last;
    answers_free(&answers);
    return last && (!is_whole || exercise_is_whole(last))
               ? last
               : intern_format("%s\n", state->lesson->code.data);
}

Status lesson_answer_again(Call *call)
{
    return lesson_answer(call, draft_of(call->session, false));
}

Status lesson_answer_edit(Call *call)
{
    Session *session = call->session;
    Text text = {0};
    const Status status = external_editor_change(call, "answer.cu", draft_of(session, true),
                                                 EXERCISE_BYTE_LIMIT, &text)
                              ? lesson_answer(call, text_string(&text))
                              : STATUS_NOT_UNDERSTOOD;
    if (util_starts(call->problem.message, "cannot start"))
        problem_hint(
            &call->problem,
            "set EDITOR to yours; or paste the whole kernel here, or type learn submit FILE");
    text_free(&text);
    return status;
}
