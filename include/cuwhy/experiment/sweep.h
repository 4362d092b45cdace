/* Collects the timings of `sweep`, of a sample kernel or the user's own, and ranks them. */
#ifndef CUWHY_EXPERIMENT_SWEEP_H
#define CUWHY_EXPERIMENT_SWEEP_H

#include "cuwhy/experiment/candidates.h"
#include "cuwhy/experiment/experiment.h"

enum { SWEEP_REPEATS = 9 };

/* A library's call is timed like a launch, but cannot be the best. */
typedef enum { ROW_TIMED, ROW_WRONG, ROW_HANGS, ROW_REFUSED, ROW_LIBRARY } RowKind;

typedef struct {
    RowKind kind;
    Launch launch;
    const char *reason; /* interned: why it is not ranked */
    double
        speed; /* of a sample in GB/s, and otherwise over the original's; 0 if it is not ranked */
    double seconds, fastest, slowest;
    int occupancy;
    const char *mapping; /* of a sample, or the name of the library's call */
    bool is_original;
    Int128 value; /* of the define */
} SweepRow;

typedef struct {
    Gpu gpu;
    const char *kernel;
    SweepRow rows[CANDIDATE_LIMIT + 2];
    int count;
    bool failed, interrupted;

    /* Of a sample kernel. */
    SampleId sample;
    const Experiment *failure; /* a run that did not finish and so ended the sweep, or NULL */
    int skipped;
    double bytes, l2_bytes;

    /* Of the user's kernel. The texts are interned. */
    const char *define;   /* NULL if blocks are tried */
    const char *obstacle; /* why nothing could be ranked, or NULL */
    bool has_hazard;      /* the original has, in a simulation */
} Sweep;

/* The row for an outcome, as far as that tells. */
SweepRow sweep_row(const Experiment *experiment);

/* Readies the experiment that measures one candidate of a sample. */
void sweep_prepare(const Sweep *sweep, const Candidate *candidate, Experiment *experiment);
/* Takes its outcome. Returns false if there is no point in going on. */
bool sweep_add(Sweep *sweep, const Candidate *candidate, const Experiment *experiment);

/* Sorts the rows: the fastest first, and then those that are not ranked. */
void sweep_rank(Sweep *sweep);
/* The first timed launch after that, or NULL if there is none or the original is about as fast. */
const SweepRow *sweep_best(const Sweep *sweep);
bool sweep_passed(const Sweep *sweep);
/* Whether the data fits in the L2 cache, so that the speeds are not those of memory. */
bool sweep_is_cached(const Sweep *sweep);

#endif
