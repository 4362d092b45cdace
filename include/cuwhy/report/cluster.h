/* The table of `doctor merge`. */
#ifndef CUWHY_REPORT_CLUSTER_H
#define CUWHY_REPORT_CLUSTER_H

#include "cuwhy/model/fleet.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

/* Returns the same as JSON, whose "ok" is the verdict. */
json_t *cluster_write(Doc *doc, const Fleet *fleet);

#endif
