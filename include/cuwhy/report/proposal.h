/* What `fix` and `plan` print. */
#ifndef CUWHY_REPORT_PROPOSAL_H
#define CUWHY_REPORT_PROPOSAL_H

#include "cuwhy/model/repair.h"
#include "cuwhy/report/doc.h"

/* `before` judges the launch that was repaired. */
void proposal_write_fix(Doc *doc, const Verdict *before, const Repair *repair);

/* `verdict` judges the planned launch. */
void proposal_write_plan(Doc *doc, const Verdict *verdict, const Repair *plan);

/* When no launch works here: what must shrink, and which GPUs would take the kernel. */
void proposal_write_obstacle(Doc *doc, const Verdict *verdict, const Repair *repair);

/* Appends the aliases of those GPUs, each followed by a space. */
void proposal_list_takers(Text *aliases, const Launch *launch);

#endif
