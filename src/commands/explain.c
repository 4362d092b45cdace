/* explain: finds what some words are about, and tells its story. */
#include "cuwhy/commands/table.h"

#include "cuwhy/base/nearest.h"
#include "cuwhy/commands/lesson_answer.h"
#include "cuwhy/commands/why_value.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/model/glossary.h"
#include "cuwhy/model/topics.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/explain.h"
#include "cuwhy/session/output.h"
#include "cuwhy/session/target.h"

#include <string.h>
#include <strings.h>

static void write_rules(Doc *doc)
{
    for (RuleId id = 0; id < RULE_COUNT; id++)
        explain_write_summary(doc, &rule_table[id]);
}

static Status write_current(Call *call)
{
    Session *session = call->session;
    const Latest *latest = session_latest(session);
    Verdict verdict = {0};
    if (latest && latest->kind > CONCLUDED_CLEAN && latest->rule < RULE_COUNT) {
        explain_write_rule(&session->doc, &rule_table[latest->rule]);
        return STATUS_FINE;
    }
    if (latest) {
        doc_append(&session->doc, &latest->answer);
        return STATUS_FINE;
    }
    if (session->state.launch.given) {
        const Status status = target_ensure(session, &call->problem);
        if (status != STATUS_FINE)
            return status;
        verdict_judge(&verdict, &session->state.target.gpu, &session->state.launch);
    }
    if (verdict.finding_count > 0)
        explain_write_rule(&session->doc, &rule_table[verdict.findings[0].rule]);
    else
        write_rules(&session->doc);
    return STATUS_FINE;
}

static bool write_topic(Doc *doc, const Target *target, const char *words)
{
    const Rule *rules[4] = {topics_rule(words)};
    const CudaError *error = rules[0] ? NULL : topics_error(words);
    const SettingId setting = setting_find(words, strlen(words));
    if (error) {
        explain_write_error(doc, error,
                            target->origin == TARGET_NONE ? DEFAULT_CC : target->gpu.limits.cc);
        return true;
    }
    if (strcasecmp(words, "rules") == 0) {
        write_rules(doc);
        return true;
    }
    /* A library's status, such as CUBLAS_STATUS_ALLOC_FAILED, is no symptom. */
    const int count = rules[0] ? 1
                      : strcasestr(words, "_status_")
                          ? 0
                          : topics_search(words, rules, COUNT_OF(rules));
    if (setting != SETTING_COUNT)
        explain_write_setting(doc, setting);
    if (count > 0)
        explain_write_rule(doc, rules[0]);
    for (int i = 1; i < count; i++) {
        doc_text(doc, STYLE_PLAIN, i == 1 ? "\nOr explain one of these:\n" : "");
        explain_write_summary(doc, rules[i]);
    }
    return count > 0 || setting != SETTING_COUNT;
}

static Status refuse_topic(Call *call, const char *words, Span span)
{
    Nearest nearest = {.word = words};
    for (RuleId id = 0; id < RULE_COUNT; id++)
        nearest_offer(&nearest, rule_table[id].name);
    for (size_t i = 0; i < error_count; i++)
        nearest_offer(&nearest, error_table[i].name);
    problem_set(&call->problem, span, "no rule, error or symptom that cuwhy knows fits this");
    problem_suggest(&call->problem, nearest.name, "explain rules lists the rules");
    return STATUS_NOT_UNDERSTOOD;
}

