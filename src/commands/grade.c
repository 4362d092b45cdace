/*
 * grade: marks what each student has handed in. Each student gets a child process, so that they are
 * marked side by side and none can spoil another's row.
 */
#include "cuwhy/commands/table.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/answer_file.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/files/files.h"
#include "cuwhy/report/grades.h"
#include "cuwhy/session/output.h"

#include <sched.h>
#include <stdlib.h>

#include <sys/mman.h>

enum { MOST_STUDENTS = 5000, MOST_CHILDREN = 16 };

typedef enum { FORMAT_CSV, FORMAT_JUNIT, FORMAT_GRADESCOPE, FORMAT_COUNT } FormatId;

static const struct {
    const char *key, *title;
    void (*write)(Text *file, const Grades *grades);
} formats[FORMAT_COUNT] = {
    {"csv=", GRADES_CSV_TITLE, grades_write_csv},
    {"junit=", GRADES_JUNIT_TITLE, grades_write_junit},
    {"gradescope=", GRADES_GRADESCOPE_TITLE, grades_write_gradescope},
};

typedef struct {
    Call *call;
    Course course;
    Submissions submissions;
    Grades grades;
    const char *outputs[FORMAT_COUNT];
    Exercise exercises[COURSE_LESSON_LIMIT];
} Grading;

/* Returns the course, or NULL. */
static const char *take_words(Grading *grading, const StringList *words)
{
    StringList paths = {0};
    const char *student = NULL;
    for (size_t i = 0; i < words->count; i++) {
        bool is_taken = call_take_value(words->items[i], "student=", &student);
        for (FormatId id = 0; id < FORMAT_COUNT; id++)
            is_taken |= call_take_value(words->items[i], formats[id].key, &grading->outputs[id]);
        if (!is_taken)
            string_list_add(&paths, "%s", words->items[i]);
    }
    for (size_t i = 1; i < paths.count; i++)
        submissions_add(&grading->submissions, paths.items[i],
                        !student && grading->outputs[FORMAT_GRADESCOPE] ? "" : student);
    const char *course = paths.count ? intern(paths.items[0]) : NULL;
    string_list_free(&paths);
    return course;
}

static bool read_words(Grading *grading)
{
    Call *call = grading->call;
    StringList words = {0};
    for (int i = 0; i < call->count;) {
        Text word = {0};
        i = call_take_word(call, i, &word);
        string_list_add(&words, "%s", text_string(&word));
        text_free(&word);
    }
    for (char *const *word = call->program; word && *word; word++)
        string_list_add(&words, "%s", *word);
    const char *course = take_words(grading, &words);
    string_list_free(&words);
    if (!course || grading->submissions.count == 0) {
        problem_set(&call->problem, NOWHERE,
                    "expected a course, and then at least one file of answers");
        problem_hint(&call->problem, "for example, grade basics answers/ csv=marks.csv");
        return false;
    }
    if (grading->submissions.count > MOST_STUDENTS)
        return problem_set(&call->problem, NOWHERE, "grade takes %d students at a time",
                           MOST_STUDENTS);
    for (FormatId id = 0; id < FORMAT_COUNT; id++)
        if (grading->outputs[id] &&
            !files_may_replace(grading->outputs[id], formats[id].title, &call->problem))
            return false;
    return learn_read_course(&grading->course, course, &call->problem);
}

/* A lesson whose own answer is wrong stops everything, but a missing compiler only its lessons. */
static bool prepare_exercises(Grading *grading)
{
    const bool has_compiler = toolkit_is_installed();
    for (int i = 0; i < grading->course.count; i++) {
        const Lesson *lesson = &grading->course.lessons[i];
        grading->exercises[i] = (Exercise){lesson, .obstacle = EXERCISE_NEEDS_NVCC};
        if (lesson->kind == LESSON_CODE && has_compiler &&
            !lesson_answer_prepare(grading->call, &grading->course, lesson, &grading->exercises[i],
                                   true))
            return false;
    }
    return true;
}

/* One student who is being marked. */
typedef struct {
    Grading *grading;
    size_t index;
    Child child;
} Marker;

static void mark_student(void *context)
{
    const Marker *marker = context;
    Grading *grading = marker->grading;
    Marking marking = {&grading->course, grading->exercises,
                       .row = &grading->grades.rows[marker->index]};
    submission_mark(&marking, &grading->submissions.items[marker->index]);
}

