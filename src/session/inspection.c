/* Keeps the last simulation, and tells whether the session has moved on from it. */
#include "cuwhy/session/inspection.h"

#include "cuwhy/base/refcount.h"

#include <stdlib.h>

void inspection_keep(Inspection *inspection, const State *state, JobFile *file, const Text *ptx,
                     const Diagnosis *diagnosis)
{
    const uint64_t number = inspection->number + 1;
    inspection_free(inspection);
    inspection->number = number;
    last_run_keep(&inspection->run, file, ptx, &state->target.gpu, &state->names);
    if (diagnosis)
        last_run_take_findings(&inspection->run, diagnosis);
    refcount_keep(inspection->code = state->loaded.code);
    inspection->lesson = state->lesson;
    inspection->kernel = state->simulated.name;
    inspection->launch = state->launch;
    inspection->names_serial = state->names.serial;
    inspection->is_checked = diagnosis != NULL;
}

static bool has_same_launch(const Inspection *inspection, const State *state)
{
    const SettingSet geometry =
        SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) | SETTING_BIT(SET_SMEM);
    return inspection->run.file.evidence.recording && inspection->code == state->loaded.code &&
           inspection->kernel == state->simulated.name && inspection->lesson == state->lesson &&
           launch_difference(&inspection->launch, &state->launch, geometry) == SETTING_COUNT;
}

bool inspection_is_current(const Inspection *inspection, const State *state)
{
    return has_same_launch(inspection, state) && inspection->names_serial == state->names.serial &&
           inspection->run.cc == state->target.gpu.limits.cc;
}

bool inspection_is_debugging(const Inspection *inspection, const State *state)
{
    return inspection->debugger.is_on && has_same_launch(inspection, state);
}

void inspection_free(Inspection *inspection)
{
    last_run_free(&inspection->run);
    refcount_release(inspection->code);
    watch_free(inspection->wrong.watch);
    json_decref(inspection->answers);
    json_decref(inspection->debugger.view);
    free(inspection->debugger.earlier);
    *inspection = (Inspection){.code = NULL};
}
