/*
 * Builds and runs a reference. A serial function is compiled for the device, and one thread calls
 * it. So it runs in the simulator too, and none of the text's host code runs natively.
 */
#include "cuwhy/commands/reference.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/model/rules.h"
#include "cuwhy/session/output.h"
#include "cuwhy/simulation/given.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static Status compile(Reference *reference, UserKernel *kernel, Against against)
{
    Session *session = kernel->call->session;
    const State *state = &session->state;
    Problem *problem = &kernel->call->problem;
    const char *name = reference->is_serial ? REFERENCE_WRAPPER : reference->name;
    Kernel wanted = kernel_make(name, SIZE_MAX);
    KernelOrder order = {
        &kernel->code,
        state->loaded.code->file,
        {name, .names = &state->names, state->loaded.code->since},
        &wanted,
        intern_format("%s --expt-relaxed-constexpr", state->nvcc_flags ? state->nvcc_flags : ""),
        state->target.gpu.limits.cc,
        {session->frontend.wait, "compiling"},
        .skips_types = true};
    if (reference->is_serial)
        order.recipe.wrapper =
            device_code_wrapper(kernel->source.compiled->kernel, reference->name);
    else if (strchr(name, '<'))
        order.recipe.instance =
            intern_format("void *volatile kernel = (void *)%s; (void)kernel", name);
    const CompileStatus status = kernel_build(&reference->compiled, &order, problem);
    if (status == COMPILE_REFUSED) {
        doc_text(&session->doc, STYLE_PLAIN, text_string(&order.messages));
        output_notice(session);
        problem_set(problem, against.span, "%s does not compile as a reference for %s",
                    reference->name, kernel->name);
        problem_hint(problem, "it needs the same parameters, and runs on the simulated GPU, where "
                              "std::vector and its like do not exist");
    }
    text_free(&order.messages);
    kernel_free(&wanted);
    return user_kernel_end_build(session, status);
}

/* Both have to see the same data. */
static Status share_inputs(Reference *reference, UserKernel *kernel, Against against)
{
    const Signature *own = &kernel->source.compiled->signature;
    const Signature *other = &reference->compiled.signature;
    Problem *problem = &kernel->call->problem;
    if (!compiled_kernels_match(kernel->source.compiled, &reference->compiled)) {
        problem_set(problem, against.span, "%s does not have the parameters of %s", reference->name,
                    kernel_title(kernel->source.compiled->kernel));
        return STATUS_NOT_UNDERSTOOD;
    }
    for (size_t i = 0; i < own->count; i++)
        for (size_t k = 0; k < other->count; k++)
            own->inputs[i].is_used |=
                other->inputs[k].is_used && other->inputs[k].parameter == own->inputs[i].parameter;
    reference->typed = reference->compiled;
    reference->typed.signature = *own;
    const Status status = user_kernel_rebind(kernel);
    for (size_t i = 0; status == STATUS_FINE && i < kernel->values.count; i++) {
        const InputValue *value = &kernel->values.items[i];
        if (!value->input->symbol || !input_is_buffer(value) || value->contents || value->address ||
            strstr(reference->compiled.ptx.data, value->input->symbol))
            continue;
        problem_set(problem, against.span,
                    "%s reads the __constant__ array %s and %s does not, so they would get "
                    "different made-up data",
                    kernel->name, value->input->name, reference->name);
        problem_hint(
            problem,
            "let the reference read that array too, or give both the same contents with let");
        return STATUS_NOT_UNDERSTOOD;
    }
    return status;
}

Status reference_open(Reference *reference, UserKernel *kernel, Against against)
{
    Problem *problem = &kernel->call->problem;
    const Item *other = device_code_kernel(&kernel->code, against.name);
    *reference = (Reference){against.name, npy_is_name(against.name), .is_serial = !other};
    if (reference->is_array)
        return given_read_file(&reference->array, against.name, problem) ? STATUS_FINE
                                                                         : STATUS_NOT_UNDERSTOOD;
    if (other
            ? other == device_code_kernel(&kernel->code, kernel->name) && !strchr(against.name, '<')
            : !device_code_has_function(&kernel->code, against.name)) {
        problem_set(problem, against.span, "%s defines no function or kernel %s",
                    kernel->source.file, against.name);
        if (other) {
            problem_set(problem, against.span, "%s would be compared with itself", against.name);
            problem_hint(problem, "name the kernel that is to be checked after the file");
        }
        return STATUS_NOT_UNDERSTOOD;
    }
    for (size_t i = kernel->sites.count; other && i-- > 0;) {
        const char *launched = user_kernel_of_site(kernel, &kernel->sites.sites[i]);
        if (launched && device_code_kernel(&kernel->code, launched) == other)
            reference->site = code_launch_key(&kernel->sites, i);
    }
    const Status status = compile(reference, kernel, against);
    return status == STATUS_FINE ? share_inputs(reference, kernel, against) : status;
}

void reference_close(Reference *reference)
{
    free(reference->array.data);
    compiled_kernel_free(&reference->compiled);
}

/* The buffer that the file is named after, or else the only one that is written and that it fits.
 */
