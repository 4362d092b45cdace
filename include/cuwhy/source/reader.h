/* The state of one reading of source text, shared by the files of this folder. */
#ifndef CUWHY_SOURCE_READER_H
#define CUWHY_SOURCE_READER_H

#include "cuwhy/source/source.h"
#include "cuwhy/source/value.h"

typedef enum { TOKEN_END, TOKEN_NAME, TOKEN_NUMBER, TOKEN_STRING, TOKEN_SIGN } TokenKind;

typedef struct {
    const char *text;
    uint32_t length;
    uint32_t start, end; /* in the source; from a macro, the place where it was used */
    int line, column;
    int partner; /* for an opening bracket, the closing one; 0 if there is none */
    int step;    /* of the macro that it came from, or 0 */
    int region;  /* of an #if that could not be decided, or 0 */
    TokenKind kind;
    bool starts_line;
} Token;

typedef struct {
    Token *items;
    size_t count;
} Tokens;

/* One line of a derivation. Step 0 is none. */
typedef struct {
    int symbol, line;
    Span text;
    Label value;
    const char *why;           /* it has no value, if it is a name to ask for */
    size_t first_use, end_use; /* in Reader.uses: the steps that it rests on */
    size_t seen;
} Derived;

typedef struct {
    int symbol, shadowed; /* `shadowed` is a binding, or 0 */
    Type type;
    bool is_dim3;
    Value value;
    int step, region;
    const char *why;       /* the value was lost */
    size_t function_token; /* of the function that set it last */
    int line;
} Binding;

/* What is said of a kernel outside its launches. */
typedef struct {
    Value values[SETTING_COUNT];
    int steps[SETTING_COUNT];
} Attributes;

typedef enum { DECORATED_NOT, DECORATED_NUMBA, DECORATED_TRITON } Decoration;

typedef struct {
    char *name;
    int binding, macro; /* or 0 */
    bool unstable;      /* a global that is set again somewhere, so no function can rely on it */
    Decoration decoration;
    Attributes *attributes;
} Symbol;

typedef struct {
    const Source *source;
    Findings *findings;
    Problem *problem;
    bool failed;
    Language language;
    bool has_stride_loop;

    Tokens tokens;
    size_t at, end; /* the expression being read */
    bool garbled;   /* that expression is none that can be followed */
    int depth;
    int64_t work;
    int muted; /* a pass that only looks for what is assigned */

    Symbol *symbols;
    size_t symbol_count;
    int *slots; /* a hash table of symbols */
    size_t slot_count;
    int *region_parents;
    size_t region_count;

    Binding *bindings;
    size_t binding_count;
    size_t function_start; /* the first binding of the innermost function, or 0 outside any */
    size_t global_count;   /* inside a function, the bindings that are global */
    size_t function_token; /* where that function starts, from 1 */
    size_t cases_start;    /* in `assigned`: where the body of a switch began */
    bool in_statement;     /* and not in a value: here >> reads input, as after cin */
    int *assigned;         /* a log of the bindings that were set */
    size_t assigned_count;

    Derived *derived;
    size_t derived_count;
    int *uses;
    size_t use_count;
} Reader;

/* reader.c */

/* Ends the reading. Returns false. */
bool reader_fail(Reader *reader, const char *format, ...) PRINTF_LIKE(2);

/* Around each recursion. Only after true is reader_leave() due. */
bool reader_enter(Reader *reader);
void reader_leave(Reader *reader);

/* Past the last one, and after a failure, every token is TOKEN_END. */
const Token *reader_token(Reader *reader, size_t at);
bool reader_is(Reader *reader, size_t at, const char *text);

bool reader_is_name(Reader *reader, size_t at);

/* `words` is a list such as " if while ". */
bool reader_is_one_of(Reader *reader, size_t at, const char *words);

/* The token after this one, or after the bracket that closes it. */
size_t reader_skip(Reader *reader, size_t at);

