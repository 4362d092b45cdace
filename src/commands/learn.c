/* learn: lists a course, opens a lesson or a teacher's file, gives hints, and exports answers. */
#include "cuwhy/commands/table.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/nearest.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/lesson_flow.h"
#include "cuwhy/files/files.h"
#include "cuwhy/learn/builtin.h"
#include "cuwhy/learn/course_text.h"
#include "cuwhy/learn/exercise.h"
#include "cuwhy/learn/orders.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/lesson.h"
#include "cuwhy/session/output.h"
#include "cuwhy/toolchain/toolkit.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

static void write_offer(Session *session)
{
    Course basics = builtin_course(COURSE_BASICS);
    bool passed[COURSE_LESSON_LIMIT];
    lesson_flow_read_progress(session, &basics, passed);
    lesson_write_offer(&session->doc, &basics, passed);
    course_free(&basics);
}

static int count_passed(const Session *session, BuiltinCourse which, bool *is_finished)
{
    Course course = builtin_course(which);
    bool passed[COURSE_LESSON_LIMIT];
    lesson_flow_read_progress(session, &course, passed);
    const int count = course_count_passed(&course, passed);
    if (is_finished)
        *is_finished = count == course.count;
    course_free(&course);
    return count;
}

const char *learn_opening_line(const Session *session)
{
    const bool is_newcomer =
        !session->state.course && count_passed(session, COURSE_FAILURES, NULL) == 0;
    return is_newcomer ? "learn basics list" : "learn";
}

/* A student who comes back to the prompt goes on with the course that is begun. A script's course
 * is fixed. */
static BuiltinCourse default_course(const Session *session, const char *word)
{
    if (!session->frontend.interactive || strcasecmp(word, "next") != 0)
        return COURSE_FAILURES;
    for (BuiltinCourse id = COURSE_BUILTIN_COUNT; --id > COURSE_FAILURES;) {
        bool is_finished;
        if (count_passed(session, id, &is_finished) > 0 && !is_finished)
            return id;
    }
    return COURSE_FAILURES;
}

static Status show_list(Call *call)
{
    Session *session = call->session;
    const Course *course = session->state.course;
    bool passed[COURSE_LESSON_LIMIT];
    lesson_flow_read_progress(session, course, passed);
    if (call->count == 0 && output_is_text(session) && strcmp(course->name, "cuwhy") == 0)
        write_offer(session);
    SHOW(session, lesson_write_list(&session->doc, course, passed),
         lesson_json_list(course, passed));
    return STATUS_FINE;
}

static Status show_lesson(Call *call)
{
    Session *session = call->session;
    const Lesson *lesson = session->state.lesson;
    const Question question =
        lesson->kind == LESSON_QUESTION ? lesson_answer_question(session) : (Question){0};
    lesson_write(&session->doc, session->state.course, lesson, &question,
                 session->frontend.interactive || session->origin);
    if (lesson->kind == LESSON_CODE && !toolkit_is_installed())
        doc_text(
            &session->doc, STYLE_WARN,
            "Code is marked with NVIDIA's compiler nvcc, which is not installed. It needs no GPU; "
            "make deps in cuwhy's sources gets it. Type next to go on without this lesson.\n");
    output_prose(session, "learn");
    return STATUS_FINE;
}

/* Settings after the lesson's name are an answer to it. */
static Status open_lesson(Call *call, const Lesson *lesson)
{
    Session *session = call->session;
    State *state = &session->state;
    Launch answer = lesson->start;
    launch_take(&answer, &state->launch, call->edits.named);
    const Gpu gpu = call->edits.gpu[0] ? state->target.gpu : lesson->gpu;
    if (!lesson_allows(lesson, &answer, &call->problem) ||
        !lesson_allows_gpu(lesson, &gpu, &call->problem))
        return STATUS_NOT_UNDERSTOOD;
    if (call->edits.named && lesson->kind != LESSON_LAUNCH)
        return call_refuse(call, -1, "this lesson asks for %s, and not for settings",
                           lesson->kind == LESSON_CODE ? "code" : "a number");
    if (launch_conflict(&answer))
        return call_refuse(call, -1, "%s", launch_conflict(&answer));
    if (!state->own.is_held)
        state->own = (OwnWork){true, call->before, call->target_before};
    lesson_flow_open(session, lesson);
    state_adopt_launch(state, &answer, call->edits.named);
    state_set_target(state, &gpu, TARGET_CHOSEN);
    return call->edits.named ? command_check(call) : show_lesson(call);
}

