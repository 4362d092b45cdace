/* The comment "cuwhy: ignore[RULE, ...]", by which the user accepts findings. */
#ifndef CUWHY_MODEL_IGNORE_H
#define CUWHY_MODEL_IGNORE_H

#include "cuwhy/model/rules.h"

/* The list of rules in such a comment on the line that starts at `line`, or NULL. */
const char *ignore_list_on(const char *line);
/* The same for the next such comment anywhere in a text. */
const char *ignore_next_list(const char *text);
/* Whether a statement ends before the comment on its line. It is then about that one, and not the
 * next. */
bool ignore_follows_statement(const char *line, const char *list);
/* `list` may be NULL. */
bool ignore_list_has(const char *list, RuleId rule);

#endif
