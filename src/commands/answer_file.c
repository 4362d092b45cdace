/*
 * Goes through a file of answers as if its lines were typed, but runs none of them. A line can only
 * open a lesson, change a launch in memory, or be an answer.
 */
#include "cuwhy/commands/answer_file.h"

#include "cuwhy/base/intern.h"

#include "cuwhy/commands/dispatch.h"
#include "cuwhy/commands/follow.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/learn/answers.h"
#include "cuwhy/learn/builtin.h"
#include "cuwhy/learn/exercise.h"
#include "cuwhy/learn/orders.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/session/target.h"

#include <stdlib.h>
#include <strings.h>

typedef struct {
    const Course *course;
    Marking *marking;
    GradeRow *row;
    Session session; /* only its state is used */
    Call call;
    Launch before; /* the last line that changed the launch, for undo */
    int last;      /* the number of the last lesson that was open, or 0 */
    long line;
    int wrong[COURSE_LESSON_LIMIT];
} Replay;

static int index_of(const Replay *replay)
{
    return replay->last - 1;
}

static void mark(Replay *replay, const char *answer, const char *miss)
{
    grade_give(&replay->row->grades[index_of(replay)], miss ? GRADE_MISSED : GRADE_PASSED, answer,
               miss);
    replay->wrong[index_of(replay)] += miss != NULL;
}

static void note_shown(Replay *replay)
{
    LessonGrade *grade =
        replay->session.state.lesson ? &replay->row->grades[index_of(replay)] : NULL;
    if (grade && grade->result != GRADE_PASSED)
        grade->saw_answer = true;
}

static void open_lesson(Replay *replay, const Lesson *lesson)
{
    State *state = &replay->session.state;
    state->lesson = lesson;
    if (!lesson)
        return;
    replay->last = course_number(replay->course, lesson);
    replay->before = lesson->start;
    state_adopt_launch(state, &lesson->start, 0);
    state_set_target(state, &lesson->gpu, TARGET_CHOSEN);
}

static void open_next(Replay *replay)
{
    const int count = replay->course->count;
    int next = replay->last % count;
    for (int i = 0; i < count && replay->row->grades[next].result == GRADE_PASSED; i++)
        next = (next + 1) % count;
    open_lesson(replay, &replay->course->lessons[next]);
}

static void take_launch(Replay *replay, const char *line)
{
    State *state = &replay->session.state;
    Call *call = &replay->call;
    const State old = *state;
    Gpu gpu = state->target.gpu;
    call->problem.message[0] = '\0';
    bool ok = dispatch_understand(call, line, state);
    if (!ok && !call->problem.message[0])
        return; /* a declaration, which a later line may use */
    Status (*run)(Call *) = ok && call->command ? call->command->run : NULL;
    if (run == command_let && call->count)
        ok = let_read(call) && follow_formulas(state, &call->problem) &&
             lesson_allows(state->lesson, &state->launch, &call->problem);
    if (run == command_undo)
        state->launch = replay->before;
    if (run == command_fix || run == command_plan)
        note_shown(replay);
    if (ok && call->edits.gpu[0])
        ok = (target_peek(&replay->session, call->edits.gpu, &gpu) ||
              problem_set(&call->problem, NOWHERE, "%s is no built-in GPU", call->edits.gpu)) &&
             lesson_allows_gpu(state->lesson, &gpu, &call->problem);
    if (!ok) {
        *state = old;
        if (replay->row->grades[index_of(replay)].result == GRADE_UNANSWERED || strpbrk(line, "=<"))
            mark(replay, line, call->problem.message);
        return;
    }
    Text answer = {0};
    state_set_target(state, &gpu, TARGET_CHOSEN);
    lesson_write_answer(&answer, state->lesson, &gpu, &state->launch);
    if (answer.length)
        mark(replay, answer.data, lesson_miss(state->lesson, &gpu, &state->launch));
    replay->before = launch_difference(&old.launch, &state->launch, ALL_SETTINGS) == SETTING_COUNT
                         ? replay->before
                         : old.launch;
    text_free(&answer);
}

static void take_value(Replay *replay, const char *line)
{
    Question question;
    Problem unused;
    Int128 value;
    if (!question_read_answer(line, &value)) {
        grade_give(&replay->row->grades[index_of(replay)], GRADE_MISSED, line, QUESTION_EXPECTS);
        return;
    }
    question_make(&question, replay->session.state.lesson, replay->wrong[index_of(replay)],
                  &unused);
    if (question.was_shown)
        note_shown(replay);
    const char *miss = question_miss(&question, value);
    mark(replay, number_text(value).s,
         miss ? intern_format("%s I%s", question.ask, miss + 1) : NULL);
}

