/* Reads the branches, loops and jumps of C and C++. What a loop may change is unknown throughout
 * it. */
#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/c.h"
#include "cuwhy/read/code/eval.h"
#include "cuwhy/read/code/flow.h"
#include "cuwhy/read/code/scope.h"

#define IN_LOOP "is set in a loop"
#define IN_BRANCH "is set in a branch"

enum { COUNTED_STEP_LIMIT = 256 };

static void read_simple(Parser *parser, size_t at, size_t end)
{
    if (at < end && !c_declaration(parser, at, end))
        c_expression_statement(parser, at, end);
}

/* Reads the one statement that starts here, and returns the token after it. */
static size_t read_governed(Parser *parser, size_t at, size_t end)
{
    const size_t after = c_statement_end(parser, at, end);
    parser->read_statements(parser, at, after);
    return after;
}

/* What stands between the brackets of an if, a while or a switch. */
static TermId read_condition(Parser *parser, size_t open)
{
    const size_t close = parser_skip(parser, open) - 1;
    size_t at = parser_find(parser, open + 1, close, " ; ");
    read_simple(parser, open + 1, at < close ? at : 0);
    at = at < close ? at + 1 : open + 1;
    if (parser_find(parser, at, close, " = ") < close && c_declaration(parser, at, close))
        return term_unknown(parser->terms);
    c_search(parser, at, close);
    return eval_condition(parser, at, close);
}

static size_t read_if(Parser *parser, size_t at, size_t end)
{
    const Block block = flow_enter_block(parser);
    const int region = parser_token(parser, at)->region;
    Chain chain = {.at = at};
    bool has_else = true;
    while (has_else && at < end && parser_is(parser, at, "if") && !parser->failed) {
        const size_t open = at + 1 + parser_is(parser, at + 1, "constexpr");
        const TermId condition = read_condition(parser, open);
        /* An undecided #if may hold the test without the statement that follows it. */
        const bool is_whole =
            parser_token(parser, at)->region == region &&
            parser_region_holds(parser, region,
                                parser_token(parser, parser_skip(parser, open))->region);
        flow_start_arm(parser, &chain, is_whole ? condition : term_unknown(parser->terms));
        at = read_governed(parser, parser_skip(parser, open), end);
        flow_end_arm(parser, &chain);
        has_else = at < end && parser_is(parser, at, "else");
        at += has_else;
    }
    at = has_else ? read_governed(parser, at, end) : at;
    flow_end_chain(parser, &chain);
    flow_leave_block(parser, block);
    return at;
}

static bool may_launch(Parser *parser, TokenRange body)
{
    for (size_t at = body.at; at < body.end && !parser->failed; at++)
        if (parser_is_one_of(parser, at, " <<< cudaLaunchKernel cuLaunchKernel ") ||
            parser_symbol_at(parser, at)->is_function)
            return true;
    return false;
}

/* Runs a short loop's counter alone, to learn its least and its greatest value. Returns 0 if it
 * cannot. */
static TermId count_steps(Parser *parser, const char *name, Int128 value, TermId condition,
                          TermId next)
{
    Evaluator *evaluator = &parser->evaluator;
    const Names *names = evaluator->names;
    Int128 least = value;
    Int128 most = value;
    TermId range = 0;
    evaluator->names = NULL;
    for (int step = 0; step < COUNTED_STEP_LIMIT && !range; step++) {
        evaluator_assume(evaluator, name, value);
        const Number following = evaluator_value(evaluator, next);
        if (!evaluator_knows(evaluator, condition) || following.type.kind != NUMBER_INTEGER)
            break;
        if (evaluator_is_false(evaluator, condition))
            range = term_between(parser->terms, least, most);
        least = number_min(least, value);
        most = number_max(most, value);
        value = following.value;
    }
    evaluator->names = names;
    return range;
}

/* The head of a for loop, whose body has already lost what it changes. Returns the condition. */
static TermId read_counter(Parser *parser, TokenRange test, TokenRange step, bool is_worth_counting)
{
    Terms *terms = parser->terms;
    const size_t name = step.at + parser_is_one_of(parser, step.at, " ++ -- ");
    const int index = name < step.end && parser_is_name(parser, name)
                          ? scope_find(parser, (TokenRange){name, name + 1})
                          : 0;
    const TermId start = index ? scope_contents(parser, index, name) : 0;
    const bool is_counted =
        is_worth_counting && term_known(terms, start).type.kind == NUMBER_INTEGER &&
        test.at < test.end &&
        parser_find(parser, test.at, test.end, C_ASSIGNMENTS "++ -- ") == test.end &&
        parser_find_comma(parser, step.at, step.end) == step.end;
    c_changes_apply(parser, test.at, step.end, IN_LOOP);
    c_search(parser, test.at, test.end);
    if (!is_counted) {
        c_search(parser, step.at, step.end);
        c_changes_apply(parser, step.at, step.end, IN_LOOP);
        return test.at < test.end ? eval_condition(parser, test.at, test.end)
                                  : parser_integer(parser, 1);
    }
    Variable counter = *term_variable_of(terms, start);
    const TermId condition = eval_condition(parser, test.at, test.end);
    c_expression_statement(parser, step.at, step.end);
    const TermId next = scope_contents(parser, index, name);
    const TermId range = count_steps(parser, counter.name, terms->items[start].integer, condition,
                                     terms->items[next].operands[0]);
    c_changes_apply(parser, step.at, step.end, IN_LOOP);
    counter = (Variable){counter.name,         IN_LOOP,
                         .file = counter.file, .line = counter.line,
                         .type = counter.type, .origin = ORIGIN_LOST};
    if (range && !parser->source->watched)
        parser->bindings[index].now.value = term_variable(
            terms, counter, term_convert(terms, range, term_known(terms, start).type));
    const TermId goes_on = eval_condition(parser, test.at, test.end);
    /* A loop that takes several steps is sure to be entered. */
    return range && !term_is_known(terms, range) && parser->source->is_whole_file
               ? term_make(terms, (Term){.kind = TERM_ASSERTED, .operands = {goes_on}})
               : goes_on;
}

