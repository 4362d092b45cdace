/* Occupancy: what limits it, and how it changes with the block, the registers and shared memory. */
#ifndef CUWHY_REPORT_CHARTS_H
#define CUWHY_REPORT_CHARTS_H

#include "cuwhy/model/verdict.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

enum { CHART_WIDTH = 37 }; /* of the block-size chart, with its scale */

void charts_write(Doc *doc, const Verdict *verdict, int width);

/* The block-size chart alone, in `height` rows. */
void charts_write_small(Doc *doc, const Verdict *verdict, int height);

json_t *charts_json(const Verdict *verdict);

#endif
