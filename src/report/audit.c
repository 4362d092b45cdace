/* Writes the findings of `audit` in the form that editors and CI know from compilers. */
#include "cuwhy/report/audit.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/json.h"
#include "cuwhy/report/site.h"

const char *audit_message(const AuditEntry *entry)
{
    const AuditPlace launch = entry->launch;
    const char *others =
        entry->launch_count > 1
            ? intern_format(" and in %s", number_of(entry->launch_count - 1, "other place").s)
            : "";
    Text text = {0};
    if (entry->kind == ENTRY_CONDITION)
        site_describe_condition(&text, &entry->condition);
    else
        text_format(&text, "%s%s%s",
                    entry->kind == ENTRY_LAUNCH ? "this launch is not followed, since " : "",
                    entry->message,
                    entry->kind == ENTRY_ON_BRANCH ? ", if this launch is reached" : "");
    if (entry->remark)
        text_format(&text, " (%s)", entry->remark);
    else if (launch.path != entry->place.path)
        text_format(&text, " (launched at %s:%d%s)", launch.path, launch.line, others);
    else if (launch.line != entry->place.line)
        text_format(&text, " (launched on line %d%s)", launch.line, others);
    else if (*others)
        text_format(&text, " (launched here%s)", others);
    const char *message = intern(text.data);
    text_free(&text);
    return message;
}

const char *audit_severity(const AuditEntry *entry)
{
    return entry->kind == ENTRY_ERROR ? "error" : entry->kind == ENTRY_LAUNCH ? "note" : "warning";
}

void audit_write_finding(Doc *doc, const AuditEntry *entry)
{
    doc_put(doc, STYLE_STRONG, "%s:%d:%d: ", entry->place.path, entry->place.line,
            entry->place.column);
    doc_text(doc,
             entry->kind == ENTRY_ERROR    ? STYLE_BAD
             : entry->kind == ENTRY_LAUNCH ? STYLE_PLAIN
                                           : STYLE_WARN,
             audit_severity(entry));
    doc_put(doc, STYLE_PLAIN, ": %s", audit_message(entry));
    doc_put(doc, STYLE_PLAIN, entry->kind == ENTRY_LAUNCH ? "%.0s\n" : " [%s]\n",
            rule_table[entry->rule].name);
}

json_t *audit_json_finding(const AuditEntry *entry)
{
    json_t *json = json_pack(
        "{ss so si si so ss ss? so s{so si so}}", "command", "audit", "file",
        codec_string(entry->place.path), "line", entry->place.line, "column", entry->place.column,
        "kernel", codec_string(entry->kernel), "severity", audit_severity(entry), "rule",
        entry->kind == ENTRY_LAUNCH ? NULL : rule_table[entry->rule].name, "message",
        codec_string(audit_message(entry)), "launch", "file", codec_string(entry->launch.path),
        "line", entry->launch.line, "count", report_json_count(entry->launch_count));
    return entry->kind == ENTRY_CONDITION
               ? report_json_with(json, "condition", site_json_condition(&entry->condition))
               : json;
}

static size_t total_of(const Audit *audit)
{
    size_t total = 0;
    for (AuditState state = 0; state < AUDIT_STATE_COUNT; state++)
        total += audit->launches[state];
    return total;
}

void audit_write_summary(Doc *doc, const Audit *audit, const Gpu *gpu)
{
    const size_t total = total_of(audit);
    doc_put(doc, audit->errors ? STYLE_BAD : STYLE_STRONG, "%s, %s",
            number_of(audit->errors, "error").s, number_of(audit->warnings, "warning").s);
    if (audit->ignored)
        doc_put(doc, STYLE_PLAIN, ", %zu ignored", audit->ignored);
    if (audit->known)
        doc_put(doc, STYLE_PLAIN, ", %zu in the baseline", audit->known);
    doc_put(doc, STYLE_PLAIN, " on %s (%s)\n", gpu->name, gpu_source_text(gpu));
    doc_put(doc, STYLE_PLAIN, "%zu launch%s in %s", total, total == 1 ? "" : "es",
            number_of(audit->files, "file").s);
    if (total > 0)
        doc_put(doc, STYLE_PLAIN,
                ": %zu with known values, %zu with unknown sizes, %zu that could not be followed",
                audit->launches[AUDIT_JUDGED], audit->launches[AUDIT_CONDITIONAL],
                audit->launches[AUDIT_NOT_FOLLOWED]);
    if (audit->launches[AUDIT_NOT_RUN])
        doc_put(doc, STYLE_PLAIN, ", %zu never reached", audit->launches[AUDIT_NOT_RUN]);
    if (audit->launches[AUDIT_NOT_FOLLOWED] && !audit->wants_unfollowed)
        doc_text(doc, STYLE_PLAIN, "\nAdd unfollowed=on to list those that could not be followed.");
    doc_text(doc, STYLE_PLAIN,
             total > 0 ? "\nThe kernels' bodies were not examined; simulate examines them.\n"
                       : "\n");
}

json_t *audit_json_summary(const Audit *audit, const Gpu *gpu)
{
    const struct {
        const char *key;
        size_t count;
    } counts[] = {{"files", audit->files},
                  {"launches", total_of(audit)},
                  {"judged", audit->launches[AUDIT_JUDGED]},
                  {"conditional", audit->launches[AUDIT_CONDITIONAL]},
                  {"not_followed", audit->launches[AUDIT_NOT_FOLLOWED]},
                  {"not_run", audit->launches[AUDIT_NOT_RUN]},
                  {"errors", audit->errors},
                  {"warnings", audit->warnings},
                  {"ignored", audit->ignored},
                  {"in_baseline", audit->known}};
    json_t *summary = json_object();
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        json_object_set_new(summary, counts[i].key, json_integer((json_int_t)counts[i].count));
    return json_pack("{ss so so}", "command", "audit", "gpu", report_json_gpu(gpu), "summary",
                     summary);
}
