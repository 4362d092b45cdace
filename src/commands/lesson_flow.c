/*
 * Opens lessons, marks answers, and records passes. Progress is kept in the XDG state folder; where
 * that cannot be written, until cuwhy ends.
 */
#include "cuwhy/commands/lesson_flow.h"

#include "cuwhy/base/refcount.h"
#include "cuwhy/files/state_files.h"
#include "cuwhy/learn/progress.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/lesson.h"
#include "cuwhy/session/output.h"

enum { PROGRESS_BYTE_LIMIT = 16 << 20 };

void lesson_flow_open(Session *session, const Lesson *lesson)
{
    session->state.lesson = lesson;
    session->state.hints_given = 0;
}

static void destroy_course(void *course)
{
    course_free(course);
}

void lesson_flow_use_course(Session *session, const Course *course)
{
    refcount_release(session->state.course);
    session->state.course = refcount_new(course, sizeof *course, destroy_course);
    session->state.last_lesson = NULL;
    lesson_flow_open(session, NULL);
}

static Text read_log(const Session *session)
{
    Text log = {0};
    state_file_read("progress", PROGRESS_BYTE_LIMIT, &log);
    text_format(&log, "\n%s", text_string(&session->unsaved_progress));
    return log;
}

void lesson_flow_read_progress(const Session *session, const Course *course,
                               bool passed[COURSE_LESSON_LIMIT])
{
    Text log = read_log(session);
    for (int i = 0; i < course->count; i++)
        passed[i] = progress_has(log.data, course, &course->lessons[i]);
    text_free(&log);
}

Answers lesson_flow_read_answers(const Session *session)
{
    Text log = read_log(session);
    const Answers answers = answers_read(log.data);
    text_free(&log);
    return answers;
}

/* Frees the lines. */
static void record(Session *session, Text *lines)
{
    Problem problem;
    if (!state_file_add("progress", PROGRESS_TITLE, lines->data, &problem)) {
        if (!session->unsaved_progress.length) {
            doc_put(&session->doc, STYLE_PLAIN, "This progress lasts only until cuwhy ends: %s\n",
                    problem.message);
            output_notice(session);
        }
        text_add(&session->unsaved_progress, lines->data);
    }
    text_free(lines);
}

void lesson_flow_reset(Session *session)
{
    Text line = {0};
    progress_write(&line, session->state.course, NULL);
    record(session, &line);
}

void lesson_flow_note_shown(Session *session)
{
    Text line = {0};
    if (!session->state.lesson)
        return;
    answers_write(&line, session->state.course, session->state.lesson, NULL, false);
    record(session, &line);
}

void lesson_flow_conclude(Session *session, const char *answer, const char *miss, OutputKind kind)
{
    State *state = &session->state;
    const Lesson *lesson = state->lesson;
    Text lines = {0};
    if (*answer)
        answers_write(&lines, state->course, lesson, answer, !miss);
    if (!miss)
        progress_write(&lines, state->course, lesson);
    if (lines.length)
        record(session, &lines);
    bool passed[COURSE_LESSON_LIMIT];
    lesson_flow_read_progress(session, state->course, passed);
    SHOW_AS(session, kind, lesson_write_mark(&session->doc, state->course, lesson, passed, miss),
            json_pack("{ss ss sb so}", "command", "learn", "lesson", lesson->name, "passed", !miss,
                      "reason", report_json_text(miss)));
    if (!miss) {
        lesson_flow_open(session, NULL);
        state->last_lesson = lesson;
        session->request = REQUEST_FULL_HEIGHT;
    }
}

void lesson_flow_mark(Session *session)
{
    const State *state = &session->state;
    Text answer = {0};
    Verdict verdict;
    if (!state->lesson || state->lesson->kind != LESSON_LAUNCH)
        return;
    Launch launch = state->launch;
    const Gpu *gpu = &state->target.gpu;
    lesson_write_answer(&answer, state->lesson, gpu, &launch);
    lesson_take_variant(state->lesson, gpu, &launch);
    verdict_judge_quietly(&verdict, gpu, &launch);
    if (verdict_is_sound(&verdict))
        lesson_flow_conclude(session, text_string(&answer),
                             lesson_miss(state->lesson, gpu, &launch), OUTPUT_HEADLINE);
    else
        lesson_flow_conclude(session, text_string(&answer), "change the launch again, or type hint",
                             OUTPUT_RESULT);
    text_free(&answer);
}
