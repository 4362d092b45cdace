/*
 * Computes the launch again after a name has changed. A setting follows the code that it was read
 * from, until something else changes it.
 */
#include "cuwhy/commands/follow.h"

#include "cuwhy/parse/formulas.h"

void follow_merge(Launch *launch, const Launch *as_read, const Launch *now)
{
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        if ((now->given | as_read->given) & SETTING_BIT(id) &&
            launch_difference(launch, as_read, SETTING_BIT(id)) == SETTING_COUNT)
            launch_take(launch, now, SETTING_BIT(id));
}

bool follow_code(State *state, Problem *problem)
{
    const Source source = state_source(state);
    CodeLaunches code;
    LaunchSite site = {.status = SITE_UNREADABLE};
    const bool is_read = source_read(&source, &code, problem);
    const size_t index = code_launch_find(&code, state->followed);
    if (is_read && index < code.count) {
        Evaluator evaluator = {&code.terms, &state->target.gpu, .names = &state->names};
        code_launch_compute(&evaluator, &code.sites[index], &site);
        evaluator_free(&evaluator);
    }
    if (site.status == SITE_KNOWN) {
        follow_merge(&state->launch, &state->as_read, &site.launch);
        state->as_read = site.launch;
    }
    source_free(&code);
    return site.status == SITE_KNOWN;
}

bool follow_formulas(State *state, Problem *problem)
{
    return formulas_apply(&state->names, &state->launch, problem) &&
           (!launch_conflict(&state->launch) ||
            problem_set(problem, NOWHERE, "%s", launch_conflict(&state->launch)));
}
