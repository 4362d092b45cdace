/* Writes what `learn` shows: the list of lessons, one lesson, and the mark for an answer. */
#include "cuwhy/report/lesson.h"

#include "cuwhy/learn/exercise.h"
#include "cuwhy/protocol/codec.h"

static void write_other_courses(Doc *doc, const Course *course)
{
    if (strcmp(course->name, "basics") != 0)
        return;
    doc_text(doc, STYLE_CODE, "learn patterns");
    doc_text(doc, STYLE_PLAIN, " goes on from the basics, and ");
    doc_text(doc, STYLE_CODE, "learn builtin");
    doc_text(doc, STYLE_PLAIN, " is about launches that fail\n");
}

void lesson_write_list(Doc *doc, const Course *course, const bool *passed)
{
    const int passes = course_count_passed(course, passed);
    for (int i = 0; i < course->count; i++) {
        doc_text(doc, STYLE_GOOD, passed[i] ? "  ✓" : "   ");
        doc_put(doc, STYLE_CODE, "%3d  %s", i + 1, course->lessons[i].name);
        doc_column(doc, 22);
        doc_put(doc, STYLE_PLAIN, "%s\n", course->lessons[i].title.data);
    }
    doc_put(doc, STYLE_PLAIN, "%d of %s passed. ", passes, number_of(course->count, "lesson").s);
    doc_text(doc, STYLE_CODE, passes < course->count ? "learn next" : "learn reset");
    doc_text(doc, STYLE_PLAIN,
             passes < course->count ? " starts one, and so does learn NUMBER\n" : " starts over\n");
    write_other_courses(doc, course);
}

json_t *lesson_json_list(const Course *course, const bool *passed)
{
    json_t *list = json_array();
    for (int i = 0; i < course->count; i++)
        json_array_append_new(list, json_pack("{ss so sb}", "name", course->lessons[i].name,
                                              "title", codec_string(course->lessons[i].title.data),
                                              "passed", passed[i]));
    return json_pack("{ss so so}", "command", "learn", "course", codec_string(course->name),
                     "lessons", list);
}

void lesson_write_offer(Doc *doc, const Course *basics, const bool *passed)
{
    const int passes = course_count_passed(basics, passed);
    doc_text(doc, STYLE_STRONG, passes ? "The first course: " : "New to CUDA? ");
    doc_text(doc, STYLE_CODE, "learn basics");
    if (passes)
        doc_put(doc, STYLE_PLAIN, " goes on; %d of its %d lessons are passed.\n", passes,
                basics->count);
    else
        doc_put(doc, STYLE_PLAIN, " starts a first course of %d short lessons.\n", basics->count);
    doc_text(doc, STYLE_CODE, "learn patterns");
    doc_text(doc, STYLE_PLAIN, " follows it, with reduction, tiling, scan and streams.\n");
    doc_text(doc, STYLE_PLAIN, "\nThis course is about launches that fail:\n");
}

void lesson_write_goal(Doc *doc, const Lesson *lesson)
{
    doc_text(doc, STYLE_PLAIN,
             lesson->kind == LESSON_CODE ? "the right result with every size"
                                         : "a launch that runs and is right");
    for (int i = 0; i < lesson->goal_count; i++)
        doc_put(doc, STYLE_PLAIN, ", %s%s", i + 1 == lesson->goal_count ? "and " : "",
                goal_text(&lesson->goals[i]));
    doc_text(doc, STYLE_PLAIN, "\n");
}

static void start_row(Doc *doc, const char *label)
{
    doc_prose(doc);
    doc_text(doc, STYLE_STRONG, label);
    doc_column(doc, 8);
    doc_hang(doc);
}

/* The other locks only keep an answer from dodging the lesson. */
static void write_start(Doc *doc, const Lesson *lesson)
{
    const SettingSet shown = lesson->locked & lesson->start.given;
    const char *separator = "";
    start_row(doc, "Start");
    doc_put(doc, STYLE_CODE, "gpu=%s %s\n", lesson->gpu.id,
            launch_text(&lesson->start, launch_shown(&lesson->start)).s);
    start_row(doc, "Locked");
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (shown & SETTING_BIT(id)) {
            doc_put(doc, STYLE_PLAIN, "%s%s", separator, setting_table[id].key);
            separator = ", ";
        }
    }
    doc_put(doc, STYLE_PLAIN, "%s%s\n", lesson->gpu_locked ? separator : "",
            lesson->gpu_locked ? "gpu"
            : shown            ? ""
                               : "nothing");
}

