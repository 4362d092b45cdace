/* Judges the launches of each file, keeps what can plausibly break, and counts all of them. */
#include "cuwhy/read/audit.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/intern.h"
#include "cuwhy/base/util.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/model/ignore.h"
#include "cuwhy/read/conditions.h"
#include "cuwhy/read/notebook.h"

/* The comments of one text that silence rules. */
typedef struct {
    const char *text; /* NULL until they were looked for */
    struct Ignore {
        int line;
        const char *rules;
        bool is_trailing; /* and so only about its own line */
    } * items;
    size_t count;
} Ignores;

/* One file with its headers. */
typedef struct {
    Audit *audit;
    Header own;
    const CodeLaunches *code;
    Evaluator evaluator;
    Ignores *ignores; /* for each of those files */
} Auditing;

static const Header *file_of(const Auditing *auditing, int file)
{
    return file ? &auditing->code->headers[file - 1] : &auditing->own;
}

static void find_ignores(Ignores *ignores, const char *text)
{
    int line = 1;
    const char *start = text;
    ignores->text = text;
    ignores->count = 0;
    for (const char *at = text, *found; (found = ignore_next_list(at)) != NULL; at = found) {
        for (; at < found; at++) {
            line += *at == '\n';
            start = *at == '\n' ? at + 1 : start;
        }
        APPEND(ignores->items, ignores->count,
               ((struct Ignore){line, found, ignore_follows_statement(start, found)}));
    }
}

/* By a comment on these lines, or on the one above. */
static bool is_ignored(const Auditing *auditing, int file, int first, int last, RuleId rule)
{
    Ignores *ignores = &auditing->ignores[file];
    size_t low = 0;
    if (!ignores->text)
        find_ignores(ignores, file_of(auditing, file)->text);
    for (size_t high = ignores->count; low < high;) {
        const size_t middle = (low + high) / 2;
        *(ignores->items[middle].line < first - 1 ? &low : &high) =
            middle + (ignores->items[middle].line < first - 1);
    }
    for (; low < ignores->count && ignores->items[low].line <= last; low++)
        if (ignore_list_has(ignores->items[low].rules, rule) &&
            (ignores->items[low].line >= first || !ignores->items[low].is_trailing))
            return true;
    return false;
}

static TermId term_of_part(const CodeSite *code, Part part)
{
    if (part.axis != ALL_AXES)
        return code_launch_part(code, part.setting, part.axis);
    return part.setting == SET_BLOCK && code->threads == code->block[0]
               ? code->block[0]
               : code->settings[part.setting];
}

static AuditPlace place_of(const Auditing *auditing, const Variable *variable)
{
    const Header *file = file_of(auditing, variable->file);
    const char *start = variable->source.text;
    while (start > file->text && start[-1] != '\n')
        start--;
    return (AuditPlace){file->path, variable->line, 1 + (int)strspn(start, " ")};
}

/* Follows a value back through the variables that only pass it on. A warning goes to the line that
 * does its arithmetic, or else to the last that passes it on. An ignore works on any of them. */
static void find_cause(Auditing *auditing, const CodeSite *code, AuditEntry *entry)
{
    const Terms *terms = &auditing->code->terms;
    const Variable *last = NULL;
    const Variable *first = NULL;
    TermId id = term_of_part(code, entry->part);
    for (;; id = terms->items[id].operands[0]) {
        const Term *term = &terms->items[id];
        const Variable *variable = term_variable_of(terms, id);
        if (variable && term->operands[1])
            variable = term_variable_of(terms, term->operands[1]);
        if (!term->operands[0] || (variable ? !variable->is_label && !variable->source.length
                                            : term->kind != TERM_CONVERT && term->kind != TERM_VIA))
            break;
        if (!variable || variable->is_label)
            continue;
        entry->is_ignored |=
            is_ignored(auditing, variable->file, variable->line, variable->line, entry->rule);
        if (variable->why && terms->items[term_core(terms, id)].kind == TERM_VARIABLE)
            break;
        last = last ? last : variable;
        first = variable;
    }
    const Term *core = &terms->items[term_core(terms, id)];
    const Variable *cause = core->kind == TERM_VARIABLE ? last : first;
    if (cause && (cause->line != code->place.line || cause->file != code->place.file))
        entry->place = place_of(auditing, cause);
}

/* If a larger GPU takes the launch, an assertion or a checked opt-in may be there to keep this one
 * away. */
static bool is_certain(Auditing *auditing, const CodeSite *code, const Launch *launch)
{
    Evaluator *evaluator = &auditing->evaluator;
    Gpu large;
    Verdict verdict;
    profile_find(DEFAULT_PROFILE, &large, &(ProfileMatches){0});
    verdict_judge_quietly(&verdict, &large, launch);
    const bool is_of_gpu = verdict_is_sound(&verdict);
    evaluator_trust_assertions(evaluator, is_of_gpu);
    const bool is_reached =
        evaluator_knows(evaluator, code->reach) && !evaluator_is_false(evaluator, code->reach);
    evaluator_trust_assertions(evaluator, false);
    return is_reached && !(is_of_gpu && code->optin_is_checked);
}

