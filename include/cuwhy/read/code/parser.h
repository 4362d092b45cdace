/* The state of one reading of source text, shared by the files of this folder. */
#ifndef CUWHY_READ_CODE_PARSER_H
#define CUWHY_READ_CODE_PARSER_H

#include <string.h>

#include "cuwhy/read/code/evaluator.h"
#include "cuwhy/read/code/source.h"

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t start, end; /* in its file; from a macro, the place where that was used */
    int symbol;          /* of a name or a sign */
    int line, column;
    int partner;  /* for an opening bracket, the closing one; 0 if there is none */
    TermId macro; /* that it came from, or 0 */
    int region;   /* of an #if that could not be decided, or 0 */
    uint16_t file;
    uint8_t kind;
    bool starts_line : 1, is_from_macro : 1;
} Token;

typedef struct {
    Token *items;
    size_t count;
} Tokens;

/* The tokens from `at` up to, but not including, `end`. */
typedef struct {
    size_t at, end;
} TokenRange;

typedef struct {
    const char *name;
    int binding, macro, function, attribute; /* the newest of each with this name, or 0 */
    uint32_t changed;                      /* the clock when something of this name was last set, */
    uint32_t exposed;                      /* and when a call could last change its members */
    TermId unknown;                        /* what stands for it while it has no value, */
    uint32_t unknown_at;                   /* and since when */
    size_t last_change, last_local_change; /* tokens: in the text, and in the present function */
    uint32_t references; /* of a function: a bit for each argument that it may change */
    int mentions;        /* of a function, less those that are its declarations or known calls */
    bool is_passed;      /* it stands alone as an argument, or in Python also as a value */
    bool strides, has_static_smem; /* of a function */
    bool is_function, is_label, is_namespace, is_in_namespace;
    bool is_shared; /* in Python, some function declares it global or nonlocal */
} Symbol;

/* What a declaration says of a variable. */
typedef struct {
    Type number;
    TermId size; /* of the type without its stars, or 0 */
    int name;    /* a symbol: the same, as a demangler spells it; or 0 if that is not certain */
    int stars;
    bool is_dim3, is_auto, is_const, is_static, is_extern, is_shared;
    /* For an array: its bytes, those of a[0], and those of one item. Each may be 0. */
    TermId array_size, row_size, item_size;
    int axes;
} DeclaredType;

typedef struct {
    TermId value;    /* 0 until an unknown is made for it */
    const char *why; /* it has none */
    ValueOrigin origin;
    int line, region;
    uint32_t since; /* the clock when it was set */
} Contents;

typedef struct {
    int symbol, shadowed; /* `shadowed` is a binding, or 0 */
    const char *name;
    DeclaredType type;
    TokenRange path;    /* for a member or an element, the tokens that name it */
    size_t declared;    /* a token */
    size_t last_change; /* in Python, the last token of its function that sets it */
    bool is_local, is_type;
    bool is_shared;   /* any call may change it */
    bool has_escaped; /* a pointer, a reference or a lambda may change it at any time */
    Contents now;
    uint32_t seen;
} Binding;

typedef struct {
    int binding;
    Contents contents;
} Change;

/* Where a name stands, which decides what it means. The first two are symbols, or 0. */
typedef struct {
    int space, qualifier, usings;
    bool is_absolute;
} Lookup;

/* A using-directive, or a base class. */
typedef struct {
    int target, space, earlier;
    bool is_base;
} Using;

typedef struct {
    TermId value; /* of a type, its size */
    Excerpt source;
    TermId size; /* of what it points to */
    int type;    /* as DeclaredType.name */
    int stars;   /* or -1 if they are not known */
    int keyword; /* in Python, or 0 */
    bool is_type;
} Argument;

/* Some of Parser.arguments. */
typedef struct {
    int first, count;
} ArgumentList;

/* A function or a kernel as the code names it. */
typedef struct {
    int symbol;
    Lookup lookup;
    ArgumentList template_arguments;
    size_t token;
    bool is_indirect; /* it is a variable, which may hold any function */
} Reference;

