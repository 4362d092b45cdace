/*
 * Checks a launch against a lesson's locks and goals. Goals are checked by the rules and not
 * against a model answer, so every right answer passes.
 */
#include "cuwhy/learn/lesson.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/parse/formulas.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define OPERATORS "+-*/%?:<>&|^,"

SettingSet lesson_locks(const Lesson *lesson)
{
    return lesson ? lesson->locked : 0;
}

static bool refuse(const char *key, Problem *problem)
{
    problem_set(problem, NOWHERE, "that would change %s, which this lesson locks", key);
    problem_hint(problem, "learn hint gives a hint, and learn stop leaves the lesson");
    return false;
}

bool lesson_allows(const Lesson *lesson, const Launch *launch, Problem *problem)
{
    const SettingId changed =
        lesson ? launch_difference(&lesson->start, launch, lesson->locked) : SETTING_COUNT;
    return changed == SETTING_COUNT || refuse(setting_table[changed].key, problem);
}

bool lesson_allows_gpu(const Lesson *lesson, const Gpu *gpu, Problem *problem)
{
    return !lesson || !lesson->gpu_locked || (gpu && strcmp(gpu->id, lesson->gpu.id) == 0) ||
           refuse("gpu", problem);
}

static const Goal *first_unmet_goal(const Lesson *lesson, const Verdict *verdict)
{
    for (const Goal *goal = lesson->goals; goal < lesson->goals + lesson->goal_count; goal++)
        if (!goal_is_met(goal, goal->measure->of(verdict)))
            return goal;
    return NULL;
}

bool lesson_take_variant(const Lesson *lesson, const Gpu *gpu, Launch *launch)
{
    Launch other = *launch;
    Verdict verdict;
    if (!lesson || !lesson->variant.named)
        return false;
    verdict_judge_quietly(&verdict, gpu, launch);
    if (verdict_is_sound(&verdict))
        return false;
    launch_take(&other, &lesson->variant.settings, lesson->variant.named);
    verdict_judge_quietly(&verdict, gpu, &other);
    if (verdict_is_sound(&verdict))
        *launch = other;
    return verdict_is_sound(&verdict);
}

const char *lesson_miss(const Lesson *lesson, const Gpu *gpu, const Launch *launch)
{
    Launch meant = *launch;
    Verdict verdict;
    lesson_take_variant(lesson, gpu, &meant);
    verdict_judge(&verdict, gpu, &meant);
    if (!verdict_is_sound(&verdict))
        return intern(verdict.findings[0].message);
    const Goal *unmet = first_unmet_goal(lesson, &verdict);
    return unmet ? goal_miss(unmet, unmet->measure->of(&verdict)) : NULL;
}

void lesson_write_answer(Text *text, const Lesson *lesson, const Gpu *gpu, const Launch *launch)
{
    SettingSet changed = 0;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (launch_difference(&lesson->start, launch, SETTING_BIT(id)) == SETTING_COUNT)
            continue;
        if (launch_has(launch, id))
            changed |= SETTING_BIT(id);
        else
            text_format(text, "%s=none ", setting_table[id].key);
    }
    if (strcmp(gpu->id, lesson->gpu.id) != 0)
        text_format(text, "gpu=%s ", gpu->id);
    launch_write(text, launch, changed, NO_PART);
}

/* Blanks within brackets or beside an operator do not end it. */
static size_t word_length(const char *word)
{
    size_t length = 0;
    for (int depth = 0; word[length]; length++) {
        const size_t blanks = strspn(word + length, " \t\n");
        if (blanks && depth <= 0 && !strspn(word + length + blanks, OPERATORS) &&
            !(length && strchr(OPERATORS, word[length - 1])))
            break;
        depth += (word[length] == '(' || word[length] == '[') -
                 (word[length] == ')' || word[length] == ']');
        length += blanks ? blanks - 1 : 0;
    }
    return length;
}

int lesson_part_count(const Lesson *lesson)
{
    return lesson->kind == LESSON_CODE ? lesson->case_count + lesson->goal_count : 1;
}

double lesson_part_points(const Lesson *lesson, int part)
{
    return lesson->kind != LESSON_CODE ? lesson->points
           : part < lesson->case_count ? lesson->cases[part].points
                                       : lesson->goals[part - lesson->case_count].points;
}

bool lesson_part_is_hidden(const Lesson *lesson, int part)
{
    bool has_hidden = false;
    for (int i = 0; i < lesson->case_count; i++)
        has_hidden |= lesson->cases[i].is_hidden;
    return part < lesson->case_count ? lesson->cases[part].is_hidden : has_hidden;
}

