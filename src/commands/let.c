/* let: names for expressions, and for what code leaves open. */
#include "cuwhy/base/intern.h"
#include "cuwhy/commands/follow.h"
#include "cuwhy/commands/launches.h"
#include "cuwhy/commands/reading.h"
#include "cuwhy/commands/table.h"
#include "cuwhy/model/fillers.h"
#include "cuwhy/parse/expr.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/session/output.h"
#include "cuwhy/session/target.h"
#include "cuwhy/simulation/given.h"
#include "cuwhy/values/expression.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Where the next name starts. Otherwise the M of "n=2 M=3" would be a unit, and the x of "n=2 x=3"
 * a sign. */
static size_t end_of_value(const Scan *scan)
{
    const char *equals = memchr(scan->text + scan->at, '=', scan->end - scan->at);
    size_t end = equals ? (size_t)(equals - scan->text) : scan->at;
    while (end > scan->at && scan->text[end - 1] == ' ')
        end--;
    while (end > scan->at && !strchr(" ,;", scan->text[end - 1]))
        end--;
    return end > scan->at ? end : scan->end;
}

/* A number such as 0.5, -1e-3 or 2.5f. One such as 1.5M or 1e6 is an integer. */
static bool read_real(Scan *scan, double *real)
{
    const char *start = scan->text + scan->at;
    char *end;
    *real = strtod(start, &end);
    const bool has_suffix = end > start && *end == 'f';
    end += has_suffix;
    if (end == start || !strchr(" ,;", *end) || !isfinite(*real) ||
        (!has_suffix && *real == floor(*real) && fabs(*real) < 0x1p64) ||
        end + strspn(end, " ,;") < scan->text + scan->end)
        return false;
    scan->at = (size_t)(end - scan->text);
    return true;
}

/* In a.shape[0]=8 and x[n]=1 all before the "=" is a name, unless the value is no single number. */
static bool gives_contents(const Names *names, const char *open, const char *close,
                           const char *value)
{
    Problem unused;
    Expression *expression = expression_read_start(value, 0, &unused);
    bool varies = memchr(open, ' ', (size_t)(close - open)) ||
                  npy_is_name(intern_format("%.*s", (int)strcspn(value, " "), value));
    for (size_t i = 0; expression && i < expression->count; i++) {
        const Node *node = &expression->nodes[i];
        varies |=
            node->kind == NODE_CALL
                ? fillers_list_has(" random sorted ", node->name)
                : node->kind == NODE_NAME && (strcmp(node->name, "i") == 0 ||
                                              !names_find(names, node->name, strlen(node->name)));
    }
    free(expression);
    return varies;
}

/* The bracket that closes the one after a name, in "out[w*h]" or "out[n]=i"; or NULL. */
static const char *length_end(const Names *names, const char *start)
{
    const char *at = start + line_name_length(start);
    int depth = 0;
    while (at > start && (*at == '[' || (depth > 0 && *at))) {
        depth += (*at == '[') - (*at == ']');
        const char *next = *at == ']' ? at + 1 + strspn(at + 1, " ") : at;
        if (depth == 0)
            return (*next == '=' ? gives_contents(names, strchr(start, '['), at, next + 1)
                                 : strchr(" ,;", at[1]) != NULL)
                       ? at
                       : NULL;
        at++;
    }
    return NULL;
}

/* Where the next length starts, or else `end`. */
static size_t before_length(const Scan *scan, size_t end)
{
    for (size_t at = scan->at + 1; at < end; at++)
        if (strchr(" ,;", scan->text[at - 1]) && length_end(scan->names, scan->text + at))
            return at;
    return end;
}

/* Whether the expression can be computed once the last kernel's integers have their values. */
static bool is_about_parameters(const Call *call, Scan scan)
{
    const Signature *signature = &call->session->compiled.signature;
    Names names = *scan.names;
    Problem unused;
    Int128 value;
    for (size_t i = 0; i < signature->count; i++)
        if (signature->inputs[i].scalar.count &&
            signature->inputs[i].scalar.kind <= SCALAR_UNSIGNED)
            formulas_set_name(&names, signature->inputs[i].name, INT16_MAX - (Int128)i, "", 0,
                              &unused);
    scan.names = &names;
    scan.problem = &unused;
    return expr_read(&scan, &value) && !scan_peek(&scan);
}

