/* A child process that speaks the protocol: cuwhy-gpu, or the CPU stand-in. */
#ifndef CUWHY_DEVICE_WORKER_H
#define CUWHY_DEVICE_WORKER_H

#include "cuwhy/base/text.h"
#include "cuwhy/process/child.h"
#include "cuwhy/protocol/codec.h"

/* A zeroed Worker is not running. */
typedef struct {
    Child child;
    int fd;
    Text inbox;
    const char *failure; /* interned: why it could not start, or was lost */
} Worker;

typedef enum { REPLY_READY, REPLY_LATE, REPLY_CANCELLED, REPLY_LOST } ReplyStatus;

bool worker_start_gpu(Worker *worker);
bool worker_start_cpu(Worker *worker);

/* Releases `message`. A worker that is gone shows at the next worker_receive(). */
void worker_send(Worker *worker, json_t *message);

/* Waits for one message until `deadline`, a time of util_now(). A lost worker is stopped. */
ReplyStatus worker_receive(Worker *worker, const Waiter *waiter, double deadline, json_t **message);

/* Stops a worker whose message made no sense. */
void worker_reject_reply(Worker *worker);

/* Kills it, which is the only way to end a running kernel. */
void worker_stop(Worker *worker);

/* Seconds that a worker may take over anything but a kernel: CUWHY_PATIENCE, or a minute. */
double worker_time_limit(void);

#endif
