/* Prints what `audit` found, in words, as JSON and as SARIF. */
#ifndef CUWHY_REPORT_AUDIT_H
#define CUWHY_REPORT_AUDIT_H

#include <jansson.h>

#include "cuwhy/read/audit.h"
#include "cuwhy/report/doc.h"

/* One line, as a compiler writes it. */
void audit_write_finding(Doc *doc, const AuditEntry *entry);
json_t *audit_json_finding(const AuditEntry *entry);
void audit_write_summary(Doc *doc, const Audit *audit, const Gpu *gpu);
json_t *audit_json_summary(const Audit *audit, const Gpu *gpu);
/* With all that it says of its launch. It is interned. */
const char *audit_message(const AuditEntry *entry);
/* "error", "warning" or "note". */
const char *audit_severity(const AuditEntry *entry);

/* sarif.c */
#define SARIF_TITLE "{\n \"version\": \"2"
void sarif_write(Text *file, const Audit *audit, const Gpu *gpu, bool has_baseline, bool is_whole);

#endif