/* The first `sign` from `at` on that is outside brackets, or `end`. */
size_t reader_find(Reader *reader, size_t at, size_t end, const char *sign);

int reader_symbol(Reader *reader, const char *name, size_t length);

/* The symbol for some tokens without their spaces, as in "a.shape[0]". */
int reader_symbol_of(Reader *reader, size_t at, size_t end);

/* Whether what was defined in `defined` is certain in `used`. */
bool reader_region_holds(const Reader *reader, int defined, int used);

int reader_derive(Reader *reader, Derived derived);
void reader_use(Reader *reader, int step);

/* lexer.c */
void lexer_read(Reader *reader, Tokens *tokens);
void lexer_pair_brackets(Reader *reader);

/* macros.c: replaces the reader's tokens by what the preprocessor makes of them. */
void macros_expand(Reader *reader);

/* eval.c */

/* These tokens as one expression. If that cannot be followed, their text is a name to ask for. */
Value eval_range(Reader *reader, size_t at, size_t end);

/* In Python, also "a, b" without brackets. */
Value eval_list(Reader *reader, size_t at, size_t end);

/* A dim3 from the arguments between these brackets. */
Value eval_dim3(Reader *reader, size_t open);

/* Reads the words of a C type from `*at` on. False, with `*at` unchanged, if none is there. */
bool eval_type(Reader *reader, size_t *at, Type *type, bool *is_dim3);

/* calls.c: a function that is known by name, with its arguments in brackets at `open`. */
bool calls_evaluate(Reader *reader, size_t name, size_t open, Value *result);

/* scope.c */
Value scope_value(Reader *reader, int symbol, const Token *where);

/* Starts a variable that has no value yet. */
void scope_declare(Reader *reader, int symbol, Type type, bool is_dim3, const char *why,
                   const Token *where);

/* `text` is the expression, and `first_use` where its uses begin. `axis` may be ALL_AXES. */
void scope_assign(Reader *reader, int symbol, int axis, Value value, Span text, size_t first_use,
                  const Token *where);

/* Something that cannot be followed has set it. */
void scope_lose(Reader *reader, int symbol, const char *why, const Token *where);

/* Reads a body, and returns the token after it. */
typedef size_t (*Body)(Reader *reader, size_t at, size_t end);
typedef enum { SCOPE_BLOCK, SCOPE_BRANCH, SCOPE_LOOP, SCOPE_FUNCTION } ScopeKind;
size_t scope_run(Reader *reader, ScopeKind kind, Body body, size_t at, size_t end);

/* What was set since the log was this long may or may not have been. */
void scope_doubt_since(Reader *reader, size_t assigned_count, const char *why);
void scope_drop_to(Reader *reader, size_t binding_count);

/* sighting.c */
typedef struct {
    int kernel; /* a symbol */
    const Token *where;
    size_t first_use;
    uint32_t given;
    Value values[SETTING_COUNT];
} Site;

Site sighting_start(Reader *reader, int kernel, const Token *where);

/* `at` and `end` are the tokens that gave the value, for the derivation. */
void sighting_set(Reader *reader, Site *site, SettingId id, Value value, size_t at, size_t end);
void sighting_read(Reader *reader, Site *site, SettingId id, size_t at, size_t end);
void sighting_finish(Reader *reader, Site *site, const char *note);

/* Records a setting that holds for each later launch of a kernel. */
void sighting_attribute(Reader *reader, int kernel, SettingId id, Value value, size_t at,
                        size_t end, size_t first_use);

/* c_statements.c, c_launches.c, python.c and python_launches.c */
size_t c_statements(Reader *reader, size_t at, size_t end);
void c_launch_at(Reader *reader, size_t at, size_t end);
void c_kernel_header(Reader *reader, size_t at, size_t end);
size_t python_statements(Reader *reader, size_t at, size_t end);
void python_launch_at(Reader *reader, size_t at, size_t end);

#endif
