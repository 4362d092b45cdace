/* Reads the files of one student, finds the answers in them, and marks the code. A mark is kept in
 * the cache, under all that it depends on. */
#include "cuwhy/commands/answer_file.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/lookalike.h"
#include "cuwhy/files/files.h"
#include "cuwhy/learn/answers.h"
#include "cuwhy/learn/exercise.h"
#include "cuwhy/process/cache_folder.h"
#include "cuwhy/read/language.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Returns why it cannot be read, or NULL. */
static const char *read_file(const SubmittedFile *file, Text *plain)
{
    struct stat about;
    Text text = {0};
    Problem problem;
    const char *obstacle =
        file->is_link ? "it is a link, and a link in a folder is not followed"
        : stat(file->path, &about) == 0 && !S_ISREG(about.st_mode) ? "it is not a plain file"
        : !files_read(file->path, ANSWER_FILE_BYTE_LIMIT, &text, &problem) ? intern(problem.message)
        : util_starts(text_string(&text), "PK\3\4")
            ? "it is a zip archive; unpack it into a folder of its own"
        : strlen(text_string(&text)) < text.length
            ? "it is binary, UTF-16 or damaged; it has to be plain text in UTF-8"
            : NULL;
    lookalike_copy(plain, obstacle ? "" : text_string(&text));
    text_free(&text);
    return obstacle;
}

static void take_source(Marking *marking, const SourceText *files, size_t count, size_t index)
{
    Text joined = {0};
    exercise_join_headers(&joined, files, count, index);
    for (int i = 0; i < marking->course->count && exercise_is_whole(text_string(&joined)); i++)
        if (marking->course->lessons[i].kind == LESSON_CODE &&
            (exercise_is_answered_in(&marking->exercises[i], joined.data) ||
             (marking->course->count == 1 && count == 1)))
            answer_file_keep_code(marking, i, joined.data);
    text_free(&joined);
}

static const char *explain_no_answer(const Marking *marking, const SourceText *files, size_t count)
{
    Text kernels = {0};
    bool has_source = false;
    for (size_t i = 0; i < count; i++) {
        const char *other = util_after(files[i].text, ANSWERS_COURSE " ");
        if (other)
            return intern_format("it answers another course, %.*s", (int)strcspn(other, "\r\n"),
                                 other);
        has_source |= language_is_source_name(files[i].name);
    }
    for (int i = 0; i < marking->course->count && has_source; i++)
        if (marking->course->lessons[i].kind == LESSON_CODE)
            text_format(&kernels, "%s%s", kernels.length ? ", " : "",
                        exercise_kernel_name(&marking->exercises[i]));
    const char *reason =
        marking->row->problem[0] ? intern(marking->row->problem)
        : kernels.length
            ? intern_format("it has no kernel with a name that the course asks for: %s",
                            kernels.data)
        : count == 0 || (count == 1 && !*files->text)
            ? "it is empty"
            : "it has no answer to this course; each follows a line such as learn 1";
    text_free(&kernels);
    return reason;
}

/* Among several files, a report or a program is passed over. */
static void take_files(Marking *marking, const Submission *submission)
{
    GradeRow *row = marking->row;
    const size_t count = submission->count;
    SourceText *files = util_zeroed(count + 1, sizeof *files);
    for (size_t i = 0; i < count; i++) {
        const SubmittedFile *file = &submission->files[i];
        Text text = {0};
        const char *obstacle = read_file(file, &text);
        files[i] = (SourceText){file->name, intern(text_string(&text))};
        if (obstacle &&
            (count == 1 || language_is_source_name(file->name) || strstr(obstacle, "zip")))
            util_format(row->problem, GRADE_TEXT, "%s%s%s", count > 1 ? file->name : "",
                        count > 1 ? ": " : "", obstacle);
        text_free(&text);
    }
    for (size_t i = 0; i < count; i++) {
        const bool is_named_so = language_is_source_name(files[i].name);
        const bool has_lines = answer_file_is(files[i].text);
        const bool is_source =
            !has_lines && (count > 1 ? is_named_so
                                     : exercise_is_whole(files[i].text) &&
                                           (is_named_so || marking->course->count > 1));
        if (is_source)
            take_source(marking, files, count, i);
        else if (has_lines || count == 1)
            answer_file_take(marking, files[i].text);
    }
    if (!grade_row_has_answer(row, marking->course))
        util_copy(row->problem, GRADE_TEXT, explain_no_answer(marking, files, count));
    free(files);
}

