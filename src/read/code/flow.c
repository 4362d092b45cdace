/*
 * Reads each side of a branch from the same start, and joins the results: a variable that the sides
 * leave different becomes a choice between the two. It also keeps the path, the condition under
 * which a statement is reached, so a launch in a branch that cannot be taken is known as such.
 */
#include "cuwhy/read/code/flow.h"

#include <stdlib.h>

#include "cuwhy/base/util.h"
#include "cuwhy/read/code/scope.h"

Block flow_enter_block(Parser *parser)
{
    parser->block_depth++;
    return (Block){parser->binding_count, parser->log_count, parser->lookup.usings};
}

/* The log keeps only variables that still exist, since their places are used again. */
void flow_leave_block(Parser *parser, Block block)
{
    size_t kept = (size_t)number_min(block.log_count, parser->log_count);
    scope_drop_to(parser, block.binding_count);
    parser->work_left -= (int64_t)(parser->log_count - kept);
    for (size_t i = kept; i < parser->log_count; i++)
        if ((size_t)parser->log[i].binding < block.binding_count)
            parser->log[kept++] = parser->log[i];
    parser->log_count = kept;
    parser->lookup.usings = block.usings;
    parser->block_depth--;
}

Arm flow_capture(Parser *parser, size_t mark, size_t at)
{
    Arm arm = {parser->path, NULL, 0};
    const uint32_t now = ++parser->clock;
    for (size_t i = mark; i < parser->log_count && !parser->failed; i++) {
        const int index = parser->log[i].binding;
        if (parser->bindings[index].seen == now)
            continue;
        Change change = {index, parser->bindings[index].now};
        change.contents.value = scope_contents(parser, index, at);
        parser->bindings[index].seen = now;
        APPEND(arm.changes, arm.count, change);
    }
    return arm;
}

void flow_undo(Parser *parser, size_t mark)
{
    for (; parser->log_count > mark; parser->log_count--)
        parser->bindings[parser->log[parser->log_count - 1].binding].now =
            parser->log[parser->log_count - 1].contents;
}

static void join_one(Parser *parser, int index, TermId theirs, TermId selector, size_t at)
{
    Terms *terms = parser->terms;
    const Binding *binding = &parser->bindings[index];
    const Token *where = parser_token(parser, at);
    const TermId ours = scope_contents(parser, index, at);
    TermId value = term_choice(terms, selector, theirs, ours);
    if (value != theirs && value != ours) {
        const Variable *set = term_variable_of(terms, theirs > ours ? theirs : ours);
        const Variable joined = {binding->name,
                                 "is set in a branch",
                                 .file = where->file,
                                 .line = set && set->line ? set->line : where->line,
                                 .type = parser->language == LANGUAGE_C ? binding->type.number
                                                                        : TYPE_OF_PYTHON,
                                 .origin = ORIGIN_LOST};
        value = term_variable(terms, joined, value);
    }
    scope_store(parser, index, (Contents){value, NULL, ORIGIN_LOST, where->line, where->region, 0});
}

void flow_join(Parser *parser, size_t mark, Arm *arm, TermId selector, size_t at)
{
    const bool is_live = !term_is_false(parser->terms, arm->path);
    if (is_live == term_is_false(parser->terms, parser->path))
        selector = parser_integer(parser, is_live);
    /* What only this side changed has, on the other, the value from before the branch. */
    Arm ours = flow_capture(parser, mark, at);
    const uint32_t now = ++parser->clock;
    flow_undo(parser, mark);
    for (size_t i = 0; i < arm->count; i++)
        if ((size_t)arm->changes[i].binding < parser->binding_count)
            parser->bindings[arm->changes[i].binding].seen = now;
    for (size_t i = 0; i < ours.count; i++) {
        Change before = {ours.changes[i].binding,
                         {.value = scope_contents(parser, ours.changes[i].binding, at)}};
        if (parser->bindings[before.binding].seen != now)
            APPEND(arm->changes, arm->count, before);
        ours.changes[i].contents.region = parser_token(parser, at)->region;
        scope_store(parser, before.binding, ours.changes[i].contents);
    }
    for (size_t i = 0; i < arm->count; i++)
        if ((size_t)arm->changes[i].binding < parser->binding_count)
            join_one(parser, arm->changes[i].binding, arm->changes[i].contents.value, selector, at);
    free(ours.changes);
    free(arm->changes);
    *arm = (Arm){0};
}

void flow_start_arm(Parser *parser, Chain *chain, TermId condition)
{
    struct ChainArm arm = {condition, parser->path, parser->log_count,
                           .block = flow_enter_block(parser)};
    APPEND(chain->arms, chain->count, arm);
    parser->path = term_and(parser->terms, parser->path, condition);
    if (parser->frame)
        parser->frame->branch_depth++;
}

void flow_end_arm(Parser *parser, Chain *chain)
{
    struct ChainArm *arm = &chain->arms[chain->count - 1];
    flow_leave_block(parser, arm->block);
    arm->arm = flow_capture(parser, arm->mark, chain->at);
    flow_undo(parser, arm->mark);
    parser->path =
        term_and(parser->terms, arm->outer_path, term_unary(parser->terms, '!', arm->condition));
    arm->block = flow_enter_block(parser);
}