typedef struct {
    int symbol;
    TermId variable, fallback;
    DeclaredType type;
    bool is_type;
} Parameter;

typedef struct {
    int symbol;            /* with its namespaces */
    int earlier, parent;   /* another of this name, and the function around it; or 0 */
    size_t token, end;     /* its name, and the end of its body */
    Parameter *parameters; /* those of its template come first */
    int parameter_count, template_count;
    uint32_t signature; /* equal for a prototype and its definition */
    bool is_exported;   /* other files may call it */
    bool is_kernel, is_defined, is_variadic, is_followed, is_busy;
    bool strides, static_is_partial, has_hidden_bounds;
    Framework framework;
    TokenRange decorators;
    TermId result, bounds, cluster, static_smem;
    int first_call, last_call;
    TermId passes; /* the condition under which it gets to its end, if it has no return; or 0 */
    TermId reach;  /* the condition under which it is called, once that was asked for */
} Function;

typedef struct {
    Reference callee;
    ArgumentList arguments;
    TermId path;
    Place place;
    int caller, later;
} CallRecord;

/* What cudaFuncSetAttribute says of a kernel. */
typedef struct {
    Reference kernel;
    SettingId id;
    TermId value, path;
    int function, earlier;
    bool is_checked;
} Attribute;

/* A launch whose kernel and callers are still to be looked up. */
typedef struct {
    CodeSite site;
    Reference kernel;
    ArgumentList arguments; /* the count is -1 if they are not known */
    int function;           /* whose parameters it may still depend on */
    int definition;         /* of the kernel, or 0 */
    size_t token;
    uint32_t shape;  /* equal for launches with the same values */
    TermId own_path; /* the part of its path within its own function */
} PendingSite;

/* The state at the end of one way through a branch. */
typedef struct {
    TermId path;
    Change *changes;
    size_t count;
} Arm;

/* A switch that is being read. */
typedef struct {
    size_t mark;
    Arm *exits;
    size_t exit_count;
} Switch;

typedef struct {
    TermId path, value;
} Return;

/* The function that is being read. */
typedef struct Frame {
    struct Frame *outer;
    int function;
    TokenRange body;
    size_t first_binding;
    uint32_t entered; /* the clock */
    TermId entry_path;
    Return *returns;
    size_t return_count;
    bool has_return, result_is_unknown, changes_are_noted;
    int branch_depth;
} Frame;

typedef struct {
    int key;
    TermId value;
} GridArgument;

/* One side of an undecided #if, or a header that is included there. */
typedef struct {
    int parent;
    bool is_header; /* and so as certain as its parent */
} Region;

typedef struct Parser Parser;

/* Reads some statements, and returns the token after them. */
typedef size_t (*Body)(Parser *parser, size_t at, size_t end);

struct Parser {
    const Source *source;
    CodeLaunches *found;
    Terms *terms;
    Problem *problem;
    bool failed;
    Language language;
    Body read_statements;                                   /* for the bodies of lambdas */
    TermId (*read_array)(Parser *parser, TokenRange range); /* gives 0 for what is none; or NULL */
    Tokens tokens;
    size_t token_limit;
    int depth;
    int64_t work_left;

    Symbol *symbols;
    size_t symbol_count;
    int *slots; /* a hash table of symbols */
    size_t slot_count;
    struct WordMatch {
        const char *words;
        int symbol;
        bool is_among;
    } * matches;
    struct WordList {
        const char *words;
        uint64_t bits[4];
    } * lists; /* a bit for the hash of each word */
    Region *regions;
    size_t region_count;

    Binding *bindings;
    size_t binding_count;
    Change *log; /* what each assignment replaced, so that a branch can be taken back */
    size_t log_count;
    uint32_t clock, last_call;
    TermId path;     /* the condition under which the present statement is reached */
    int block_depth; /* 0 outside functions and blocks */
    Frame *frame;
    Switch *open_switch; /* that a break would leave, or NULL */
    Evaluator evaluator; /* for what must be computed at once */
    Lookup lookup;
    Using *usings;
    size_t using_count;

