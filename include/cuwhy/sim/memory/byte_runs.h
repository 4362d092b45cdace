/* Exactly which bytes of one buffer a launch or a copy has read and written. */
#ifndef CUWHY_SIM_MEMORY_BYTE_RUNS_H
#define CUWHY_SIM_MEMORY_BYTE_RUNS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A word has a bit for each of this many bytes. */
enum { WORD_BYTES = 64 };

static inline uint64_t bits_below(uint64_t count)
{
    return count < WORD_BYTES ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* The bits that a range of bytes has in one word, which the range must reach. */
static inline uint64_t bits_of_range(uint64_t word, uint64_t offset, uint64_t bytes)
{
    const uint64_t start = word * WORD_BYTES;
    return bits_below(offset + bytes - start) & ~bits_below(offset > start ? offset - start : 0);
}

/* For a word in which other threads set bits at the same time. */
/* NOLINTNEXTLINE(readability-non-const-parameter): it overlooks the built-in functions. */
static inline void bits_set_together(uint64_t *word, uint64_t bits)
{
    if (bits == UINT64_MAX)
        __atomic_store_n(word, bits, __ATOMIC_RELAXED);
    else if (~__atomic_load_n(word, __ATOMIC_RELAXED) & bits)
        __atomic_fetch_or(word, bits, __ATOMIC_RELAXED);
}

/* Words in a row that have the same bits. */
typedef struct {
    uint64_t word, count;
    uint64_t read, written;
    uint64_t signal; /* those of them that atomics or flags use */
} ByteRun;

/* In rising order. A zeroed one is empty. */
typedef struct {
    ByteRun *items;
    size_t count;
} ByteRuns;

/* Both add at the end: the first word may be the last one that is there, but no earlier one. */
void byte_runs_add(ByteRuns *runs, ByteRun run);
void byte_runs_add_range(ByteRuns *runs, uint64_t offset, uint64_t bytes, bool writes);
ByteRuns byte_runs_union(const ByteRuns *one, const ByteRuns *other);
void byte_runs_free(ByteRuns *runs);

typedef struct {
    uint64_t read, written; /* bytes */
    uint64_t start, end;    /* of all of them */
} ByteCounts;

ByteCounts byte_runs_count(const ByteRuns *runs);
/* The first byte from `offset` on that was written, or that was not. UINT64_MAX if there is none.
 */
uint64_t byte_runs_next(const ByteRuns *runs, uint64_t offset, bool written);

typedef struct {
    /* One writes a byte that the other uses too, and not both with atomics. */
    bool conflicts;
    uint64_t offset; /* of the first such byte */
    bool writes[2];  /* that byte */
    bool is_signal;  /* it is, for the first */

    bool share_signals;
    bool second_covers; /* whatever conflicts with the first also conflicts with the second */
} ByteOverlap;

ByteOverlap byte_runs_compare(const ByteRuns *first, const ByteRuns *second);
/* Whether their ranges overlap at all, which is quick to see. */
bool byte_runs_meet(const ByteRuns *one, const ByteRuns *other);

#endif
