/*
 * Checks and stores each field of a course's text.
 */
#include "cuwhy/learn/course_fields.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/nearest.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/learn/orders.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/parse/settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static Lesson *current(const CourseDraft *draft)
{
    return &draft->course->lessons[draft->course->count - 1];
}

bool fields_read_launch(CourseDraft *draft, const char *text, Launch *launch, Gpu *gpu)
{
    Line line;
    Edits edits = {0};
    if (!line_split(&line, text, draft->problem) ||
        !settings_read(&line, line.count > 0 && strcasecmp(line.words[0].text, "check") == 0,
                       line.count, launch, &edits, draft->problem))
        return false;
    if (launch_conflict(launch))
        return REFUSE(draft, "%s", launch_conflict(launch));
    return !edits.gpu[0] || profile_find(edits.gpu, gpu, &(ProfileMatches){0}) ||
           REFUSE(draft, "\"%s\" is not one built-in GPU; gpus lists them", edits.gpu);
}

static bool is_usable_name(const char *name)
{
    bool usable = isalpha((unsigned char)name[0]) && strlen(name) < sizeof((Lesson *)0)->name;
    for (const char *at = name; *at; at++)
        usable &= isalnum((unsigned char)*at) || *at == '-' || *at == '_';
    return usable && order_find(name) >= ORDER_EDIT;
}

static bool take_lesson(CourseDraft *draft, const char *name)
{
    Course *course = draft->course;
    const long line = draft->line;
    if (course->count > 0 && !draft->finish(draft))
        return false;
    draft->line = draft->lesson_line = line;
    draft->has_start = draft->has_loose_points = false;
    draft->after = AFTER_OTHER;
    if (!is_usable_name(name) || course_find(course, name))
        return REFUSE(draft,
                      "a lesson needs a name of its own: one word of up to %zu characters, and "
                      "none that learn uses",
                      sizeof((Lesson *)0)->name - 1);
    if (course->count == COURSE_LESSON_LIMIT)
        return REFUSE(draft, "a course may have %d lessons", COURSE_LESSON_LIMIT);
    course->lessons = util_resize(course->lessons, (size_t)++course->count * sizeof(Lesson));
    Lesson *lesson = current(draft);
    *lesson = (Lesson){.start = launch_default(),
                       .locked = SETTING_BIT(SET_SIZE) | SETTING_BIT(SET_GHOST),
                       .gpu_locked = true,
                       .points = 1};
    util_copy(lesson->name, sizeof lesson->name, name);
    text_add(&lesson->title, name);
    return profile_find(DEFAULT_PROFILE, &lesson->gpu, &(ProfileMatches){0});
}

static bool take_format(CourseDraft *draft, const char *value)
{
    return strcmp(value, number_text(COURSE_FORMAT).s) == 0 ||
           REFUSE(draft, "this cuwhy reads lessons of format %d", COURSE_FORMAT);
}

static bool take_course(CourseDraft *draft, const char *value)
{
    draft->course->name = intern(value);
    return true;
}

static bool take_title(CourseDraft *draft, const char *value)
{
    text_set(&current(draft)->title, value);
    return true;
}

static bool add_paragraphs(Text *text, const char *value)
{
    text_format(text, "%s%s", text->length ? "\n" : "", value);
    return true;
}

static bool take_story(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->story, value);
}

static bool take_moral(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->moral, value);
}

static bool take_answer(CourseDraft *draft, const char *value)
{
    draft->answer_line = draft->line;
    if (current(draft)->answer.length)
        return REFUSE(draft, "a lesson shows one answer; any other right one passes too");
    return add_paragraphs(&current(draft)->answer, value);
}

static bool take_hint(CourseDraft *draft, const char *value)
{
    Lesson *lesson = current(draft);
    return lesson->hint_count < HINT_LIMIT
               ? add_paragraphs(&lesson->hints[lesson->hint_count++], value)
               : REFUSE(draft, "a lesson may have %d hints", HINT_LIMIT);
}

static bool take_ask(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->ask, value);
}

static bool take_working(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->working, value);
}

static bool take_code(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->code, value);
}

static bool take_case(CourseDraft *draft, const char *value)
{
    Names names;
    Launch launch;
    Lesson *lesson = current(draft);
    if (lesson->case_count == CASE_LIMIT)
        return REFUSE(draft, "a lesson may have %d cases", CASE_LIMIT);
    lesson->cases[lesson->case_count++] = (LessonCase){intern(value), .points = 1};
    draft->after = AFTER_CASE;
    return lesson_read_case(value, &names, &launch, draft->problem);
}

/* NULL, with the problem set, if this field does not follow a case. */
static LessonCase *last_case(CourseDraft *draft, const char *key)
{
    if (draft->after != AFTER_CASE)
        REFUSE(draft, "%s must follow its case", key);
    return draft->after == AFTER_CASE ? &current(draft)->cases[current(draft)->case_count - 1]
                                      : NULL;
}

static bool take_hidden(CourseDraft *draft, const char *value)
{
    return take_case(draft, value) && (last_case(draft, "")->is_hidden = true);
}

static bool take_expect(CourseDraft *draft, const char *value)
{
    LessonCase *own = last_case(draft, "expect");
    return own && (own->expect = own->expect ? intern_format("%s %s", own->expect, value)
                                             : intern(value)) != NULL;
}

static bool take_costs(CourseDraft *draft, const char *value)
{
    LessonCase *own = last_case(draft, "costs");
    return own && (own->costs = intern(value)) != NULL;
}