static TermId read_for_head(Parser *parser, size_t open, TokenRange body)
{
    const size_t close = parser_skip(parser, open) - 1;
    const size_t first = parser_find(parser, open + 1, close, " ; ");
    const size_t second = parser_find(parser, first + 1, close, " ; ");
    const size_t binding_count = parser->binding_count;
    read_simple(parser, open + 1,
                second < close ? first : parser_find(parser, open + 1, close, " : "));
    c_changes_apply(parser, body.at, body.end, IN_LOOP);
    if (second < close)
        return read_counter(parser, (TokenRange){first + 1, second},
                            (TokenRange){second + 1, close}, may_launch(parser, body));
    for (size_t i = binding_count; i < parser->binding_count; i++)
        parser->bindings[i].now = (Contents){0,
                                             IN_LOOP,
                                             ORIGIN_LOST,
                                             parser->bindings[i].now.line,
                                             parser->bindings[i].now.region,
                                             parser->clock};
    c_changes_apply(parser, open, close, IN_LOOP);
    return term_unknown(parser->terms);
}

/* As macros have it: do { … } while (0). */
static bool runs_once(Parser *parser, size_t at, size_t body_end)
{
    bool is_once =
        parser_is_one_of(parser, body_end + 2, " false ") || parser_is(parser, body_end + 2, "0");
    for (; at < body_end && is_once; at++)
        is_once = !parser_is_one_of(parser, at, " break continue ");
    return is_once && parser_is(parser, body_end + 3, ")");
}

static size_t read_loop(Parser *parser, size_t at, size_t end)
{
    const bool is_do = parser_is(parser, at, "do");
    const bool is_for = parser_is(parser, at, "for");
    TokenRange body = {is_do ? at + 1 : parser_skip(parser, at + 1), 0};
    body.end = c_statement_end(parser, body.at, end);
    const size_t after = is_do ? c_statement_end(parser, body.end, end) : body.end;
    if (is_do && runs_once(parser, at, body.end)) {
        parser->read_statements(parser, body.at, body.end);
        return after;
    }
    const Block block = flow_enter_block(parser);
    const TermId path = parser->path;
    Switch *outer = parser->open_switch;
    parser->open_switch = NULL;
    if (!is_for)
        c_changes_apply(parser, at + 1, after, IN_LOOP);
    /* A macro that is not defined, such as FOR_EACH(i, n), comes here too. */
    const TermId condition = is_for                           ? read_for_head(parser, at + 1, body)
                             : parser_is(parser, at, "while") ? read_condition(parser, at + 1)
                             : is_do                          ? parser_integer(parser, 1)
                                                              : term_unknown(parser->terms);
    parser->path = term_and(parser->terms, path, condition);
    parser->read_statements(parser, body.at, body.end);
    c_changes_apply(parser, is_for ? parser_find(parser, at + 2, body.at, " ; : ") : at + 1, after,
                    IN_LOOP);
    parser->path = path;
    parser->open_switch = outer;
    flow_leave_block(parser, block);
    return after;
}

/* The next case or default from `at` on, among the statements of a switch. */
static size_t next_label(Parser *parser, size_t at, size_t close)
{
    return parser_find(parser, at, close, " case default ");
}

static TermId label_matches(Parser *parser, TermId value, size_t label, size_t close)
{
    return term_binary(parser->terms, "==", value,
                       eval_range(parser, label + 1, parser_find(parser, label, close, " : ")));
}

