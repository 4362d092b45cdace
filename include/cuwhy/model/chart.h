/* The findings of `doctor`, as data. */
#ifndef CUWHY_MODEL_CHART_H
#define CUWHY_MODEL_CHART_H

#include "cuwhy/base/util.h"
#include "cuwhy/model/gpu.h"
#include "cuwhy/protocol/messages.h"

typedef enum { GRADE_FINE, GRADE_WARNING, GRADE_FAILURE } Grade;

typedef struct {
    const char *name;
    Grade grade;
    const char *cause, *cure; /* NULL where there is none */
    char what[400];
} Check;

typedef struct {
    Check items[12];
    int count;
    bool interrupted;
} Checks;

Check *checks_add(Checks *checks, const char *name, Grade grade, const char *format, ...)
    PRINTF_LIKE(4);
Grade checks_worst(const Checks *checks);

typedef struct {
    const Gpu *gpu;
    Health health;
    Checks checks;
    double gbps, seconds; /* `gbps` is 0 if it was not measured */
} GpuChart;

/* The rated peak of a card's memory, or 0 if it does not say. */
double chart_peak_gbps(const Health *health);

void chart_judge_bandwidth(GpuChart *chart);

/* ECC errors, throttling and MIG. */
void chart_judge_health(GpuChart *chart);

#endif