static bool take_points(CourseDraft *draft, const char *value)
{
    enum { MOST_POINTS = 10000 };
    Lesson *lesson = current(draft);
    char *end;
    const double points = strtod(value, &end);
    if (*end || !(points >= 0 && points <= MOST_POINTS))
        return REFUSE(draft, "points are one number from 0 to %d, such as 2 or 0.5", MOST_POINTS);
    draft->course->has_points = true;
    /* Only at its end is it known whether a lesson has code. */
    lesson->points = points;
    if (draft->after == AFTER_CASE)
        lesson->cases[lesson->case_count - 1].points = points;
    if (draft->after == AFTER_GOAL)
        lesson->goals[lesson->goal_count - 1].points = points;
    draft->has_loose_points |= draft->after == AFTER_OTHER;
    return true;
}

static bool take_reference(CourseDraft *draft, const char *value)
{
    return add_paragraphs(&current(draft)->reference, value);
}

static bool take_launch(CourseDraft *draft, const char *value)
{
    current(draft)->chooses_launch = true;
    return strcasecmp(value, "student") == 0 ||
           REFUSE(draft, "launch takes only the word student; a fixed launch goes into each case");
}

/* The words after a semicolon, interned; or NULL. */
static const char *own_words(const char *value)
{
    const char *words = util_after(value, ";");
    return words && words[strspn(words, " ")] ? intern(words + strspn(words, " ")) : NULL;
}

static bool take_variant(CourseDraft *draft, const char *value)
{
    Variant *variant = &current(draft)->variant;
    Gpu unused;
    *variant = (Variant){launch_default(), .words = own_words(value)};
    if (!variant->words)
        return REFUSE(draft,
                      "a variant is settings, a semicolon, and a sentence on what they stand for");
    const bool ok = fields_read_launch(
        draft, intern_format("%.*s", (int)strcspn(value, ";"), value), &variant->settings, &unused);
    variant->named = variant->settings.given;
    return ok;
}

static bool take_start(CourseDraft *draft, const char *value)
{
    draft->has_start = true;
    return fields_read_launch(draft, value, &current(draft)->start, &current(draft)->gpu);
}

static bool take_lock(CourseDraft *draft, const char *value)
{
    Lesson *lesson = current(draft);
    lesson->locked = 0;
    lesson->gpu_locked = false;
    for (size_t length; *(value += strspn(value, " ,\t\n")); value += length) {
        length = strcspn(value, " ,\t\n");
        const SettingId id = setting_find(value, length);
        if (length == 3 && strncasecmp(value, "gpu", 3) == 0)
            lesson->gpu_locked = true;
        else if (id != SETTING_COUNT) /* ghosts would be another way to shrink the data */
            lesson->locked |= SETTING_BIT(id) | (id == SET_SIZE ? SETTING_BIT(SET_GHOST) : 0);
        else if (strcasecmp(value, "none") != 0)
            return REFUSE(draft, "there is no setting \"%.*s\"", (int)length, value);
    }
    return true;
}

static bool take_goal(CourseDraft *draft, const char *value)
{
    Lesson *lesson = current(draft);
    Scan scan = {
        .text = value, .end = strcspn(value, ";"), .problem = draft->problem, .grouped = true};
    Goal goal = {.words = own_words(value), .points = 1};
    draft->after = AFTER_GOAL;
    for (size_t i = 0; i < measure_count && !goal.measure; i++)
        goal.measure = scan_take(&scan, measure_table[i].name) ? &measure_table[i] : NULL;
    goal.at_least = scan_take(&scan, ">=") || scan_take(&scan, "≥");
    if (!goal.measure || !(goal.at_least || scan_take(&scan, "<=") || scan_take(&scan, "≤"))) {
        REFUSE(draft, "a goal is a measure, then >= or <=, then a number");
        problem_hint(draft->problem,
                     "for example, occupancy >= 50; cuwhy-lessons(5) lists the measures");
        return false;
    }
    scan.end -= value[scan.end - 1] == '%';
    if (!expr_read(&scan, &goal.bound) || (scan_peek(&scan) && !scan_expected(&scan, "one number")))
        return false;
    if (lesson->goal_count == GOAL_LIMIT)
        return REFUSE(draft, "a lesson may have %d goals", GOAL_LIMIT);
    lesson->goals[lesson->goal_count++] = goal;
    return true;
}

bool fields_take(CourseDraft *draft, const char *key, const char *value)
{
    static const struct {
        const char *key;
        bool (*take)(CourseDraft *draft, const char *value);
        bool in_lesson;
    } fields[] = {
        {"format", take_format, false},      {"course", take_course, false},
        {"lesson", take_lesson, false},      {"title", take_title, true},
        {"story", take_story, true},         {"start", take_start, true},
        {"lock", take_lock, true},           {"goal", take_goal, true},
        {"hint", take_hint, true},           {"answer", take_answer, true},
        {"moral", take_moral, true},         {"ask", take_ask, true},
        {"working", take_working, true},     {"code", take_code, true},
        {"case", take_case, true},           {"variant", take_variant, true},
        {"hidden", take_hidden, true},       {"expect", take_expect, true},
        {"costs", take_costs, true},         {"points", take_points, true},
        {"reference", take_reference, true}, {"launch", take_launch, true},
    };
    Nearest nearest = {.word = key};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        nearest_offer(&nearest, fields[i].key);
        if (strcasecmp(key, fields[i].key) != 0)
            continue;
        if (fields[i].in_lesson && draft->course->count == 0)
            return REFUSE(draft, "%s must follow \"lesson: NAME\"", key);
        if (!fillers_list_has(" expect costs points ", fields[i].key))
            draft->after = AFTER_OTHER;
        return *value ? fields[i].take(draft, value) : REFUSE(draft, "%s is empty", key);
    }
    REFUSE(draft, "there is no field \"%s\"", key);
    problem_suggest(draft->problem, nearest.name, "a line that continues a field is indented");
    return false;
}
