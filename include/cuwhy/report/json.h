/* Results as JSON. Scripts depend on these keys: add to them, and rename nothing. */
#ifndef CUWHY_REPORT_JSON_H
#define CUWHY_REPORT_JSON_H

#include "cuwhy/experiment/experiment.h"
#include "cuwhy/model/judgement.h"
#include "cuwhy/model/repair.h"

#include <jansson.h>

/* Null for NULL, for empty text, and for UNKNOWN. */
json_t *report_json_text(const char *text);
json_t *report_json_number(int64_t number);

/* A number, or beyond 64 signed bits a decimal string. */
json_t *report_json_count(Int128 count);
json_t *report_json_axes(const Int128 axes[3]);

json_t *report_json_gpu(const Gpu *gpu);
json_t *report_json_launch(const Launch *launch);

/* The "limits" member. */
json_t *report_json_limit_values(const Gpu *gpu);

/* A whole profile, as `gpu=FILE` reads it. */
json_t *report_json_limits(const Gpu *gpu);

json_t *report_json_check(const char *command, const Judgement *judgement);
/* Adds a member to an object, and returns the object. Releases `value`. */
json_t *report_json_with(json_t *object, const char *key, json_t *value);

/* Adds "fix" and "was", for a launch that has been repaired. */
void report_json_repair(json_t *object, const Gpu *gpu, const Launch *before, const Launch *after);

/* The "run" member. */
json_t *report_json_run(const Experiment *experiment);

#endif
