/*
 * fix, for the user's kernel. It simulates the launch, takes the step that the rules or the run
 * suggest, and simulates again, until nothing is found or no launch can help. Where it can, it
 * takes each step in the text, so that what it shows is what it has simulated. fix.c has no kernel
 * to try, and so asks the rules alone.
 */
#include "cuwhy/commands/kernel_commands.h"

#include "cuwhy/commands/user_kernel.h"
#include "cuwhy/harness/edits.h"
#include "cuwhy/parse/formulas.h"
#include "cuwhy/report/kernel_fix.h"
#include "cuwhy/session/output.h"

#include <math.h>

#define WRITTEN_SETTINGS (SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) | SETTING_BIT(SET_SMEM))

enum { MOST_STEPS = 6 };

/* Without a guard, only a grid that covers the data exactly will do. */
static bool fit_grid(const Fault *fault, Launch *launch, StringList *steps)
{
    const Int128 size[3] = {fault->figures[0], fault->figures[1] ? fault->figures[1] : 1, 1};
    const Int128 *block = launch->config.block;
    if (fault->cause != CAUSE_NO_GUARD || size[0] % block[0] || size[1] % block[1] ||
        size[0] == 0 || launch->config.grid[2] * block[2] > 1)
        return false;
    launch_set_axes(launch, SET_GRID, (Int128[3]){size[0] / block[0], size[1] / block[1], 1});
    string_list_add(steps, "launch only the blocks that %s elements need", number_shape(size).s);
    return true;
}

static bool follow_fault(const Fault *fault, Launch *launch, StringList *steps)
{
    const Suggestion *suggestion = &fault->suggestion;
    if (fault->rests_on_contents || !suggestion->found)
        return !fault->rests_on_contents && fit_grid(fault, launch, steps);
    if (fault->kind == FAULT_DYNAMIC_SHARED) {
        launch_set(launch, SET_SMEM, suggestion->smem);
        string_list_add(steps, "give the kernel the %s of dynamic shared memory that it uses",
                        number_of(suggestion->smem, "byte").s);
        return true;
    }
    launch_set_axes(launch, SET_GRID,
                    (Int128[3]){suggestion->grid[0], suggestion->grid[1], suggestion->grid[2]});
    string_list_add(steps, "%s",
                    fault->cause == CAUSE_ROUNDED_DOWN ? "round the number of blocks up"
                    : fault->cause == CAUSE_SWAPPED_AXES
                        ? "give the grid's x to the width and its y to the height"
                        : "launch enough blocks for the data");
    return true;
}

/* A block that is a constant of the kernel can only change together with it. Returns that name. */
static const char *tied_constant(const UserKernel *kernel, const Launch *wanted, Int128 *value)
{
    const Int128 *block = kernel->launch.config.block;
    Launch written;
    if (!shapes_read(&kernel->written, &written) ||
        launch_difference(&written, &kernel->launch, SETTING_BIT(SET_BLOCK)) != SETTING_COUNT)
        return NULL;
    for (int axis = 0; axis < 3; axis++) {
        const char *name = wanted->config.block[axis] < block[axis]
                               ? shapes_block_name(&kernel->written, axis)
                               : NULL;
        *value = block[axis] / 2;
        if (name && device_code_uses(&kernel->code, kernel->name, name))
            return name;
    }
    return NULL;
}

static Status change_constant(UserKernel *kernel, const char *name, Int128 value)
{
    Names *names = &kernel->call->session->state.names;
    Text edited = {0};
    Launch launch = kernel->launch;
    Launch written;
    const bool is_edited = edits_set_constant(&kernel->code, name, value, &edited);
    if ((!is_edited || names_find(names, name, strlen(name))) &&
        !formulas_set_name(names, name, value, "", 0, &kernel->call->problem)) {
        text_free(&edited);
        return STATUS_NOT_UNDERSTOOD;
    }
    const WrittenLaunch changed =
        is_edited ? edits_follow(&kernel->written, edited.data) : kernel->written;
    if (shapes_read(&changed, &written))
        launch_take(&launch, &written, WRITTEN_SETTINGS);
    return user_kernel_change(kernel, &launch, is_edited ? &edited : NULL);
}

static Status change_launch(UserKernel *kernel, const Launch *launch, KernelFix *fix)
{
    bool is_literal;
    Text edited = {0};
    const bool is_edited =
        edits_make(&kernel->written, &kernel->code, kernel->name, launch, &edited, &is_literal);
    fix->is_literal = is_literal || !is_edited;
    const Status status = user_kernel_change(kernel, launch, is_edited ? &edited : NULL);
    text_free(&edited);
    return status;
}

