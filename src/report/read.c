/* Writes what `read` found besides launches: kernels, errors, and the GPU of a log. */
#include "cuwhy/report/read.h"

#include "cuwhy/gpu/profiles.h"
#include "cuwhy/protocol/codec.h"
#include "cuwhy/report/check.h"
#include "cuwhy/report/explain.h"
#include "cuwhy/report/json.h"

void read_write_gpu_hint(Doc *doc, const GpuHint *hint)
{
    const char *separator = "";
    doc_put(doc, STYLE_PLAIN, "The log comes from compute capability %s",
            hint->fitting ? "" : gpu_cc_text(hint->gpu.limits.cc).s);
    for (size_t i = 0; i < capability_count; i++) {
        if (hint->fitting >> i & 1) {
            doc_put(doc, STYLE_PLAIN, "%s%s", separator, gpu_cc_text(capability_table[i].cc).s);
            separator = ", ";
        }
    }
    doc_put(doc, STYLE_PLAIN, ", so the target is now %s (%s)\n", hint->gpu.id,
            hint->gpu.limits.family);
}

static void write_kernel(Doc *doc, const KernelList *list, const KernelResult *result)
{
    const Kernel *kernel = result->kernel;
    const KernelBuild *build = result->build;
    const Launch *launch = &result->launch;
    doc_put(doc, STYLE_CODE, "%4zu ", (size_t)(kernel - list->items) + 1);
    doc_hang(doc);
    doc_put(doc, STYLE_STRONG, "%.*s%s\n", SHORTENED(kernel_title(kernel), 300));
    doc_text(doc, STYLE_PLAIN, "     ");
    if (build->arch.cc)
        doc_put(doc, STYLE_PLAIN, "%s: ", arch_text(&build->arch).s);
    if (launch->kernel.regs)
        doc_put(doc, STYLE_PLAIN, "%s, ", number_of(launch->kernel.regs, "register").s);
    doc_put(doc, STYLE_PLAIN, "%s shared", number_of(launch->kernel.static_smem, "byte").s);
    if (launch->kernel.stack)
        doc_put(doc, STYLE_PLAIN, ", %s of stack", number_of(launch->kernel.stack, "byte").s);
    if (build->spill_stores + build->spill_loads > 0)
        doc_put(doc, STYLE_WARN, ", spills registers to local memory (%s stored, %s loaded)",
                number_of(build->spill_stores, "byte").s, number_text(build->spill_loads).s);
    if (launch->kernel.bounds)
        doc_put(doc, STYLE_PLAIN, ", launch bounds %s", number_text(launch->kernel.bounds).s);
    if (launch_has(launch, SET_CLUSTER))
        doc_put(doc, STYLE_PLAIN, ", clusters of %s", number_shape(launch->config.cluster).s);
    if (!result->obstacle)
        doc_put(doc, STYLE_GOOD, "; blocks up to %s\n", number_text(result->max_block_threads).s);
    else
        doc_put(doc, STYLE_BAD, "; %s\n", result->obstacle);
    if (!list->complete)
        return;
    doc_put(doc, STYLE_PLAIN, "     %s\n",
            launch_text(launch, launch->given & SETTING_BIT(SET_ARCH)).s);
}

void read_write_kernels(Doc *doc, const KernelResults *results)
{
    const KernelList *list = results->list;
    const Gpu *gpu = results->gpu;
    doc_put(doc, STYLE_STRONG, "%s%s", list->cut ? "The first " : "",
            number_of(list->count, "kernel").s);
    doc_put(doc, STYLE_PLAIN, ", on %s (%s)\n", gpu->name, gpu_source_text(gpu));
    for (size_t i = 0; i < list->count; i++)
        write_kernel(doc, list, &results->items[i]);
    doc_text(doc, STYLE_CODE, "kernel NAME");
    doc_text(doc, STYLE_PLAIN, ", or its number, puts one's resources into the launch\n");
}