/* Code is judged at the end, and the latest answers first, since each takes a compiler. */
void answer_file_keep_code(Marking *marking, int lesson, const char *code)
{
    const char **kept = marking->code[lesson];
    memmove((void *)(kept + 1), (void *)kept, (MOST_CODE_ANSWERS - 1) * sizeof *kept);
    kept[0] = intern(code);
    grade_give(&marking->row->grades[lesson], GRADE_UNJUDGED, code, "the marking was cut short");
}

static void keep_code(Replay *replay, const char *code)
{
    answer_file_keep_code(replay->marking, index_of(replay), code);
}

/* Only the first such line is told. */
static void complain(Replay *replay, const char *what, const char *text)
{
    if (!replay->row->problem[0])
        util_format(replay->row->problem, GRADE_TEXT, "line %ld %s: %s", replay->line, what, text);
}

/* The words of `learn` from `first` on. A course's name or file is only a word here. */
static void take_order(Replay *replay, const Line *line, int first)
{
    const State *state = &replay->session.state;
    int end = first;
    while (end < line->count && !strchr(line->words[end].text, '='))
        end++;
    const char *word = end > first ? line->words[end - 1].text : "list";
    const OrderId order = order_find(word);
    const Lesson *lesson = course_find(replay->course, word);
    const bool is_course = builtin_course_find(word) != COURSE_BUILTIN_COUNT || strpbrk(word, "./");
    if (end > first + 1 && order_table[order_find(line->words[first].text)].takes_file)
        return;
    if (lesson) {
        open_lesson(replay, lesson);
    } else if (order == ORDER_ANSWER) {
        note_shown(replay);
    } else if (order == ORDER_NEXT || is_course) {
        replay->last = is_course ? 0 : replay->last;
        open_next(replay);
    } else if (order == ORDER_STOP || order == ORDER_RESET) {
        open_lesson(replay, NULL);
    } else if (order == ORDER_COUNT) {
        complain(replay, "names no lesson of this course", line->text);
        open_lesson(replay, NULL);
    }
    if (lesson && end < line->count && state->lesson->kind == LESSON_LAUNCH)
        take_launch(replay, intern(line->text + line->words[end].span.start));
}

static void take_line(Replay *replay, const char *text)
{
    const State *state = &replay->session.state;
    Line line;
    Problem unused;
    const bool is_split = line_split(&line, text, &unused);
    const int start = is_split && line.count > 1 && strcmp(line.words[0].text, "cuwhy") == 0;
    if (is_split && line.count == 0)
        return;
    if (is_split && strcasecmp(line.words[start].text, "learn") == 0)
        take_order(replay, &line, start + 1);
    else if (is_split && lesson_answer_bare_order(state, &line))
        take_order(replay, &line, 0);
    else if (state->lesson && state->lesson->kind == LESSON_LAUNCH)
        take_launch(replay, text);
    else if (state->lesson && lesson_answer_is(state, text))
        (state->lesson->kind == LESSON_CODE ? keep_code : take_value)(
            replay, intern_format("%.*s", (int)strcspn(text, "#"), text));
    else if (is_split && !command_find(line.words[start].text) && !strchr(text, '?'))
        complain(replay, state->lesson ? "is no answer" : "belongs to no lesson", text);
}

static const char *next_line(const char *at)
{
    at += strcspn(at, "\r\n");
    return at + (*at != '\0') + util_starts(at, "\r\n");
}

static bool ends_section(const char *line)
{
    return !*line || *line == '|' || util_starts(line + strspn(line, " \t"), "learn ") ||
           util_starts(line, "cuwhy> learn ") || util_starts(line, ANSWERS_COURSE);
}

/* The text from a kernel's __global__ to its bracket; or NULL if this line starts none. */
static const char *kernel_head(const char *line)
{
    const char *head = memmem(line, strcspn(line, "\r\n"), "__global__", strlen("__global__"));
    const char *start = line + strspn(line, " \t");
    return head && *start != '#' && !util_starts(start, "//") && head[strcspn(head, ";{")] != ';'
               ? intern_format("%.*s", (int)number_min(strcspn(head, "("), LINE_LIMIT), head)
               : NULL;
}

/* Whether a line may stand outside the functions of a source file. An answer to a gap does not. */
static bool is_declaration(const char *line)
{
    line += strspn(line, " \t");
    const char *word = line + (*line == '#');
    const char *first = intern_format("%.*s", (int)number_min(line_name_length(word), 16), word);
    return *line == '#'
               ? fillers_list_has(" define include if ifdef ifndef endif pragma ", first)
               : util_starts(line, "//") || util_starts(line, "/*") ||
                     (fillers_list_has(" const constexpr static inline template typedef using "
                                       "struct class enum namespace extern __device__ __host__ "
                                       "__constant__ __forceinline__ __inline__ __global__ ",
                                       first) &&
                      !memmem(line, strcspn(line, "{\r\n"), "Idx.", strlen("Idx.")));
}

