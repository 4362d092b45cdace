/*
 * grade: marks a file of answers for each student. Each file gets a child process, so that files
 * are marked side by side and none can spoil another's row.
 */
#include "cuwhy/commands/table.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/answer_file.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/files/files.h"
#include "cuwhy/report/grades.h"
#include "cuwhy/session/output.h"
#include "cuwhy/simulation/exercise_run.h"

#include <dirent.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum { MOST_FILES = 5000, MOST_CHILDREN = 16 };

typedef struct {
    Call *call;
    Course course;
    Grades grades;
    const char *csv;
    LessonKernel kernels[COURSE_LESSON_LIMIT];
} Grading;

static int may_hold_answers(const struct dirent *entry)
{
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && !(dot && strcasecmp(dot, ".csv") == 0);
}

static void add_path(StringList *files, const char *word)
{
    Text path = {0};
    struct dirent **entries;
    files_expand(&path, word);
    const int count = scandir(text_string(&path), &entries, may_hold_answers, versionsort);
    if (count < 0)
        string_list_add(files, "%s", text_string(&path));
    for (int i = 0; i < count; i++) {
        string_list_add(files, "%s%s%s", path.data, path.data[path.length - 1] == '/' ? "" : "/",
                        entries[i]->d_name);
        free(entries[i]);
    }
    if (count >= 0)
        free((void *)entries);
    text_free(&path);
}

static bool read_words(Grading *grading)
{
    Call *call = grading->call;
    StringList words = {0};
    const char *course = NULL;
    for (int i = 0; i < call->count;) {
        Text word = {0};
        i = call_take_word(call, i, &word);
        string_list_add(&words, "%s", text_string(&word));
        text_free(&word);
    }
    for (char *const *word = call->program; word && *word; word++)
        string_list_add(&words, "%s", *word);
    for (size_t i = 0; i < words.count; i++) {
        if (strncasecmp(words.items[i], "csv=", strlen("csv=")) == 0)
            grading->csv = intern(words.items[i] + strlen("csv="));
        else if (!course)
            course = intern(words.items[i]);
        else
            add_path(&grading->grades.files, words.items[i]);
    }
    string_list_free(&words);
    if (grading->grades.files.count == 0) {
        problem_set(&call->problem, NOWHERE,
                    "expected a course, and then at least one file of answers");
        problem_hint(&call->problem, "for example, grade basics answers/ csv=marks.csv");
        return false;
    }
    if (grading->grades.files.count > MOST_FILES)
        return problem_set(&call->problem, NOWHERE, "grade takes %d files at a time", MOST_FILES);
    return learn_read_course(&grading->course, course, &call->problem) &&
           (!grading->csv || files_may_replace(grading->csv, GRADES_CSV_TITLE, &call->problem));
}

/* A lesson whose own answer is wrong stops everything, but a missing compiler only its lessons. */
static bool prepare_kernels(Grading *grading)
{
    Session *session = grading->call->session;
    Problem *problem = &grading->call->problem;
    const bool has_compiler = toolkit_is_installed();
    for (int i = 0; i < grading->course.count; i++) {
        const Lesson *lesson = &grading->course.lessons[i];
        ExerciseRun run = {lesson, &grading->kernels[i].compiled,
                           .waiter = {session->frontend.wait, "compiling"}};
        grading->kernels[i].obstacle = has_compiler ? NULL : EXERCISE_NEEDS_NVCC;
        const bool ok =
            lesson->kind != LESSON_CODE || !has_compiler || exercise_prepare(&run, problem);
        session->interrupted |= run.was_interrupted;
        exercise_free(&run);
        if (!ok)
            return false;
    }
    return true;
}

/* One file that is being marked. */
typedef struct {
    Grading *grading;
    size_t index;
    Child child;
} Marking;

