/* Words the causes that the simulator found in a launch's shape and arguments, and the ways out. */
#include "cuwhy/diagnosis/wording.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/diagnosis/uncovered.h"
#include "cuwhy/model/rules.h"

/* "33 × 33 blocks of 16 × 16 are 528 × 528 threads for 514 × 514 elements". */
static const char *threads_for_data(const Wording *wording)
{
    const LaunchFacts *launch = wording->launch;
    const int64_t *data = wording->fault->figures;
    Int128 threads[3];
    for (int axis = 0; axis < 3; axis++)
        threads[axis] = (Int128)launch->grid[axis] * launch->block[axis];
    const BufferFacts *buffer = &wording->fault->buffer;
    const Int128 plane = (Int128)data[0] * data[1] * buffer->element_bytes;
    const Int128 depth = wording->fault->kind == FAULT_PARTLY_WRITTEN && threads[2] > 1 && plane > 0
                             ? buffer_data_bytes(buffer) / plane
                             : 1;
    const bool is_one = launch->grid[0] == 1 && launch->grid[1] == 1 && launch->grid[2] == 1;
    return intern_format("%s %s of %s %s %s threads for %s elements", wording_shape(launch->grid).s,
                         is_one ? "block" : "blocks", wording_shape(launch->block).s,
                         is_one ? "is" : "are", number_shape(threads).s,
                         number_shape((Int128[3]){data[0], data[1] ? data[1] : 1, depth}).s);
}

static void remark_both(const Wording *wording, const char *cause, const char *help)
{
    if (cause)
        wording_remark(wording, REMARK_CAUSE, "%s", cause);
    wording_remark(wording, REMARK_HELP, "%s", help);
}

void describe_stray_cause(const Wording *wording)
{
    const Fault *fault = wording->fault;
    const Label figure = number_text(fault->figures[0]);
    const char *farthest = buffer_place(&wording->buffer, fault->farthest);
    const char *reach = fault->farthest != fault->offset
                            ? intern_format("; the accesses reach as far as %s", farthest)
                            : "";
    switch ((Cause)fault->cause) {
    case CAUSE_NO_GUARD:
        remark_both(
            wording,
            intern_format("%s, and nothing stops the extra ones", threads_for_data(wording)),
            fault->figures[1]
                ? "return early when x or y is outside the data"
                : intern_format("return early when the index is %s or more", figure.s));
        break;
    case CAUSE_BYTES_AS_COUNT:
        remark_both(wording,
                    intern_format("the kernel takes %s for the number of elements, but that is the "
                                  "buffer's size in bytes",
                                  figure.s),
                    "cudaMalloc counts bytes, and a kernel counts elements; multiply by sizeof "
                    "only for cudaMalloc and the copies");
        break;
    case CAUSE_COUNT_TOO_LARGE:
        remark_both(
            wording,
            intern_format("the kernel is told of %s elements, which is more than the buffer has",
                          figure.s),
            "allocate as many elements as the kernel is told of");
        break;
    case CAUSE_ONE_TOO_FAR:
        remark_both(
            wording, "the accesses go exactly one element too far",
            "look for <= where < belongs, or for a neighbour at i + 1 that the last element lacks");
        break;
    case CAUSE_PITCH_IN_BYTES:
        remark_both(
            wording,
            intern_format(
                "the pitch of %s counts bytes, and is added to a pointer as if it counted elements",
                number_text(fault->buffer.pitch).s),
            "find a row through a char pointer: (T *)((char *)base + y * pitch)");
        break;
    case CAUSE_ARRAY_BELOW_BLOCK:
        remark_both(
            wording,
            intern_format("each thread of a block of %s uses an element, and the array has fewer",
                          wording_shape(wording->launch->block).s),
            "use one constant for the array's size and the block's");
        break;
    default:
        remark_both(wording, NULL,
                    intern_format("%s%s",
                                  fault->offset < 0
                                      ? "keep the index from going below 0, as i - 1 does for the "
                                        "first element, or a char above 127"
                                      : "keep the index below the size, or make the buffer larger",
                                  reach));
    }
}

void describe_ignored_blocks(const Wording *wording)
{
    const char axis = "xyz"[(uint64_t)wording->fault->figures[0] % 3];
    wording_remark(wording, REMARK_CAUSE,
                   "the kernel never uses blockIdx.%c, so its blocks work on the same elements",
                   axis);
    wording_remark(
        wording, REMARK_HELP,
        "give each block elements of its own, as in blockIdx.%c * blockDim.%c + threadIdx.%c%s",
        axis, axis, axis,
        wording->fault->kind == FAULT_RACE
            ? "; if they are meant to share them, use an atomic such as atomicAdd"
            : "");
}

