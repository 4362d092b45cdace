/*
 * libcuwhy-trace.so. The driver loads it when a program starts CUDA, since CUDA_INJECTION64_PATH
 * names it. CUPTI is loaded by hand, so that its absence can be told to cuwhy.
 */
#include "../driver.h"
#include "record.h"
#include "watch.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>

#define CUPTI_CALLS(X)                                                                             \
    X(cuptiSubscribe)                                                                              \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetResultString)

#define CUPTI_LOOK_UP(name) *(void **)&cupti.name = dlsym(library, #name);

enum { ID_LIMIT = 2048 };

__attribute__((visibility("default"))) int InitializeInjection(void);

static struct {
    CUPTI_CALLS(DRIVER_POINTER)
} cupti;

static Ledger *ledger;
static CUpti_SubscriberHandle subscriber;
static uint8_t forms[2][ID_LIMIT]; /* the driver's, and the runtime's */

static void on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                    const void *call)
{
    const int programs_errno = errno;
    (void)unused;
    if (ledger && id < ID_LIMIT)
        watch_call((Form)forms[domain == CUPTI_CB_DOMAIN_RUNTIME_API][id], call);
    errno = programs_errno;
}

/* CUDA does not work in such a child, whose locks may be held by threads that it lacks. */
static void after_fork(void)
{
    ledger = NULL;
}

static CUptiResult subscribe(void)
{
    CUptiResult result = cupti.cuptiSubscribe(&subscriber, on_call, NULL);
    for (int of_runtime = 0; of_runtime < 2; of_runtime++) {
        const CUpti_CallbackDomain domain =
            of_runtime ? CUPTI_CB_DOMAIN_RUNTIME_API : CUPTI_CB_DOMAIN_DRIVER_API;
        const char *name = NULL;
        for (uint32_t id = 1; id < ID_LIMIT && result == CUPTI_SUCCESS; id++) {
            if (cupti.cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && name)
                forms[of_runtime][id] = (uint8_t)calls_form(name, of_runtime);
            if (forms[of_runtime][id] != FORM_IGNORED)
                result = cupti.cuptiEnableCallback(1, subscriber, domain, id);
        }
    }
    return result;
}

static void start(void)
{
    char text[sizeof ledger->obstacle];
    snprintf(text, sizeof text, "libcupti.so.%d", CUDA_VERSION / 1000);
    void *library = dlopen(text, RTLD_NOW);
    if (!library) {
        ledger_give_up(ledger, dlerror());
        return;
    }
    CUPTI_CALLS(CUPTI_LOOK_UP)
    library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library || !driver_look_up(library)) {
        ledger_give_up(ledger, "the driver is older than CUDA 12");
        return;
    }
    record_start(ledger, library);
    watch_start(ledger);
    pthread_atfork(NULL, NULL, after_fork);
    const CUptiResult result = subscribe();
    const char *name = "";
    cupti.cuptiGetResultString(result, &name);
    snprintf(text, sizeof text, "CUPTI answers %s", name);
    if (result == CUPTI_SUCCESS)
        ledger->watched++;
    else if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        ledger_give_up(ledger, "another profiler is attached");
    else
        ledger_give_up(ledger, text);
}

int InitializeInjection(void)
{
    const int programs_errno = errno;
    if (!ledger && (ledger = ledger_attach()) != NULL)
        start();
    errno = programs_errno;
    return 1;
}