static bool keep_open_length(Call *call, Scan *scan, const char *name, const Scan *inner)
{
    const int length = (int)(inner->end - inner->at);
    const char *formula = intern_format("%.*s", length, inner->text + inner->at);
    Names *names = scan->names;
    call->problem.message[0] = '\0';
    if (!formulas_set_name(names, name, 0, formula, 0, &call->problem))
        return false;
    Name *made = &names->items[names_find(names, name, strlen(name)) - names->items];
    made->is_open = true;
    util_copy(made->formula, sizeof made->formula, formula);
    scan->at = inner->end + 1;
    return true;
}

static bool read_length(Call *call, Scan *scan, const char *close)
{
    const char *start = scan->text + scan->at;
    const size_t length = line_name_length(start);
    const size_t from = scan->at + length + 1;
    Scan inner = {
        scan->text,          from, (size_t)(close - scan->text), scan->problem, .grouped = true,
        .names = scan->names};
    char name[LINE_LIMIT + 1];
    char formula[LINE_LIMIT + 1];
    Int128 value;
    const Scan whole = inner;
    util_format(name, sizeof name, "%.*s" LENGTH_MARK, (int)length, start);
    if (!expr_read(&inner, &value) || (scan_peek(&inner) && !scan_expected(&inner, "\"]\"")))
        return is_about_parameters(call, whole) && keep_open_length(call, scan, name, &whole);
    if (value < 0)
        return problem_set(scan->problem, (Span){from, inner.end}, "a length cannot be negative");
    util_format(formula, sizeof formula, "%.*s", inner.uses ? (int)(inner.end - from) : 0,
                scan->text + from);
    scan->at = inner.end + 1;
    return formulas_set_name(scan->names, name, value, formula, inner.uses, &call->problem);
}

static Name *name_of_buffer(Names *names, const char *start, size_t length)
{
    const char *key = intern_format("%.*s" LENGTH_MARK, (int)length, start);
    return &names->items[names_find_any(names, key, strlen(key)) - names->items];
}

/* Any name but i has to be one of let's, or a parameter of the last kernel. */
static bool check_names(Call *call, const Expression *expression)
{
    const Signature *signature = &call->session->compiled.signature;
    for (const Node *node = expression->nodes; node < expression->nodes + expression->count;
         node++) {
        bool is_known = node->kind != NODE_NAME || strcmp(node->name, "i") == 0 ||
                        names_find_any(&call->session->state.names, node->name, strlen(node->name));
        for (size_t i = 0; i < signature->count; i++)
            is_known |= signature->inputs[i].name == node->name;
        if (!is_known) {
            problem_set(&call->problem, node->span, "%s has no value", node->name);
            problem_hint(&call->problem,
                         "contents may use the index i, and the names that let has given");
            return false;
        }
    }
    return true;
}

/* The name of a .npy file that comes next, perhaps in quotes; or NULL. */
static const char *take_file(Scan *scan)
{
    const char *start = scan->text + scan->at + strspn(scan->text + scan->at, " ");
    const bool is_quoted = *start == '"' || *start == '\'';
    size_t length = strcspn(start + is_quoted, is_quoted ? (char[]){*start, '\0'} : " ");
    length -= !is_quoted && length && strchr(",;", start[length - 1]);
    char name[LINE_LIMIT + 1];
    util_format(name, sizeof name, "%.*s", (int)length, start + is_quoted);
    if (!npy_is_name(name))
        return NULL;

    scan->at =
        (size_t)number_min(start - scan->text + (Int128)length + (is_quoted ? 2 : 0), scan->end);
    return intern(name);
}

static bool read_file(Call *call, const char *start, size_t length, const char *file)
{
    Names *names = &call->session->state.names;
    Npy npy;
    const bool is_read =
        given_read_file(&npy, file, &call->problem) &&
        formulas_set_name(names, intern_format("%.*s" LENGTH_MARK, (int)length, start),
                          (Int128)npy.count * npy.scalar.bytes, "", 0, &call->problem);
    if (is_read)
        name_of_buffer(names, start, length)->contents = file;
    free(npy.data);
    return is_read;
}

static bool read_contents(Call *call, Scan *scan, const char *start)
{
    const size_t length = line_name_length(start);
    const char *file = take_file(scan);
    if (file) {
        problem_set(&call->problem, NOWHERE, "a .npy file has a length of its own");
        problem_hint(&call->problem, "write let %.*s=%s", (int)length, start, file);
        return false;
    }
    Expression *expression = expression_read_start(scan->text, scan->at, &call->problem);
    const bool is_read = expression && check_names(call, expression);
    if (is_read) {
        const Span span = expression->root->span;
        name_of_buffer(scan->names, start, length)->contents =
            intern_format("%.*s", (int)(span.end - span.start), scan->text + span.start);
        scan->at = span.end;
    }
    free(expression);
    return is_read;
}