/* Why it is not followed, or NULL. */
static const char *obstacle_of(const SiteResult *result)
{
    const LaunchSite *site = result->site;
    const MissingValue *missing = site->missing;
    if (site->status == SITE_SKIPPED || results_has_verdict(result))
        return NULL;
    return site->status == SITE_UNREADABLE ? site->reason
           : !missing->name[0]             ? missing->why
           : site->is_opaque               ? intern_format("%s %s", missing->name, missing->why)
                                           : site->unfollowed;
}

static void add_entry(Auditing *auditing, const CodeSite *code, AuditEntry entry)
{
    Audit *audit = auditing->audit;
    Text cell = {0};
    if (notebook_locate(file_of(auditing, code->place.file)->text, entry.place.line, &cell))
        entry.remark = intern(cell.data);
    entry.is_ignored |=
        entry.kind != ENTRY_LAUNCH &&
        is_ignored(auditing, code->place.file, code->first_line, code->place.line, entry.rule);
    entry.serial = audit->count;
    APPEND(audit->entries, audit->count, entry);
    text_free(&cell);
}

static void add_launch(Auditing *auditing, const CodeSite *code, const SiteResult *result)
{
    const LaunchSite *site = result->site;
    const Verdict *verdict = &result->judgement.verdict;
    const AuditPlace place = {file_of(auditing, code->place.file)->path, code->place.line,
                              code->place.column};
    AuditEntry entry = {ENTRY_LAUNCH,
                        place,
                        place,
                        .launch_count = 1,
                        .kernel = intern(code->kernel->symbol),
                        .function = intern(code->function),
                        .caller = auditing->own.path,
                        .message = obstacle_of(result)};
    entry.state = site->status == SITE_SKIPPED  ? AUDIT_NOT_RUN
                  : results_has_verdict(result) ? AUDIT_JUDGED
                  : entry.message               ? AUDIT_NOT_FOLLOWED
                                                : AUDIT_CONDITIONAL;
    add_entry(auditing, code, entry);
    for (int i = 0; i < verdict->finding_count && site->status <= SITE_OPEN; i++) {
        AuditEntry own = entry;
        own.rule = verdict->findings[i].rule;
        own.part = verdict->findings[i].part;
        if (rule_table[own.rule].severity == SEVERITY_ADVICE)
            continue;
        own.kind = is_certain(auditing, code, &result->launch) &&
                           !(own.rule == RULE_SMEM_OPTIN && code->kernel_is_elsewhere)
                       ? ENTRY_ERROR
                       : ENTRY_ON_BRANCH;
        own.message = intern(verdict->findings[i].message);
        own.is_ignored = code->call.line && is_ignored(auditing, code->call.file, code->call.line,
                                                       code->call.line, own.rule);
        own.remark = code->call.line
                         ? intern_format("as called at %s:%d",
                                         file_of(auditing, code->call.file)->path, code->call.line)
                         : NULL;
        add_entry(auditing, code, own);
        if (own.kind == ENTRY_ON_BRANCH)
            break;
    }
    for (const Condition *found = site->conditions;
         found < site->conditions + site->condition_count; found++) {
        AuditEntry own = entry;
        own.kind = ENTRY_CONDITION;
        own.rule = found->rule;
        own.part = found->part;
        own.message = NULL;
        own.condition = *found;
        own.condition.name = found->name ? (char *)intern(found->name) : NULL;
        own.condition.expression = (char *)intern(found->expression);
        find_cause(auditing, code, &own);
        add_entry(auditing, code, own);
    }
}

void audit_add(Audit *audit, const char *path, const char *text, const CodeLaunches *code,
               const ReadContext *context, const Names *names)
{
    Auditing auditing = {audit,
                         {.path = path, .text = text},
                         code,
                         {&code->terms, context->gpu, names, .ranges = &audit->ranges},
                         util_zeroed(code->header_count + 1, sizeof(Ignores))};
    if (strstr(text, "FuncSetAttribute"))
        APPEND(audit->optins, audit->optin_count,
               ((struct OptinFile){path, util_duplicate(text, SIZE_MAX)}));
    for (const CodeSite *own = code->sites; own < code->sites + code->count; own++) {
        SiteResult result;
        LaunchSite site;
        results_of_code(&result, &site, context, &auditing.evaluator, own, DETAIL_BRIEF);
        if (audit->wants_empty && site.status == SITE_OPEN)
            conditions_add_empty(&auditing.evaluator, own, &site);
        add_launch(&auditing, own, &result);
        site_free(&site);
    }
    for (size_t i = 0; i <= code->header_count; i++)
        free(auditing.ignores[i].items);
    free(auditing.ignores);
    evaluator_free(&auditing.evaluator);
}

void audit_free(Audit *audit)
{
    for (size_t i = 0; i < audit->optin_count; i++)
        free(audit->optins[i].text);
    free(audit->optins);
    free(audit->entries);
    free(audit->ranges.items);
}
