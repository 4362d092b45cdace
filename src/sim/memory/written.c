/* Keeps a bit for each byte of a region, and tells padding from data that was left out. */
#include "cuwhy/sim/memory/written.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void written_excuse(Region *region)
{
    region->written.has_gaps = region->written.has_copies = false;
    pages_free(&region->written.stored);
    pages_free(&region->written.copied);
}

void written_forget(Region *region)
{
    WrittenBytes *written = &region->written;
    memset(written->stored.start, 0, written->stored.bytes);
    if (written->has_copies)
        memset(written->copied.start, 0, written->copied.bytes);
    written->has_gaps = true;
    written->has_copies = false;
    written->first_gap = 0;
}

void written_review(Region *region)
{
    WrittenBytes *written = &region->written;
    const uint64_t *words = written->stored.start;
    const uint64_t last = region->pages.bytes / WORD_BYTES;
    if (!written->has_gaps)
        return;
    while (written->first_gap < last && words[written->first_gap] == UINT64_MAX)
        written->first_gap++;
    written->has_gaps =
        written->first_gap < last || ~words[last] & bits_below(region->pages.bytes % WORD_BYTES);
    if (!written->has_gaps && region_is_global(region))
        pages_free(&written->stored);
}

static void set_bits(const Region *region, const Pages *pages, uint64_t offset, uint64_t bytes,
                     bool value)
{
    const bool is_common = region_is_global(region);
    uint64_t *words = pages->start;
    for (uint64_t word = offset / WORD_BYTES; word * WORD_BYTES < offset + bytes; word++) {
        const uint64_t bits = bits_of_range(word, offset, bytes);
        if (value && is_common)
            bits_set_together(&words[word], bits);
        else if (value)
            words[word] |= bits;
        else if (words[word] & bits)
            __atomic_fetch_and(&words[word], ~bits, __ATOMIC_RELAXED);
    }
}

void written_set(Region *region, uint64_t offset, uint64_t bytes, bool is_written)
{
    WrittenBytes *written = &region->written;
    if (is_written && bytes == region->pages.bytes && region_is_global(region) &&
        !region->footprint) {
        written_excuse(region);
        return;
    }
    if (written->has_gaps)
        set_bits(region, &written->stored, offset, bytes, true);
    if (!is_written) {
        pages_need(&written->copied, (region->pages.bytes / WORD_BYTES + 1) * sizeof(uint64_t));
        written->has_copies = true;
    }
    if (written->has_copies)
        set_bits(region, &written->copied, offset, bytes, !is_written);
}

void written_set_origin(Region *region, const Fault *origin)
{
    WrittenBytes *written = &region->written;
    if (written->origin && written->has_copies && region_is_global(region))
        return;
    written->origin = written->origin ? written->origin : util_resize(NULL, sizeof(Fault));
    *written->origin = *origin;
}

void written_ask_host(Region *region)
{
    const uint64_t page = (uint64_t)getpagesize();
    const uint64_t size = region->pages.bytes;
    if (!region_is_hosts_too(region) || !region->pages.is_mapped || region->facts.name ||
        region->written.copied_in)
        return;
    unsigned char *is_resident = util_zeroed(size / page + 1, 1);
    const unsigned char *first = mincore(region->data, size, is_resident) == 0
                                     ? memchr(is_resident, 0, (size + page - 1) / page)
                                     : NULL;
    region_unprotect(region);
    /* A page that was swapped out is not resident either. */
    const uint8_t *bytes = first ? region->data + (uint64_t)(first - is_resident) * page : NULL;
    if (bytes && !*bytes && memcmp(bytes, bytes + 1, page - 1) == 0) {
        pages_need(&region->written.stored, (size / WORD_BYTES + 1) * sizeof(uint64_t));
        written_forget(region);
        for (uint64_t at = 0; at < size; at += page)
            if (is_resident[at / page])
                memset((uint8_t *)region->written.stored.start + at / 8, 0xff,
                       (size - at < page ? size - at + 7 : page) / 8);
    }
    free(is_resident);
}

/* How many bytes from `offset` on are written, or are not. */
static uint64_t run_length(const Region *region, uint64_t offset, uint64_t most, bool is_written)
{
    for (uint64_t at = offset; at < offset + most; at += WORD_BYTES - at % WORD_BYTES) {
        const uint64_t word = written_word(region, at / WORD_BYTES);
        const uint64_t others = (is_written ? ~word : word) >> at % WORD_BYTES;
        if (!others)
            continue;
        const uint64_t length = at + (uint64_t)__builtin_ctzll(others) - offset;
        return length < most ? length : most;
    }
    return most;
}

