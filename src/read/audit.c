/* Judges the launches of each file, keeps what can plausibly break, and counts all of them. */
#include "cuwhy/read/audit.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/model/ignore.h"
#include "cuwhy/read/notebook.h"

/* The comments of one text that silence rules. */
typedef struct {
    const char *text;
    struct Ignore {
        int line;
        const char *rules;
    } * items;
    size_t count;
} Ignores;

static void find_ignores(Ignores *ignores, const char *text)
{
    int line = 1;
    ignores->text = text;
    ignores->count = 0;
    for (const char *at = text, *found; (found = ignore_next_list(at)) != NULL; at = found) {
        for (; at < found; at++)
            line += *at == '\n';
        APPEND(ignores->items, ignores->count, ((struct Ignore){line, found}));
    }
}

static bool is_ignored(const Ignores *ignores, const CodeSite *site, RuleId rule)
{
    size_t low = 0;
    for (size_t high = ignores->count; low < high;) {
        const size_t middle = (low + high) / 2;
        *(ignores->items[middle].line < site->first_line - 1 ? &low : &high) =
            middle + (ignores->items[middle].line < site->first_line - 1);
    }
    for (; low < ignores->count && ignores->items[low].line <= site->place.line; low++)
        if (ignore_list_has(ignores->items[low].rules, rule))
            return true;
    return false;
}

static char *copy(const char *text)
{
    return text ? util_duplicate(text, SIZE_MAX) : NULL;
}

static void add_finding(Audit *audit, AuditEntry entry, const char *message, const char *remark)
{
    entry.serial = audit->count;
    entry.kernel = copy(entry.kernel);
    entry.message = copy(message);
    entry.remark = copy(remark);
    entry.condition.name = copy(entry.condition.name);
    entry.condition.expression = copy(entry.condition.expression);
    APPEND(audit->entries, audit->count, entry);
}

static AuditState state_of(const SiteResult *result)
{
    const LaunchSite *site = result->site;
    if (site->status == SITE_SKIPPED)
        return AUDIT_NOT_RUN;
    if (results_has_verdict(result))
        return AUDIT_JUDGED;
    return site->status == SITE_UNREADABLE || site->is_opaque || !site->missing[0].name[0]
               ? AUDIT_NOT_FOLLOWED
               : AUDIT_CONDITIONAL;
}

static void add_launch(Audit *audit, const char *path, const CodeSite *code,
                       const SiteResult *result, const Ignores *ignores, const char *remark)
{
    const LaunchSite *site = result->site;
    const Verdict *verdict = &result->judgement.verdict;
    AuditEntry entry = {path, code->place.line, code->place.column, .state = state_of(result),
                        .rule = RULE_COUNT};
    add_finding(audit, entry, NULL, NULL);
    entry.kernel = code->kernel->symbol;
    for (int i = 0; i < verdict->finding_count && site->status <= SITE_OPEN; i++) {
        entry.rule = verdict->findings[i].rule;
        entry.part = verdict->findings[i].part;
        entry.is_ignored = is_ignored(ignores, code, entry.rule);
        if (rule_table[entry.rule].severity != SEVERITY_ADVICE)
            add_finding(audit, entry, verdict->findings[i].message, remark);
    }
    for (size_t i = 0; i < site->condition_count; i++) {
        entry.condition = site->conditions[i];
        entry.rule = entry.condition.rule;
        entry.part = entry.condition.part;
        entry.is_ignored = is_ignored(ignores, code, entry.rule);
        add_finding(audit, entry, NULL, code->call.line ? NULL : remark);
    }
}

void audit_add(Audit *audit, const char *path, const char *text, const CodeLaunches *code,
               const ReadContext *context, const Names *names)
{
    Evaluator evaluator = {&code->terms, context->gpu, .names = names};
    Ignores ignores = {0};
    for (size_t i = 0; i < code->count; i++) {
        const CodeSite *own = &code->sites[i];
        const Header file =
            own->place.file ? code->headers[own->place.file - 1] : (Header){path, text};
        SiteResult result;
        LaunchSite site;
        Text remark = {0};
        if (ignores.text != file.text)
            find_ignores(&ignores, file.text);
        results_of_code(&result, &site, context, &evaluator, own, DETAIL_BRIEF);
        if (!notebook_locate(file.text, own->place.line, &remark) && own->call.line)
            text_format(&remark, "as called at %s:%d",
                        own->call.file ? code->headers[own->call.file - 1].path : path,
                        own->call.line);
        add_launch(audit, file.path, own, &result, &ignores, remark.data);
        text_free(&remark);
        site_free(&site);
    }
    free(ignores.items);
    evaluator_free(&evaluator);
}

static int compare_places(const AuditEntry *a, const AuditEntry *b)
{
    const int order = a->path == b->path ? 0 : strcmp(a->path, b->path);
    return order ? order : a->line != b->line ? a->line - b->line : a->column - b->column;
}

/* At each place: the best state first, then the findings by rule and part, with errors first. */
static int compare_entries(const void *first, const void *second)
{
    const AuditEntry *a = first;
    const AuditEntry *b = second;
    const int keys[] = {
        compare_places(a, b),         (b->rule == RULE_COUNT) - (a->rule == RULE_COUNT),
        (int)a->rule - (int)b->rule,  (int)a->part.setting - (int)b->part.setting,
        a->part.axis - b->part.axis,  !a->message - !b->message,
        (int)b->state - (int)a->state};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i])
            return keys[i];
    return (a->serial > b->serial) - (a->serial < b->serial);
}

static void free_entry(AuditEntry *entry)
{
    free(entry->kernel);
    free(entry->message);
    free(entry->remark);
    free(entry->condition.name);
    free(entry->condition.expression);
}

void audit_finish(Audit *audit)
{
    AuditEntry last = {.path = ""};
    size_t kept = 0;
    if (audit->count > 0)
        qsort(audit->entries, audit->count, sizeof *audit->entries, compare_entries);
    for (size_t i = 0; i < audit->count; i++) {
        AuditEntry *entry = &audit->entries[i];
        const bool is_new = compare_places(&last, entry) != 0 || last.rule != entry->rule ||
                            last.part.setting != entry->part.setting ||
                            last.part.axis != entry->part.axis;
        last = *entry;
        if (is_new)
            ++*(entry->rule == RULE_COUNT ? &audit->launches[entry->state]
                : entry->is_ignored       ? &audit->ignored
                : entry->message          ? &audit->errors
                                          : &audit->warnings);
        if (is_new && entry->rule != RULE_COUNT && !entry->is_ignored)
            audit->entries[kept++] = *entry;
        else
            free_entry(entry);
    }
    audit->count = kept;
}

void audit_free(Audit *audit)
{
    for (size_t i = 0; i < audit->count; i++)
        free_entry(&audit->entries[i]);
    free(audit->entries);
}