/* Of a whole file, the kernel is what a reader wants to see. */
static const char *shown_part(const Exercise *exercise, const char *code)
{
    const char *name = exercise_kernel_name(exercise);
    for (const char *at = code;
         strlen(code) >= GRADE_TEXT && (at = strstr(at, "__global__")) != NULL; at++)
        if (memmem(at, strcspn(at, "{;"), name, strlen(name)))
            return at;
    return code;
}

static void judge(Exercise *exercise, const char *code, LastBuild *last, LessonGrade *grade)
{
    ExerciseRun run = {exercise, .last_build = last};
    Problem problem = {0};
    exercise->waiter = (Waiter){workspace_wait_quietly, ""};
    if (exercise->obstacle || !exercise_run(&run, code, &problem)) {
        grade_give(grade, GRADE_UNJUDGED, code,
                   exercise->obstacle ? exercise->obstacle : problem.message);
    } else {
        grade_give(grade,
                   run.is_undecided ? GRADE_UNJUDGED
                   : run.miss       ? GRADE_MISSED
                                    : GRADE_PASSED,
                   shown_part(exercise, code),
                   run.failed_case ? intern_format("%s (with %s)", run.miss, run.failed_case)
                                   : run.miss);
        grade->has_parts = true;
        for (int part = 0; part < lesson_part_count(exercise->lesson); part++)
            util_copy(grade->misses[part], REASON_TEXT, run.misses[part] ? run.misses[part] : "");
    }
    exercise_run_free(&run);
}

/* `grade` starts as zeros. */
static void judge_once(Marking *marking, int index, const char *code, LessonGrade *grade)
{
    Exercise *exercise = &marking->exercises[index];
    const Text *course = &marking->course->text;
    const size_t bytes =
        offsetof(LessonGrade, misses) + (size_t)lesson_part_count(exercise->lesson) * REASON_TEXT;
    struct stat self;
    Text key = {0};
    Text value = {0};
    const int folder =
        !exercise->obstacle && stat("/proc/self/exe", &self) == 0 ? cache_folder_open() : -1;
    if (folder >= 0)
        text_format(&key, "mark %lld %lld.%ld %d %llx %llx\n%s", (long long)self.st_size,
                    (long long)self.st_mtim.tv_sec, self.st_mtim.tv_nsec, index,
                    (unsigned long long)exercise->hash,
                    (unsigned long long)cache_hash(0, course->data, course->length), code);
    if (folder >= 0 && cache_folder_get(folder, &key, &value) && value.length == bytes) {
        memcpy(grade, value.data, bytes);
    } else {
        judge(exercise, code, &marking->last_build, grade);
        if (folder >= 0 && grade->has_parts)
            cache_folder_put(folder, &key, &(Text){(char *)grade, bytes, 0});
    }
    if (folder >= 0)
        close(folder);
    text_free(&key);
    text_free(&value);
}

/* The try with the most points counts, and of equal ones the latest. */
static void judge_tries(Marking *marking, int index)
{
    const Lesson *lesson = &marking->course->lessons[index];
    const char *const *tries = marking->code[index];
    LessonGrade *best = &marking->row->grades[index];
    for (int i = 0; i < MOST_CODE_ANSWERS && tries[i] && best->result != GRADE_PASSED; i++) {
        LessonGrade grade = {.result = GRADE_UNANSWERED};
        judge_once(marking, index, tries[i], &grade);
        grade.saw_answer = best->saw_answer;
        if (i == 0 || grade.result > best->result ||
            (grade.result == best->result &&
             grade_points(&grade, lesson) > grade_points(best, lesson)))
            *best = grade;
    }
}

void submission_mark(Marking *marking, const Submission *submission)
{
    if (submission->count > SUBMISSION_FILE_LIMIT)
        util_format(marking->row->problem, GRADE_TEXT, "it has more than %d files",
                    SUBMISSION_FILE_LIMIT);
    else
        take_files(marking, submission);
    /* No file can claim to be another student's. */
    if (*submission->student)
        util_copy(marking->row->student, GRADE_TEXT, submission->student);
    for (int i = 0; i < marking->course->count; i++)
        judge_tries(marking, i);
    last_build_free(&marking->last_build);
}