static Status write_words(Call *call, const char *words, Span span)
{
    Session *session = call->session;
    Doc *doc = &session->doc;
    const GlossaryEntry *term = glossary_find(words);
    const bool is_named = topics_rule(words) || (!term && topics_error(words));
    if (strcasecmp(words, "glossary") == 0 || strcasecmp(words, "terms") == 0) {
        explain_write_glossary(doc);
        return STATUS_FINE;
    }
    const GlossaryEntry *pair[2];
    if (!term && !is_named && glossary_find_pair(words, pair)) {
        for (int i = 0; i < 2; i++) {
            doc_text(doc, STYLE_PLAIN, i ? "\n" : "");
            explain_write_term(doc, pair[i], NULL);
        }
        return STATUS_FINE;
    }
    term = term || is_named ? term : glossary_find_within(words);
    if (!term)
        return write_topic(doc, &session->state.target, words) ? STATUS_FINE
                                                               : refuse_topic(call, words, span);
    const Status status = term->limits[0] ? target_ensure(session, &call->problem) : STATUS_FINE;
    if (status != STATUS_FINE)
        return status;
    explain_write_term(doc, term, &session->state.target.gpu);
    if (is_named || setting_find(words, strlen(words)) != SETTING_COUNT)
        doc_text(doc, STYLE_PLAIN, "\n");
    if (is_named)
        explain_write_rule(doc, topics_rule(words));
    else if (setting_find(words, strlen(words)) != SETTING_COUNT)
        explain_write_setting(doc, setting_find(words, strlen(words)));
    return STATUS_FINE;
}

Status command_explain(Call *call)
{
    Text words = {0};
    const Span span = call_join(call, &words);
    const Status status = words.length ? write_words(call, words.data, span) : write_current(call);
    text_free(&words);
    if (status == STATUS_FINE) {
        call->session->request = REQUEST_FULL_HEIGHT;
        output_prose(call->session, "explain");
    }
    return status;
}

static bool asks_about_launch(const Call *call)
{
    for (int i = 0; i < call->count; i++) {
        Label word;
        util_format(word.s, sizeof word.s, "%.*s", (int)strcspn(call->words[i]->text, "?!"),
                    call->words[i]->text);
        if (word.s[0] && !fillers_has(word.s) &&
            !fillers_list_has(" not invalid legal illegal wrong fail fails failed failing launch "
                              "kernel did so isn't doesn't result results output answer code "
                              "program crash crashes hang hangs faulty incorrect ",
                              word.s))
            return false;
    }
    return call->count == 0 || session_latest(call->session) ||
           (call->session->state.launch.given && !strcasestr(call->line.text, "result") &&
            !strcasestr(call->line.text, "output"));
}

/* What it finds is no finding about the user's own code. */
static Status explain_symptom(Call *call)
{
    const char *text = call->line.text;
    if (strcasestr(text, " my ") && !session_latest(call->session))
        doc_text(&call->session->doc, STYLE_WARN,
                 "cuwhy has run no code of yours, so this is general. Paste the kernel to have it "
                 "examined.\n\n");
    const Status status = command_explain(call);
    doc_clear(&call->session->doc);
    return status;
}

Status command_why(Call *call)
{
    Session *session = call->session;
    Status status;
    const Latest *latest = session_latest(session);
    if (!asks_about_launch(call))
        return why_value_show(call, &status) ? status : explain_symptom(call);
    if (session->state.lesson && session->state.lesson->kind == LESSON_CODE)
        return lesson_answer_again(call);
    Verdict verdict;
    verdict_judge(&verdict, &session->state.target.gpu, &session->state.launch);
    const RuleId rule = latest ? (latest->kind > CONCLUDED_UNCERTAIN ? latest->rule : RULE_COUNT)
                        : verdict.finding_count ? verdict.findings[0].rule
                                                : RULE_COUNT;
    if (latest)
        doc_append(&session->doc, &latest->answer);
    else
        check_write(&session->doc, &verdict, NULL);
    if (rule < RULE_COUNT) {
        doc_text(&session->doc, STYLE_PLAIN, "\n");
        doc_story(&session->doc, rule_table[rule].story);
    }
    if (latest && latest->kind < CONCLUDED_FAULTY &&
        inspection_is_current(&session->inspection, &session->state))
        doc_put(&session->doc, STYLE_PLAIN,
                "\nFor a wrong number, why %s[0] tells where it came from, and simulate "
                "against=NAME compares the kernel with a plain function.\n",
                session->state.simulated.buffer ? session->state.simulated.buffer : "out");
    session->request = REQUEST_FULL_HEIGHT;
    output_prose(session, "why");
    return STATUS_FINE;
}
