/* learn handout: writes a course without its answers and hidden cases. Each other case gets the
 * results that it should give, so that students can still test their work. */
#include "cuwhy/commands/lesson_answer.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/files/files.h"
#include "cuwhy/learn/question.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/report/json.h"
#include "cuwhy/session/output.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *name;
    Text bytes;
} HandoutFile;

/* Nothing is written until all of it is made. */
typedef struct {
    Call *call;
    const Course *course;
    Text text;
    HandoutFile *files;
    size_t count;
    Exercise exercise; /* of the lesson that is being copied */
} Handout;

static Text *add_file(Handout *handout, const char *name)
{
    APPEND(handout->files, handout->count, ((HandoutFile){.name = name}));
    return &handout->files[handout->count - 1].bytes;
}

/* The words of a case, with copies of the files that they name. */
static bool write_inputs(Handout *handout, const ExerciseCase *own, const char *stem)
{
    const char *words = own->written->words;
    for (const Name *name = own->names.items; name < own->names.items + own->names.count; name++) {
        if (!name->contents || !npy_is_name(name->contents))
            continue;
        const char *buffer =
            intern_format("%.*s", (int)(strlen(name->name) - strlen(LENGTH_MARK)), name->name);
        const char *copy = intern_format("%s-%s.npy", stem, buffer);
        const char *at = util_after(intern_format(" %s", words), intern_format(" %s=", buffer));
        if (!files_read(name->contents, NPY_LIMIT, add_file(handout, copy),
                        &handout->call->problem))
            return false;
        if (at)
            words = intern_format("%.*s%s%s", (int)(strlen(words) - strlen(at)), words, copy,
                                  at + strcspn(at, " \t\n"));
    }
    text_format(&handout->text, "case: %s\n", intern_one_line(words));
    return true;
}

static bool write_results(Handout *handout, const ExerciseCase *own, const char *stem)
{
    Job *job = own->file.job;
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        const Scalar *scalar = buffer->contents.element.scalars;
        const char *name = recording_name(own->file.evidence.recording, buffer->name);
        const char *file = intern_format("%s-%s-after.npy", stem, name);
        Problem unused;
        if (!buffer->saved || !(own->compared & BUFFER_BIT(i)))
            continue;
        const Npy array = own->arrays[i].data
                              ? own->arrays[i]
                              : (Npy){*scalar, buffer->contents.size / scalar->bytes,
                                      .data = job_bytes(job, buffer->saved)};
        if (!npy_fits(&array, file, &buffer->contents.element, name, &unused))
            return problem_set(&handout->call->problem, NOWHERE,
                               "a handout cannot hold the results of lesson %s, since the members "
                               "of %s are of different types",
                               handout->exercise.lesson->name, name);
        npy_write(add_file(handout, file), &array);
        text_format(&handout->text, "expect: %s=%s\n", name, file);
    }
    text_add(&handout->text, handout->exercise.lesson->goal_count ? "costs:" : "");
    for (CostId id = COST_NONE + 1; id < COST_COUNT && handout->exercise.lesson->goal_count; id++)
        text_format(&handout->text, " %.0f%s", own->costs[id], id + 1 == COST_COUNT ? "\n" : "");
    return true;
}

static void write_seal(Handout *handout, const Lesson *lesson, int index)
{
    Question question;
    question_make(&question, lesson, index, &handout->call->problem);
    text_format(&handout->text, "case: %s\nexpect: %s\n",
                lesson->case_count ? intern_one_line(lesson->cases[index].words) : "none=0",
                question.seal ? question.seal : question_seal(&question, question.value));
}

static bool write_case(Handout *handout, const Lesson *lesson, int index, int number)
{
    const char *stem = intern_format("%s-%d", lesson->name, number);
    if (lesson->kind == LESSON_CODE)
        return write_inputs(handout, &handout->exercise.cases[index], stem) &&
               write_results(handout, &handout->exercise.cases[index], stem);
    write_seal(handout, lesson, index);
    return true;
}

/* A comment may hold anything, and so it stays behind. */
static void copy_field(Handout *handout, const CourseField *field)
{
    const Course *course = handout->course;
    const char *end =
        course->text.data +
        (field + 1 < course->fields + course->field_count ? field[1].start : course->text.length);
    for (const char *at = course->text.data + field->start; at < end;) {
        const size_t length = strcspn(at, "\r\n");
        if (*at != '#')
            text_format(&handout->text, "%.*s\n", (int)length, at);
        at += length + util_starts(at + length, "\r\n") + (at[length] != '\0');
    }
}

