/* One launch on several GPUs. */
#ifndef CUWHY_REPORT_COMPARE_H
#define CUWHY_REPORT_COMPARE_H

#include "cuwhy/model/verdict.h"
#include "cuwhy/report/doc.h"

/* A row for each GPU. */
void compare_write_each(Doc *doc, const Launch *launch, const Gpu *gpus, size_t count);

/* A row for each answer, naming the capabilities that give it. `gpus` is in their order. */
void compare_write_merged(Doc *doc, const Launch *launch, const Gpu *gpus, size_t count);

#endif
