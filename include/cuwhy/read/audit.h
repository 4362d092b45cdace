/* What `audit` finds in many files. A launch in a header counts once, however often it is included.
 */
#ifndef CUWHY_READ_AUDIT_H
#define CUWHY_READ_AUDIT_H

#include "cuwhy/read/code/name_ranges.h"
#include "cuwhy/read/results.h"

#include <jansson.h>

/* From the least to the most that is known of a launch. */
typedef enum {
    AUDIT_NOT_RUN,
    AUDIT_NOT_FOLLOWED,
    AUDIT_CONDITIONAL,
    AUDIT_JUDGED,
    AUDIT_STATE_COUNT
} AuditState;

/* In the order in which they are listed. */
typedef enum {
    ENTRY_ERROR,
    ENTRY_ON_BRANCH, /* an error, if an undecided branch is taken */
    ENTRY_CONDITION,
    ENTRY_LAUNCH /* it only stands for its launch */
} EntryKind;

typedef struct {
    const char *path; /* which outlives the audit */
    int line, column;
} AuditPlace;

/* Its texts are interned. */
typedef struct {
    EntryKind kind;
    AuditPlace place, launch; /* they differ where another line computes the value */
    size_t serial, launch_count;
    AuditState state;
    RuleId rule;
    Part part;
    bool is_ignored;
    bool is_known; /* to the baseline */
    const char *kernel, *function;
    const char *caller;       /* the file that it was read for */
    const char *message;      /* NULL for a condition; of a launch, why it is not followed */
    const char *remark;       /* which call or cell it is about, or NULL */
    const char *project_path; /* from the current folder; the caller sets it */
    const char *fingerprint;
    Condition condition;
} AuditEntry;

/* Set up to the first three members, and zero the rest. */
typedef struct {
    NameRanges ranges;
    bool wants_empty, wants_unfollowed;
    struct OptinFile {
        const char *path;
        char *text;
    } * optins; /* the files that opt in to more shared memory */
    size_t optin_count;
    AuditEntry *entries; /* after audit_finish(), only what is to be listed */
    size_t count;
    size_t files, launches[AUDIT_STATE_COUNT], errors, warnings, ignored, known;
} Audit;

/* Adds the launches of the file at `path`, whose text is `text`. */
void audit_add(Audit *audit, const char *path, const char *text, const CodeLaunches *code,
               const ReadContext *context, const Names *names);
void audit_free(Audit *audit);

/* audit_merge.c. Leaves one entry for each cause, and those that break soonest first. */
void audit_finish(Audit *audit);

#define FINGERPRINT_KEY "cuwhyFinding/v1"
/* Gives each finding its fingerprint, and counts it as known if the `results` of an earlier SARIF
 * log have that. They may be NULL. */
void audit_count(Audit *audit, const json_t *results);

#endif