void written_copy(Region *to, uint64_t to_offset, const Region *from, uint64_t from_offset,
                  uint64_t bytes)
{
    const bool is_followed = !written_is_whole(from) &&
                             (to->facts.kind == BUFFER_DEVICE || to->facts.kind == BUFFER_LOCAL);
    if (is_followed && from->written.origin)
        written_set_origin(to, from->written.origin);
    bool is_written = true;
    for (uint64_t at = 0; at < bytes; is_written = !is_written) {
        const uint64_t length =
            is_followed ? run_length(from, from_offset + at, bytes - at, is_written) : bytes;
        if (length)
            written_set(to, to_offset + at, length, is_written);
        at += length;
    }
}

/* The runs of unwritten bytes among some rows. */
typedef struct {
    uint64_t count, bytes, longest;
    uint64_t first, first_length, period;
    bool is_regular; /* all have one length, at equal distances */
} Gaps;

static Gaps find_gaps(const Region *region, ByteRows rows)
{
    Gaps gaps = {.is_regular = true};
    for (uint64_t row = 0; row < rows.rows; row++) {
        const uint64_t end = rows.offset + row * rows.pitch + rows.width;
        for (uint64_t at = end - rows.width;
             (at += run_length(region, at, end - at, true)) < end;) {
            const uint64_t length = run_length(region, at, end - at, false);
            gaps.first = gaps.count ? gaps.first : at;
            gaps.first_length = gaps.count ? gaps.first_length : length;
            gaps.period = gaps.count == 1 ? at - gaps.first : gaps.period;
            gaps.is_regular &=
                length == gaps.first_length && at == gaps.first + gaps.count * gaps.period;
            gaps.longest = length > gaps.longest ? length : gaps.longest;
            gaps.bytes += length;
            gaps.count++;
            at += length;
        }
    }
    return gaps;
}

static bool is_padding(const Region *region, const Gaps *gaps, uint64_t copied)
{
    enum { STRUCT_PADDING = 16, STRUCT_SIZE = 512 };
    const uint64_t element = region->facts.element_bytes;
    const bool repeats = gaps->period > 0 && gaps->is_regular;
    if (!element && gaps->bytes < copied &&
        (gaps->longest < STRUCT_PADDING || (repeats && gaps->period <= STRUCT_SIZE)))
        return true;
    /* The program pads its rows itself if its kernel was told both the width and the pitch. */
    const Numbers *numbers = &region->written.numbers;
    const uint64_t width = gaps->period - gaps->first_length;
    /* A width at which the threads end, and that is also the height, proves nothing. */
    if (repeats && element && width / element == copied / gaps->period &&
        (width / element == region->written.launch_width ||
         width / element == region->written.launch_height))
        return false;
    return repeats && element && gaps->first % gaps->period == width &&
           region->written.launch_height < gaps->period / element &&
           numbers_have(numbers, width / element) &&
           (numbers_have(numbers, gaps->period / element) || numbers_have(numbers, gaps->period));
}

bool written_find_gap(const Region *region, ByteRows rows, Fault *fault)
{
    if (written_is_whole(region))
        return false;
    const Gaps gaps = find_gaps(region, rows);
    if (!gaps.count || is_padding(region, &gaps, rows.width * rows.rows))
        return false;
    if (written_origin(region, gaps.first)) {
        if (gaps.longest < region->facts.element_bytes)
            return false;
        *fault = *region->written.origin;
        fault->also = region->facts;
        fault->count = gaps.bytes / (fault->bytes ? fault->bytes : 1);
        fault->count_is_partial = true;
    } else {
        *fault =
            (Fault){FAULT_UNWRITTEN_COPY, .buffer = region->facts, .offset = (int64_t)gaps.first,
                    .bytes = rows.width * rows.rows, .count = gaps.bytes};
        written_find_cause(region, fault);
    }
    return true;
}

const Fault *written_origin(const Region *region, uint64_t offset)
{
    const uint64_t *copied = region->written.copied.start;
    return region->written.has_copies && copied[offset / WORD_BYTES] >> offset % WORD_BYTES & 1
               ? region->written.origin
               : NULL;
}

void written_find_cause(const Region *region, Fault *fault)
{
    const BufferFacts *facts = &region->facts;
    if (facts->is_endless || facts->kind == BUFFER_LOCAL)
        return;
    const Gaps gaps = find_gaps(region, (ByteRows){.width = facts->size, .rows = 1});
    if (gaps.bytes == buffer_data_bytes(facts)) {
        fault->cause = CAUSE_NEVER_WRITTEN;
    } else if (region->written.copied_in && region->written.copied_in + gaps.bytes == facts->size) {
        fault->cause = CAUSE_SHORT_COPY;
        fault->figures[0] = (int64_t)region->written.copied_in;
    }
}