json_t *read_json_kernels(const KernelResults *results)
{
    const KernelList *list = results->list;
    json_t *kernels = json_array();
    for (const KernelResult *result = results->items; result < results->items + list->count;
         result++) {
        const Kernel *kernel = result->kernel;
        const Launch *launch = &result->launch;
        json_t *built = json_array();
        for (size_t i = 0; i < kernel->build_count; i++)
            if (kernel->builds[i].arch.cc)
                json_array_append_new(built, json_string(arch_text(&kernel->builds[i].arch).s));
        for (int i = 0; i < list->ptx.count; i++)
            json_array_append_new(built, json_string(arch_text(&list->ptx.items[i]).s));
        json_array_append_new(
            kernels,
            json_pack(
                "{so so so so so so so sI sb sI sI}", "name", codec_string(kernel_title(kernel)),
                "symbol", codec_string(kernel->symbol), "regs",
                launch->kernel.regs ? report_json_count(launch->kernel.regs) : json_null(),
                "static", report_json_count(launch->kernel.static_smem), "stack",
                report_json_count(launch->kernel.stack), "bounds",
                launch->kernel.bounds ? report_json_count(launch->kernel.bounds) : json_null(),
                "arch", built, "max_block_threads", (json_int_t)result->max_block_threads, "usable",
                !result->obstacle, "spill_stores", (json_int_t)result->build->spill_stores,
                "spill_loads", (json_int_t)result->build->spill_loads));
    }
    return kernels;
}

static void write_other_gpus(Doc *doc, CapabilitySet capabilities)
{
    Text list = {0};
    size_t run = 0;
    for (size_t i = 0; i <= capability_count; i++) {
        if (capabilities >> i & 1) {
            run++;
            continue;
        }
        if (run > 0)
            text_format(&list, "%s%s%s%s (%s)", list.length ? ", " : "",
                        run > 1 ? gpu_cc_text(capability_table[i - run].cc).s : "",
                        run > 1 ? " to " : "", gpu_cc_text(capability_table[i - 1].cc).s,
                        capability_table[i - 1].family);
        run = 0;
    }
    if (list.length)
        doc_remark(doc, "but it would", "on compute capability %s; compare shows why", list.data);
    text_free(&list);
}

static void write_other_resources(Doc *doc, const Verdict *verdict, int code)
{
    const Limits *limits = &verdict->gpu->limits;
    const int64_t regs = occupancy_max_regs(limits, verdict->fitted_threads, 1);
    if (code == ERROR_OUT_OF_RESOURCES && regs < limits->max_regs_per_thread)
        doc_remark(doc, "but it would", "with more than %d registers per thread: try regs=%d",
                   (int)regs, (int)regs + 1);
    if (code == ERROR_INVALID_VALUE || code == ERROR_COOPERATIVE_TOO_LARGE)
        doc_remark(doc, "but it would", "with more than %s bytes of dynamic shared memory",
                   number_text(verdict->shared.in_force).s);
    if (code == ERROR_INVALID_VALUE && verdict->shape.threads > 1)
        doc_remark(doc, "but it would", "with __launch_bounds__ below %s",
                   number_text(verdict->shape.threads).s);
    if (code == ERROR_NO_IMAGE)
        doc_remark(doc, "but it would", "if it was not built for sm_%d; read on the binary tells",
                   limits->cc);
    if (code == ERROR_ILLEGAL_ADDRESS || code == ERROR_LAUNCH_FAILURE)
        doc_remark(doc, "but it would",
                   "if extra threads have no guard; size= and guard=off check that");
}

void read_write_error(Doc *doc, const ErrorResult *result)
{
    const LoggedError *logged = result->logged;
    const Verdict *verdict = result->verdict;
    const int code = logged->error->code;
    doc_put(doc, STYLE_PLAIN, "The error on line %ld", logged->line);
    if (result->is_explained) {
        doc_put(doc, STYLE_PLAIN, ", \"%s\", is what this launch gives\n", logged->error->text);
        return;
    }
    doc_text(doc, STYLE_PLAIN, ": ");
    explain_write_error(doc, logged->error, result->cc);
    doc_prose(doc);
    doc_text(doc, STYLE_PLAIN,
             "An error may come from an earlier launch than the line that reports it; "
             "CUDA_LAUNCH_BLOCKING=1 shows which.\n");
    if (!verdict)
        return;
    doc_put(doc, STYLE_STRONG,
            "The launch in this text is %s on %s, and does not give that error there\n",
            verdict_is_legal(verdict) ? "legal" : "invalid", verdict->gpu->name);
    write_other_gpus(doc, result->elsewhere);
    write_other_resources(doc, verdict, code);
}

json_t *read_json_error(const LoggedError *logged)
{
    return json_pack("{ss si ss ss sI}", "name", logged->error->name, "code", logged->error->code,
                     "text", logged->error->text, "meaning", logged->error->meaning, "line",
                     (json_int_t)logged->line);
}