/* Slips that show only in how the launch is written. */
static bool follow_wording(const UserKernel *kernel, const Judgement *judgement, Launch *launch,
                           StringList *steps)
{
    const LaunchConfig *config = &kernel->launch.config;
    if (verdict_is_legal(&judgement->verdict))
        return false;
    if (shapes_are_swapped(&kernel->written, launch)) {
        launch_set_axes(launch, SET_GRID, config->block);
        launch_set_axes(launch, SET_BLOCK, config->grid);
        string_list_add(steps, "%s", step_table[STEP_SWAP].text);
        return true;
    }
    if (!repair_has(&judgement->repair, STEP_SWAP) || !shapes_are_both_computed(&kernel->written))
        return false;
    *launch =
        shapes_with_block(&kernel->written, &kernel->launch,
                          config->block[1] > 1 ? (Int128[3]){16, 16, 1} : (Int128[3]){256, 1, 1});
    string_list_add(steps, "give the block a fixed size, and let only the grid grow with the data");
    return true;
}

/* `touches_all` tells whether the launch reaches every element of each buffer. */
static Status try_launch(UserKernel *kernel, const Launch *launch, bool *touches_all)
{
    KernelSimulation *trial = kernel_simulation_run(kernel, launch, (SimulationOptions){0});
    if (!trial)
        return STATUS_INCOMPLETE;
    const RecordedLaunch *recorded = trial->launch.recorded;
    const Status status = diagnosis_is_bad(&trial->diagnosis) ? STATUS_FOUND
                          : recorded->finished                ? STATUS_FINE
                                                              : STATUS_INCOMPLETE;
    *touches_all = recorded->use_count > 0;
    for (const BufferUse *use = recorded->uses; use < recorded->uses + recorded->use_count; use++)
        *touches_all &= !use->buffer.is_endless &&
                        (use->read >= use->buffer.size || use->written >= use->buffer.size);
    kernel_simulation_free(trial);
    return status;
}

/* A shared array often has one element for each thread. The block is changed only if that helps. */
static bool fit_block(UserKernel *kernel, const Fault *fault, Launch *launch, StringList *steps)
{
    const Int128 *block = kernel->launch.config.block;
    if (fault->kind != FAULT_PAST_END || fault->buffer.kind != BUFFER_SHARED || block[2] > 1)
        return false;
    const Int128 elements = fault->buffer.size / number_max(fault->bytes, 1);
    const Int128 side = (Int128)sqrt((double)elements);
    const Int128 smaller[3] = {block[1] > 1 ? side : elements, block[1] > 1 ? side : 1, 1};
    if (smaller[0] < 1 || number_product(smaller) >= number_product(block))
        return false;
    const Launch other = shapes_with_block(&kernel->written, &kernel->launch, smaller);
    bool unused;
    const bool helps = try_launch(kernel, &other, &unused) == STATUS_FINE;
    if (helps) {
        *launch = other;
        string_list_add(steps, "make the block as large as the shared array, and no larger");
    }
    return helps;
}

/*
 * A kernel that gives each block a row, and loops over it, needs a smaller block but no more of
 * them. The grid is kept if that leaves no element out, and growing it fails. The first is rare, so
 * the grown launch is seldom simulated here as well as after the step.
 */
static bool keep_grid(UserKernel *kernel, Launch *launch, StringList *steps)
{
    Launch kept = *launch;
    launch_take(&kept, &kernel->launch, SETTING_BIT(SET_GRID));
    bool touches_all;
    const bool helps = try_launch(kernel, &kept, &touches_all) == STATUS_FINE && touches_all &&
                       try_launch(kernel, launch, &touches_all) == STATUS_FOUND;
    if (helps) {
        *launch = kept;
        string_list_add(
            steps, "shrink the block and keep the grid; the kernel still reaches every element");
    }
    return helps;
}

static bool follow_rules(UserKernel *kernel, const Repair *repair, Launch *launch,
                         StringList *steps)
{
    const SettingSet changed = WRITTEN_SETTINGS | SETTING_BIT(SET_OPTIN) |
                               SETTING_BIT(SET_CLUSTER) | SETTING_BIT(SET_NONPORTABLE);
    if (!repair->found || repair_changes_kernel(repair))
        return false;
    launch_take(launch, &repair->launch, changed);
    launch->flags = repair->launch.flags;
    const PartSet followed =
        repair_has(repair, STEP_SHRINK_BLOCK) || repair_has(repair, STEP_GROW_BLOCK)
            ? shapes_follow_block(&kernel->written, launch)
            : 0;
    const bool is_grid_fixed = !(followed & ~PART_BIT(SET_SMEM, 0));
    for (Step step = 0; step < STEP_COUNT; step++)
        if (repair_has(repair, step) &&
            !(step == STEP_SHRINK_BLOCK && is_grid_fixed && keep_grid(kernel, launch, steps)))
            string_list_add(steps, "%s", step_table[step].text);
    return true;
}

