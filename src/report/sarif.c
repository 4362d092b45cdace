/* Writes the findings of `audit` in SARIF 2.1.0, which code hosts show in a review. */
#include "cuwhy/report/audit.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/protocol/codec.h"

#include <ctype.h>
#include <stdlib.h>

/* Square brackets would make a link, and braces a placeholder. */
static json_t *message_of(const char *message)
{
    Text text = {0};
    for (const char *at = message; *at; at++)
        text_format(&text, "%s%c",
                    strchr("[]\\", *at) ? "\\"
                    : *at == '{'        ? "{"
                    : *at == '}'        ? "}"
                                        : "",
                    *at);
    json_t *json = json_pack("{so}", "text", codec_string(text_string(&text)));
    text_free(&text);
    return json;
}

/* A column would count the text as cuwhy has cleaned it, and a notebook's line only its code. */
static json_t *location_of(const AuditEntry *entry)
{
    const char *path = entry->project_path;
    Text uri = {0};
    text_add(&uri, *path == '/' ? "file://" : "");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        text_format(&uri, (isalnum(*at) && *at < 0x80) || strchr("/-._~", *at) ? "%c" : "%%%02X",
                    *at);
    json_t *location =
        json_pack("{s{s{ss ss*} s{si}}}", "physicalLocation", "artifactLocation", "uri", uri.data,
                  "uriBaseId", *path == '/' ? NULL : "%SRCROOT%", "region", "startLine",
                  strstr(path, ".ipynb") ? 1 : entry->place.line);
    text_free(&uri);
    return location;
}

static json_t *rule_of(RuleId id)
{
    const Rule *rule = &rule_table[id];
    return json_pack(
        "{ss so so so}", "id", rule->name, "shortDescription", message_of(rule->summary),
        "fullDescription",
        message_of(intern_format("%.*s", (int)strcspn(rule->story, "\n"), rule->story)), "help",
        message_of(rule->story));
}

void sarif_write(Text *file, const Audit *audit, const Gpu *gpu, bool has_baseline, bool is_whole)
{
    json_t *rules = json_array();
    json_t *results = json_array();
    int numbers[RULE_COUNT] = {0}; /* from 1 */
    for (const AuditEntry *entry = audit->entries;
         entry < audit->entries + audit->count && entry->kind != ENTRY_LAUNCH; entry++) {
        if (!numbers[entry->rule]) {
            json_array_append_new(rules, rule_of(entry->rule));
            numbers[entry->rule] = (int)json_array_size(rules);
        }
        json_array_append_new(
            results,
            json_pack("{ss si ss so s[o] s{ss} ss*}", "ruleId", rule_table[entry->rule].name,
                      "ruleIndex", numbers[entry->rule] - 1, "level", audit_severity(entry),
                      "message", message_of(audit_message(entry)), "locations", location_of(entry),
                      "partialFingerprints", FINGERPRINT_KEY, entry->fingerprint, "baselineState",
                      !has_baseline     ? NULL
                      : entry->is_known ? "unchanged"
                                        : "new"));
    }
    json_t *log =
        json_pack("{ss ss s[{s{s{ss ss so}} s[{sb}] s{so} so}]}", "version", "2.1.0", "$schema",
                  "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/"
                  "sarif-schema-2.1.0.json",
                  "runs", "tool", "driver", "name", "cuwhy", "version", CUWHY_VERSION, "rules",
                  rules, "invocations", "executionSuccessful", is_whole, "properties", "gpu",
                  codec_string(intern_format("%s (%s)", gpu->name, gpu_source_text(gpu))),
                  "results", results);
    char *text = json_dumps(log, JSON_INDENT(1));
    text_format(file, "%s\n", text ? text : "");
    free(text);
    json_decref(log);
}
