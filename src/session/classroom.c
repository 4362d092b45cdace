/* Progress is kept in the XDG state folder; where that cannot be written, until cuwhy ends. */
#include "cuwhy/session/classroom.h"

#include "cuwhy/learn/progress.h"
#include "cuwhy/session/files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { PROGRESS_BYTE_LIMIT = 16 << 20 };

void classroom_open(Session *session, const Lesson *lesson)
{
    session->lesson = lesson;
    session->hints_given = 0;
}

void classroom_read_progress(const Session *session, Text *log)
{
    Text path = {0};
    Problem absent;
    if (files_state_path("progress", &path))
        files_read(path.data, PROGRESS_BYTE_LIMIT, log, &absent);
    /* A crash can leave zeros in a file, and the lines after them still count. */
    for (size_t at = 0; at < log->length; at++)
        log->data[at] = (char)(log->data[at] ? log->data[at] : '\n');
    text_format(log, "\n%s", text_string(&session->unsaved_progress));
    text_free(&path);
}

void classroom_record(Session *session, const Lesson *lesson)
{
    Text path = {0};
    Text line = {0};
    Problem problem = {.message = "there is no home folder"};
    progress_write(&line, &session->course, lesson);
    const int fd = files_state_path("progress", &path)
                       ? files_open(path.data, O_RDWR | O_APPEND | O_CREAT, &problem)
                       : -1;
    const off_t size = lseek(fd, 0, SEEK_END);
    char last = '\0';
    const bool whole = size > 0 && pread(fd, &last, 1, size - 1) == 1 && last == '\n';
    if (fd < 0 || dprintf(fd, "%s%s",
                          size == 0 ? "cuwhy progress 1\n"
                          : whole   ? ""
                                    : "\n",
                          line.data) < 0) {
        text_add(&session->unsaved_progress, line.data);
        doc_put(&session->doc, STYLE_PLAIN, "This progress lasts only until cuwhy ends: %s\n",
                fd < 0 ? problem.message : "it could not be written");
        session_show(session, TONE_ASIDE);
    }
    if (fd >= 0)
        close(fd);
    text_free(&path);
    text_free(&line);
}

void classroom_write_goal(Doc *doc, const Lesson *lesson)
{
    doc_text(doc, STYLE_PLAIN, "a launch with no error and no hazard");
    for (int i = 0; i < lesson->goal_count; i++)
        doc_put(doc, STYLE_PLAIN, ", %s%s", i + 1 == lesson->goal_count ? "and " : "",
                lesson_goal_text(&lesson->goals[i]).s);
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void write_mark(Doc *doc, const Session *session, const Verdict *verdict)
{
    const Lesson *lesson = session->lesson;
    const Goal *unmet = lesson_unmet_goal(lesson, verdict);
    if (lesson_is_passed(lesson, verdict)) {
        doc_put(doc, STYLE_GOOD, "PASSED: %s\n", lesson->title.data);
        doc_story(doc, text_string(&lesson->moral));
        doc_text(doc, STYLE_CODE, "learn next");
        doc_text(doc, STYLE_PLAIN, " goes on\n");
        return;
    }
    doc_text(doc, STYLE_WARN, "NOT YET");
    if (verdict_is_sound(verdict) && unmet)
        doc_put(doc, STYLE_PLAIN, ": it works, but the goal is %s, and this has %s\n",
                lesson_goal_text(unmet).s, number_text(unmet->measure->of(verdict)).s);
    else
        doc_text(doc, STYLE_PLAIN, ": change the launch again, or ask for learn hint\n");
}

void classroom_mark(Session *session, const Verdict *verdict)
{
    const Lesson *lesson = session->lesson;
    if (!lesson)
        return;
    const bool passed = lesson_is_passed(lesson, verdict);
    if (passed)
        classroom_record(session, lesson);
    if (session->json) {
        session_show_json(session, json_pack("{ss ss sb}", "command", "learn", "lesson",
                                             lesson->name, "passed", passed));
    } else {
        write_mark(&session->doc, session, verdict);
        session_show(session, verdict_is_sound(verdict) ? TONE_HEADLINE : TONE_RESULT);
    }
    if (passed) {
        classroom_open(session, NULL);
        session->last_lesson = lesson;
        session->wish = WISH_ROOM;
    }
}