static void remark_short_grid(const Wording *wording)
{
    const Fault *fault = wording->fault;
    const char *why = fault->cause == CAUSE_ROUNDED_DOWN ? "; the number of blocks was rounded down"
                      : fault->cause == CAUSE_SWAPPED_AXES ? "; the grid's x and y are swapped"
                                                           : "";
    const char *how =
        fault->cause == CAUSE_ROUNDED_DOWN   ? "round up, as (n + threads - 1) / threads does, to"
        : fault->cause == CAUSE_SWAPPED_AXES ? "give x to the width and y to the height, which is"
                                             : "launch";
    wording_remark(wording, REMARK_CAUSE, "%s%s", threads_for_data(wording), why);
    wording_remark(
        wording, REMARK_HELP, "%s a grid of %s%s; simulated so, the launch %ss the rest%s", how,
        wording_shape(fault->suggestion.grid).s,
        fault->suggestion.needs_guard ? ", and return early outside the data" : "",
        wording_verb(&fault->first),
        fault->suggestion.needs_guard ? ", and without that guard goes past the end" : " too");
}

void describe_gap_cause(const Wording *wording)
{
    const Fault *fault = wording->fault;
    const Buffer *buffer = &wording->buffer;
    const char *fill =
        fault->buffer.kind == BUFFER_DEVICE ? "fill it first, with cudaMemcpy, cudaMemset or a "
                                              "kernel; cudaMalloc does not clear memory"
        : fault->buffer.kind == BUFFER_SHARED || fault->buffer.kind == BUFFER_DYNAMIC_SHARED
            ? "shared memory does not start as zeros; write each element that is read, also in a "
              "block that is partly outside the data, and then call __syncthreads()"
            : "give each element a value before it is read";
    if (fault->cause == CAUSE_NO_BLOCK_INDEX)
        describe_ignored_blocks(wording);
    else if (fault->cause == CAUSE_SHARE_ROUNDED_DOWN)
        remark_both(
            wording,
            intern_format(
                "that is what %s equal shares of %s elements cover, if the share is rounded down",
                number_text(fault->figures[1]).s, number_text(fault->figures[0]).s),
            "round the share up, as (n + parts - 1) / parts does, and stop at n");
    else if (fault->suggestion.found)
        remark_short_grid(wording);
    else if (fault->cause == CAUSE_SHORT_COPY)
        remark_both(wording,
                    intern_format("the host filled only %s of its %s",
                                  number_text(fault->figures[0]).s,
                                  number_of(fault->buffer.size, "byte").s),
                    "cudaMemcpy and cudaMemset count bytes: the number of elements times sizeof "
                    "their type");
    else if (fault->kind == FAULT_UNWRITTEN_COPY && fault->cause == CAUSE_UNKNOWN)
        remark_both(
            wording, NULL,
            "if a kernel should have written them, check its index and its launch; if the host "
            "does not need them, copy less, or clear the buffer with cudaMemset first");
    else
        remark_both(wording,
                    fault->cause == CAUSE_NEVER_WRITTEN
                        ? intern_format("nothing has written any of %s", buffer->name)
                        : NULL,
                    fill);
}

void describe_partly_written(const Wording *wording)
{
    const Buffer *buffer = &wording->buffer;
    const Fault *fault = wording->fault;
    RunFinding *finding = wording->finding;
    const GapMeaning meaning = uncovered_judge(wording->evidence, fault);
    const bool reads = fault->first.access == ACCESS_LOAD;
    finding->count = fault->count / buffer->element;
    finding->thread = NULL;
    wording_say(wording, "%s %s", wording->kernel,
                buffer_use(buffer, reads ? fault->count : 0, reads ? 0 : fault->count));
    if (meaning == GAP_IS_DOUBTFUL)
        finding->doubt = intern_format(
            "cuwhy cannot tell whether anything else takes the rest of %s", buffer->name);
    if (meaning == GAP_IS_FAULT) {
        finding->rule = RULE_UNCOVERED;
        finding->severity = SEVERITY_HAZARD;
    }
    describe_gap_cause(wording);
}

void describe_made_up(const Wording *wording)
{
    if (!wording->fault->rests_on_contents)
        return;
    wording->finding->severity = SEVERITY_ADVICE;
    wording->finding->rests_on_contents = true;
    /* The ending already tells of a pointer that could not be made up. */
    if (wording->fault->kind != FAULT_NULL_POINTER)
        wording->finding->doubt = intern_format(
            "a fault (%s) appears with %s", rule_table[wording->finding->rule].name,
            recording_name(wording->evidence->recording, wording->fault->rests_on_contents));
    wording_say(wording, "with these made-up contents, %s", wording->finding->message);
}
