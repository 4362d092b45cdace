/* It takes under 300 MiB beside the context, and a few milliseconds of the GPU's time. */
#include "cuwhy/device/checkup.h"

#include "cuwhy/model/candidates.h"
#include "cuwhy/model/errors.h"
#include "cuwhy/model/probes.h"
#include "cuwhy/model/setup.h"

#include <string.h>

/* A GPU that is silent for this many seconds is hung. */
enum { PATIENCE = 20 };

static void add_diagnosis(Checks *checks, const char *name, const Diagnosis *diagnosis)
{
    Check *check = checks_add(checks, name, GRADE_FAILURE, "%s", diagnosis->what);
    check->cause = diagnosis->cause;
    check->cure = diagnosis->cure;
}

static void add_stage(Checks *checks, const char *name, SetupStage stage, const Devices *devices)
{
    const SetupFacts *facts = &devices->facts;
    const bool cut_short = devices->count < setup_visible_count(facts);
    if (stage == SETUP_LIBRARY)
        checks_add(checks, name, GRADE_FINE, "%s", facts->library);
    else if (stage == SETUP_VERSIONS)
        checks_add(checks, name, GRADE_FINE, "the driver serves CUDA %s; cuwhy was built with %s",
                   setup_version_text(facts->driver).s, setup_version_text(facts->runtime).s);
    else if (stage == SETUP_NODES)
        checks_add(checks, name, GRADE_FINE,
                   facts->control_errno || facts->uvm_errno
                       ? "no sign of trouble"
                       : "/dev/nvidiactl and /dev/nvidia-uvm open");
    else
        checks_add(checks, name, cut_short ? GRADE_WARNING : GRADE_FINE, "%s%s%s",
                   number_of(devices->count, "GPU").s,
                   facts->has_visible ? " under CUDA_VISIBLE_DEVICES=" : "", facts->visible)
            ->cure = cut_short ? "its list ends at the first bad entry" : NULL;
}

bool checkup_setup(Devices *devices, const Waiter *waiter, Checks *checks)
{
    static const char *const names[SETUP_STAGE_COUNT] = {"driver", "versions", "device nodes",
                                                         "visibility"};
    devices->patience = PATIENCE;
    checks->interrupted = !devices_find(devices, waiter);
    /* Without a runtime's version, the worker never answered. */
    if (checks->interrupted || !devices->facts.runtime) {
        checks_add(checks, "worker", GRADE_FAILURE, "%s",
                   checks->interrupted ? "interrupted" : devices->reason)
            ->cause = "no-answer";
        return false;
    }
    const Diagnosis diagnosis = setup_diagnose(&devices->facts, devices->count);
    for (SetupStage stage = 0; stage < SETUP_STAGE_COUNT; stage++) {
        if (diagnosis.cause && stage == diagnosis.stage) {
            add_diagnosis(checks, names[stage], &diagnosis);
            return false;
        }
        add_stage(checks, names[stage], stage, devices);
    }
    return true;
}

typedef struct {
    Devices *devices;
    const Waiter *waiter;
    GpuHealth *card;
    Experiment experiment;
} Visit;

static void attempt(Visit *visit, Kernel kernel, const Launch *launch, int repeats)
{
    experiment_prepare(&visit->experiment, kernel, visit->card->gpu, launch);
    visit->experiment.trial.repeats = repeats;
    devices_conduct(visit->devices, &visit->experiment, visit->waiter);
}

/* Says what became of the last attempt. Returns false. */
static bool fail(Visit *visit, const char *name)
{
    const Experiment *experiment = &visit->experiment;
    const Outcome *outcome = &experiment->outcome;
    const CudaError *expected = error_find(experiment->predicted);
    Checks *checks = &visit->card->checks;
    SetupFacts facts = visit->devices->facts;
    Text launch = {0};
    facts.error = outcome->error;
    launch_write(&launch, &experiment->typed,
                 launch_shown(&experiment->typed) & ~SETTING_BIT(SET_TIMEOUT), NO_PART);
    checks->interrupted = outcome->stage == STAGE_CANCELLED;
    if (outcome->error == ERROR_OUT_OF_MEMORY || outcome->stage == STAGE_TOO_LARGE) {
        checks_add(checks, name, GRADE_FAILURE,
                   "the GPU's memory is full, so nothing could be verified")
            ->cause = "memory-full";
    } else if (outcome->stage == STAGE_UNUSABLE) {
        const Diagnosis diagnosis = setup_diagnose(&facts, 0);
        add_diagnosis(checks, name, &diagnosis);
    } else if (outcome->stage > STAGE_FINISHED) {
        checks_add(checks, name, GRADE_FAILURE, "%s",
                   checks->interrupted            ? "interrupted"
                   : outcome->stage == STAGE_LOST ? outcome->log
                                                  : "a kernel does not finish")
            ->cause = "no-answer";
    } else if (outcome->stage == STAGE_FINISHED && experiment->predicted == ERROR_SUCCESS) {
        checks_add(checks, name, GRADE_FAILURE, "wrong results from run %s %s",
                   kernel_table[experiment->kernel].name, launch.data)
            ->cause = "wrong-results";
    } else {
        checks_add(checks, name, GRADE_FAILURE, "run %s %s gives error %d, not %d",
                   kernel_table[experiment->kernel].name, launch.data, (int)outcome->error,
                   expected ? expected->code : 0)
            ->cause = "unexpected-error";
    }
    Check *check = &checks->items[checks->count - 1];
    if (!check->cure && !checks->interrupted)
        check->cure = strcmp(check->cause, "memory-full") == 0
                          ? "try again when it is less busy"
                          : "take it out of service, and look for Xid lines in the kernel log";
    text_free(&launch);
    return false;
}