/* Where the code that starts at this line ends: it has a kernel, with all that is declared around
 * it, up to another try at the same kernel. NULL if it starts none. */
static const char *end_of_code(const char *start)
{
    const char *head = NULL;
    const char *end = NULL;
    const char *at = start;
    if (!is_declaration(start) && !kernel_head(start))
        return NULL;
    for (int depth = 0; !ends_section(at); at = next_line(at)) {
        const size_t length = strcspn(at, "\r\n");
        if (end && kernel_head(at) == head)
            break;
        head = head ? head : kernel_head(at);
        for (size_t i = 0; i < length; i++)
            depth += (at[i] == '{') - (at[i] == '}');
        if (head && depth <= 0 && (memchr(at, '}', length) || (end && util_starts(at, "#endif"))))
            end = next_line(at);
    }
    return head && !end ? at : end;
}

static const char *end_of_bars(const char *at)
{
    while (*at == '|')
        at = next_line(at);
    return at;
}

static void take_code(Replay *replay, const char *at, const char *end)
{
    const bool is_marked = *at == '|';
    Text code = {0};
    for (; at < end; at = next_line(at)) {
        const char *start = at + (is_marked ? 1 + (at[1] == ' ') : 0);
        text_format(&code, "%s%.*s", code.length ? "\n" : "", (int)strcspn(start, "\r\n"), start);
    }
    if (replay->session.state.lesson && replay->session.state.lesson->kind == LESSON_CODE)
        keep_code(replay, text_string(&code));
    text_free(&code);
}

/* An export may hold several courses. One that has no name but its file's may have been saved under
 * another. */
static void take_lines(Replay *replay, const char *text)
{
    const char *own = intern_format(ANSWERS_COURSE " %s", replay->course->name);
    const bool has_own = !strchr(replay->course->name, '.') ||
                         strstr(text, intern_format("%s\n", own)) ||
                         strstr(text, intern_format("%s\r", own));
    const char *counted = text;
    const char *kernel_free_end = text;
    bool is_skipped = false;
    for (const char *at = text; *at;) {
        char *copy = util_duplicate(at, strcspn(at, "\r\n"));
        const char *line = copy + strspn(copy, " \t");
        line += util_starts(line, "cuwhy> ") ? strlen("cuwhy> ") : util_starts(line, "$ ") ? 2 : 0;
        for (; counted <= at && *counted; counted = next_line(counted))
            replay->line++;
        const char *remark = *line == '#' ? line + strspn(line, "# ") : "";
        if (strncasecmp(remark, "student:", strlen("student:")) == 0 ||
            strncasecmp(remark, "name:", strlen("name:")) == 0)
            util_copy(replay->row->student, GRADE_TEXT,
                      strchr(remark, ':') + 1 + strspn(strchr(remark, ':') + 1, " "));
        is_skipped =
            util_starts(line, ANSWERS_COURSE) ? has_own && strcmp(line, own) != 0 : is_skipped;
        const char *start = at + (line - copy);
        const char *end = is_skipped                ? NULL
                          : *at == '|'              ? end_of_bars(at)
                          : start < kernel_free_end ? NULL
                                                    : end_of_code(start);
        if (end)
            take_code(replay, start, end);
        else if (!is_skipped)
            take_line(replay, line);
        /* So that a long file is not searched again for each line. */
        while (!end && is_declaration(start) && *kernel_free_end &&
               (kernel_free_end <= start || !ends_section(kernel_free_end)))
            kernel_free_end = next_line(kernel_free_end);
        at = end ? end : next_line(at);
        free(copy);
    }
}

bool answer_file_is(const char *text)
{
    for (const char *at = text; *at; at = next_line(at))
        if ((ends_section(at) && (*at != '|' || at == text)) || util_starts(at, ANSWERS_STUDENT))
            return true;
    return false;
}

void answer_file_take(Marking *marking, const char *text)
{
    Replay *replay = util_zeroed(1, sizeof *replay);
    replay->marking = marking;
    replay->course = replay->session.state.course = marking->course;
    replay->row = marking->row;
    replay->call.session = &replay->session;
    replay->session.state.launch = launch_default();
    if (marking->course->count == 1)
        open_lesson(replay, marking->course->lessons);
    take_lines(replay, text);
    free(replay);
}
