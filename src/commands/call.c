/*
 * Works out the command, the words and the settings of a line. This has no effect outside its
 * arguments, so the live panel can try it on every keystroke.
 */
#include "cuwhy/commands/call.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/base/nearest.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/experiment/experiment.h"
#include "cuwhy/files/files.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/parse/phrase.h"
#include "cuwhy/read/language.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool is_assignment(const Line *line, int word)
{
    const char *key = line->text + line->words[word].span.start;
    const size_t length = line_name_length(key);
    return length > 0 && key[length + strspn(key + length, " ")] == '=';
}

/*
 * In free text, such as a pasted error or a lesson's name, only a real key=value starts the
 * settings.
 */
static bool starts_settings(const Call *call, int word)
{
    if (call->command->takes == TAKES_TEXT)
        return false;
    if (call->command->takes != TAKES_WORDS && call->command->offer != OFFER_LESSONS)
        return settings_start_at(&call->line, word);
    const char *key = call->line.text + call->line.words[word].span.start;
    const size_t length = line_name_length(key);
    return is_assignment(&call->line, word) &&
           (call->command->offer != OFFER_FILES || call->count > 0) &&
           (setting_find(key, length) != SETTING_COUNT || strncasecmp(key, "gpu=", 4) == 0);
}

static bool refuse_command(Call *call, const Word *word)
{
    Nearest nearest = {.word = word->text};
    for (size_t i = 0; i < command_count; i++)
        nearest_offer(&nearest, command_table[i].name);
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        nearest_offer(&nearest, setting_table[id].key);
    /* A real word is no slip. */
    const bool is_close =
        nearest_is_close(&nearest) && !fillers_has(word->text) && !phrase_key(word->text);
    if (call->line.count > 1 && !is_close && sample_find(word->text) == SAMPLE_COUNT)
        problem_set(&call->problem, NOWHERE, "cuwhy does not understand this line");
    else
        problem_set(&call->problem, word->span, "there is no command or setting \"%.*s%s\"",
                    SHORTENED(word->text, 60));
    if (sample_find(word->text) != SAMPLE_COUNT)
        problem_hint(&call->problem, "did you mean run %s?", word->text);
    else
        problem_suggest(&call->problem, is_close ? nearest.name : NULL,
                        "these work: \"grid=10 block=256\", \"what is a warp\", and \"help\"");
    return false;
}

static bool refuse_word(Call *call, int word)
{
    const Command *command = call->command;
    Launch unused = launch_default();
    if (command->takes >= TAKES_SETTINGS) /* it has the better message */
        return settings_read(&call->line, word, word + 1, &unused, &call->edits, &call->problem);
    problem_set(&call->problem, call->line.words[word].span, "%s takes %s", command->name,
                command->most_words ? "only one word" : "nothing more");
    if (command->offer == OFFER_FILES)
        problem_hint(&call->problem, "put quotes around a name with spaces");
    return false;
}

/* A key=value that is the command's own, and no setting. */
static bool is_own_option(const Call *call, int word)
{
    const char *text = call->line.words[word].text;
    const size_t length = line_name_length(text);
    return length && text[length] == '=' && call->command->own_words &&
           fillers_list_has(intern_format(" %s", call->command->own_words),
                            intern_format("%.*s", (int)length + 1, text));
}

static bool read_settings(Call *call, int first, Launch *launch)
{
    const Line *line = &call->line;
    /* A kernel's name or an option may also come after the settings. */
    for (int word = first; word < line->count; word++) {
        if (call->command->offer == OFFER_KERNELS
                ? call->count == 0 && sample_find(line->words[word].text) != SAMPLE_COUNT
                : call->command->offer == OFFER_FILES && is_own_option(call, word)) {
            if (!settings_read(line, first, word, launch, &call->edits, &call->problem))
                return false;
            call->words[call->count++] = &line->words[word];
            first = word + 1;
        }
    }
    return settings_read(line, first, line->count, launch, &call->edits, &call->problem);
}

