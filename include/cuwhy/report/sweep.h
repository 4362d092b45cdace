/* Prints the ranking of `sweep`. */
#ifndef CUWHY_REPORT_SWEEP_H
#define CUWHY_REPORT_SWEEP_H

#include "cuwhy/experiment/sweep.h"
#include "cuwhy/report/kernel.h"

/* `data` has the size for a sample kernel. */
void sweep_write_sample(Doc *doc, const Sweep *sweep, const Launch *data);
void sweep_write_own(Doc *doc, const Sweep *sweep, const InputValues *values);
/* `values` is NULL for a sample kernel. */
json_t *sweep_json(const Sweep *sweep, const InputValues *values);

#endif
