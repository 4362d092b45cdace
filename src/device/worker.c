/*
 * Starts a worker, reads its messages, and stops it. Nothing that it does or sends can hurt cuwhy.
 */
#include "cuwhy/device/worker.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/device/cpu_backend.h"
#include "cuwhy/process/helper_path.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MESSAGE_LIMIT = 1 << 20 };

double worker_time_limit(void)
{
    const char *text = getenv("CUWHY_PATIENCE");
    const double seconds = text ? strtod(text, NULL) : 0;
    return seconds > 0 ? seconds : 60;
}

static void serve_on_cpu(void *unused)
{
    (void)unused;
    json_t *request = json_loadfd(STDIN_FILENO, JSON_DISABLE_EOF_CHECK, NULL);
    Trial trial;
    if (codec_decode(request, MESSAGE_TRIAL, &trial))
        trial_serve(&cpu_backend, &trial, STDOUT_FILENO);
}

static bool start(Worker *worker, ChildPlan plan)
{
    int ends[2] = {-1, -1};
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    plan.streams = (ChildStreams){ends[1], ends[1], CHILD_NULL};
    error = error ? error : child_start(&worker->child, &plan);
    close(ends[1]);
    worker->fd = ends[0];
    if (error) {
        worker->failure = intern_format("no worker could be started: %s", strerror(error));
        close(ends[0]);
    }
    return !error;
}

bool worker_start_gpu(Worker *worker)
{
    char path[PATH_MAX];
    if (helper_path_find("cuwhy-gpu", "CUWHY_WORKER", X_OK, path))
        return start(worker, (ChildPlan){.words = (const char *[]){path, NULL}});
    worker->failure = intern("cuwhy-gpu is missing; make builds it where nvcc is installed");
    return false;
}

bool worker_start_cpu(Worker *worker)
{
    return start(worker, (ChildPlan){.function = serve_on_cpu});
}

void worker_send(Worker *worker, json_t *message)
{
    codec_send(worker->fd, message);
}

static int stop(Worker *worker)
{
    const int status = child_stop(&worker->child);
    close(worker->fd);
    text_free(&worker->inbox);
    return status;
}

void worker_stop(Worker *worker)
{
    if (worker->child.pid)
        stop(worker);
}

void worker_reject_reply(Worker *worker)
{
    worker->failure = intern("the worker sent something unreadable");
    worker_stop(worker);
}

static void record_death(Worker *worker)
{
    const int status = stop(worker);
    if (WIFSIGNALED(status))
        worker->failure = intern_format("the worker died of signal %d (%s)", WTERMSIG(status),
                                        strsignal(WTERMSIG(status)));
    else
        worker->failure = intern_format("the worker exited with status %d before it answered",
                                        WEXITSTATUS(status));
}

static ReplyStatus take_message(Worker *worker, const char *end, json_t **message)
{
    const size_t length = end ? (size_t)(end - worker->inbox.data) : 0;
    *message = json_loadb(worker->inbox.data, length, 0, NULL);
    if (!*message) {
        worker_reject_reply(worker);
        return REPLY_LOST;
    }
    text_shift(&worker->inbox, length + 1);
    return REPLY_READY;
}

ReplyStatus worker_receive(Worker *worker, const Waiter *waiter, double deadline, json_t **message)
{
    for (;;) {
        const char *end = memchr(text_string(&worker->inbox), '\n', worker->inbox.length);
        if (end || worker->inbox.length > MESSAGE_LIMIT)
            return take_message(worker, end, message);
        char bytes[16384];
        const ssize_t length = recv(worker->fd, bytes, sizeof bytes, MSG_DONTWAIT);
        if (length > 0) {
            text_add_bytes(&worker->inbox, bytes, (size_t)length);
            continue;
        }
        if (length == 0 || (errno != EAGAIN && errno != EINTR)) {
            record_death(worker);
            return REPLY_LOST;
        }
        const double left = deadline - util_now();
        if (left <= 0)
            return REPLY_LATE;
        if (!waiter->wait(worker->fd, left < 0.1 ? (int)(left * 1000) + 1 : 100, waiter->doing))
            return REPLY_CANCELLED;
    }
}
