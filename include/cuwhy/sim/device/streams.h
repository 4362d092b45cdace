/* What happens before what among streams and the threads of the host. */
#ifndef CUWHY_SIM_DEVICE_STREAMS_H
#define CUWHY_SIM_DEVICE_STREAMS_H

#include "cuwhy/protocol/fault.h"
#include "cuwhy/sim/checks/clock.h"

#include <stddef.h>

/* It is an agent of the clocks, by its number, and its time counts its work. */
typedef struct {
    StreamFacts facts;
    uint64_t time;
    Clock *clock;   /* of its latest work */
    bool was_asked; /* whether it is done, and the answer was no */
} Stream;

/* A zeroed one has not been recorded. */
typedef struct {
    Clock *clock;
    bool was_asked;
} Event;

typedef struct {
    uint32_t number;             /* from 1 */
    Clock *clock;                /* the work that it knows to be done */
    Stream stream;               /* its per-thread default stream */
    const struct Work *function; /* the host function that it is running, or NULL */
} HostThread;

/* A zeroed Streams has only the default stream. */
typedef struct {
    Stream legacy;
    Clock *all, *blocking; /* all work so far, and that which the default stream waits for */
    Clock *waited;         /* the work that some thread of the host knows to be done */
    Clock *revealed;       /* the same, with what host functions have known */
    HostThread **threads;  /* those that have not ended */
    size_t thread_count;
    uint32_t streams_made, threads_made;
    uint32_t open_count; /* of the streams that the program made */
} Streams;

void streams_open(Streams *streams, Stream *stream, StreamKind kind, StackId created);
/* Its work goes on. */
void streams_close(Streams *streams, Stream *stream);

/* It knows what `parent` knows, which may be NULL. */
HostThread *streams_start_thread(Streams *streams, const HostThread *parent);
void streams_end_thread(Streams *streams, HostThread *thread);

/* Puts one more piece of work into the stream, after `after` too, which may be NULL. */
void streams_enqueue(Streams *streams, Stream *stream, const HostThread *thread, Clock *after);
void streams_wait(Streams *streams, HostThread *thread, Clock *clock);
void streams_free(Streams *streams);

#endif
