/*
 * Searches the values of a name upwards for the first that breaks a launch. The loaded code is read
 * once, with that name left open, and each value then only computes the kept expressions.
 */
#include "cuwhy/commands/threshold.h"

#include <stdlib.h>
#include <string.h>

#include "cuwhy/base/util.h"
#include "cuwhy/commands/follow.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/read/conditions.h"

/* How many launches may be judged one value after another, before the search starts to leap. */
enum { STEP_BUDGET = 16384, MANY_LAUNCHES = 64 };

typedef enum { PROBE_SOUND, PROBE_BAD, PROBE_BEYOND } Probe;

typedef struct {
    const CodeSite *code; /* NULL for a launch that was typed */
    bool is_current, is_open, is_guarded;
    Launch base, as_read;
} Subject;

typedef struct {
    Session *session;
    const char *name;
    bool ignores_guards;
    Int128 most; /* that the variable of this name can hold */
    Names names;
    Evaluator evaluator;
    Subject *subjects;
    size_t count;
} Search;

static bool set_value(Search *search, Int128 value)
{
    Problem problem;
    search->names = search->session->state.names;
    evaluator_assume(&search->evaluator, search->name, value);
    /* A name that only code has needs no place among the names. */
    return !names_find(&search->names, search->name, strlen(search->name)) ||
           formulas_set_name(&search->names, search->name, value, "", 0, &problem);
}

/* Returns whether the launch runs at the value that is set. */
static bool compute(Search *search, const Subject *subject, Launch *launch, Probe *outcome)
{
    Problem problem;
    LaunchSite site = {.status = SITE_KNOWN};
    Verdict verdict;
    *launch = subject->base;
    *outcome = PROBE_SOUND;
    if (subject->code) {
        CodeSite code = *subject->code;
        code.path = search->ignores_guards ? 0 : code.path;
        code_launch_compute(&search->evaluator, &code, &site);
        follow_merge(launch, &subject->as_read, &site.launch);
    }
    if (site.status == SITE_SKIPPED)
        return false;
    if (launch_conflict(launch) ||
        (subject->is_current && !formulas_apply(&search->names, launch, &problem)) ||
        launch_conflict(launch)) {
        *outcome = PROBE_BEYOND;
        return false;
    }
    verdict_judge_quietly(&verdict, &search->session->state.target.gpu, launch);
    *outcome = (site.status == SITE_OPEN ? verdict_is_legal(&verdict) : verdict_is_sound(&verdict))
                   ? PROBE_SOUND
                   : PROBE_BAD;
    return true;
}

/* The subject that decides the outcome moves to the front, where the next probe finds it first. */
static Probe probe(Search *search, Int128 value)
{
    Probe outcome = value > search->most || session_is_interrupted(search->session, "searching") ||
                            !set_value(search, value)
                        ? PROBE_BEYOND
                        : PROBE_SOUND;
    for (size_t i = 0; i < search->count && outcome == PROBE_SOUND; i++) {
        Launch launch;
        compute(search, &search->subjects[i], &launch, &outcome);
        if (outcome != PROBE_SOUND && i > 0) {
            const Subject first = search->subjects[0];
            search->subjects[0] = search->subjects[i];
            search->subjects[i] = first;
        }
    }
    return outcome;
}

/* Keeps only the subjects that are sound at this value, or only those that are not. */
static size_t keep(Search *search, Int128 value, bool sound)
{
    size_t kept = 0;
    if (!set_value(search, value))
        return search->count;
    for (size_t i = 0; i < search->count; i++) {
        Launch launch;
        Probe outcome;
        compute(search, &search->subjects[i], &launch, &outcome);
        if ((outcome == PROBE_SOUND) == sound)
            search->subjects[kept++] = search->subjects[i];
    }
    return search->count = kept ? kept : search->count;
}

/* A fault may come and go, so the nearest values are all tried.
 */
static Int128 first_unsound(Search *search, Int128 start, Int128 tried)
{
    Int128 good = start - 1;
    for (; good < tried && good < UINT64_MAX; good++)
        if (probe(search, good + 1) != PROBE_SOUND)
            return good + 1;
    Int128 bad = good + 1;
    for (Int128 leap = 1; bad <= UINT64_MAX && probe(search, bad) == PROBE_SOUND;
         leap *= search->count > MANY_LAUNCHES ? 64 : 2) {
        good = bad;
        bad = number_min(good + leap, search->most + (good == search->most));
    }
    if (bad <= UINT64_MAX)
        keep(search, bad, false);
    while (bad - good > 1) {
        const Int128 middle = good + (bad - good) / 2;
        const bool is_sound = probe(search, middle) == PROBE_SOUND;
        *(is_sound ? &good : &bad) = middle;
        if (!is_sound && search->count > 1)
            keep(search, bad, false);
    }
    return bad;
}

