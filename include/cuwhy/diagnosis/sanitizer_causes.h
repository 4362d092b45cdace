/* What a report of compute-sanitizer most likely means. */
#ifndef CUWHY_DIAGNOSIS_SANITIZER_CAUSES_H
#define CUWHY_DIAGNOSIS_SANITIZER_CAUSES_H

#include "cuwhy/base/text.h"
#include "cuwhy/model/verdict.h"
#include "cuwhy/read/logs/sanitizer.h"

/* Appends the likely cause. Returns the rule that the fault breaks, or RULE_COUNT if there is none.
 */
RuleId sanitizer_cause(const SanitizedFault *fault, Text *cause);

#endif