static bool start_marking(Marker *marker, Grading *grading, size_t index)
{
    const ChildPlan plan = {
        .function = mark_student, .context = marker, .streams = CHILD_NO_STREAMS};
    *marker = (Marker){.grading = grading, .index = index};
    if (child_start(&marker->child, &plan) != 0)
        util_copy(grading->grades.rows[index].problem, GRADE_TEXT,
                  "no process could be started for it");
    return marker->child.pid != 0;
}

static void grade_all(Grading *grading)
{
    enum { MOMENT_MS = 10 };
    Session *session = grading->call->session;
    const size_t count = grading->grades.count;
    Marker markers[MOST_CHILDREN] = {0};
    cpu_set_t cores;
    const int most = sched_getaffinity(0, sizeof cores, &cores) == 0
                         ? (int)number_min(CPU_COUNT(&cores), MOST_CHILDREN)
                         : 1;
    for (size_t started = 0, done = 0;
         done < started || (started < count && !session->interrupted);) {
        for (Marker *marker = markers; marker < markers + most; marker++) {
            Child *child = &marker->child;
            if (child->pid && (session->interrupted || child_wait(child, NULL, 0) == CHILD_ENDED)) {
                if (child_stop(child) != 0)
                    util_copy(grading->grades.rows[marker->index].problem, GRADE_TEXT,
                              "its marking ended in a crash");
                done++;
            }
            if (!child->pid && started < count && !session->interrupted)
                done += !start_marking(marker, grading, started++);
        }
        session->interrupted |= !session->frontend.wait(
            -1, MOMENT_MS, intern_format("graded %zu of %zu students", done, count));
    }
}

/* Gradescope would give a zero for what could not be judged, though the student cannot help it. */
static bool may_write(const Grading *grading, FormatId id)
{
    const LessonGrade *grades = grading->grades.rows->grades;
    for (int i = 0; i < grading->course.count && id == FORMAT_GRADESCOPE; i++)
        if (grades[i].result == GRADE_UNJUDGED && !grades[i].has_parts)
            return problem_set(&grading->call->problem, NOWHERE,
                               "%s is not written, since lesson %s could not be judged: %s",
                               grading->outputs[id], grading->course.lessons[i].name,
                               grades[i].reason);
    return true;
}

static Status show(Grading *grading)
{
    Session *session = grading->call->session;
    const Grades *grades = &grading->grades;
    Status status = STATUS_FINE;
    for (size_t i = 0; i < grades->count; i++)
        status = grade_row_passes(&grades->rows[i], grades->course) < grades->course->count
                     ? STATUS_FOUND
                     : status;
    session->request = REQUEST_FULL_HEIGHT;
    SHOW(session, grades_write(&session->doc, grades), grades_json(grades));
    for (FormatId id = 0; id < FORMAT_COUNT; id++) {
        Text file = {0};
        if (!grading->outputs[id])
            continue;
        formats[id].write(&file, grades);
        if (!may_write(grading, id) ||
            !files_write(grading->outputs[id], formats[id].title, &file, &grading->call->problem))
            status = STATUS_NOT_UNDERSTOOD;
        text_free(&file);
    }
    return status;
}

static Status grade(Grading *grading)
{
    Problem *problem = &grading->call->problem;
    const size_t count = grading->grades.count = grading->submissions.count;
    const size_t lessons = (size_t)grading->course.count;
    const size_t bytes = count * (sizeof(GradeRow) + lessons * sizeof(LessonGrade));
    GradeRow *rows = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (rows == MAP_FAILED) {
        problem_set(problem, NOWHERE, "there is no memory for so many students");
        return STATUS_NOT_UNDERSTOOD;
    }
    for (size_t i = 0; i < count; i++) {
        rows[i].file = grading->submissions.items[i].path;
        rows[i].id = grading->submissions.items[i].id;
        rows[i].grades = (LessonGrade *)(rows + count) + i * lessons;
    }
    grading->grades.rows = rows;
    grade_all(grading);
    if (grading->call->session->interrupted)
        problem_set(problem, NOWHERE, "the grading was stopped");
    const Status status = problem->message[0] ? STATUS_NOT_UNDERSTOOD : show(grading);
    munmap(rows, bytes);
    return status;
}

Status command_grade(Call *call)
{
    Grading *grading = util_zeroed(1, sizeof *grading);
    grading->call = call;
    grading->grades.course = &grading->course;
    const Status status =
        read_words(grading) && prepare_exercises(grading) ? grade(grading) : STATUS_NOT_UNDERSTOOD;
    for (int i = 0; i < grading->course.count; i++)
        exercise_free(&grading->exercises[i]);
    submissions_free(&grading->submissions);
    course_free(&grading->course);
    free(grading);
    return status;
}
