/*
 * Finds the launches in C, C++, Python or Julia, and keeps the arithmetic that leads to each. It is
 * no compiler: what it cannot follow becomes an unknown, and never a guess.
 */
#ifndef CUWHY_READ_CODE_SOURCE_H
#define CUWHY_READ_CODE_SOURCE_H

#include "cuwhy/base/problem.h"
#include "cuwhy/base/text.h"
#include "cuwhy/model/kernel.h"
#include "cuwhy/read/code/term.h"
#include "cuwhy/read/scanner.h"

enum {
    SOURCE_BYTE_LIMIT = 4 << 20,
    SOURCE_NESTING_LIMIT = 200,
    SOURCE_TOKEN_LIMIT = 2000000, /* after macros are expanded; a longer text may have one a byte */
    SOURCE_LAUNCH_LIMIT = 200000,
};

typedef enum {
    FRAMEWORK_CUDA,
    FRAMEWORK_NUMBA,
    FRAMEWORK_TRITON,
    FRAMEWORK_CUPY,
    FRAMEWORK_PYCUDA,
    FRAMEWORK_JULIA
} Framework;

/* A part of a text, and the line on which it starts. */
typedef struct {
    Span span;
    int line;
} Piece;

/* All of it outlives what is read from it. */
typedef struct {
    const char *path, *text;
    const Piece *pieces; /* the only parts that matter, or NULL for all */
    size_t piece_count;
} Header;

/* In a notebook's text, this line starts a cell. */
#define SOURCE_CELL_MARK "# %% cell"
/* No cleaned text has this. On a line with a number, it gives that number to the next line. */
#define SOURCE_LINE_MARK '\f'

typedef struct {
    const char *text; /* it must outlive what is read from it */
    Language language;
    const Names *names;
    int64_t since; /* a let with a higher serial overrides the code; any other only fills a gap */
    const char *watched;  /* a name that is to be left open as if a let overrode it, or NULL */
    bool is_whole_file;   /* and no fragment, so a launch in Python needs its framework in sight */
    bool wants_arguments; /* of each launch, and so also the arrays that the code makes */
    /* Finds a quoted include of the file at `from`, which is NULL for the text. It may be NULL. */
    bool (*find_header)(void *context, const char *from, const char *name, Header *header);
    void *context;
    const char *script; /* the Python in whose strings the text stands, or NULL */
} Source;

/* Code gives only the settings up to this one. */
enum { CODE_SETTING_COUNT = SET_COOP + 1, CODE_NOTE_LIMIT = 3 };

/* One argument of a launch, or one member of it. */
typedef struct {
    int position;
    const char *member; /* such as ".width", or empty; interned */
    TermId value;
    Excerpt source;
} CodeArgument;

/* One launch in the code, or one way in which its function is called. */
typedef struct {
    const Kernel *kernel; /* reference-counted */
    Place place;
    int first_line; /* of the kernel's name, which may stand above the launch */
    Place call;     /* that gave its function's arguments; the line is 0 for none */
    int order;      /* among those of one line */
    Framework framework;
    TermId settings[CODE_SETTING_COUNT]; /* 0 for one that is not given */
    TermId grid[3], block[3], cluster[3];
    TermId threads;           /* the product of the block's axes, which a guard may limit */
    TermId path, optin_path;  /* the conditions under which it, and its opt-in, are reached */
    TermId reach;             /* the same, through all of its callers and any undecided #if */
    const char *function;     /* that it stands in, or empty */
    TermId warps;             /* Triton's num_warps */
    bool optin_is_doubtful;   /* it may belong to another kernel */
    bool optin_is_checked;    /* the code looks at whether it succeeded */
    bool kernel_is_elsewhere; /* it is declared, and another file defines it */
    bool static_is_partial;   /* the kernel may have more static shared memory than was counted */
    bool is_uncalled;         /* it stands in a function that the text's main never calls */
    bool may_loop;            /* its threads may each take several elements */
    const char *obstacle;     /* why it cannot be followed at all, or NULL */
    const char *unused;       /* why it never runs, if that is not its path; or NULL */
    const char *notes[CODE_NOTE_LIMIT];

    /* These are set only if the arguments are wanted. */
    int first_argument, argument_count; /* among those of all launches */
    const char *instance;  /* interned: in C a call that instantiates its kernel, in Python the
                              kernel's name; or NULL */
    Excerpt configuration; /* between <<< and >>> */
} CodeSite;

typedef struct {
    Terms terms;
    CodeSite *sites; /* in the order of the text */
    size_t count;
    CodeArgument *arguments;
    size_t argument_count;
    Header *headers; /* file N is number N - 1 */
    size_t header_count;
    const char *first_kernel; /* that the text defines, or NULL */
    Span *inert;              /* comments, and strings that code uses; in order */
    size_t inert_count;
    char **strings; /* that the rest points into */
    size_t string_count;
    StringList
        made_up; /* with the arguments, the sizes of tensors that were, as in "x.size(0)=67" */
} CodeLaunches;

/* Fails only beyond a limit. `found` is to be freed either way. */
bool source_read(const Source *source, CodeLaunches *found, Problem *problem);
void source_free(CodeLaunches *found);

#endif