/* The name itself, and those that follow it through their formulas. */
static uint32_t dependent_names(const Names *names, const char *name)
{
    const Name *own = names_find(names, name, strlen(name));
    uint32_t set = own ? UINT32_C(1) << (own - names->items) : 0;
    for (int round = 0; round < names->count; round++)
        for (int i = 0; i < names->count; i++)
            set |= names->items[i].uses & set ? UINT32_C(1) << i : 0;
    return set;
}

/* For each term, a variable in it that rests on the name; or 0. Operands come before their terms.
 */
static TermId *find_uses(const Search *search, const Terms *terms)
{
    const Names *names = &search->session->state.names;
    const uint32_t dependent = dependent_names(names, search->name);
    TermId *uses = util_zeroed(terms->count + 1, sizeof *uses);
    for (TermId id = 1; (size_t)id < terms->count; id++) {
        const Variable *variable = term_variable_of(terms, id);
        const Name *let =
            variable && !variable->is_label ? terms_find_let(names, variable->name) : NULL;
        for (int i = 0; i < (variable || terms->items[id].kind == TERM_VIA ? 1 : TERM_OPERANDS) &&
                        !(variable && variable->is_overridden);
             i++)
            uses[id] = uses[id] ? uses[id] : uses[terms->items[id].operands[i]];
        if (variable && !variable->is_label && !term_is_known(terms, id) &&
            (strcmp(variable->name, search->name) == 0 ||
             (let && dependent >> (let - names->items) & 1)))
            uses[id] = id;
    }
    return uses;
}

static TermId use_in(const TermId *uses, const CodeSite *site)
{
    for (SettingId id = 0; id < (SettingId)CODE_SETTING_COUNT; id++)
        for (int axis = 0; axis < 3; axis++)
            if (uses[code_launch_part(site, id, axis)])
                return uses[code_launch_part(site, id, axis)];
    return uses[site->path];
}

static bool typed_launch_uses(const State *state, const char *name)
{
    const uint32_t dependent = dependent_names(&state->names, name);
    bool is_used = false;
    for (int i = 0; i < state->names.formula_count; i++)
        for (int j = 0; j < state->names.count; j++)
            is_used |= dependent >> j & 1 &&
                       strstr(state->names.formulas[i].text, state->names.items[j].name);
    return is_used;
}

/* The value that the code itself gives the name, or that its macro has; unknown if there is none.
 */
static Number value_in_code(const Search *search, const Terms *terms, TermId use)
{
    Evaluator plain = {terms, &search->session->state.target.gpu, .names = NULL};
    const Variable *used = term_variable_of(terms, use);
    Number value =
        used && strcmp(used->name, search->name) == 0 ? evaluator_value(&plain, use) : (Number){0};
    for (TermId id = 1; (size_t)id < terms->count && value.type.kind != NUMBER_INTEGER &&
                        (!used || used->line == 0);
         id++) {
        const Variable *variable = term_variable_of(terms, id);
        if (variable && strcmp(variable->name, search->name) == 0)
            value = evaluator_value(&plain, id);
    }
    evaluator_free(&plain);
    return value;
}

static void add_subject(Search *search, const CodeSite *site, bool is_current, bool is_guarded)
{
    const State *state = &search->session->state;
    const ReadContext context = state_read_context(state, state->loaded.code->named);
    Subject subject = {site, is_current, false, is_guarded, state->launch, state->as_read};
    LaunchSite own;
    code_launch_compute(&search->evaluator, site, &own);
    own.kernel = site->kernel;
    subject.is_open = own.status == SITE_OPEN;
    if (!is_current) {
        subject.base = results_complete_launch(&context, &own);
        subject.as_read = own.launch;
    }
    if (own.status != SITE_UNREADABLE)
        APPEND(search->subjects, search->count, subject);
}

static void gather(Search *search, const CodeLaunches *code, const TermId *uses, Int128 start)
{
    const State *state = &search->session->state;
    const size_t current = code_launch_find(code, state->followed);
    const bool is_typed = typed_launch_uses(state, search->name);
    if (current == code->count && is_typed)
        APPEND(search->subjects, search->count,
               ((Subject){NULL, true, false, false, state->launch, state->launch}));
    evaluator_assume(&search->evaluator, search->name, start);
    for (size_t i = 0; i < code->count; i++)
        if (use_in(uses, &code->sites[i]) || (i == current && is_typed))
            add_subject(search, &code->sites[i], i == current, uses[code->sites[i].path] != 0);
}

/*
 * A guard may let only some values through, which a leap would miss. So this finds where a guarded
 * launch would break without its guard, and then the next value that passes it; or else `end`.
 */
static Int128 first_past_guard(Search *search, Subject *subject, Int128 start, Int128 end)
{
    search->subjects = subject;
    search->count = 1;
    search->ignores_guards = true;
    const Int128 first = first_unsound(search, start, start);
    search->ignores_guards = false;
    for (Int128 value = first; value < end && value < first + CONDITION_SCAN_LIMIT; value++)
        if (probe(search, value) == PROBE_BAD)
            return value;
    for (Int128 power = 1; power < end; power *= 2)
        if (power > first && probe(search, power) == PROBE_BAD)
            return power;
    return end;
}