void lesson_write_code(Doc *doc, const char *code)
{
    for (size_t length; *code; code += length + (code[length] != '\0')) {
        length = strcspn(code, "\n");
        doc_put(doc, STYLE_DATA, "    %.*s\n", (int)length, code);
    }
}

void lesson_write_question(Doc *doc, const char *label, const Question *question)
{
    start_row(doc, label);
    doc_put(doc, STYLE_STRONG, "%s\n", question->ask);
}

static void write_ways(Doc *doc, const Lesson *lesson, bool at_prompt)
{
    const bool has_gap = strstr(text_string(&lesson->code), EXERCISE_GAP);
    start_row(doc, "Type");
    if (!at_prompt) {
        doc_text(doc, STYLE_PLAIN,
                 lesson->kind == LESSON_LAUNCH
                     ? "settings after your learn command; or start cuwhy, and type it there\n"
                     : "the answer at cuwhy's prompt: start cuwhy, and repeat your learn command "
                       "there\n");
        return;
    }
    doc_text(doc, STYLE_PLAIN,
             lesson->kind == LESSON_LAUNCH     ? "the settings to change, written as in Start; or "
             : lesson->kind == LESSON_QUESTION ? "a number or a sum; or "
             : has_gap                         ? "what goes in the gap " EXERCISE_GAP "; or "
                                               : "");
    if (lesson->kind != LESSON_QUESTION) {
        doc_text(doc, STYLE_CODE, lesson->kind == LESSON_CODE ? "edit" : "map");
        doc_text(doc, STYLE_PLAIN,
                 lesson->kind == LESSON_CODE && !has_gap ? " to change the kernel, or paste it; or "
                                                         : ", ");
    }
    doc_text(doc, STYLE_CODE, "hint");
    doc_text(doc, STYLE_PLAIN, ", ");
    doc_text(doc, STYLE_CODE, "next");
    doc_text(doc, STYLE_PLAIN, ", ");
    doc_text(doc, STYLE_CODE, "learn stop");
    doc_text(doc, STYLE_PLAIN, "\n");
}

void lesson_write(Doc *doc, const Course *course, const Lesson *lesson, const Question *question,
                  bool at_prompt)
{
    doc_put(doc, STYLE_STRONG, "Lesson %d of %d: %s\n", course_number(course, lesson),
            course->count, lesson->title.data);
    doc_story(doc, lesson->story.data);
    doc_text(doc, STYLE_PLAIN, "\n");
    lesson_write_code(doc, text_string(&lesson->code));
    doc_text(doc, STYLE_PLAIN, lesson->kind == LESSON_CODE ? "\n" : "");
    if (lesson->kind == LESSON_LAUNCH)
        write_start(doc, lesson);
    if (lesson->kind == LESSON_QUESTION) {
        lesson_write_question(doc, "Asked", question);
    } else {
        start_row(doc, "Goal");
        lesson_write_goal(doc, lesson);
    }
    write_ways(doc, lesson, at_prompt);
}

void lesson_write_mark(Doc *doc, const Course *course, const Lesson *lesson, const bool *passed,
                       const char *miss)
{
    if (miss) {
        doc_prose(doc);
        doc_text(doc, STYLE_WARN, "NOT YET");
        doc_put(doc, STYLE_PLAIN, ": %s\n", miss);
        return;
    }
    doc_put(doc, STYLE_GOOD, "PASSED: %s\n", lesson->title.data);
    doc_story(doc, text_string(&lesson->moral));
    if (course_count_passed(course, passed) < course->count) {
        doc_text(doc, STYLE_CODE, "learn next");
        doc_text(doc, STYLE_PLAIN, " goes on\n");
        return;
    }
    doc_text(doc, STYLE_PLAIN, "That ends this course. ");
    doc_text(doc, STYLE_CODE, "learn export FILE");
    doc_text(doc, STYLE_PLAIN, " saves your answers\n");
    write_other_courses(doc, course);
}