    Function *functions;
    size_t function_count;
    Reference *references;
    size_t reference_count;
    Argument *arguments;
    size_t argument_count;
    CallRecord *calls;
    size_t call_count;
    Attribute *attributes;
    size_t attribute_count;
    PendingSite *pending;
    size_t pending_count;
    TokenRange template_header;   /* inside the brackets, while its declaration is read */
    GridArgument *grid_arguments; /* while a Triton grid's function is read */
    size_t grid_argument_count;
    bool in_class;
    bool has_main, has_list_store, has_hidden_bounds, is_unrelated;
    bool has_optin, has_indirect_optin, has_loose_stride, has_triton, has_numba, has_cupy,
        has_pycuda;
};

/* parser.c */
void parser_start(Parser *parser, const Source *source, CodeLaunches *found, Problem *problem);
void parser_free(Parser *parser);
/* Ends the reading. Returns false. */
bool parser_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2);
/* Around each recursion. Only after true is parser_leave() due. */
bool parser_enter(Parser *parser);
void parser_leave(Parser *parser);
/* Counts work against the limit, and gives a token that is TOKEN_END. */
const Token *parser_no_token(Parser *parser);

/* Past the last one, and after a failure, every token is TOKEN_END. */
static inline const Token *parser_token(Parser *parser, size_t at)
{
    return --parser->work_left > 0 && at < parser->tokens.count ? &parser->tokens.items[at]
                                                                : parser_no_token(parser);
}

static inline bool token_is(const Token *token, const char *text)
{
    return token->length == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

static inline bool parser_is(Parser *parser, size_t at, const char *text)
{
    return token_is(parser_token(parser, at), text);
}

static inline bool parser_is_name(Parser *parser, size_t at)
{
    return parser_token(parser, at)->kind == TOKEN_NAME;
}

/* The token after this one, or after the bracket that closes it. */
static inline size_t parser_skip(Parser *parser, size_t at)
{
    const int partner = parser_token(parser, at)->partner;
    return (partner ? (size_t)partner : at) + 1;
}

/* The pointer is good until the next symbol is made. */
static inline Symbol *parser_symbol_at(Parser *parser, size_t at)
{
    return &parser->symbols[parser_token(parser, at)->symbol];
}

/* `words` is a constant list such as " if while ". */
bool parser_is_one_of(Parser *parser, size_t at, const char *words);
/* The first of `words` from `at` on that is outside brackets, or `end`. */
size_t parser_find(Parser *parser, size_t at, size_t end, const char *words);
/* The token after the > that closes the < at `open`, or 0 if that is no template's bracket. */
size_t parser_skip_angles(Parser *parser, size_t open);
/* The next comma that parts two arguments, or `end`. */
size_t parser_find_comma(Parser *parser, size_t at, size_t end);
/* One of the arguments between these brackets, from 0; empty if there are fewer. */
TokenRange parser_argument(Parser *parser, size_t open, int index);
int parser_symbol(Parser *parser, const char *name, size_t length);
/* 0 if the text has no such name. */
int parser_find_symbol(const Parser *parser, const char *name);
/* The symbol for some tokens without their spaces, as in "a.shape[0]". */
int parser_symbol_of(Parser *parser, size_t at, size_t end);
Place parser_place(Parser *parser, size_t at);
Excerpt parser_excerpt(Parser *parser, size_t at, size_t end);
/* An integer of the language's usual type. */
TermId parser_integer(Parser *parser, Int128 value);
/* Whether what was defined in `defined` is certain in `used`. */
bool parser_region_holds(const Parser *parser, int defined, int used);

/* The innermost region around both. */
int parser_common_region(const Parser *parser, int one, int other);

/* lexer.c */
/* Appends the tokens of a piece, and leaves its rest in `piece`. Only a long piece of C has one. */
void lexer_read(Parser *parser, const char *text, Piece *piece, int file, Tokens *tokens);
void lexer_pair_brackets(Parser *parser);

/* preprocessor.c: gives the reader the tokens that the preprocessor makes of its text. */
void preprocessor_run(Parser *parser);

#endif