static bool is_verified(const Experiment *experiment)
{
    return experiment->verified == ANSWER_YES && experiment->as_predicted &&
           (experiment->outcome.audited || experiment->kernel == KERNEL_EMPTY);
}

static Launch volume(const Wide size[3], Wide pitch)
{
    Launch launch = launch_default();
    launch_set_axes(&launch, SET_SIZE, size);
    launch_set(&launch, SET_PITCH, pitch);
    return launch;
}

static bool check_kernels(Visit *visit)
{
    Checks *checks = &visit->card->checks;
    Launch launch = volume((Wide[3]){250, 100, 40}, 256);
    launch_set_axes(&launch, SET_GRID, (Wide[3]){8, 13, 40});
    launch_set_axes(&launch, SET_BLOCK, (Wide[3]){32, 8, 1});
    attempt(visit, KERNEL_EMPTY, &launch, 0);
    const Outcome *outcome = &visit->experiment.outcome;
    const bool no_image = outcome->stage == STAGE_UNUSABLE &&
                          (outcome->error == ERROR_NO_IMAGE || outcome->error == ERROR_INVALID_PTX);
    if (!outcome->loaded && !no_image && !is_verified(&visit->experiment))
        return fail(visit, "context");
    checks_add(checks, "context", GRADE_FINE, "created");
    if (no_image)
        return fail(visit, "kernel image");
    checks_add(checks, "kernel image", GRADE_FINE, "loaded");
    for (Kernel kernel = KERNEL_COPY; kernel <= KERNEL_LOOP && is_verified(&visit->experiment);
         kernel++)
        attempt(visit, kernel, &launch, 0);
    if (!is_verified(&visit->experiment))
        return fail(visit, "kernels");
    checks_add(checks, "kernels", GRADE_FINE,
               "empty ran; copy3D and loopTest were verified cell by cell");
    return true;
}

static bool check_limits(Visit *visit)
{
    Launch probes[PROBE_LIMIT];
    const int count = probes_at_limits(visit->card->gpu, false, probes);
    for (int i = 0; i < count; i++) {
        /* The longest grid would keep the GPU for a second, so it is only validated. */
        if (probes[i].grid[0] > UINT16_MAX)
            launch_set(&probes[i], SET_TIMEOUT, 100);
        attempt(visit, KERNEL_EMPTY, &probes[i], 0);
        if (!visit->experiment.as_predicted || visit->experiment.outcome.stage > STAGE_FINISHED)
            return fail(visit, "limits");
    }
    checks_add(&visit->card->checks, "limits", GRADE_FINE,
               "%d launches at and just past them went as predicted", count);
    return true;
}

static bool check_bandwidth(Visit *visit)
{
    /* Twice 128 MiB is well beyond any L2 cache of today. */
    const Launch data = volume((Wide[3]){1024, 1024, 128}, 1024);
    const Launch launch =
        candidates_wide(visit->card->gpu, KERNEL_COPY, &data, (Wide[3]){64, 4, 1}, 1);
    const Outcome *outcome = &visit->experiment.outcome;
    attempt(visit, KERNEL_COPY, &launch, 5);
    if (is_verified(&visit->experiment) && outcome->seconds > 0)
        visit->card->gbps = 2 * (double)number_product(data.size) / outcome->seconds / 1e9;
    else if (outcome->stage != STAGE_TOO_LARGE && outcome->stage != STAGE_TOO_LONG)
        return fail(visit, "bandwidth");
    health_judge_bandwidth(visit->card);
    return true;
}

void checkup_gpu(Devices *devices, const Gpu *gpu, const Waiter *waiter, GpuHealth *card)
{
    const double start = util_now();
    Visit visit = {devices, waiter, card, .experiment = {0}};
    *card = (GpuHealth){gpu, .health.device = gpu->device};
    const ReplyStatus status = devices_inspect(devices, waiter, &card->health);
    card->checks.interrupted = status == REPLY_CANCELLED;
    if (status != REPLY_READY) {
        Check *check = checks_add(&card->checks, "context", GRADE_FAILURE, "%s",
                                  status == REPLY_LOST   ? devices->worker.failure
                                  : status == REPLY_LATE ? "the GPU does not answer"
                                                         : "interrupted");
        check->cause = "no-answer";
    } else if (check_kernels(&visit) && check_limits(&visit)) {
        check_bandwidth(&visit);
    }
    if (status == REPLY_READY)
        health_judge_nvml(card);
    worker_stop(&devices->worker);
    card->seconds = util_now() - start;
}
