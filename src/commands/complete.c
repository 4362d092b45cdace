/*
 * Lists the words that Tab can complete. Every candidate comes from the table that also drives its
 * parsing.
 */
#include "cuwhy/commands/complete.h"

#include "cuwhy/commands/table.h"
#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/experiment/experiment.h"
#include "cuwhy/gpu/errors.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/learn/builtin.h"
#include "cuwhy/learn/orders.h"
#include "cuwhy/model/rules.h"

#include <string.h>
#include <strings.h>

typedef struct {
    const Session *session;
    const char *typed;
    Text *candidates;
} Completion;

static void offer(const Completion *completion, const char *name, const char *suffix)
{
    if (strncasecmp(name, completion->typed, strlen(completion->typed)) == 0)
        text_format(completion->candidates, "%s%s\n", name, suffix);
}

static void offer_keys(const Completion *completion)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        offer(completion, setting_table[id].key, "=");
}

static void offer_gpus(const Completion *completion)
{
    for (int i = 0; i < completion->session->devices.count; i++)
        offer(completion, number_text(i).s, "");
    for (size_t i = 0; i < card_count; i++)
        offer(completion, card_table[i].alias, "");
    for (size_t i = 0; i < capability_count; i++)
        offer(completion, arch_text(&(Arch){.cc = (int16_t)capability_table[i].cc}).s, "");
}

static void offer_lessons(const Completion *completion)
{
    const Course *open = completion->session->state.course;
    Course builtin = open ? (Course){0} : builtin_course(COURSE_FAILURES);
    const Course *course = open ? open : &builtin;
    for (OrderId id = 0; id < ORDER_COUNT; id++)
        offer(completion, order_table[id].name, "");
    for (int i = 0; i < course->count; i++)
        offer(completion, course->lessons[i].name, "");
    course_free(&builtin);
}

static void offer_own_kernels(const Completion *completion)
{
    DeviceCode code;
    user_text_device_code(&completion->session->state, &code);
    for (size_t i = 0; i < code.kernels.count; i++)
        offer(completion, code.kernels.items[i], "");
    device_code_free(&code);
}

static void offer_words(const Completion *completion, Offer what)
{
    if (what == OFFER_GPUS)
        offer_gpus(completion);
    for (SampleId sample = 0; what == OFFER_KERNELS && sample < SAMPLE_COUNT; sample++)
        offer(completion, sample_table[sample].kernel.name, "");
    for (RuleId rule = 0; what == OFFER_TOPICS && rule < RULE_COUNT; rule++)
        offer(completion, rule_table[rule].name, "");
    for (size_t i = 0; what == OFFER_TOPICS && strlen(completion->typed) > 1 && i < error_count;
         i++)
        offer(completion, error_table[i].name, "");
    const Session *session = completion->session;
    if (what == OFFER_KERNELS)
        offer_own_kernels(completion);
    for (int i = 0; what == OFFER_NAMES && i < session->state.names.count; i++)
        offer(completion, session->state.names.items[i].name, "");
    for (size_t i = 0; what == OFFER_READ_KERNELS && i < state_kernels(&session->state)->count;
         i++) {
        Label name;
        const char *title = kernel_title(&state_kernels(&session->state)->items[i]);
        title += strncmp(title, "void ", 5) == 0 ? 5 : 0;
        util_format(name.s, sizeof name.s, "%.*s", (int)strcspn(title, "(, "), title);
        offer(completion, name.s, "");
    }
    if (what == OFFER_LESSONS)
        offer_lessons(completion);
    for (size_t i = 0; what == OFFER_COMMANDS && i < command_count; i++)
        offer(completion, command_table[i].name, "");
}

static void offer_own_words(const Completion *completion, const char *words)
{
    for (; *words; words += strcspn(words, " ") + 1) {
        Label word;
        util_format(word.s, sizeof word.s, "%.*s", (int)strcspn(words, " "), words);
        offer(completion, word.s, "");
    }
}

static bool offer_values(const Completion *completion, const char *key, size_t length)
{
    const SettingId id = setting_find(key, length);
    if (strncasecmp(key, "gpu=", 4) == 0) {
        offer_gpus(completion);
        return completion->candidates->length == 0;
    }
    if (id != SETTING_COUNT && setting_table[id].choices)
        for (const char *const *choice = setting_table[id].choices; *choice; choice++)
            offer(completion, *choice, "");
    return strncasecmp(key, "log=", 4) == 0 || strncasecmp(key, "csv=", 4) == 0;
}

bool complete_line(const Session *session, const char *line, Text *candidates)
{
    line += strspn(line, " ");
    const char *space = strrchr(line, ' ');
    const char *word = space ? space + 1 : line;
    const char *equals = strrchr(word, '=');
    const Completion completion = {session, equals ? equals + 1 : word, candidates};
    if (equals)
        return offer_values(&completion, word, (size_t)(equals - word));
    if (!space) {
        offer_words(&completion, OFFER_COMMANDS);
        if (*word)
            offer_keys(&completion);
        return false;
    }
    Label name;
    util_format(name.s, sizeof name.s, "%.*s", (int)strcspn(line, " "), line);
    const Command *command = command_find(name.s);
    const bool is_first = line + strlen(name.s) + strspn(line + strlen(name.s), " ") == word;
    if (command && (is_first || command->most_words > 1)) {
        offer_words(&completion, command->offer);
        offer_own_words(&completion, command->own_words);
    }
    if (command && command->offer == OFFER_LESSONS && is_first)
        return true;
    /* After "run co", copy3D is meant rather than coop. */
    if ((!command || command->takes >= TAKES_SETTINGS) && candidates->length == 0) {
        offer(&completion, "gpu", "=");
        offer_keys(&completion);
    }
    return command && (command->offer == OFFER_FILES || strstr(line, " merge ") ||
                       (command->offer == OFFER_KERNELS && is_first && candidates->length == 0));
}