/* Returns the field after the lesson, or NULL. */
static const CourseField *write_lesson(Handout *handout, const Lesson *lesson,
                                       const CourseField *field)
{
    const CourseField *end = handout->course->fields + handout->course->field_count;
    int cases = 0;
    int shown = 0;
    bool is_hidden = false;
    text_format(&handout->text, "\nlesson: %s\n", lesson->name);
    while (++field < end && strcasecmp(field->key, "lesson") != 0) {
        const bool is_case = fillers_list_has(" case hidden ", field->key);
        is_hidden = is_case ? lesson->cases[cases++].is_hidden
                            : is_hidden && strcasecmp(field->key, "goal") != 0;
        if (is_case && !is_hidden && !write_case(handout, lesson, cases - 1, ++shown))
            return NULL;
        if (fillers_list_has(
                " format course title story start lock goal hint ask code variant launch ",
                field->key) ||
            (strcasecmp(field->key, "points") == 0 && !is_hidden))
            copy_field(handout, field);
    }
    if (lesson->kind == LESSON_QUESTION && !cases)
        write_seal(handout, lesson, 0);
    if (lesson->kind == LESSON_CODE)
        text_format(add_file(handout, intern_format("%s.cu", lesson->name)), "%s\n",
                    lesson->code.data);
    if (lesson->kind == LESSON_CODE && !shown)
        problem_set(&handout->call->problem, NOWHERE,
                    "every case of lesson %s is hidden, so students could not test their work",
                    lesson->name);
    return lesson->kind == LESSON_CODE && !shown ? NULL : field;
}

static bool make(Handout *handout)
{
    const Course *course = handout->course;
    const CourseField *field = course->fields;
    text_format(&handout->text, "format: %d\ncourse: %s\n", COURSE_FORMAT,
                intern_one_line(course->name));
    while (strcasecmp(field->key, "lesson") != 0)
        field++;
    for (const Lesson *lesson = course->lessons; field && lesson < course->lessons + course->count;
         lesson++) {
        handout->exercise = (Exercise){.lesson = lesson};
        field = lesson->kind != LESSON_CODE || lesson_answer_prepare(handout->call, course, lesson,
                                                                     &handout->exercise, true)
                    ? write_lesson(handout, lesson, field)
                    : NULL;
        exercise_free(&handout->exercise);
    }
    if (field)
        text_add(add_file(handout, "course.txt"), handout->text.data);
    return field != NULL;
}

/* Files of an earlier handout could tell of a case that is now hidden. */
static bool write_files(const Handout *handout, const char *folder)
{
    Problem *problem = &handout->call->problem;
    Text path = {0};
    files_expand(&path, folder);
    rmdir(text_string(&path));
    bool ok = mkdir(text_string(&path), 0777) == 0 ||
              problem_set(problem, NOWHERE, "cannot make the folder %s: %s", folder,
                          errno == EEXIST ? "it exists, and a handout needs a new or an empty one"
                                          : strerror(errno));
    for (size_t i = 0; ok && i < handout->count; i++)
        ok = files_write(intern_format("%s/%s", folder, handout->files[i].name), "",
                         &handout->files[i].bytes, problem);
    text_free(&path);
    return ok;
}

Status handout_write(Call *call, const char *folder)
{
    Session *session = call->session;
    Handout handout = {call, .course = session->state.course};
    const bool is_written = make(&handout) && write_files(&handout, folder);
    if (is_written)
        SHOW(session,
             doc_put(&session->doc, STYLE_PLAIN,
                     "Wrote %s into %s, with no answers and no hidden cases.\nIn that folder, "
                     "students type cuwhy learn course.txt, or cuwhy grade course.txt FILE.cu\n",
                     number_of(handout.count, "file").s, folder),
             json_pack("{ss so so}", "command", "learn", "handout", report_json_text(folder),
                       "files", report_json_count(handout.count)));
    for (size_t i = 0; i < handout.count; i++)
        text_free(&handout.files[i].bytes);
    free(handout.files);
    text_free(&handout.text);
    return is_written ? STATUS_FINE : STATUS_NOT_UNDERSTOOD;
}
