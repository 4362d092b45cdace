/* The comment "cuwhy: ignore[RULE, ...]", by which the user accepts findings. */
#ifndef CUWHY_MODEL_IGNORE_H
#define CUWHY_MODEL_IGNORE_H

#include "cuwhy/model/rules.h"

/* The list of rules in such a comment on the line that starts at `line`, or NULL. */
const char *ignore_list_on(const char *line);
/* The same for the next such comment anywhere in a text. */
const char *ignore_next_list(const char *text);
/* `list` may be NULL. */
bool ignore_list_has(const char *list, RuleId rule);

#endif