/* A test of an error code says nothing about a launch, and there are very many of them. */
static bool tests_for_success(const Terms *terms, TermId condition)
{
    const Term *term = &terms->items[condition];
    for (int side = 0; side < 2 && term->kind == TERM_BINARY; side++) {
        const Variable *variable = term_variable_of(terms, term_core(terms, term->operands[side]));
        if (variable && strcasestr(variable->name, "success"))
            return true;
    }
    return false;
}

static TermId joined_path(Parser *parser, const struct ChainArm *arm)
{
    Terms *terms = parser->terms;
    const bool yes_goes_on = arm->arm.path == term_and(terms, arm->outer_path, arm->condition);
    const bool no_goes_on =
        parser->path == term_and(terms, arm->outer_path, term_unary(terms, '!', arm->condition));
    if ((yes_goes_on && no_goes_on) ||
        ((yes_goes_on || no_goes_on) && tests_for_success(terms, arm->condition)))
        return arm->outer_path;
    const TermId either = term_or(terms, arm->arm.path, parser->path);
    return either == arm->arm.path || either == parser->path
               ? either
               : term_and(terms, arm->outer_path, either);
}

void flow_end_chain(Parser *parser, Chain *chain)
{
    while (chain->count > 0) {
        struct ChainArm *arm = &chain->arms[--chain->count];
        const TermId path = joined_path(parser, arm);
        if (parser->frame)
            parser->frame->branch_depth--;
        flow_leave_block(parser, arm->block);
        flow_join(parser, arm->mark, &arm->arm, arm->condition, chain->at);
        parser->path = path;
    }
    free(chain->arms);
}

/* One that stands in an undecided #if may not be there. */
static bool is_certain(Parser *parser, size_t at)
{
    const size_t start = parser->frame ? parser->frame->body.at : 0;
    return parser_region_holds(parser, parser_token(parser, at)->region,
                               parser_token(parser, start)->region);
}

void flow_stop(Parser *parser, size_t at)
{
    if (is_certain(parser, at))
        parser->path = parser_integer(parser, 0);
    else if (parser->frame)
        parser->frame->result_is_unknown = true;
}

void flow_return(Parser *parser, size_t at, TermId value)
{
    Frame *frame = parser->frame;
    if (frame && value && !term_is_false(parser->terms, parser->path))
        APPEND(frame->returns, frame->return_count, ((Return){parser->path, value}));
    if (frame) {
        frame->result_is_unknown |= !value;
        frame->has_return = true;
    }
    /* In a fragment, it may end a function whose start and end were left out. */
    if (frame || parser->block_depth > 0)
        flow_stop(parser, at);
}

void flow_break(Parser *parser, size_t at)
{
    Switch *target = parser->open_switch;
    if (target && !term_is_false(parser->terms, parser->path)) {
        Arm arm = flow_capture(parser, target->mark, at);
        arm.path = is_certain(parser, at)
                       ? arm.path
                       : term_and(parser->terms, arm.path, term_unknown(parser->terms));
        APPEND(target->exits, target->exit_count, arm);
    }
    flow_stop(parser, at);
}

void flow_assert(Parser *parser, TermId condition)
{
    if (!term_is_true(parser->terms, condition) && !tests_for_success(parser->terms, condition))
        parser->path = term_and(
            parser->terms, parser->path,
            term_make(parser->terms, (Term){.kind = TERM_ASSERTED, .operands = {condition}}));
}

void flow_enter_function(Parser *parser, FunctionScope *scope, TokenRange body)
{
    scope->last_call = parser->last_call;
    scope->open_switch = parser->open_switch;
    parser->open_switch = NULL;
    scope_note_call(parser);
    scope->frame = (Frame){
        parser->frame, 0, body, parser->binding_count, parser->clock, .entry_path = parser->path};
    scope->block = flow_enter_block(parser);
    parser->frame = &scope->frame;
}

void flow_leave_function(Parser *parser, FunctionScope *scope)
{
    Frame *frame = &scope->frame;
    TermId result = 0;
    for (size_t i = frame->return_count; i-- > 0 && !frame->result_is_unknown;)
        result = result ? term_choice(parser->terms, frame->returns[i].path,
                                      frame->returns[i].value, result)
                        : frame->returns[i].value;
    /* Python may run off a function's end, and then returns nothing. */
    if (frame->function &&
        (parser->language == LANGUAGE_C || term_is_false(parser->terms, parser->path)))
        parser->functions[frame->function].result = result;
    if (frame->function && !frame->has_return)
        parser->functions[frame->function].passes = parser->path;
    free(frame->returns);
    flow_leave_block(parser, scope->block);
    flow_undo(parser, scope->block.log_count);
    parser->frame = frame->outer;
    parser->path = frame->entry_path;
    parser->last_call = scope->last_call;
    parser->open_switch = scope->open_switch;
}