static void grade_file(void *context)
{
    const Marking *marking = context;
    Grading *grading = marking->grading;
    const char *name = grading->grades.files.items[marking->index];
    GradeRow *row = &grading->grades.rows[marking->index];
    struct stat about;
    Text text = {0};
    Problem problem;
    if (stat(name, &about) == 0 && !S_ISREG(about.st_mode))
        util_copy(row->problem, GRADE_TEXT, "it is not a plain file");
    else if (!files_read(name, ANSWER_FILE_BYTE_LIMIT, &text, &problem))
        util_copy(row->problem, GRADE_TEXT, problem.message);
    else if (strlen(text_string(&text)) < text.length)
        util_copy(row->problem, GRADE_TEXT,
                  "it is binary, UTF-16 or damaged; it has to be plain text in UTF-8");
    else
        answer_file_grade(text_string(&text), &grading->course, grading->kernels, row);
    text_free(&text);
}

static bool start_marking(Marking *marking, Grading *grading, size_t index)
{
    const ChildPlan plan = {
        .function = grade_file, .context = marking, .streams = CHILD_NO_STREAMS};
    *marking = (Marking){.grading = grading, .index = index};
    if (child_start(&marking->child, &plan) != 0)
        util_copy(grading->grades.rows[index].problem, GRADE_TEXT,
                  "no process could be started for it");
    return marking->child.pid != 0;
}

static void grade_all(Grading *grading)
{
    enum { MOMENT_MS = 10 };
    Session *session = grading->call->session;
    const size_t count = grading->grades.files.count;
    Marking markings[MOST_CHILDREN] = {0};
    cpu_set_t cores;
    const int most = sched_getaffinity(0, sizeof cores, &cores) == 0
                         ? (int)number_min(CPU_COUNT(&cores), MOST_CHILDREN)
                         : 1;
    for (size_t started = 0, done = 0;
         done < started || (started < count && !session->interrupted);) {
        for (Marking *marking = markings; marking < markings + most; marking++) {
            Child *child = &marking->child;
            if (child->pid && (session->interrupted || child_wait(child, NULL, 0) == CHILD_ENDED)) {
                if (child_stop(child) != 0)
                    util_copy(grading->grades.rows[marking->index].problem, GRADE_TEXT,
                              "its marking ended in a crash");
                done++;
            }
            if (!child->pid && started < count && !session->interrupted)
                done += !start_marking(marking, grading, started++);
        }
        session->interrupted |= !session->frontend.wait(
            -1, MOMENT_MS, intern_format("graded %zu of %zu files", done, count));
    }
}

static Status show(Grading *grading)
{
    Session *session = grading->call->session;
    const Grades *grades = &grading->grades;
    Status status = STATUS_FINE;
    Text csv = {0};
    for (size_t i = 0; i < grades->files.count; i++)
        status = grade_row_passes(&grades->rows[i], grades->course) < grades->course->count
                     ? STATUS_FOUND
                     : status;
    session->request = REQUEST_FULL_HEIGHT;
    SHOW(session, grades_write(&session->doc, grades), grades_json(grades));
    if (grading->csv) {
        grades_write_csv(&csv, grades);
        status = files_write(grading->csv, GRADES_CSV_TITLE, &csv, &grading->call->problem)
                     ? status
                     : STATUS_NOT_UNDERSTOOD;
    }
    text_free(&csv);
    return status;
}

static Status grade(Grading *grading)
{
    Problem *problem = &grading->call->problem;
    const size_t bytes = grading->grades.files.count * sizeof(GradeRow);
    void *rows = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (rows == MAP_FAILED) {
        problem_set(problem, NOWHERE, "there is no memory for so many files");
        return STATUS_NOT_UNDERSTOOD;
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
        read_words(grading) && prepare_kernels(grading) ? grade(grading) : STATUS_NOT_UNDERSTOOD;
    for (int i = 0; i < grading->course.count; i++)
        compiled_kernel_free(&grading->kernels[i].compiled);
    string_list_free(&grading->grades.files);
    course_free(&grading->course);
    free(grading);
    return status;
}
