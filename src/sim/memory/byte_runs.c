/*
 * Keeps sets of bytes as bitmaps in which equal words are stored once. A whole array is then a
 * single run, and so is every second element of one.
 */
#include "cuwhy/sim/memory/byte_runs.h"

#include "cuwhy/base/util.h"

#include <stdlib.h>

static uint64_t end_of(const ByteRun *run)
{
    return run->word + run->count;
}

static void append(ByteRuns *runs, ByteRun run)
{
    ByteRun *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (!run.count || !(run.read | run.written))
        return;
    if (last && end_of(last) == run.word && last->read == run.read &&
        last->written == run.written && last->signal == run.signal)
        last->count += run.count;
    else
        APPEND(runs->items, runs->count, run);
}

void byte_runs_add(ByteRuns *runs, ByteRun run)
{
    ByteRun *last = runs->count ? &runs->items[runs->count - 1] : NULL;
    if (last && run.count && end_of(last) > run.word) {
        const ByteRun both = {run.word++, 1, last->read | run.read, last->written | run.written,
                              last->signal | run.signal};
        run.count--;
        runs->count -= --last->count == 0;
        append(runs, both);
    }
    append(runs, run);
}

void byte_runs_add_range(ByteRuns *runs, uint64_t offset, uint64_t bytes, bool writes)
{
    const uint64_t end = offset + bytes;
    for (uint64_t word = offset / WORD_BYTES, count; word * WORD_BYTES < end; word += count) {
        const uint64_t bits = bits_of_range(word, offset, bytes);
        count = bits == UINT64_MAX ? end / WORD_BYTES - word : 1;
        byte_runs_add(runs, (ByteRun){word, count, writes ? 0 : bits, writes ? bits : 0, 0});
    }
}

void byte_runs_free(ByteRuns *runs)
{
    free(runs->items);
    *runs = (ByteRuns){0};
}

/* The first run that ends after this word, or the count. */
static size_t find_run(const ByteRuns *runs, uint64_t word)
{
    size_t low = 0;
    for (size_t high = runs->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (end_of(&runs->items[middle]) <= word)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Goes through two sets at once, in stretches over which neither changes. */
typedef struct {
    const ByteRuns *sides[2];
    size_t at[2];
    uint64_t word, count;
    ByteRun parts[2]; /* only their bits are set */
} Walk;

static bool walk_on(Walk *walk)
{
    uint64_t end = UINT64_MAX;
    walk->word += walk->count;
    for (int i = 0; i < 2; i++) {
        const ByteRuns *side = walk->sides[i];
        while (walk->at[i] < side->count && end_of(&side->items[walk->at[i]]) <= walk->word)
            walk->at[i]++;
        walk->parts[i] = (ByteRun){0};
        if (walk->at[i] == side->count)
            continue;
        const ByteRun *run = &side->items[walk->at[i]];
        const uint64_t change = run->word <= walk->word ? end_of(run) : run->word;
        if (run->word <= walk->word)
            walk->parts[i] = *run;
        end = change < end ? change : end;
    }
    walk->count = end - walk->word;
    return end != UINT64_MAX;
}

ByteRuns byte_runs_union(const ByteRuns *one, const ByteRuns *other)
{
    ByteRuns runs = {0};
    for (Walk walk = {{one, other}, .word = 0}; walk_on(&walk);) {
        const ByteRun *parts = walk.parts;
        append(&runs,
               (ByteRun){walk.word, walk.count, parts[0].read | parts[1].read,
                         parts[0].written | parts[1].written, parts[0].signal | parts[1].signal});
    }
    return runs;
}

ByteCounts byte_runs_count(const ByteRuns *runs)
{
    ByteCounts counts = {0};
    for (size_t i = 0; i < runs->count; i++) {
        const ByteRun *run = &runs->items[i];
        const uint64_t any = run->read | run->written;
        counts.read += run->count * (uint64_t)__builtin_popcountll(run->read);
        counts.written += run->count * (uint64_t)__builtin_popcountll(run->written);
        counts.start = i ? counts.start : run->word * WORD_BYTES + (uint64_t)__builtin_ctzll(any);
        counts.end = end_of(run) * WORD_BYTES - (uint64_t)__builtin_clzll(any);
    }
    return counts;
}

uint64_t byte_runs_next(const ByteRuns *runs, uint64_t offset, bool written)
{
    for (size_t i = find_run(runs, offset / WORD_BYTES); i < runs->count; i++) {
        const ByteRun *run = &runs->items[i];
        const uint64_t wanted = written ? run->written : ~run->written;
        if (offset < run->word * WORD_BYTES && !written)
            return offset;
        offset = offset > run->word * WORD_BYTES ? offset : run->word * WORD_BYTES;
        if (wanted >> offset % WORD_BYTES)
            return offset + (uint64_t)__builtin_ctzll(wanted >> offset % WORD_BYTES);
        if (wanted && offset / WORD_BYTES + 1 < end_of(run))
            return (offset / WORD_BYTES + 1) * WORD_BYTES + (uint64_t)__builtin_ctzll(wanted);
        offset = end_of(run) * WORD_BYTES;
    }
    return written ? UINT64_MAX : offset;
}

bool byte_runs_meet(const ByteRuns *one, const ByteRuns *other)
{
    return one->count && other->count &&
           one->items->word < end_of(&other->items[other->count - 1]) &&
           other->items->word < end_of(&one->items[one->count - 1]);
}

ByteOverlap byte_runs_compare(const ByteRuns *first, const ByteRuns *second)
{
    ByteOverlap overlap = {.second_covers = false};
    if (!byte_runs_meet(first, second))
        return overlap;
    /* Only the stretch that the second spans is walked, since it is often a small part. */
    const uint64_t start = second->items->word;
    const uint64_t end = end_of(&second->items[second->count - 1]);
    overlap.second_covers =
        first->items->word >= start && end_of(&first->items[first->count - 1]) <= end;
    for (Walk walk = {{first, second}, {find_run(first, start)}, .word = start};
         walk_on(&walk) && walk.word < end;) {
        const ByteRun *a = &walk.parts[0];
        const ByteRun *b = &walk.parts[1];
        const uint64_t clash = ((a->written & (b->read | b->written)) | (a->read & b->written)) &
                               ~(a->signal & b->signal);
        overlap.share_signals |= (a->signal & b->signal & (a->written | b->written)) != 0;
        overlap.second_covers &= !(a->written & ~b->written) &&
                                 !(a->read & ~(b->read | b->written)) &&
                                 !((a->read | a->written) & b->signal & ~a->signal);
        if (!clash || overlap.conflicts)
            continue;
        const int bit = __builtin_ctzll(clash);
        overlap.conflicts = true;
        overlap.offset = walk.word * WORD_BYTES + (uint64_t)bit;
        overlap.is_signal = a->signal >> bit & 1;
        overlap.writes[0] = a->written >> bit & 1;
        overlap.writes[1] = b->written >> bit & 1;
    }
    return overlap;
}