/* The first one not yet passed, from after the last that was open. */
static Status open_next(Call *call)
{
    const Session *session = call->session;
    const Course *course = session->state.course;
    const Lesson *last = session->state.lesson ? session->state.lesson : session->state.last_lesson;
    bool passed[COURSE_LESSON_LIMIT];
    lesson_flow_read_progress(session, course, passed);
    for (int i = 0; i < course->count; i++) {
        const int next = (i + (last ? course_number(course, last) : 0)) % course->count;
        if (!passed[next])
            return open_lesson(call, &course->lessons[next]);
    }
    return show_list(call);
}

static Status give_hint(Call *call)
{
    Session *session = call->session;
    const Lesson *lesson = session->state.lesson;
    if (session->state.hints_given < lesson->hint_count) {
        doc_put(&session->doc, STYLE_STRONG, "Hint %d of %d\n", session->state.hints_given + 1,
                lesson->hint_count);
        doc_story(&session->doc, lesson->hints[session->state.hints_given++].data);
    } else {
        doc_put(&session->doc, STYLE_PLAIN, "There are no more hints%s\n",
                lesson->answer.length ? "; learn answer shows an answer" : "");
    }
    output_prose(session, "learn");
    return STATUS_FINE;
}

static Status give_answer(Call *call)
{
    Session *session = call->session;
    const Lesson *lesson = session->state.lesson;
    Doc *doc = &session->doc;
    if (lesson->answer.length)
        lesson_flow_note_shown(session);
    if (!lesson->answer.length) {
        doc_text(doc, STYLE_PLAIN, "This lesson gives no answer\n");
    } else if (lesson->kind == LESSON_QUESTION) {
        const Question question = lesson_answer_question(session);
        doc_story(doc, question.working);
        doc_put(doc, STYLE_PLAIN, "The answer is %s\n", number_text(question.value).s);
    } else if (lesson->kind == LESSON_CODE) {
        doc_text(doc, STYLE_PLAIN, "One answer:\n");
        lesson_write_code(doc, lesson->answer.data);
    } else {
        doc_text(doc, STYLE_PLAIN, "One answer, from the lesson's start: ");
        doc_put(doc, STYLE_CODE, "%s\n", text_string(&lesson->answer));
    }
    output_prose(session, "learn");
    return STATUS_FINE;
}

static Status stop(Call *call)
{
    State *state = &call->session->state;
    if (!state->own.is_held)
        return call_refuse(call, call->count - 1, "no lesson is open; learn next starts one");
    lesson_flow_open(call->session, NULL);
    state_adopt_launch(state, &state->own.launch, 0);
    state->target = state->own.target;
    state->own.is_held = false;
    output_line(call->session, "The lesson is closed, and your own launch and GPU are back");
    return STATUS_FINE;
}

static Status start_over(Call *call)
{
    lesson_flow_open(call->session, NULL);
    call->session->state.last_lesson = NULL;
    lesson_flow_reset(call->session);
    return show_list(call);
}

bool learn_read_course(Course *course, const char *word, Problem *problem)
{
    const BuiltinCourse builtin = builtin_course_find(word);
    const char *slash = strrchr(word, '/');
    Text text = {0};
    Problem inner;
    if (builtin != COURSE_BUILTIN_COUNT) {
        *course = builtin_course(builtin);
        return true;
    }
    bool ok = files_read(word, COURSE_BYTE_LIMIT, &text, problem);
    if (ok &&
        !course_read(course, slash ? slash + 1 : word, text_string(&text), text.length, &inner)) {
        ok = problem_set(problem, NOWHERE, "%s, %s", word, inner.message);
        problem_hint(problem, "%s", inner.hint);
    }
    if (ok && slash) {
        text_cut(&text, 0);
        files_expand(&text, intern_format("%.*s", (int)(slash + 1 - word), word));
        course->folder = intern(text.data);
    }
    text_free(&text);
    return ok;
}

static Status export_answers(Call *call, int word)
{
    Session *session = call->session;
    const char *name = call->words[word]->text;
    Answers answers = lesson_flow_read_answers(session);
    Text student = {0};
    Text file = {0};
    for (int i = word + 1; i < call->count; i++)
        text_format(&student, "%s%s", student.length ? " " : "", call->words[i]->text);
    const size_t count = answers_export(&file, &answers, text_string(&student));
    const bool is_written = count
                                ? files_write(name, ANSWERS_TITLE, &file, &call->problem)
                                : problem_set(&call->problem, NOWHERE,
                                              "there are no answers yet; a lesson that was passed "
                                              "before answers were kept has to be answered again");
    if (is_written)
        SHOW(session,
             doc_put(&session->doc, STYLE_PLAIN, "Wrote your answers to %s into %s\n",
                     number_of(count, "lesson").s, name),
             json_pack("{ss so so}", "command", "learn", "exported", report_json_count(count),
                       "file", report_json_text(name)));
    answers_free(&answers);
    text_free(&student);
    text_free(&file);
    return is_written ? STATUS_FINE : STATUS_NOT_UNDERSTOOD;
}

