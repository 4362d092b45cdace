/* help: the commands, the settings and the keys, from their tables. */
#include "cuwhy/commands/table.h"

#include "cuwhy/base/nearest.h"
#include "cuwhy/experiment/experiment.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/model/glossary.h"
#include "cuwhy/model/topics.h"
#include "cuwhy/report/explain.h"
#include "cuwhy/session/output.h"

#include <string.h>
#include <strings.h>

static void write_row(Doc *doc, const char *name, const char *usage, int column, const char *text)
{
    doc_put(doc, STYLE_CODE, "  %s%s%s", name, *usage ? " " : "", usage);
    doc_column(doc, column);
    doc_hang(doc);
    doc_put(doc, STYLE_PLAIN, "%s\n", text);
}

static const struct {
    const char *topic, *title, *commands;
} groups[] = {
    {"launching", "Judge and look at a launch",
     "check why fix plan map thread occupancy run explain undo reset"},
    {"code", "Bring your own code",
     "simulate edit read audit trace launches launch kernel let when"},
    {"values", "Find a wrong value",
     "debug break delete continue next step finish back print display list info"},
    {"cards", "Choose a GPU", "gpu gpus limits compare"},
    {"hardware", "Check and measure the hardware", "doctor selftest sweep"},
    {"teaching", "Learn and teach", "learn grade"},
    {"other", "Everything else", "help source save mouse clear quit"},
};

static void write_essentials(Doc *doc)
{
    static const char *const rows[][2] = {
        {"10 256", "type a launch, or 1920x1080 image, or what is a warp"},
        {"blur.cu", "name a file, or paste code or an error, for its cause"},
        {"why", "the reason for the verdict; why out[17] for a value"},
        {"fix", "the nearest launch that works"},
        {"run", "try it, on a GPU or in a simulation"},
        {"map", "a picture of the threads over the data"},
        {"debug", "step through a thread"},
        {"edit", "change the code in your editor, and try it again"},
        {"learn", "three short courses, which need no GPU"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        write_row(doc, rows[i][0], "", 12, rows[i][1]);
    doc_text(doc, STYLE_PLAIN, "\n");
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        write_row(doc, "help", groups[i].topic, 18, groups[i].title);
    doc_text(doc, STYLE_PLAIN,
             "Also help settings, help keys, help all, and help with a command's name.\n");
}

/* Returns whether there is such a topic. */
static bool write_group(Doc *doc, const char *topic)
{
    bool has_any = false;
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        if (strcasecmp(topic, groups[i].topic) != 0 && strcasecmp(topic, "all") != 0)
            continue;
        doc_put(doc, STYLE_STRONG, "%s%s\n", has_any ? "\n" : "", groups[i].title);
        has_any = true;
        for (const char *at = groups[i].commands; *at; at += strcspn(at, " "), at += *at == ' ') {
            Label name;
            util_format(name.s, sizeof name.s, "%.*s", (int)strcspn(at, " "), at);
            const Command *command = command_find(name.s);
            write_row(doc, command->name, command->usage, 22, command->summary);
        }
    }
    return has_any;
}

static void write_settings(Doc *doc)
{
    write_row(doc, "gpu=t4", "", 25, "a device's number, a profile or a file");
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        explain_write_setting(doc, id);
}

static void write_keys(Doc *doc)
{
    static const char *const keys[][2] = {
        {"Tab", "complete a command, key, GPU, kernel or rule"},
        {"Up, Down, Ctrl-R", "earlier lines; your inputrc and vi mode apply"},
        {"PageUp, PageDown", "scroll the transcript; so does the wheel"},
        {"F8, or a click",
         "edit the panel: Left and Right choose a value, digits replace it, Up and Down step by 1, "
         "PageUp and PageDown by a warp, * doubles, / halves, Enter keeps it and Esc drops it"},
        {"A click", "also presses a function key, or takes up a suggested command"},
        {"In the debugger",
         "F5 continue, F6 next, F7 step, F8 back, F9 a breakpoint on this line; F2 and F3 go to "
         "the thread before and after, F4 shows the warp or the block, and F10 leaves"},
        {"Shift and drag", "select text to copy; or type mouse off"},
        {"Ctrl-C", "clear the line, or stop what is running"},
        {"Ctrl-L", "draw the screen again"},
        {"Ctrl-Z", "suspend"},
        {"Ctrl-D, F10", "quit"},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        write_row(doc, keys[i][0], "", 22, keys[i][1]);
}

static void write_command(Doc *doc, const Command *command)
{
    doc_put(doc, STYLE_STRONG, "%s%s%s: %s\n", command->name, *command->usage ? " " : "",
            command->usage, command->summary);
    for (SampleId sample = 0; command->run == command_run && sample < SAMPLE_COUNT; sample++)
        write_row(doc, sample_table[sample].kernel.name, "", 14, sample_table[sample].summary);
    if (command->story) {
        doc_text(doc, STYLE_PLAIN, "\n");
        doc_story(doc, command->story);
    }
}

static Status refuse_topic(Call *call)
{
    Nearest nearest = {.word = call->words[0]->text};
    nearest_offer(&nearest, "settings");
    nearest_offer(&nearest, "keys");
    for (size_t i = 0; i < command_count; i++)
        nearest_offer(&nearest, command_table[i].name);
    call_refuse(call, 0, "there is no help on \"%s\"", nearest.word);
    problem_suggest(&call->problem, nearest_is_close(&nearest) ? nearest.name : NULL,
                    "explain knows the rules and CUDA's errors");
    return STATUS_NOT_UNDERSTOOD;
}

Status command_help(Call *call)
{
    Doc *doc = &call->session->doc;
    const char *topic = call->count ? call->words[0]->text : "";
    topic = fillers_has(topic) && strcasecmp(topic, "all") != 0 ? "" : topic;
    if (!*topic)
        write_essentials(doc);
    else if (write_group(doc, topic))
        topic = strcasecmp(topic, "all") == 0 ? "" : topic;
    else if (command_find(topic))
        write_command(doc, command_find(topic));
    else if (strcasecmp(topic, "settings") == 0)
        write_settings(doc);
    else if (strcasecmp(topic, "keys") == 0)
        write_keys(doc);
    else if (setting_find(topic, strlen(topic)) != SETTING_COUNT)
        explain_write_setting(doc, setting_find(topic, strlen(topic)));
    else if (glossary_find(topic) || topics_rule(topic) || strcasecmp(topic, "glossary") == 0)
        return command_explain(call);
    else
        return refuse_topic(call);
    call->session->request = REQUEST_FULL_HEIGHT;
    output_prose_as(call->session, *topic ? OUTPUT_RESULT : OUTPUT_PAGE, "help");
    return STATUS_FINE;
}
