/*
 * Keeps threads asleep between launches. They live in the simulated program, so they block every
 * signal that is meant for it, and a child that it forks starts without any.
 */
#include "cuwhy/sim/exec/pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

typedef struct {
    pthread_mutex_t lock;
    pthread_cond_t has_work, is_idle;
    unsigned threads, started;
    unsigned next, count; /* the numbers that are still to be taken */
    unsigned busy;
    void (*work)(void *context, unsigned number);
    void *context;
} Pool;

static Pool pool;
static _Thread_local bool is_helper;

bool pool_is_helper(void)
{
    return is_helper;
}

unsigned pool_cores(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (unsigned)CPU_COUNT(&set) : 1;
}

static void *help(void *unused)
{
    is_helper = true;
    pthread_mutex_lock(&pool.lock);
    pool.started++;
    pthread_cond_signal(&pool.is_idle);
    for (;;) {
        while (pool.next >= pool.count)
            pthread_cond_wait(&pool.has_work, &pool.lock);
        const unsigned number = pool.next++;
        pool.busy++;
        pthread_mutex_unlock(&pool.lock);
        pool.work(pool.context, number);
        pthread_mutex_lock(&pool.lock);
        if (--pool.busy == 0)
            pthread_cond_signal(&pool.is_idle);
    }
    return unused;
}

static void start_empty(void)
{
    pool = (Pool){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                  .threads = 0};
}

static void prepare(void)
{
    start_empty();
    pthread_atfork(NULL, NULL, start_empty);
}

static void add_threads(unsigned count)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    for (pthread_t thread; pool.threads < count && pthread_create(&thread, NULL, help, NULL) == 0;
         pool.threads++)
        pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void pool_run(unsigned count, void (*work)(void *context, unsigned number), void *context)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare);
    pthread_mutex_lock(&pool.lock);
    pool.work = work;
    pool.context = context;
    pool.next = 1;
    pool.count = count;
    pthread_mutex_unlock(&pool.lock);
    for (unsigned i = 1; i < count && i <= pool.threads; i++)
        pthread_cond_signal(&pool.has_work);
    if (pool.threads + 1 < count)
        add_threads(count - 1);
    work(context, 0);
    pthread_mutex_lock(&pool.lock);
    pool.count = 0;
    /* A fork may follow, whose child would inherit any lock that a starting thread holds. */
    while (pool.busy || pool.started < pool.threads)
        pthread_cond_wait(&pool.is_idle, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}
