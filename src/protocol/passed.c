/* Copies the inputs of one launch out of a recording, and finds its buffers. */
#include "cuwhy/protocol/passed.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>

static uint8_t *copy_of(const void *bytes, size_t count)
{
    return memcpy(util_resize(NULL, count + 1), bytes, count);
}

static PassedBuffer read_buffer(const Recording *recording, SavedBuffer saved, bool has_contents)
{
    enum { UNIT = 64 };
    const BufferFacts *facts = &saved.facts;
    const uint64_t room = (facts->size + UNIT - 1) / UNIT * UNIT;
    PassedBuffer buffer = {{facts->kind <= BUFFER_HEAP ? facts->kind : BUFFER_DEVICE, facts->serial,
                            .size = facts->size, .pitch = facts->pitch,
                            .row_bytes = facts->row_bytes},
                           .address = saved.address};
    if (facts->name)
        buffer.symbol = util_duplicate(recording_name(recording, facts->name), SIZE_MAX);
    if (has_contents && facts->size <= SAVED_CONTENTS_BYTES && saved.data <= SAVED_CONTENTS_BYTES &&
        saved.data + room + room / 8 <= SAVED_CONTENTS_BYTES) {
        buffer.data = copy_of(recording->saved_contents + saved.data, room + room / 8);
        buffer.written = (const uint64_t *)(buffer.data + room);
    }
    return buffer;
}

PassedLaunch passed_read(const Recording *recording, const SavedLaunch *saved)
{
    const SavedLaunch own = *saved;
    PassedLaunch passed = {.has_contents = own.has_contents != 0};
    if ((uint64_t)own.arguments + own.argument_bytes <= RECORDING_NAME_BYTES) {
        passed.arguments = copy_of(recording->names + own.arguments, own.argument_bytes);
        passed.argument_bytes = own.argument_bytes;
    }
    for (uint64_t i = 0;
         i < own.buffer_count && i < SAVED_LAUNCH_BUFFERS && own.first_buffer + i < SAVED_BUFFERS;
         i++)
        APPEND(passed.buffers, passed.buffer_count,
               read_buffer(recording, recording->saved_buffers[own.first_buffer + i],
                           passed.has_contents));
    return passed;
}

const PassedBuffer *passed_buffer_at(const PassedLaunch *passed, uint64_t address)
{
    for (size_t i = 0; i < passed->buffer_count; i++)
        if (address - passed->buffers[i].address <= passed->buffers[i].facts.size)
            return &passed->buffers[i];
    return NULL;
}

const PassedBuffer *passed_variable(const PassedLaunch *passed, const char *symbol)
{
    for (size_t i = 0; i < passed->buffer_count; i++)
        if (passed->buffers[i].symbol && passed->buffers[i].data &&
            strcmp(passed->buffers[i].symbol, symbol) == 0)
            return &passed->buffers[i];
    return NULL;
}

void passed_free(PassedLaunch *passed)
{
    for (size_t i = 0; i < passed->buffer_count; i++) {
        free(passed->buffers[i].symbol);
        free(passed->buffers[i].data);
    }
    free(passed->buffers);
    free(passed->arguments);
    *passed = (PassedLaunch){0};
}
