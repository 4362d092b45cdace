/* What `fix` makes of the launch of the user's kernel. */
#ifndef CUWHY_REPORT_KERNEL_FIX_H
#define CUWHY_REPORT_KERNEL_FIX_H

#include "cuwhy/diagnosis/diagnosis.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

typedef struct {
    const Launch *before;
    const SimulatedLaunch *after; /* the last launch that was simulated */
    const Diagnosis *diagnosis;   /* of that */
    const char *contents;         /* as in Evidence */
    StringList steps;             /* none if the launch stays */
    const RunFinding *fault;      /* that is left, and lies in the kernel; or NULL */
    const char *partly_written;   /* a buffer, or NULL */
    const char *against;          /* the reference of the comparison before, or NULL */
    bool changes_constant;        /* of the kernel */
    const char *file, *text, *edited;
    bool is_python;
    bool lacks_sync; /* the program around the launch does */
    bool is_literal; /* the grid is given as plain numbers */
    bool is_in_text; /* the edited text has that launch */
} KernelFix;

void kernel_fix_write(Doc *doc, const KernelFix *fix);
json_t *kernel_fix_json(const KernelFix *fix);

#endif
