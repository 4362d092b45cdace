/* A launch that was found in code or in a log, with its place and how its numbers arose. */
#ifndef CUWHY_READ_SITE_H
#define CUWHY_READ_SITE_H

#include "cuwhy/base/string_list.h"
#include "cuwhy/model/kernel.h"
#include "cuwhy/model/verdict.h"

enum { MISSING_LIMIT = 6 };

typedef struct {
    int line;   /* 0 for a value from `let` */
    char *text; /* "name = expression = value" */
} DerivationStep;

/* A value that the text does not give. */
typedef struct {
    char *name;      /* empty if no name would help */
    const char *why; /* "is a parameter" */
    int line;        /* or 0 */
} MissingValue;

/* A limit that an unknown value may break. */
typedef struct {
    RuleId rule;
    Part part;
    char *expression;
    Int128 limit;
    char *name;       /* its one unknown, or NULL */
    Int128 first_bad; /* of that name */
    bool ends;        /* the values above `last_bad` keep the limit again */
    Int128 last_bad;
    Int128 reach;      /* the most that the expression can be, or 0 if it has no bound */
    bool is_plausible; /* a size of the data breaks it, and nothing may cap it */
    Int128 size;       /* in an audit, the least that does so if all sizes have it */
} Condition;

typedef enum {
    SITE_KNOWN,
    SITE_OPEN,       /* some values are unknown, and 1 stands in for each of those */
    SITE_SKIPPED,    /* it never runs */
    SITE_UNREADABLE, /* its form cannot be followed */
} SiteStatus;

/* A bit for each axis of each setting that code can give. */
typedef uint64_t PartSet;
#define PART_BIT(setting, axis) ((PartSet)1 << (3 * (int)(setting) + (axis)))
#define PART_BITS(setting) ((PartSet)7 << (3 * (setting)))

/* It owns all that it points to, apart from `reason`. */
typedef struct {
    Launch launch;
    const Kernel *kernel; /* reference-counted; NULL if the text does not name it */
    long line;
    bool is_code;
    SiteStatus status;
    const char *reason; /* why it is skipped or unreadable */
    PartSet unknown;
    bool is_opaque;         /* its whole grid or block comes from somewhere else */
    const char *unfollowed; /* interned: what may keep a value within its limit; or NULL */
    bool repeats_unknown;   /* each axis of its block is the same unknown */
    Int128 implied_size[3], extra_threads; /* if its grid rounds a division up; otherwise 0 */
    DerivationStep *steps;
    size_t step_count;
    StringList notes;
    int missing_count;
    MissingValue missing[MISSING_LIMIT];
    Condition *conditions;
    size_t condition_count;
    bool is_in_script, is_julias; /* the former with Numba or Triton */
} LaunchSite;

#define JULIA_HINT                                                                                 \
    "cuwhy has not examined this kernel, and needs its PTX for that: put @device_code_ptx before " \
    "the @cuda call, save what it prints as kernel.ptx, and simulate that file"

/* As the text has it, or empty. */
const char *site_kernel_name(const LaunchSite *site);
void site_free(LaunchSite *site);

#endif
