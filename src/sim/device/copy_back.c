/*
 * What the host does with unwritten bytes cannot be seen, so to copy them back is a fault. But a
 * kernel may fill only part of a list and count its items, and the host then uses only so many.
 * Likewise a copy that is too short can only be suspected from its size.
 */
#include "cuwhy/sim/device/copy_back.h"

#include "cuwhy/sim/exec/faults.h"

#include <string.h>

enum {
    MOST_COUNTS = 1 << 22,
    FEW_COUNTS = 64,
    NUMBERS_IN_ITEM = 4,
    LARGEST_STRUCT = 64,
    MOST_PADDING = 7
};

typedef struct {
    const Region *list;
    uint64_t written, end; /* its bytes, and the end of the last */
    const Region *counter;
} Search;

/* Whether so many items of some size are what was written. */
static bool fits(const Search *search, uint64_t count)
{
    const BufferFacts *facts = &search->list->facts;
    const uint64_t step = facts->element_bytes ? facts->element_bytes : 1;
    const uint64_t largest = facts->element_bytes ? NUMBERS_IN_ITEM * step : LARGEST_STRUCT;
    for (uint64_t item = step; item <= largest && count; item += step)
        if (facts->size % item == 0 &&
            (count * item == search->written ||
             (!facts->element_bytes && count * item - search->end <= MOST_PADDING)))
            return true;
    return false;
}

/* It has one count among a few numbers, or one for each part of the list, or it is a prefix sum. */
static void consider(Region *region, void *context)
{
    Search *search = context;
    const uint64_t length = region->facts.size / sizeof(uint32_t);
    const bool is_beside_empty = !search->written && length <= 2 && region->facts.launch &&
                                 region->facts.launch == search->list->facts.launch;
    if (region == search->list || length > MOST_COUNTS ||
        !(region->written.by_kernel || is_beside_empty))
        return;
    uint32_t value = 1;
    uint64_t sum = 0;
    bool counts = false;
    region_unprotect(region);
    for (uint64_t i = 0; i < length; i++) {
        memcpy(&value, region->data + i * sizeof value, sizeof value);
        sum += value;
        counts |= length <= FEW_COUNTS && fits(search, value);
    }
    const bool is_scan = search->end == search->written && value + UINT64_C(2) < length &&
                         (fits(search, value) || fits(search, value + UINT64_C(1)));
    if ((counts || is_scan || fits(search, sum) || (is_beside_empty && length && !sum)) &&
        (!search->counter || region->written.was_fetched))
        search->counter = region;
}

static const Region *find_counter(Device *device, const Region *list)
{
    Search search = {list, .counter = NULL};
    for (uint64_t word = 0; word * WORD_BYTES < list->facts.size; word++) {
        const uint64_t bits = written_word(list, word) & bits_of_range(word, 0, list->facts.size);
        search.written += (uint64_t)__builtin_popcountll(bits);
        search.end = bits ? (word + 1) * WORD_BYTES - (uint64_t)__builtin_clzll(bits) : search.end;
    }
    memory_each(&device->memory, consider, &search);
    return search.counter;
}

void copy_back_check(Device *device, const Work *work, Region *region, ByteRows rows)
{
    Recording *recording = device->setup.recording;
    Fault fault;
    region->written.was_fetched = true;
    for (uint32_t i = 0; i < recording->fault_count && i < RECORDING_FAULTS; i++)
        recording->faults[i].is_withdrawn |=
            recording->faults[i].kind == FAULT_UNWRITTEN_COPY &&
            fault_same_buffer(&recording->faults[i].also, &region->facts);
    if (!written_find_gap(region, rows, &fault))
        return;
    const Region *counter = fault.kind == FAULT_UNWRITTEN_COPY && fault.cause != CAUSE_SHORT_COPY
                                ? find_counter(device, region)
                                : NULL;
    if (counter && (counter->written.was_fetched || region_is_hosts_too(counter)))
        return;
    /* The host may still fetch the count. */
    fault.also = counter ? counter->facts : fault.also;
    recording_add_call_fault(recording, fault, work->call, work->stack);
    if (!counter)
        written_excuse(region);
}

void copy_check_size(Device *device, const Work *work, Region *region, ByteRows rows, bool reads)
{
    Recording *recording = device->setup.recording;
    const uint64_t element = region->facts.size / (rows.width ? rows.width : 1);
    const bool is_short = !rows.offset && rows.rows == 1 && element > 1 &&
                          element <= sizeof(double) && element != rows.width &&
                          element * rows.width == region->facts.size;
    const uint64_t earlier = region->written.copies[reads]++;
    for (uint32_t i = 0; earlier && !is_short && i < recording->fault_count && i < RECORDING_FAULTS;
         i++) {
        Fault *old = &recording->faults[i];
        old->is_withdrawn |= old->kind == FAULT_COUNT_AS_BYTES && old->figures[0] == reads &&
                             fault_same_buffer(&old->buffer, &region->facts);
    }
    if (is_short && !earlier &&
        (region->facts.name || (reads && numbers_have(&region->written.numbers, rows.width))))
        recording_add_call_fault(recording,
                                 (Fault){FAULT_COUNT_AS_BYTES, .buffer = region->facts,
                                         .bytes = rows.width, .figures = {reads}},
                                 work->call, work->stack);
}
