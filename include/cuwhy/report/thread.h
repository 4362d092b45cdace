/* One thread's index arithmetic, with the numbers filled in. */
#ifndef CUWHY_REPORT_THREAD_H
#define CUWHY_REPORT_THREAD_H

#include "cuwhy/model/atlas.h"
#include "cuwhy/report/doc.h"

#include <jansson.h>

void thread_write(Doc *doc, const Atlas *atlas, const ThreadId *id);
json_t *thread_json(const Atlas *atlas, const ThreadId *id);

#endif
