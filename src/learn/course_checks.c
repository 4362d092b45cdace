/* Tries a lesson as soon as it is read, so that its author hears of a mistake before a class does.
 */
#include "cuwhy/learn/course_fields.h"

#include "cuwhy/learn/exercise.h"
#include "cuwhy/learn/question.h"

static bool check_launch_lesson(CourseDraft *draft, const Lesson *lesson)
{
    Launch launch = lesson->start;
    Gpu gpu = lesson->gpu;
    if (!draft->has_start)
        return REFUSE(draft, "lesson %s has no start", lesson->name);
    if (lesson->case_count || lesson->working.length)
        return REFUSE(draft, "lesson %s has a case or a working, but neither ask nor code",
                      lesson->name);
    if (!lesson_miss(lesson, &gpu, &launch))
        return REFUSE(draft, "the start of lesson %s passes it already", lesson->name);
    if (!lesson->answer.length)
        return true;
    draft->line = draft->answer_line;
    if (!fields_read_launch(draft, lesson->answer.data, &launch, &gpu))
        return false;
    if (!lesson_allows(lesson, &launch, draft->problem) ||
        !lesson_allows_gpu(lesson, &gpu, draft->problem))
        return REFUSE(draft, "this answer changes a locked setting");
    return !lesson_miss(lesson, &gpu, &launch) ||
           REFUSE(draft, "this answer does not pass its lesson");
}

static bool check_question(CourseDraft *draft, const Lesson *lesson)
{
    Question question;
    Problem inner;
    if (!question_is_sealed(lesson) && (!lesson->answer.length || !lesson->working.length))
        return REFUSE(draft, "lesson %s has no %s", lesson->name,
                      lesson->answer.length ? "working" : "answer");
    for (int i = 0; i == 0 || i < lesson->case_count; i++)
        if (!question_make(&question, lesson, i, &inner))
            return REFUSE(draft, "in case %d of lesson %s, %s", i + 1, lesson->name, inner.message);
    return true;
}

/* The code lines of a field start with a blank, which only marks them. */
static void unmark_code(Text *text)
{
    Text plain = {0};
    for (const char *at = text_string(text); *at; at++)
        text_add_bytes(&plain, at, *at != ' ' || (at > text->data && at[-1] != '\n'));
    text_free(text);
    *text = plain;
}

static bool check_cases(CourseDraft *draft, const Lesson *lesson)
{
    if (!lesson->case_count)
        return REFUSE(draft, "lesson %s has no case", lesson->name);
    if (draft->has_loose_points)
        return REFUSE(draft,
                      "in lesson %s, points must follow the case or the goal that earns them",
                      lesson->name);
    for (const LessonCase *own = lesson->cases; own < lesson->cases + lesson->case_count; own++) {
        if (!lesson->answer.length && !lesson->reference.length && !own->expect)
            return REFUSE(
                draft,
                "lesson %s has no answer, no reference, and nothing to expect of the case %s",
                lesson->name, own->words);
        if (!lesson->answer.length && lesson->goal_count && !own->costs)
            return REFUSE(draft, "lesson %s has a goal, and so needs an answer to measure it by",
                          lesson->name);
        if (lesson->chooses_launch && (strstr(own->words, "grid=") || strstr(own->words, "block=")))
            return REFUSE(draft,
                          "the student chooses the launch of lesson %s, so its cases have no grid "
                          "and no block",
                          lesson->name);
    }
    return true;
}

static bool check_code_lesson(CourseDraft *draft, Lesson *lesson)
{
    Text source = {0};
    unmark_code(&lesson->code);
    unmark_code(&lesson->answer);
    const char *gap = strstr(text_string(&lesson->code), EXERCISE_GAP);
    unmark_code(&lesson->reference);
    if (!check_cases(draft, lesson))
        return false;
    if (!exercise_is_whole(text_string(&lesson->code)) ||
        (gap && strstr(gap + strspn(gap, "_"), EXERCISE_GAP)))
        return REFUSE(draft,
                      "the code of lesson %s needs a __global__ kernel, and may have one gap",
                      lesson->name);
    if (!lesson->answer.length)
        return true;
    draft->line = draft->answer_line;
    if (!gap && !exercise_is_whole(lesson->answer.data))
        return REFUSE(draft, "the code has no gap " EXERCISE_GAP
                             ", so the answer has to be the whole kernel");
    const bool ok = exercise_write_source(&source, lesson, lesson->answer.data, draft->problem);
    text_free(&source);
    return ok;
}

bool course_check_lesson(CourseDraft *draft)
{
    if (draft->course->count == 0) {
        draft->line += draft->line == 0;
        return REFUSE(draft, "there is no \"lesson: NAME\"");
    }
    Lesson *lesson = &draft->course->lessons[draft->course->count - 1];
    draft->line = draft->lesson_line;
    lesson->kind = lesson->code.length  ? LESSON_CODE
                   : lesson->ask.length ? LESSON_QUESTION
                                        : LESSON_LAUNCH;
    if (!lesson->story.length)
        return REFUSE(draft, "lesson %s has no story", lesson->name);
    if (!lesson->code.length && (lesson->reference.length || lesson->chooses_launch))
        return REFUSE(draft, "lesson %s has a reference or a launch, but no code", lesson->name);
    for (int i = 0; i < lesson->case_count && !lesson->code.length; i++)
        if (lesson->cases[i].is_hidden)
            return REFUSE(draft, "only a lesson with code can have a hidden case, and %s has none",
                          lesson->name);
    if (lesson->code.length && lesson->ask.length)
        return REFUSE(draft, "lesson %s has both ask and code", lesson->name);
    for (const Goal *goal = lesson->goals; goal < lesson->goals + lesson->goal_count; goal++)
        if (lesson->kind != (goal->measure->cost ? LESSON_CODE : LESSON_LAUNCH))
            return REFUSE(draft, "the goal %s is only for a lesson %s", goal->measure->name,
                          goal->measure->cost ? "with code" : "that repairs a launch");
    for (const Goal *goal = lesson->goals; goal < lesson->goals + lesson->goal_count; goal++)
        if (goal->measure->cost && !goal_is_met(goal, 100))
            return REFUSE(draft,
                          "the lesson's own kernel is 100%% of itself, so it misses the goal %s",
                          goal->measure->name);
    if (lesson->kind == LESSON_LAUNCH)
        return check_launch_lesson(draft, lesson);
    lesson->locked = 0;
    return lesson->kind == LESSON_CODE ? check_code_lesson(draft, lesson)
                                       : check_question(draft, lesson);
}