bool call_is_define(const Call *call, const char *word)
{
    const size_t length = line_name_length(word);
    return call->command->offer == OFFER_KERNELS && strcmp(call->command->name, "sweep") == 0 &&
           length > 0 && word[length] == '=' && word[length + 1] && !memchr(word, '.', length) &&
           (isupper((unsigned char)word[0]) ||
            !settings_nearest_key(intern_format("%.*s", (int)length, word))) &&
           (setting_find(word, length) == SETTING_COUNT ||
            !islower((unsigned char)word[length - 1])) &&
           strncasecmp(word, "gpu=", 4) != 0 && strncasecmp(word, "nvcc=", 5) != 0 &&
           strchr(word, ',');
}

static bool is_programs_word(const Call *call, int word)
{
    const Line *line = &call->line;
    const char *text = line->words[word].text;
    const char *dot = strrchr(text, '.');
    if (is_assignment(line, word))
        return strncasecmp(text, "nvcc=", strlen("nvcc=")) == 0 ||
               strncasecmp(text, "against=", strlen("against=")) == 0 ||
               strncasecmp(text, "vary=", strlen("vary=")) == 0 || call_is_define(call, text);
    return text[0] == '-' || text[0] == '~' || text[0] == '.' ||
           (dot && isalpha((unsigned char)dot[1]));
}

/* Files, flags and settings may come in any order, and all after -- is the program's. */
static bool read_program(Call *call, int word, State *state)
{
    const Line *line = &call->line;
    bool is_argument = false;
    call->edits.names = &state->names;
    while (word < line->count) {
        int end = word + 1;
        const bool goes_on =
            call->count && call->words[call->count - 1]->span.end == line->words[word].span.start;
        is_argument |= strcmp(line->words[word].text, "--") == 0;
        if (is_argument || goes_on || is_programs_word(call, word) ||
            !settings_start_at(line, word)) {
            call->words[call->count++] = &line->words[word];
        } else {
            while (end < line->count && !is_programs_word(call, end))
                end++;
            if (!settings_read(line, word, end, &state->launch, &call->edits, &call->problem))
                return false;
        }
        word = end;
    }
    state->kept &= ~call->edits.named;
    return state->names.formula_count == 0 || !(call->edits.named & SETTING_BIT(SET_BLOCK)) ||
           formulas_apply(&state->names, &state->launch, &call->problem);
}

/* `run` and `sweep` take a sample kernel, or else the user's own code as `simulate` does. */
static bool names_own_code(const Call *call, int first)
{
    bool names = call->command->offer == OFFER_KERNELS && first < call->line.count &&
                 !settings_start_at(&call->line, first);
    bool has_sample = false;
    for (int word = first; word < call->line.count && call->command->offer == OFFER_KERNELS;
         word++) {
        const char *text = call->line.words[word].text;
        has_sample |= sample_find(text) != SAMPLE_COUNT;
        names |= is_programs_word(call, word) && !isdigit((unsigned char)text[text[0] == '-']) &&
                 (is_assignment(&call->line, word) || !settings_start_at(&call->line, word));
        if (!has_sample && names && word == first && strchr(text, '.'))
            return true;
    }
    return names && !has_sample;
}

/* A word with no dot or slash may be meant otherwise, whatever files there are. */
static bool names_file(const char *word)
{
    const char *dot = strrchr(word, '.');
    if (strcmp(word, "-") == 0 || (dot && language_is_source_name(word) && !strpbrk(word, "(<;")))
        return true;
    Text path = {0};
    struct stat about;
    files_expand(&path, word);
    const bool is_file = (strchr(word, '/') || (dot && isalpha((unsigned char)dot[1]))) &&
                         stat(path.data, &about) == 0 && !S_ISDIR(about.st_mode);
    text_free(&path);
    return is_file;
}