/* A name may be anything that code has, such as a.shape[0]. */
static bool read_one(Call *call, Scan *scan)
{
    Names *names = &call->session->state.names;
    const char *start = scan->text + scan->at;
    const size_t length = (size_t)number_min(strcspn(start, "= "), scan->end - scan->at);
    char name[LINE_LIMIT + 1];
    char formula[LINE_LIMIT + 1];
    Int128 value = 0;
    if (length_end(names, start))
        return read_length(call, scan, length_end(names, start)) &&
               (!scan_take(scan, "=") || read_contents(call, scan, start));
    if (length == 0 || (*start >= '0' && *start <= '9'))
        return scan_expected(scan, "a name");
    util_format(name, sizeof name, "%.*s", (int)length, start);
    scan->at += length;
    if (!scan_take(scan, "="))
        return scan_expected(scan, "\"=\"");
    const char *file = take_file(scan);
    if (file)
        return read_file(call, start, length, file);
    scan_peek(scan);
    const size_t from = scan->at;
    const size_t end = scan->end;
    scan->uses = 0;
    scan->end = before_length(scan, end_of_value(scan));
    double real;
    const bool is_real = read_real(scan, &real);
    if (!is_real && !expr_read(scan, &value))
        return false;
    scan->end = end;
    util_format(formula, sizeof formula, "%.*s", scan->uses ? (int)(scan->at - from) : 0,
                scan->text + from);
    return is_real ? formulas_set_real(names, name, real, &call->problem)
                   : formulas_set_name(names, name, value, formula, scan->uses, &call->problem);
}

static void list_names(Session *session)
{
    const Names *names = &session->state.names;
    for (const Name *name = names->items; name < names->items + names->count; name++) {
        if (name->contents && npy_is_name(name->contents))
            output_line(session, "%s = %s", name->name, name->contents);
        else
            output_line(session, "%s = %s%s%s%s%s", name->name, name->formula,
                        name->uses ? " = " : "",
                        name->is_open   ? ""
                        : name->is_real ? number_real(name->real).s
                                        : number_text(name->value).s,
                        name->contents ? ", and holds " : "", name->contents ? name->contents : "");
    }
    if (names->count == 0)
        output_line(session, "There are no names yet; let n=1000 makes one");
}

bool let_read(Call *call)
{
    Scan scan = {call->line.text,
                 call->words[0]->span.start,
                 call->words[call->count - 1]->span.end,
                 &call->problem,
                 .grouped = true,
                 .names = &call->session->state.names};
    while (scan_peek(&scan)) {
        if (!read_one(call, &scan))
            return false;
        if (!scan_take(&scan, ","))
            scan_take(&scan, ";");
    }
    return true;
}

Status command_let(Call *call)
{
    Session *session = call->session;
    State *state = &session->state;
    if (call->count == 0) {
        list_names(session);
        return STATUS_FINE;
    }
    if (!let_read(call))
        return STATUS_NOT_UNDERSTOOD;
    /* Code that was waiting for a name is judged now; that is the answer to its `read`. */
    if (state->asked && !session->state.lesson)
        return reading_repeat(session, state->chosen, true, &call->problem) ==
                           STATUS_NOT_UNDERSTOOD &&
                       call->problem.message[0]
                   ? STATUS_NOT_UNDERSTOOD
                   : STATUS_FINE;
    /* The new values may leave the current launch unreached, or open again. */
    if (state->followed.line && !state->lesson && !follow_code(state, &call->problem))
        return call->problem.message[0] ||
                       (reading_repeat(session, (SiteKey){0}, true, &call->problem),
                        call->problem.message[0])
                   ? STATUS_NOT_UNDERSTOOD
                   : STATUS_FINE;
    if (!follow_formulas(state, &call->problem) ||
        !lesson_allows(session->state.lesson, &state->launch, &call->problem))
        return STATUS_NOT_UNDERSTOOD;
    /* As JSON, let prints nothing, and so it does not look for a GPU either. */
    if (!output_is_text(session) || (!state->followed.line && state->names.formula_count == 0))
        return STATUS_FINE;
    const Status status = target_ensure(session, &call->problem);
    if (status == STATUS_FINE)
        check_show(session, "let");
    if (status == STATUS_FINE && state->followed.line)
        launches_show(session, 2, &call->problem);
    return status;
}