/* A case is told by its numbers, and not by its buffers. */
const char *lesson_part_name(const Lesson *lesson, int part)
{
    if (lesson->kind != LESSON_CODE)
        return "the answer";
    if (part >= lesson->case_count)
        return intern_format("the goal of %s",
                             goal_text(&lesson->goals[part - lesson->case_count]));
    const char *numbers = "";
    for (const char *at = lesson->cases[part].words; *(at += strspn(at, " \t\n"));
         at += word_length(at)) {
        const char *word = intern_format("%.*s", (int)word_length(at), at);
        numbers = strchr(word, '[') || strcasestr(word, ".npy")
                      ? numbers
                      : intern_format("%s %s", numbers, word);
    }
    return intern_format("%scase %d%s%s", lesson->cases[part].is_hidden ? "hidden " : "", part + 1,
                         *numbers ? " with" : "", numbers);
}

static bool set_buffer(Names *names, const char *name, Int128 length, const char *contents,
                       Problem *problem)
{
    const char *key = intern_format("%s" LENGTH_MARK, name);
    if (!formulas_set_name(names, key, length, "", 0, problem))
        return false;
    names->items[names_find(names, key, strlen(key)) - names->items].contents = contents;
    return true;
}

static const char *rest_of(Scan *scan)
{
    const char *rest = intern_format("%.*s", (int)(scan->end - scan->at), scan->text + scan->at);
    scan->at = scan->end;
    return rest;
}

static bool read_case_word(Scan *scan, Names *names, Launch *launch)
{
    const char *start = scan->text + scan->at;
    const size_t length = strcspn(start, "=[ ");
    const SettingId id = start[length] == '=' ? setting_find(start, length) : SETTING_COUNT;
    const bool is_length = start[length] == '[';
    Int128 values[3] = {1, 1, 1};
    if (length == 0 || line_name_length(start) == 0 || (!is_length && start[length] != '='))
        return scan_expected(scan, "NAME=VALUE or NAME[LENGTH]");
    scan->at += length + 1;
    const char *name = intern_format("%.*s", (int)length, start);
    if (!is_length && scan->end > scan->at + 4 &&
        strncasecmp(scan->text + scan->end - 4, ".npy", 4) == 0)
        return set_buffer(names, name, 0, rest_of(scan), scan->problem);
    char *end;
    const double real = strtod(scan->text + scan->at, &end);
    if (id == SETTING_COUNT && !is_length && end + (*end == 'f') == scan->text + scan->end &&
        real != floor(real))
        return formulas_set_real(names, name, real, scan->problem);
    for (int axis = 0; axis < (id <= SET_BLOCK ? 3 : 1) && (axis == 0 || scan_take(scan, ","));
         axis++)
        if (!expr_read(scan, &values[axis]))
            return false;
    if (is_length && !scan_take(scan, "]"))
        return scan_expected(scan, "\"]\"");
    const char *contents = is_length && scan_take(scan, "=") ? rest_of(scan) : NULL;
    if (contents && (!*contents || strcasestr(contents, ".npy")))
        return problem_set(
            scan->problem, NOWHERE,
            "the contents of %s are a number or a formula; a file is given as %s=FILE.npy", name,
            name);
    if (scan_peek(scan))
        return scan_expected(scan, "a blank");
    if (is_length)
        return set_buffer(names, name, values[0], contents, scan->problem);
    if (id <= SET_BLOCK)
        launch_set_axes(launch, id, values);
    else if (id == SET_SMEM)
        launch_set(launch, id, values[0]);
    return id <= SET_SMEM || formulas_set_name(names, name, values[0], "", 0, scan->problem);
}

bool lesson_read_case(const char *text, Names *names, Launch *launch, Problem *problem)
{
    *names = (Names){0};
    *launch = launch_default();
    for (size_t at = 0; text[at += strspn(text + at, " \t\n")]; at += word_length(text + at)) {
        Scan scan = {text, at, at + word_length(text + at), problem, .names = names};
        if (!read_case_word(&scan, names, launch))
            return false;
    }
    return true;
}

void lesson_free(Lesson *lesson)
{
    text_free(&lesson->title);
    text_free(&lesson->story);
    text_free(&lesson->moral);
    text_free(&lesson->answer);
    text_free(&lesson->ask);
    text_free(&lesson->working);
    text_free(&lesson->code);
    text_free(&lesson->reference);
    for (int i = 0; i < HINT_LIMIT; i++)
        text_free(&lesson->hints[i]);
}