bool call_read(Call *call, const Lesson *lesson, State *state)
{
    const Line *line = &call->line;
    call->command = NULL;
    call->count = 0;
    call->edits.named = 0;
    call->edits.names = NULL;
    call->edits.gpu[0] = '\0';
    call->before = state->launch;
    call->target_before = state->target;
    /* A line may have been copied from a transcript or a shell, prompt and all. */
    int word = 0;
    word += word < line->count && strcmp(line->words[word].text, "$") == 0;
    word += word < line->count && (strcmp(line->words[word].text, "cuwhy>") == 0 ||
                                   strcmp(line->words[word].text, "cuwhy") == 0);
    if (word == line->count)
        return true;

    const Command *named = is_assignment(line, word) ? NULL : command_find(line->words[word].text);
    const bool is_file = !named && !is_assignment(line, word) && names_file(line->words[word].text);
    if (!named && !is_file && !settings_start_at(line, word))
        return refuse_command(call, &line->words[word]);
    call->command = named ? named : is_file ? &command_of_file : command_find("check");
    call->names_code = call->command->takes == TAKES_PROGRAM || names_own_code(call, word + 1);
    if (call->names_code)
        return read_program(call, word + 1, state);
    for (word += named != NULL; word < line->count && !starts_settings(call, word); word++) {
        if (call->count == call->command->most_words)
            return refuse_word(call, word);
        call->words[call->count++] = &line->words[word];
    }
    if (word < line->count && call->command->takes == TAKES_NOTHING)
        return refuse_word(call, word);

    const bool is_new = named && named->takes == TAKES_LAUNCH;
    const SettingSet dropped = is_new ? ~(lesson_locks(lesson) | state->kept) : 0;
    const Launch defaults = launch_default();
    launch_take(&state->launch, &defaults, dropped);
    call->edits.names = &state->names;
    if (!read_settings(call, word, &state->launch))
        return false;
    state->kept &= ~call->edits.named;
    if (is_new && !call->edits.named) {
        state->launch = call->before;
    } else if (is_new) {
        state_adopt_launch(state, &state->launch, ~dropped | call->edits.named);
    }
    if (state->names.formula_count > 0 && call->edits.named & SETTING_BIT(SET_BLOCK) &&
        !formulas_apply(&state->names, &state->launch, &call->problem))
        return false;
    if (!lesson_allows(lesson, &state->launch, &call->problem))
        return false;
    const char *conflict = launch_conflict(&state->launch);
    return !conflict ||
           problem_set(&call->problem,
                       (Span){line->words[word].span.start, line->words[line->count - 1].span.end},
                       "%s", conflict);
}

Span call_join(const Call *call, Text *text)
{
    for (int i = 0; i < call->count; i++)
        text_format(text, "%s%s", i ? " " : "", call->words[i]->text);
    return call->count ? (Span){call->words[0]->span.start, call->words[call->count - 1]->span.end}
                       : NOWHERE;
}

/* A line is also split within "a=1,b=2", which for a program is one word. */
int call_take_word(const Call *call, int word, Text *text)
{
    files_expand(text, call->words[word]->text);
    while (++word < call->count && call->words[word]->span.start == call->words[word - 1]->span.end)
        text_add(text, call->words[word]->text);
    return word;
}

bool call_take_value(const char *word, const char *key, const char **value)
{
    const bool has_key = strncasecmp(word, key, strlen(key)) == 0;
    *value = has_key ? intern(word + strlen(key)) : *value;
    return has_key;
}

Status call_refuse(Call *call, int word, const char *format, ...)
{
    const size_t end = call->line.words[call->line.count - 1].span.end;
    va_list arguments;
    va_start(arguments, format);
    util_vformat(call->problem.message, sizeof call->problem.message, format, arguments);
    va_end(arguments);
    call->problem.span = word < 0 ? (Span){end, end + 1} : call->words[word]->span;
    call->problem.hint[0] = '\0';
    return STATUS_NOT_UNDERSTOOD;
}