/* Leaves the subject that breaks at the front. */
static Int128 first_of_all(Search *search, Int128 start, Int128 tried)
{
    Subject *subjects = search->subjects;
    Subject *guarded = NULL;
    size_t count = 0;
    for (size_t i = 0; i < search->count && count < MANY_LAUNCHES; i++)
        if (subjects[i].is_guarded)
            APPEND(guarded, count, subjects[i]);
    Int128 end = first_unsound(search, start, tried);
    for (size_t i = 0; i < count && end > tried; i++) {
        const Int128 own = first_past_guard(search, &guarded[i], start, end);
        subjects[0] = own < end ? guarded[i] : subjects[0];
        end = own;
    }
    search->subjects = subjects;
    free(guarded);
    return end;
}

static void conclude(Search *search, const CodeLaunches *code, Threshold *threshold)
{
    Probe outcome;
    threshold->breaks = threshold->end <= UINT64_MAX && probe(search, threshold->end) == PROBE_BAD;
    const Subject *subject = &search->subjects[0];
    if (threshold->breaks && set_value(search, threshold->end))
        compute(search, subject, &threshold->at, &outcome);
    threshold->has_before = threshold->end > threshold->start &&
                            set_value(search, threshold->end - 1) &&
                            compute(search, subject, &threshold->before, &outcome);
    if (subject->code && code->count > 1) {
        Text place = {0};
        text_format(&place, "%s on line %d", subject->code->kernel->symbol,
                    subject->code->place.line);
        threshold->place = place.data;
    }
}

static bool search_code(Search *search, const CodeLaunches *code, Threshold *threshold,
                        Problem *problem)
{
    const State *state = &search->session->state;
    const Name *let = names_find(&state->names, search->name, strlen(search->name));
    const size_t current = code_launch_find(code, state->followed);
    TermId *uses = find_uses(search, &code->terms);
    TermId use = current < code->count ? use_in(uses, &code->sites[current]) : 0;
    for (size_t i = 0; i < code->count && !use; i++)
        use = use_in(uses, &code->sites[i]);
    const Number own = let && (!state->loaded.code || let->serial > state->loaded.code->since)
                           ? (Number){0}
                           : value_in_code(search, &code->terms, use);
    threshold->start = own.type.kind == NUMBER_INTEGER ? own.value : let ? let->value : 1;
    const Variable *used = term_variable_of(&code->terms, use);
    if (used && used->type.kind == NUMBER_INTEGER && used->type.bits &&
        strcmp(used->name, search->name) == 0)
        search->most = number_max(((Int128)1 << (used->type.bits - !used->type.is_unsigned)) - 1,
                                  threshold->start);
    gather(search, code, uses, threshold->start);
    free(uses);
    if (!let && !use && !value_is_known(own))
        return problem_set(problem, NOWHERE, "%s has no value, and no launch uses it",
                           search->name);
    threshold->is_used = search->count > 0;
    threshold->count = search->count;
    for (size_t i = 0; i < search->count; i++)
        threshold->open += search->subjects[i].is_open;
    if (search->count == 0)
        APPEND(search->subjects, search->count,
               ((Subject){NULL, true, false, false, state->launch, state->launch}));
    const size_t count = search->count;
    threshold->wrong = count - keep(search, threshold->start, true);
    threshold->tried =
        threshold->start +
        (threshold->is_used && search->count <= MANY_LAUNCHES ? STEP_BUDGET / search->count : 0);
    threshold->end = first_of_all(search, threshold->start, threshold->tried);
    conclude(search, code, threshold);
    return !search->session->interrupted ||
           problem_set(problem, NOWHERE, "the search was interrupted");
}

bool threshold_find(Session *session, const char *name, Threshold *threshold, Problem *problem)
{
    const State *state = &session->state;
    CodeLaunches code = {0};
    Search search = {session, name, .most = UINT64_MAX, .names = state->names};
    bool ok = true;
    *threshold = (Threshold){0};
    /* Once another launch is typed, the code's are no longer meant, unless only they know the name.
     */
    if (state->loaded.code &&
        (state->followed.line || state->asked || !typed_launch_uses(state, name))) {
        Source source = state_source(state);
        source.watched = name;
        ok = source_read(&source, &code, problem);
    } else {
        terms_start(&code.terms, NULL, 0, NULL);
    }
    search.evaluator =
        (Evaluator){&code.terms, &state->target.gpu, &search.names, .trusts_assertions = true};
    ok = ok && search_code(&search, &code, threshold, problem);
    evaluator_free(&search.evaluator);
    free(search.subjects);
    source_free(&code);
    return ok;
}