static Status submit(Call *call, int word)
{
    Text text = {0};
    const Status status =
        files_read(call->words[word]->text, EXERCISE_BYTE_LIMIT, &text, &call->problem)
            ? lesson_answer(call, text_string(&text))
            : STATUS_NOT_UNDERSTOOD;
    text_free(&text);
    return status;
}

static Status run_order(Call *call, OrderId id, int word)
{
    static Status (*const actions[ORDER_COUNT])(Call *) = {
        [ORDER_LIST] = show_list,   [ORDER_PROGRESS] = show_list,     [ORDER_NEXT] = open_next,
        [ORDER_HINT] = give_hint,   [ORDER_ANSWER] = give_answer,     [ORDER_STOP] = stop,
        [ORDER_RESET] = start_over, [ORDER_EDIT] = lesson_answer_edit};
    const Order *order = &order_table[id];
    const Lesson *lesson = call->session->state.lesson;
    if (order->needs != NEEDS_NOTHING && !lesson)
        return call_refuse(call, word, "no lesson is open; learn next starts one");
    if (order->needs == NEEDS_CODE_LESSON && lesson->kind != LESSON_CODE)
        return call_refuse(call, word, "this lesson does not ask for code");
    if (actions[id])
        return actions[id](call);
    if (call->count == word + 1)
        return call_refuse(call, -1, "expected the name of a %s here",
                           id == ORDER_HANDOUT ? "folder" : "file");
    if (id == ORDER_HANDOUT)
        return handout_write(call, call->words[word + 1]->text);
    return id == ORDER_SUBMIT ? submit(call, word + 1) : export_answers(call, word + 1);
}

/* A word that is both a lesson and an order is the lesson, as it is in a file of answers. */
static Status obey(Call *call, int word)
{
    Session *session = call->session;
    const char *text = call->words[word]->text;
    const Lesson *lesson = course_find(session->state.course, text);
    const OrderId order = order_find(text);
    Nearest nearest = {.word = text};
    const int extra = word + 1 + order_table[order].takes_file;
    if (call->count > extra && order != ORDER_EXPORT)
        return call_refuse(call, extra, "learn takes one lesson, perhaps after a course");
    if (order != ORDER_COUNT && (!lesson || call->count > word + 1))
        return run_order(call, order, word);
    const BuiltinCourse other =
        !lesson && word == 0 ? builtin_course_of_lesson(text) : COURSE_BUILTIN_COUNT;
    if (other != COURSE_BUILTIN_COUNT) {
        const Course course = builtin_course(other);
        lesson_flow_use_course(session, &course);
        lesson = course_find(session->state.course, text);
    }
    if (lesson)
        return open_lesson(call, lesson);
    for (OrderId id = 0; id < ORDER_COUNT; id++)
        nearest_offer(&nearest, order_table[id].name);
    for (int i = 0; i < session->state.course->count; i++)
        nearest_offer(&nearest, session->state.course->lessons[i].name);
    nearest_offer(&nearest, "basics");
    nearest_offer(&nearest, "patterns");
    call_refuse(call, word, "there is no such lesson or file");
    problem_suggest(&call->problem, nearest.name, "learn list shows the lessons");
    return STATUS_NOT_UNDERSTOOD;
}

static bool names_course(const Session *session, const char *word)
{
    return order_find(word) == ORDER_COUNT && !course_find(session->state.course, word) &&
           (builtin_course_find(word) != COURSE_BUILTIN_COUNT || strpbrk(word, "/.") ||
            access(word, F_OK) == 0);
}

Status command_learn(Call *call)
{
    Session *session = call->session;
    const char *first = call->count ? call->words[0]->text : "";
    Course course;
    session->request = REQUEST_FULL_HEIGHT;
    if (!session->state.course) {
        course = builtin_course(default_course(session, first));
        lesson_flow_use_course(session, &course);
    }
    if (call->count == 0)
        return session->state.lesson ? show_lesson(call) : show_list(call);
    if (!names_course(session, first))
        return obey(call, 0);
    if (!learn_read_course(&course, first, &call->problem))
        return STATUS_NOT_UNDERSTOOD;
    lesson_flow_use_course(session, &course);
    if (call->count > 1)
        return obey(call, 1);
    return session->state.course->count == 1 ? open_lesson(call, session->state.course->lessons)
                                             : open_next(call);
}