static bool choose_buffer(ReferenceRun *run, const Reference *reference, const JobFile *file,
                          Problem *problem)
{
    const Job *job = file->job;
    const Npy *array = &reference->array;
    const char *slash = strrchr(reference->name, '/');
    const char *stem = slash ? slash + 1 : reference->name;
    BufferSet written = 0;
    BufferSet fitting = 0;
    BufferSet named = 0;
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        const char *name = recording_name(file->evidence.recording, buffer->name);
        const uint64_t bytes = buffer->start + array->count * array->scalar.bytes;
        const uint64_t element = buffer->contents.element.bytes;
        if (!buffer->saved)
            continue;
        written |= buffer->was_written ? BUFFER_BIT(i) : 0;
        named |= util_starts(stem, name) && stem[strlen(name)] == '.' ? BUFFER_BIT(i) : 0;
        if (!(BUFFER_BIT(i) & (named ? named : written)) ||
            !npy_fits(array, reference->name, &buffer->contents.element, name, problem))
            continue;
        if (buffer->is_endless ? job_reached_size(buffer) <= bytes : buffer->contents.size == bytes)
            fitting |= BUFFER_BIT(i);
        else
            problem_set(problem, NOWHERE, "%s has %s, but %s has %s%s", reference->name,
                        number_of((bytes - buffer->start) / element, "element").s, name,
                        buffer->is_endless ? "at least " : "",
                        number_text((job_reached_size(buffer) - buffer->start) / element).s);
    }
    fitting &= named ? named : written;
    run->expectation = (Expectation){.array = array, fitting};
    if (fitting && !(fitting & (fitting - 1))) {
        problem->message[0] = '\0';
        return true;
    }
    if (fitting || !(named | written)) {
        problem_set(problem, NOWHERE,
                    fitting ? "%s fits several buffers that the kernel writes"
                            : "the kernel wrote no buffer that %s could be compared with",
                    reference->name);
        problem_hint(problem, "name the file after its buffer, as in out.npy");
    }
    return false;
}

static bool is_finite(const Job *job, const JobBuffer *buffer)
{
    const ElementLayout *layout = &buffer->contents.element;
    const uint8_t *data = (const uint8_t *)job + buffer->saved;
    for (const Scalar *scalar = layout->scalars; scalar < layout->scalars + layout->count; scalar++)
        for (uint64_t at = buffer->start;
             scalar_is_real(scalar) && at + layout->bytes <= job_reached_size(buffer);
             at += layout->bytes)
            if (!isfinite(scalar_load(scalar, data + at + scalar->offset)))
                return false;
    return true;
}

static void judge(ReferenceRun *run, const Reference *reference, const Gpu *gpu)
{
    const Job *job = run->file.job;
    Diagnosis diagnosis;
    diagnosis_make(&diagnosis, &run->file.evidence, gpu);
    const RunFinding *hazard = diagnosis_first_hazard(&diagnosis);
    run->expectation = (Expectation){.outputs = {&run->source, &run->file}};
    for (uint32_t i = 0; i < job->buffer_count && job->has_results; i++) {
        run->expectation.buffers |=
            job->buffers[i].was_written && job->buffers[i].saved ? BUFFER_BIT(i) : 0;
        run->is_finite &=
            !(run->expectation.buffers & BUFFER_BIT(i)) || is_finite(job, &job->buffers[i]);
    }
    if (hazard)
        run->obstacle =
            intern_format("%s has a fault of its own (%s, at %s)", reference->name,
                          rule_table[hazard->rule].name, source_line_name(hazard->line));
    else if (!job->has_results)
        run->obstacle =
            run->file.evidence.timed_out
                ? intern_format("%s needs more time than timeout allows", reference->name)
            : run->file.evidence.recording->launches[0].finished
                ? "the buffers are too large to compare"
                : intern_format("%s did not run to its end (%s)", reference->name,
                                diagnosis.ending);
    diagnosis_free(&diagnosis);
}

bool reference_run(ReferenceRun *run, const Reference *reference, UserKernel *kernel,
                   const KernelSimulation *simulation)
{
    Session *session = kernel->call->session;
    const Gpu *gpu = &session->state.target.gpu;
    const Job *own = simulation->file.job;
    Launch launch = launch_default();
    *run = (ReferenceRun){kernel->source, .is_finite = true};
    if (reference->is_array)
        return choose_buffer(run, reference, &simulation->file, &kernel->call->problem);
    const SettingSet geometry = SETTING_BIT(SET_GRID) | SETTING_BIT(SET_BLOCK) |
                                SETTING_BIT(SET_SMEM) | SETTING_BIT(SET_COOP);
    Launch written;
    if (!reference->is_serial)
        launch_take(&launch,
                    reference->site.line && shapes_read(&(WrittenLaunch){kernel->written.source,
                                                                         reference->site, gpu},
                                                        &written)
                        ? &written
                        : &kernel->launch,
                    geometry);
    run->source.compiled = &reference->typed;
    if (!job_file_open(&run->file, &run->source, JOB_COMPARED, &kernel->call->problem))
        return false;
    Job *job = run->file.job;
    for (uint32_t i = 0; i < job->buffer_count; i++)
        job->buffers[i].contents.role = own->buffers[i].contents.role;
    job->has_roles = job->is_brief = true;
    job->results = RESULTS_SAVE;
    job_file_simulate(&run->file, &run->source, &launch,
                      &(JobRun){gpu,
                                (double)kernel->launch.run.timeout_ms / 1000,
                                NULL,
                                {session->frontend.wait, "simulating the reference"}});
    session->interrupted |= run->file.evidence.interrupted;
    judge(run, reference, gpu);
    return true;
}

void reference_run_close(ReferenceRun *run)
{
    job_file_close(&run->file);
}
