/*
 * Finds this machine's GPUs, and sends trials to a worker. One GPU worker is kept between commands,
 * since its context costs 0.2 s to make.
 */
#include "cuwhy/device/devices.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/gpu/profile_json.h"
#include "cuwhy/health/setup.h"

#include <stdlib.h>

static double deadline_of(const Devices *devices)
{
    const double usual = worker_time_limit();
    return util_now() +
           (devices->time_limit > 0 && devices->time_limit < usual ? devices->time_limit : usual);
}

static void give_up(Devices *devices, const char *reason)
{
    devices->reason = intern(reason);
    devices->state = DEVICES_KNOWN;
    devices->count = 0;
    worker_stop(&devices->worker);
}

void devices_begin(Devices *devices)
{
    if (devices->state != DEVICES_UNASKED)
        return;
    if (!worker_start_gpu(&devices->worker)) {
        give_up(devices, devices->worker.failure);
        return;
    }
    worker_send(&devices->worker, codec_encode(MESSAGE_DETECT, NULL));
    devices->worker_device = UNKNOWN;
    devices->deadline = deadline_of(devices);
    devices->state = DEVICES_PENDING;
}

static bool read_devices(Devices *devices, const json_t *message)
{
    const json_t *list = json_object_get(message, "devices");
    if (!codec_decode(message, MESSAGE_DEVICES, &devices->facts) || !json_is_array(list))
        return false;
    devices->count = (int)json_array_size(list);
    devices->gpus = util_resize(devices->gpus, json_array_size(list) * sizeof(Gpu));
    for (int i = 0; i < devices->count; i++) {
        Gpu *gpu = &devices->gpus[i];
        Problem problem;
        if (!profile_from_json(json_array_get(list, (size_t)i), gpu, &problem))
            return false;
        gpu->source = GPU_DETECTED;
        gpu->device = i;
        gpu->id = intern_format("%d", i);
    }
    return true;
}

static ReplyStatus receive_devices(Devices *devices, const Waiter *waiter, double deadline)
{
    json_t *message = NULL;
    const ReplyStatus status = worker_receive(&devices->worker, waiter, deadline, &message);
    if (status == REPLY_READY && read_devices(devices, message)) {
        devices->state = DEVICES_KNOWN;
        if (devices->count == 0) {
            devices->reason = setup_reason(&devices->facts);
            worker_stop(&devices->worker);
        }
    } else if (status == REPLY_READY || status == REPLY_LOST) {
        if (status == REPLY_READY)
            worker_reject_reply(&devices->worker);
        give_up(devices, devices->worker.failure);
    } else if (status == REPLY_LATE && util_now() >= devices->deadline) {
        give_up(devices, "the driver does not answer");
    }
    json_decref(message);
    return status;
}

void devices_poll(Devices *devices)
{
    if (devices->state == DEVICES_PENDING)
        receive_devices(devices, NULL, 0);
}

bool devices_find(Devices *devices, const Waiter *waiter)
{
    devices_begin(devices);
    return devices->state == DEVICES_KNOWN ||
           receive_devices(devices, waiter, devices->deadline) != REPLY_CANCELLED;
}

static void lose(Outcome *outcome, const char *reason)
{
    outcome->stage = STAGE_LOST;
    util_copy(outcome->log, sizeof outcome->log, reason);
}

/* Returns whether the worker said anything at all. */
static bool converse(Worker *worker, const Trial *trial, const Waiter *waiter, double deadline,
                     Outcome *outcome)
{
    const double grace = 0.25;
    bool running = false;
    bool has_ended = false;
    *outcome = (Outcome){.stage = STAGE_RUNNING};
    worker_send(worker, codec_encode(MESSAGE_TRIAL, trial));
    while (outcome->stage == STAGE_RUNNING) {
        json_t *message = NULL;
        const ReplyStatus status = worker_receive(worker, waiter, deadline, &message);
        if (status == REPLY_CANCELLED) {
            outcome->stage = STAGE_CANCELLED;
        } else if (status == REPLY_LATE && running) {
            outcome->stage = STAGE_TIMED_OUT;
        } else if (status == REPLY_LATE) {
            lose(outcome, "the worker does not answer");
            running = true;
        } else if (status == REPLY_LOST) {
            lose(outcome, worker->failure);
        } else if (!codec_decode(message, MESSAGE_OUTCOME, outcome) ||
                   (running && outcome->stage == STAGE_RUNNING &&
                    (has_ended || !outcome->has_ended))) {
            worker_reject_reply(worker);
            lose(outcome, worker->failure);
        } else {
            running = true;
            has_ended = outcome->has_ended;
            deadline = util_now() + (double)trial->timeout_ms / 1000 +
                       (has_ended ? worker_time_limit() : grace);
        }
        json_decref(message);
    }
    if (outcome->stage > STAGE_FINISHED || outcome->leaving)
        worker_stop(worker);
    return running || outcome->stage != STAGE_LOST;
}

static void try_trial(Devices *devices, bool on_gpu, const Trial *trial, const Waiter *waiter,
                      Outcome *outcome)
{
    Worker cpu_worker = {0};
    Worker *worker = on_gpu ? &devices->worker : &cpu_worker;
    if (on_gpu && devices->worker_device != UNKNOWN && devices->worker_device != trial->device)
        worker_stop(worker);
    if (on_gpu)
        devices->worker_device = trial->device;
    /*
     * A worker that sat idle may have left or been killed since; that is not this launch's fault.
     */
    if (worker->child.pid && converse(worker, trial, waiter, deadline_of(devices), outcome))
        return;
    *outcome = (Outcome){0};
    if (on_gpu ? worker_start_gpu(worker) : worker_start_cpu(worker))
        converse(worker, trial, waiter, deadline_of(devices), outcome);
    else
        lose(outcome, worker->failure);
    worker_stop(&cpu_worker);
}

void devices_run(Devices *devices, Experiment *experiment, const Waiter *waiter)
{
    Outcome *outcome = &experiment->outcome;
    try_trial(devices, !experiment->simulated, &experiment->trial, waiter, outcome);
    if (outcome->stage == STAGE_UNUSABLE) {
        SetupFacts facts = devices->facts;
        facts.error = outcome->error;
        util_copy(outcome->log, sizeof outcome->log, setup_reason(&facts));
    }
    experiment_assess(experiment);
}

ReplyStatus devices_ask(Devices *devices, const Waiter *waiter, int device, MessageType type,
                        void *body)
{
    Worker *worker = &devices->worker;
    json_t *message = NULL;
    if (devices->worker_device != UNKNOWN && devices->worker_device != device)
        worker_stop(worker);
    if (!worker->child.pid && !worker_start_gpu(worker))
        return REPLY_LOST;
    devices->worker_device = device;
    worker_send(worker, codec_encode(type, body));
    ReplyStatus status = worker_receive(worker, waiter, deadline_of(devices), &message);
    if (status == REPLY_READY && !codec_decode(message, type, body)) {
        worker_reject_reply(worker);
        status = REPLY_LOST;
    }
    if (status != REPLY_READY)
        worker_stop(worker);
    json_decref(message);
    return status;
}

void devices_free(Devices *devices)
{
    worker_stop(&devices->worker);
    free(devices->gpus);
    *devices = (Devices){0};
}
