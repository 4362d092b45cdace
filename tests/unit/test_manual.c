/* The manual has an entry for each row of the program's tables, and no more of them. */
#include "support.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/experiment/experiment.h"
#include "cuwhy/files/files.h"
#include "cuwhy/model/rules.h"

#include <string.h>

/* The names that follow `macro` in one section, as " name name ". */
static void read_entries(const char *path, const char *section, const char *macro, Text *names)
{
    Text page = {0};
    Problem problem;
    assert_true(files_read(path, 1 << 20, &page, &problem));
    const char *at = strstr(text_string(&page), section);
    assert_non_null(at);
    const char *end = strstr(at + 1, "\n.Sh ");
    while ((at = strstr(at, macro)) != NULL && at < end) {
        at += strlen(macro);
        text_format(names, " %.*s", (int)strcspn(at, " \n"), at);
        /* An entry may have several names. */
        while (util_starts(at += strcspn(at, " \n"), " , ")) {
            at += strlen(" , ");
            text_format(names, " %.*s", (int)strcspn(at, " \n"), at);
        }
    }
    text_free(&page);
}

static void expect_entries(const char *path, const char *section, const char *macro, Text *expected)
{
    Text names = {0};
    read_entries(path, section, macro, &names);
    assert_string_equal(text_string(&names), text_string(expected));
    text_free(&names);
    text_free(expected);
}

TEST(commands_settings_and_kernels)
{
    Text names = {0};
    read_entries("man/cuwhy.1", ".Sh COMMANDS", "\n.It Ic ", &names);
    read_entries("man/cuwhy-simulate.1", ".Ss The debugger", "\n.It Ic ", &names);
    text_add(&names, " ");
    for (size_t i = 0; i < command_count; i++)
        if (!strstr(names.data, intern_format(" %s ", command_table[i].name)))
            fail_msg("the manual lacks %s", command_table[i].name);
    for (const char *name = strtok(names.data, " "); name; name = strtok(NULL, " "))
        if (!command_find(name))
            fail_msg("there is no command %s", name);
    text_cut(&names, 0);
    text_add(&names, " gpu");
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        text_format(&names, " %s", setting_table[id].key);
    expect_entries("man/cuwhy.1", ".Sh SETTINGS", "\n.It Cm ", &names);
    for (SampleId kernel = 0; kernel < SAMPLE_COUNT; kernel++)
        text_format(&names, " %s", sample_table[kernel].kernel.name);
    expect_entries("man/cuwhy.1", ".Sh SAMPLE KERNELS", "\n.It Cm ", &names);
}

TEST(rules_under_their_severity)
{
    static const char *const sections[SEVERITY_COUNT] = {".Sh REFUSALS", ".Sh HAZARDS",
                                                         ".Sh ADVICE"};
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        Text names = {0};
        for (RuleId id = 0; id < RULE_COUNT; id++)
            if (rule_table[id].severity == severity)
                text_format(&names, " %s", rule_table[id].name);
        expect_entries("man/cuwhy-rules.7", sections[severity], "\n.It Sy ", &names);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(commands_settings_and_kernels),
        cmocka_unit_test(rules_under_their_severity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
