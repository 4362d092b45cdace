/*
 * Creates the ledger for a traced program, and turns its entries into incidents. The program can
 * write anywhere in the ledger, so each number in it is checked before use.
 */
#include "cuwhy/device/collector.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/gpu/profile_json.h"
#include "cuwhy/gpu/profiles.h"
#include "cuwhy/process/helper_path.h"
#include "cuwhy/protocol/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#define INJECTION "CUDA_INJECTION64_PATH"

/* A file with no name, so nothing is left behind. Children reach it through /proc. */
static bool create(Collector *collector)
{
    const int fd = collector->fd = memfd_create("cuwhy-ledger", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || ftruncate(fd, sizeof(Ledger)) != 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) != 0)
        return false;
    Ledger *ledger = mmap(NULL, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    collector->ledger = ledger == MAP_FAILED ? NULL : ledger;
    return collector->ledger && getrandom(&ledger->token, sizeof ledger->token, 0) > 0;
}

void collector_open(Collector *collector, bool sync)
{
    const char *other = getenv(INJECTION);
    char library[PATH_MAX];
    *collector = (Collector){.fd = -1};
    if (other && *other) {
        collector->obstacle =
            intern_format("another profiler is attached, through " INJECTION "=%s", other);
    } else if (!helper_path_find("libcuwhy-trace.so", "CUWHY_TRACER", R_OK, library)) {
        collector->obstacle =
            intern("this cuwhy was built without CUPTI, which comes with the CUDA toolkit");
    } else if (!create(collector)) {
        collector->obstacle =
            intern_format("there is no shared memory to record into: %s", strerror(errno));
    } else {
        collector->ledger->sync = sync;
        collector->ledger->near_above = TRACE_GRID_LIMIT / 2;
        text_format(&collector->variables[0], INJECTION "=%s", library);
        text_format(&collector->variables[1], LEDGER_VARIABLE "=%" PRIx64 " /proc/%d/fd/%d",
                    collector->ledger->token, (int)getpid(), collector->fd);
    }
}

static char *name_of(const Ledger *ledger, uint32_t kernel)
{
    const uint32_t at = kernel < LEDGER_KERNELS ? ledger->kernels[kernel].name_at : 0;
    if (at == 0 || at >= LEDGER_NAME_BYTES)
        return NULL;
    return util_duplicate(ledger->names + at,
                          (size_t)number_min(LEDGER_NAME_LIMIT, LEDGER_NAME_BYTES - at));
}

static bool read_device(const Ledger *ledger, uint32_t number, Gpu *gpu)
{
    if (number == LEDGER_NONE || number >= LEDGER_DEVICES)
        return false;
    const LedgerDevice device = ledger->devices[number];

    json_t *json = codec_encode_device(&device.facts);
    Problem problem;
    const bool ok = profile_from_json(json, gpu, &problem);
    json_decref(json);
    gpu->source = GPU_DETECTED;
    gpu->device = (int)device.number;
    /* A program that chose its own devices numbers them otherwise, so its capability names it. */
    if (device.visible == ledger_visible_hash())
        gpu->id = intern_format("%d", gpu->device);
    return ok;
}

static void read_event(const Ledger *ledger, const LedgerEvent *event, Incident *incident)
{
    *incident = (Incident){(EventKind)(event->kind % EVENT_KIND_COUNT),
                           name_of(ledger, event->launch.kernel),
                           incident_shape(&event->launch),
                           .error = event->error,
                           .process = event->process,
                           .guilty = event->guilty != 0};
    incident->call = intern_format("%.*s", (int)sizeof event->call, event->call);
    incident->has_gpu = read_device(ledger, event->device, &incident->gpu);
    if (incident->kind == EVENT_OPTIN) {
        incident->launch = launch_default();
        launch_set(&incident->launch, SET_OPTIN, event->optin);
    }
    incident_add_resources(incident, &event->resources);
    for (int i = 0; i < LEDGER_SUSPECTS && event->suspects[i].times > 0; i++) {
        const LedgerLaunch *launch = &event->suspects[i].launch;
        /* A graph has no shape of its own. */
        incident->suspects[incident->suspect_count++] = (Suspect){
            name_of(ledger, launch->kernel),
            launch->grid[0] ? incident_shape(launch) : launch_default(), event->suspects[i].times};
    }
}

bool collector_next(Collector *collector, Incident *incident)
{
    const Ledger *ledger = collector->ledger;
    for (uint32_t i = 0; ledger && i < LEDGER_EVENTS && i < ledger->event_count; i++) {
        if (collector->taken[i] || !ledger->event_ready[i])
            continue;
        const LedgerEvent event = ledger->events[i];
        collector->taken[i] = true;
        read_event(ledger, &event, incident);
        collector->faults += incident->kind == EVENT_FAULT;
        return true;
    }
    return false;
}

void collector_sum_up(const Collector *collector, Summary *summary)
{
    const Ledger *ledger = collector->ledger;
    *summary = (Summary){.faults = collector->faults};
    summary->obstacle = collector->obstacle;
    if (summary->obstacle)
        return;
    summary->watched = ledger->watched > 0;
    summary->crowded = ledger->crowded;
    if (ledger->unwatched > 0)
        summary->obstacle = intern_format("%.*s", (int)sizeof ledger->obstacle, ledger->obstacle);
    else if (!summary->watched)
        summary->obstacle =
            intern("CUDA never started in this program, or only where its environment did not "
                   "reach, such as in a container or on another host");
    for (uint32_t i = 0; i < LEDGER_KERNELS; i++) {
        const LedgerKernel *kernel = &ledger->kernels[i];
        if ((i == LEDGER_NONE || ledger->kernel_keys[i]) &&
            (kernel->launches || kernel->refused_optins))
            APPEND(summary->kernels, summary->count,
                   ((KernelCount){name_of(ledger, i), kernel->launches, kernel->refusals,
                                  kernel->near_limit, kernel->tallest, kernel->refused_optins}));
    }
}

void collector_close(Collector *collector)
{
    if (collector->ledger)
        munmap(collector->ledger, sizeof(Ledger));
    if (collector->fd >= 0)
        close(collector->fd);
    text_free(&collector->variables[0]);
    text_free(&collector->variables[1]);
}
