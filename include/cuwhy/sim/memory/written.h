/* Which bytes of a region something has written. */
#ifndef CUWHY_SIM_MEMORY_WRITTEN_H
#define CUWHY_SIM_MEMORY_WRITTEN_H

#include "cuwhy/sim/memory/byte_runs.h"
#include "cuwhy/sim/memory/memory.h"

/* It may say no until written_review() has seen that the last gap is filled. */
static inline bool written_is_whole(const Region *region)
{
    return !region->written.has_gaps && !region->written.has_copies;
}

/* A bit for each written byte among the 64 of this word. */
static inline uint64_t written_word(const Region *region, uint64_t word)
{
    const WrittenBytes *written = &region->written;
    return (written->has_gaps ? ((const uint64_t *)written->stored.start)[word] : UINT64_MAX) &
           (written->has_copies ? ~((const uint64_t *)written->copied.start)[word] : UINT64_MAX);
}

/* Notes a store to these bytes, of a value or of something unwritten. */
void written_set(Region *region, uint64_t offset, uint64_t bytes, bool is_written);
/* Takes over the states of another region's bytes, as a copy on the device does. */
void written_copy(Region *to, uint64_t to_offset, const Region *from, uint64_t from_offset,
                  uint64_t bytes);
/* Says where the unwritten bytes come from that are about to be copied here. */
void written_set_origin(Region *region, const Fault *origin);
/* Makes the pages of managed or pinned memory that nothing has touched count as unwritten. That
 * holds until the host runs again. */
void written_ask_host(Region *region);
/* Looks whether any gap is left. */
void written_review(Region *region);
/* Makes all of a shared or local region count as unwritten again. */
void written_forget(Region *region);
/* After a fault, so that its consequences are not reported too. */
void written_excuse(Region *region);

/* The load from which a kernel copied this unwritten byte here, or NULL. */
const Fault *written_origin(const Region *region, uint64_t offset);

/* Rows of bytes in a region. */
typedef struct {
    uint64_t offset, width, pitch, rows;
} ByteRows;

/* Whether a copy of these rows to the host brings bytes that are unwritten and no padding. */
bool written_find_gap(const Region *region, ByteRows rows, Fault *fault);

/* Sets the cause of a fault about this region, where its state tells one. */
void written_find_cause(const Region *region, Fault *fault);

#endif
