/* A checkup in words, and as the record that `doctor merge` reads. */
#ifndef CUWHY_REPORT_DOCTOR_H
#define CUWHY_REPORT_DOCTOR_H

#include "cuwhy/model/chart.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

void doctor_write_checks(Doc *doc, const Checks *checks);
void doctor_write_gpu(Doc *doc, const GpuChart *chart);

/* Only what went wrong: launchers interleave the lines of ranks once those pass 4 KiB. */
json_t *doctor_json_problems(const Checks *checks);
json_t *doctor_json_gpu(const GpuChart *chart);

#endif