static size_t read_switch(Parser *parser, size_t at, size_t open)
{
    Terms *terms = parser->terms;
    const size_t close = parser_skip(parser, open) - 1;
    const Block outer_block = flow_enter_block(parser);
    const TermId value = read_condition(parser, at + 1);
    const TermId path = parser->path;
    const size_t mark = parser->log_count;
    const Block block = flow_enter_block(parser);
    Switch *outer = parser->open_switch;
    Switch own = {mark, NULL, 0};
    TermId unmatched = path;
    bool has_default = false;
    for (size_t label = next_label(parser, open + 1, close); label < close;
         label = next_label(parser, label + 1, close))
        if (parser_is(parser, label, "case"))
            unmatched =
                term_and(terms, unmatched,
                         term_unary(terms, '!', label_matches(parser, value, label, close)));
    parser->open_switch = &own;
    parser->path = parser_integer(parser, 0);
    for (size_t label = next_label(parser, open + 1, close), next; label < close; label = next) {
        Arm fallen = flow_capture(parser, mark, label);
        const TermId from_above = fallen.path;
        flow_undo(parser, mark);
        has_default |= parser_is(parser, label, "default");
        parser->path = parser_is(parser, label, "case")
                           ? term_and(terms, path, label_matches(parser, value, label, close))
                           : unmatched;
        flow_join(parser, mark, &fallen, from_above, label);
        parser->path = term_or(terms, from_above, parser->path);
        next = next_label(parser, label + 1, close);
        parser->read_statements(parser, parser_find(parser, label, next, " : ") + 1, next);
    }
    flow_break(parser, at);
    flow_leave_block(parser, block);
    flow_undo(parser, mark);
    parser->path = has_default ? parser_integer(parser, 0) : unmatched;
    while (own.exit_count > 0) {
        const TermId taken = own.exits[--own.exit_count].path;
        flow_join(parser, mark, &own.exits[own.exit_count], taken, at);
        parser->path = term_or(terms, taken, parser->path);
    }
    free(own.exits);
    parser->path = term_is_false(terms, parser->path) ? parser->path : path;
    parser->open_switch = outer;
    flow_leave_block(parser, outer_block);
    return close + 1;
}

/* A handler may start from any point of its try. */
static size_t read_try(Parser *parser, size_t at, size_t end)
{
    const TermId path = parser->path;
    const size_t body_end = read_governed(parser, at + 1, end);
    size_t after = body_end;
    while (after < end && parser_is(parser, after, "catch")) {
        const Block block = flow_enter_block(parser);
        const size_t handler = after;
        c_changes_apply(parser, at + 1, after, IN_BRANCH);
        parser->path = term_and(parser->terms, path, term_unknown(parser->terms));
        c_declaration(parser, after + 2, parser_skip(parser, after + 1) - 1);
        after = read_governed(parser, parser_skip(parser, after + 1), end);
        flow_leave_block(parser, block);
        c_changes_apply(parser, handler, after, IN_BRANCH);
        parser->path = path;
    }
    if (parser->frame)
        parser->frame->result_is_unknown = true;
    return after;
}

static size_t read_jump(Parser *parser, size_t at, size_t end)
{
    const size_t stop = c_statement_stop(parser, at, end);
    c_search(parser, at + 1, stop);
    if (parser_is(parser, at, "return"))
        flow_return(parser, at, stop > at + 1 ? eval_range(parser, at + 1, stop) : 0);
    else if (parser_is(parser, at, "break"))
        flow_break(parser, at);
    else if (parser->block_depth > 0)
        flow_stop(parser, at);
    return stop;
}

/* Any goto may lead here, with whatever the function has changed by then. */
static size_t read_label(Parser *parser, size_t at, size_t colon)
{
    const TokenRange body =
        parser->frame ? parser->frame->body : (TokenRange){0, parser->tokens.count};
    c_changes_apply(parser, body.at, body.end,
                    parser_is_one_of(parser, at, " case default ") ? IN_BRANCH
                                                                   : "is set before a goto");
    parser->path = term_unknown(parser->terms);
    if (parser->frame)
        parser->frame->result_is_unknown = true;
    return colon + 1;
}

size_t c_control(Parser *parser, size_t at, size_t end)
{
    const bool has_head = parser_is(parser, at + 1, "(");
    const size_t after_head = has_head ? parser_skip(parser, at + 1) : 0;
    if (parser_is(parser, at, "if") && (has_head || parser_is(parser, at + 1, "constexpr")))
        return read_if(parser, at, end);
    if (parser_is(parser, at, "switch") && has_head && parser_is(parser, after_head, "{"))
        return read_switch(parser, at, after_head);
    if ((has_head && (parser_is_one_of(parser, at, " for while ") ||
                      (parser->frame && parser_is(parser, after_head, "{")))) ||
        (parser_is(parser, at, "do") && (parser->frame || parser_is(parser, at + 1, "{"))))
        return read_loop(parser, at, end);
    if (parser_is(parser, at, "try") && parser_is(parser, at + 1, "{"))
        return read_try(parser, at, end);
    if (parser_is_one_of(parser, at, " return throw goto ") ||
        (parser_is_one_of(parser, at, " break continue ") && parser_is(parser, at + 1, ";")))
        return read_jump(parser, at, end);
    if (parser_is(parser, at + 1, ":") &&
        (parser_symbol_at(parser, at)->is_label || parser_is(parser, at, "default")))
        return read_label(parser, at, at + 1);
    return parser_is(parser, at, "case") && parser_is(parser, c_path_end(parser, at + 1), ":")
               ? read_label(parser, at, c_path_end(parser, at + 1))
               : 0;
}
