/* Leaves one finding for each cause, orders the findings, and compares them with a baseline. */
#include "cuwhy/read/audit.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/protocol/ledger.h"

#include <stdlib.h>

typedef int Order(const AuditEntry *a, const AuditEntry *b);

#define FIRST_OF(...) first_of((const int[]){__VA_ARGS__}, COUNT_OF(((const int[]){__VA_ARGS__})))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static int first_of(const int *keys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (keys[i])
            return keys[i];
    return 0;
}

static int compare_texts(const char *a, const char *b)
{
    return a == b ? 0 : strcmp(a, b);
}

static int compare_places(AuditPlace a, AuditPlace b)
{
    return FIRST_OF(compare_texts(a.path, b.path), a.line - b.line, a.column - b.column);
}

static int by_subject(const AuditEntry *a, const AuditEntry *b)
{
    return FIRST_OF((a->kind == ENTRY_LAUNCH) - (b->kind == ENTRY_LAUNCH),
                    a->is_ignored - b->is_ignored, (int)a->rule - (int)b->rule,
                    (int)a->part.setting - (int)b->part.setting, a->part.axis - b->part.axis);
}

static int by_cause(const AuditEntry *a, const AuditEntry *b)
{
    const bool are_errors = a->kind == ENTRY_ERROR && b->kind == ENTRY_ERROR;
    return FIRST_OF(compare_places(a->place, b->place), by_subject(a, b),
                    (b->kind == ENTRY_ERROR) - (a->kind == ENTRY_ERROR),
                    are_errors ? compare_texts(a->message, b->message) : 0);
}

static int by_launch(const AuditEntry *a, const AuditEntry *b)
{
    return FIRST_OF(compare_places(a->launch, b->launch), by_cause(a, b));
}

/* The same value in one function is one cause, as where a macro makes a launch for each type. */
static int by_expression(const AuditEntry *a, const AuditEntry *b)
{
    const int kinds = (a->kind == ENTRY_CONDITION) - (b->kind == ENTRY_CONDITION);
    if (kinds || a->kind != ENTRY_CONDITION)
        return kinds ? kinds : by_cause(a, b);
    return FIRST_OF(compare_texts(a->place.path, b->place.path),
                    compare_texts(a->function, b->function), by_subject(a, b),
                    compare_texts(a->condition.expression, b->condition.expression));
}

static Int128 breaking_size(const AuditEntry *entry)
{
    return entry->condition.name ? entry->condition.first_bad : entry->condition.size;
}

static int by_urgency(const AuditEntry *a, const AuditEntry *b)
{
    return FIRST_OF((int)a->kind - (int)b->kind,
                    a->kind == ENTRY_LAUNCH ? (int)b->state - (int)a->state : 0,
                    COMPARE(breaking_size(a), breaking_size(b)), by_cause(a, b),
                    compare_places(a->launch, b->launch), COMPARE(a->serial, b->serial));
}

static int compare_entries(const void *a, const void *b, void *order)
{
    const int first = (**(Order **)order)(a, b);
    return first ? first : by_urgency(a, b);
}

/* Of entries that are equal in this order, the most urgent stays. */
static void merge(Audit *audit, Order *order)
{
    size_t kept = 0;
    if (audit->count > 0)
        qsort_r(audit->entries, audit->count, sizeof *audit->entries, compare_entries,
                (void *)&order);
    for (const AuditEntry *entry = audit->entries; entry < audit->entries + audit->count; entry++) {
        if (kept == 0 || order(&audit->entries[kept - 1], entry) != 0)
            audit->entries[kept++] = *entry;
        else if (order != by_launch)
            audit->entries[kept - 1].launch_count += entry->launch_count;
    }
    audit->count = kept;
}

static bool may_opt_in_elsewhere(const Audit *audit, const AuditEntry *entry)
{
    const size_t length = strlen(entry->kernel);
    for (const struct OptinFile *file = audit->optins; file < audit->optins + audit->optin_count;
         file++)
        for (const char *at = file->text;
             file->path != entry->caller && length && (at = strstr(at, entry->kernel)) != NULL;
             at++)
            if (line_name_length(at) == length && (at == file->text || !line_name_length(at - 1)))
                return true;
    return false;
}

/* Each file is read alone, but an opt-in holds for the whole program. An entry for a launch comes
 * before its findings. */
static void drop_missing_optins(Audit *audit)
{
    AuditEntry *launch = NULL;
    size_t kept = 0;
    for (const AuditEntry *entry = audit->entries; entry < audit->entries + audit->count; entry++) {
        launch = entry->kind == ENTRY_LAUNCH ? &audit->entries[kept] : launch;
        if (launch && entry->kind != ENTRY_LAUNCH && entry->rule == RULE_SMEM_OPTIN &&
            may_opt_in_elsewhere(audit, entry)) {
            launch->state = AUDIT_NOT_FOLLOWED;
            launch->message = "another file may opt its kernel in to more shared memory";
        } else {
            audit->entries[kept++] = *entry;
        }
    }
    audit->count = kept;
}

void audit_finish(Audit *audit)
{
    size_t kept = 0;
    drop_missing_optins(audit);
    merge(audit, by_launch);
    merge(audit, by_cause);
    merge(audit, by_expression);
    for (const AuditEntry *entry = audit->entries; entry < audit->entries + audit->count; entry++) {
        audit->launches[entry->state] += entry->kind == ENTRY_LAUNCH;
        audit->ignored += entry->is_ignored;
        if (entry->kind == ENTRY_LAUNCH
                ? audit->wants_unfollowed && entry->state == AUDIT_NOT_FOLLOWED
                : !entry->is_ignored)
            audit->entries[kept++] = *entry;
    }
    audit->count = kept;
    merge(audit, by_urgency);
}

/* It has no line in it, and ends with a number that tells equal findings apart. */
static const char *fingerprint_of(const AuditEntry *entry, json_t *seen)
{
    const char *what = intern_format(
        "%s\n%s\n%d %s %s %d\n%s", entry->project_path, entry->function, entry->kind == ENTRY_ERROR,
        rule_table[entry->rule].name,
        entry->part.setting < SETTING_COUNT ? setting_table[entry->part.setting].key : "",
        entry->part.axis,
        entry->message ? intern_format("%s %s", entry->kernel, entry->message)
                       : entry->condition.expression);
    const char *hash =
        intern_format("%016llx", (unsigned long long)ledger_hash(what, strlen(what)));
    const json_int_t number = json_integer_value(json_object_get(seen, hash)) + 1;
    json_object_set_new(seen, hash, json_integer(number));
    return intern_format("%s:%lld", hash, (long long)number);
}

void audit_count(Audit *audit, const json_t *results)
{
    json_t *known = json_object();
    json_t *seen = json_object();
    for (size_t i = 0; i < json_array_size(results); i++)
        json_object_set_new(known,
                            json_string_value(json_object_get(
                                json_object_get(json_array_get(results, i), "partialFingerprints"),
                                FINGERPRINT_KEY)),
                            json_true());
    for (AuditEntry *entry = audit->entries;
         entry < audit->entries + audit->count && entry->kind != ENTRY_LAUNCH; entry++) {
        entry->fingerprint = fingerprint_of(entry, seen);
        entry->is_known = json_object_get(known, entry->fingerprint) != NULL;
        ++*(entry->is_known              ? &audit->known
            : entry->kind == ENTRY_ERROR ? &audit->errors
                                         : &audit->warnings);
    }
    json_decref(known);
    json_decref(seen);
}
