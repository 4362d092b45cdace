/* Finds the limits that the unknown values of a launch may break. */
#ifndef CUWHY_READ_CONDITIONS_H
#define CUWHY_READ_CONDITIONS_H

#include "cuwhy/read/code/evaluator.h"
#include "cuwhy/read/code/source.h"
#include "cuwhy/read/site.h"

/* How many values in a row are tried for one that a guard lets through. */
enum { CONDITION_SCAN_LIMIT = 1024 };

/* `verdict` is on the launch with its stand-ins. With `plausible_only`, it looks for no others. */
void conditions_add(Evaluator *evaluator, const CodeSite *code, const Verdict *verdict,
                    bool plausible_only, LaunchSite *site);
/* Adds the first axis of the grid that is 0 for empty input, where nothing guards against that. */
void conditions_add_empty(Evaluator *evaluator, const CodeSite *code, LaunchSite *site);

#endif
