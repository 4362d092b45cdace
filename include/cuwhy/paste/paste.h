/*
 * Reads whatever people have at hand: code, logs, compiler output and deviceQuery, in any mix.
 * Text is fed in pieces of any size, and a log of any length takes constant memory.
 */
#ifndef CUWHY_PASTE_PASTE_H
#define CUWHY_PASTE_PASTE_H

#include "cuwhy/model/errors.h"
#include "cuwhy/model/gpu.h"
#include "cuwhy/paste/kernels.h"
#include "cuwhy/paste/trace_log.h"
#include "cuwhy/source/source.h"

enum {
    PASTE_LINE_LIMIT = 1 << 16,
    PASTE_LOGGED_LIMIT = 1000,
    PASTE_ERROR_LIMIT = 512,
    PASTE_GPU_LIMIT = 64
};

/* One line, with what editors and web pages did to it undone. */
typedef struct {
    const char *text;
    const char *flat, *low; /* with runs of spaces made one; and that in lower case */
    long number;
    size_t offset;   /* of `text` in the source */
    bool unfinished; /* the input ends in it, so it may have been cut short */
} PasteLine;

/* A launch that a log tells of. */
typedef struct {
    Sighting sighting;
    uint64_t times;
    size_t offset;
    bool loose;         /* from a form that code has too */
    int cc;             /* of the GPU that it ran on, or 0 */
    int64_t smem_limit; /* the same */
} Logged;

typedef struct {
    const CudaError *error;
    long line;
    size_t offset;
} SeenError;

typedef struct {
    Gpu gpu;           /* its `device` is the number that the text gives it */
    char problem[200]; /* why it cannot be used, or empty */
} SeenGpu;

typedef struct Paste {
    /*
     * Called when `logged` is full; it then starts empty again. May be NULL, and then it is
     * dropped.
     */
    void (*spill)(struct Paste *paste);
    void *owner;

    Logged *logged;
    size_t logged_count;
    SeenError errors[PASTE_ERROR_LIMIT];
    int error_count;
    SeenGpu *gpus;
    size_t gpu_count;
    KernelList kernels;
    TraceLog trace;

    /* After paste_finish(). */
    Text source;
    Language language;
    Findings code;

    Text pending, cleaned, flat, low;
    long line_count;
    bool after_cr, source_cut, has_chevrons;
    struct {
        Launch launch;
        long line;
    } half; /* a grid or a block, whose other half may be on the next line */
    uint32_t logged_hashes[PASTE_LOGGED_LIMIT];
    struct {
        char name[128];
        int number, major;
        bool named, ignored;
    } device;
} Paste;

void paste_feed(Paste *paste, const char *bytes, size_t length);

/* `name` is the file's, or NULL. Fails if the text holds code beyond a limit. */
bool paste_finish(Paste *paste, const char *name, const Names *names, Problem *problem);

bool paste_is_empty(const Paste *paste);
void paste_free(Paste *paste);

/* `line` ends with a NUL, and may hold others. */
void clean_line(Text *cleaned, const char *line, size_t length);

/* Blanks the number with which a listing starts a line of code. */
void clean_hide_line_number(char *line);

/* The readers of single lines. Two return whether the line is certainly no code. */
bool logs_read_launch(Paste *paste, const PasteLine *line);
void logs_read_errors(Paste *paste, const PasteLine *line);
bool device_query_read(Paste *paste, const PasteLine *line);
void device_query_finish(Paste *paste);

/* Where a place in a line's `low` is in the source. */
size_t paste_offset(const PasteLine *line, const char *at);

#endif