/* Returns false if there is none to take. */
static bool take_step(UserKernel *kernel, const KernelSimulation *simulation, KernelFix *fix,
                      Status *status)
{
    const Judgement *judgement = &simulation->launch.judgement;
    const Recording *recording = simulation->file.evidence.recording;
    const bool is_sound = verdict_is_sound(&judgement->verdict);
    Launch launch = kernel->launch;
    Int128 value;
    bool is_found = follow_wording(kernel, judgement, &launch, &fix->steps);
    const char *constant = !is_found && !is_sound && judgement->repair.found &&
                                   !repair_has(&judgement->repair, STEP_SWAP)
                               ? tied_constant(kernel, &judgement->repair.launch, &value)
                               : NULL;
    if (constant) {
        string_list_add(&fix->steps, "make %s %s, for the block and the kernel alike", constant,
                        number_text(value).s);
        fix->changes_constant = true;
        *status = change_constant(kernel, constant, value);
        return true;
    }
    is_found =
        is_found || (!is_sound && follow_rules(kernel, &judgement->repair, &launch, &fix->steps));
    for (uint32_t i = 0; is_sound && !is_found && i < recording->fault_count; i++)
        is_found = follow_fault(&recording->faults[i], &launch, &fix->steps) ||
                   fit_block(kernel, &recording->faults[i], &launch, &fix->steps);
    *status = is_found ? change_launch(kernel, &launch, fix) : STATUS_FINE;
    return is_found;
}

/* The name of a buffer that is written only in part, or NULL. Without a length, only gaps show. */
static const char *partly_written(const KernelSimulation *simulation)
{
    const RecordedLaunch *recorded = simulation->launch.recorded;
    for (const BufferUse *use = recorded->uses; use < recorded->uses + recorded->use_count; use++)
        if (use->written &&
            use->written < (use->buffer.is_endless ? (use->read ? 0 : use->end - use->start)
                                                   : use->buffer.size))
            return recording_name(simulation->file.evidence.recording, use->buffer.name);
    return NULL;
}

static Status show(const UserKernel *kernel, KernelFix *fix, KernelSimulation *simulation)
{
    Session *session = kernel->call->session;
    Launch written;
    kernel_verdict_complete(kernel, simulation);
    fix->after = &simulation->launch;
    fix->diagnosis = &simulation->diagnosis;
    fix->contents = simulation->file.evidence.contents;
    fix->fault = diagnosis_first_hazard(fix->diagnosis);
    fix->partly_written = partly_written(simulation);
    fix->against = session->inspection.against;
    fix->lacks_sync = session->state.simulated.lacks_sync && !fix->fault;
    fix->edited = kernel->source.text;
    fix->is_python = kernel->written.source.language != LANGUAGE_C &&
                     (!kernel->code.is_ptx || kernel->values.passed);
    fix->is_in_text =
        strcmp(fix->edited, fix->text) != 0 && shapes_read(&kernel->written, &written) &&
        launch_difference(&written, &kernel->launch, WRITTEN_SETTINGS) == SETTING_COUNT;
    if (!fix->lacks_sync && fix->steps.count)
        latest_keep_diagnosis(&session->latest, &session->state, &simulation->diagnosis);
    session->request = REQUEST_FULL_HEIGHT;
    SHOW(session, kernel_fix_write(&session->doc, fix), kernel_fix_json(fix));
    return fix->lacks_sync ? STATUS_FOUND : kernel_simulation_status(simulation);
}

bool kernel_fix(Call *call, Status *status)
{
    State *state = &call->session->state;
    UserKernel kernel;
    Snapshot before;
    const char *name = user_text_refresh(call);
    user_kernel_open(&kernel, call);
    *status = user_kernel_prepare(&kernel, name, NULL);
    snapshot_take(&before, state);
    const LoadedCode *code = before.state.loaded.code;
    KernelFix fix = {&before.state.launch, .file = code->file, .text = code->source.data};
    KernelSimulation *simulation = NULL;
    for (int step = 0; *status == STATUS_FINE; step++) {
        kernel_simulation_free(simulation);
        simulation = kernel_simulation_run(&kernel, &kernel.launch, (SimulationOptions){0});
        *status = simulation ? STATUS_FINE : STATUS_INCOMPLETE;
        if (!simulation || step == MOST_STEPS || call->session->interrupted ||
            !take_step(&kernel, simulation, &fix, status))
            break;
    }
    const bool is_handled =
        *status != STATUS_FINE || verdict_is_sound(&simulation->launch.judgement.verdict);
    if (*status == STATUS_FINE && is_handled)
        *status = show(&kernel, &fix, simulation);
    kernel_simulation_free(simulation);
    string_list_free(&fix.steps);
    user_kernel_close(&kernel);
    snapshot_end(&before, state, !is_handled);
    return is_handled;
}
