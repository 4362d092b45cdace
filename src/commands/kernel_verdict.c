/* Adds to the ending of a kernel alone what its run could not check: the lengths that are not
 * known, and the lines that never ran. */
#include "cuwhy/commands/user_kernel.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/harness/made_up.h"
#include "cuwhy/harness/steering.h"

#include <stdlib.h>

/* The defines, constants and plain numbers in the kernel's text. */
static void add_numbers(const UserKernel *kernel, Lengths *lengths, Sizes *numbers)
{
    const Item *item = device_code_kernel(&kernel->code, kernel->name);
    const char *text = device_code_text_of(&kernel->code, item);
    const Int128 *block = lengths->block;
    for (Span token = {0}; item && scanner_step(LANGUAGE_C, text, item->span, &token);) {
        const char *word =
            intern_format("%.*s", (int)(token.end - token.start), text + token.start);
        if (!scanner_is_name(text, token)) {
            sizes_add(numbers, (Size){SIZE_HINT, word, strtoll(word, NULL, 0), false});
            continue;
        }
        const Int128 value = user_kernel_constant(kernel, word);
        const bool is_of_block =
            value == block[0] || value == block[1] || value == number_product(block);
        sizes_add(is_of_block ? numbers : &lengths->sizes,
                  (Size){is_of_block ? SIZE_HINT : SIZE_CONSTANT, word, value, false});
    }
}

void kernel_verdict_lengths(const UserKernel *kernel, const KernelSimulation *simulation,
                            Lengths *lengths)
{
    const Job *job = simulation->file.job;
    const Shape *shape = &simulation->launch.judgement.verdict.shape;
    Sizes numbers = {.count = 0};
    *lengths = (Lengths){kernel->values.sizes, .count = (int)job->buffer_count};
    memcpy(lengths->grid, shape->grid, sizeof lengths->grid);
    memcpy(lengths->block, shape->block, sizeof lengths->block);
    if (!lengths_are_product(&lengths->sizes, kernel->implied_length))
        sizes_add(&lengths->sizes, (Size){SIZE_ARGUMENT, "the size in the grid's division",
                                          kernel->implied_length, false});
    add_numbers(kernel, lengths, &numbers);
    for (uint32_t i = 0; i < job->buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        const Int128 element = buffer->contents.element.bytes;
        lengths->items[i] = (Length){
            number_max((Int128)buffer->touched_start - buffer->start, 0) / element,
            number_divide_up(number_max((Int128)buffer->touched_end - buffer->start, 0), element),
            buffer->contents.element.bytes,
            .is_known = !buffer->is_endless || buffer->touched_end <= buffer->start,
            .is_written = buffer->was_written,
            .is_indexed = buffer->indexed_by != 0,
            .holds_indices = buffer->contents.role == ROLE_INDICES &&
                             !scalar_is_real(buffer->contents.element.scalars)};
    }
    lengths_judge(lengths, &numbers);
}

static const char *names_of(const KernelSimulation *simulation, BufferSet set, const char *last)
{
    return steering_names(simulation->file.job, simulation->file.evidence.recording, set, last);
}

/* Takes out of `left` the buffers that are described like its first. */
static BufferSet take_alike(const Lengths *lengths, const Job *job, BufferSet *left)
{
    const int first = __builtin_ctzll(*left);
    const Length *own = &lengths->items[first];
    BufferSet alike = 0;
    for (int i = first; i < lengths->count; i++) {
        const Length *other = &lengths->items[i];
        if (*left & BUFFER_BIT(i) && other->verdict == own->verdict &&
            (own->verdict == LENGTH_OF_TABLE
                 ? job->buffers[i].indexed_by == job->buffers[first].indexed_by
                 : other->reach == own->reach))
            alike |= BUFFER_BIT(i);
    }
    *left &= ~alike;
    return alike;
}

static const char *describe_need(const KernelSimulation *simulation, const Lengths *lengths,
                                 BufferSet set)
{
    const int first = __builtin_ctzll(set);
    const Length *length = &lengths->items[first];
    const char *need = intern_format("%s %s", names_of(simulation, set, "and"),
                                     set & (set - 1) ? "need" : "needs");
    if (length->verdict == LENGTH_OF_TABLE)
        return intern_format(
            "%s a length that suits the values in %s", need,
            names_of(simulation, simulation->file.job->buffers[first].indexed_by, "and"));
    need = intern_format("%s %s", need, number_of(length->reach, "element").s);
    const bool is_named =
        length->name && strspn(length->name, "0123456789 *") < strlen(length->name);
    if (length->verdict != LENGTH_BEYOND)
        return length->verdict == LENGTH_EXACT && is_named
                   ? intern_format("%s (%s)", need, length->name)
                   : need;
    return is_named ? intern_format("%s where %s is %s", need, length->name,
                                    number_text(length->value).s)
                    : intern_format("%s, which the arguments do not explain", need);
}

/* With no length known, an index that lacks blockIdx shows only by the size that the kernel is
 * told. */
static void judge_reach(const Lengths *lengths, Diagnosis *diagnosis)
{
    const Sizes *sizes = &lengths->sizes;
    Int128 reach = 0;
    for (const Length *own = lengths->items; own < lengths->items + lengths->count; own++) {
        if (own->is_known && own->reach)
            return;
        reach = number_max(reach, own->reach);
    }
    if (reach != number_product(lengths->block) || number_product(lengths->grid) == 1)
        return;
    for (const Size *size = sizes->items; size < sizes->items + sizes->count; size++) {
        if (size->kind != SIZE_ARGUMENT || made_up_role(size->name) != ROLE_OF_SIZE ||
            size->value <= reach)
            continue;
        diagnosis->short_reach = intern_format(
            "all blocks use the same %s where %s is %s, as when an index lacks blockIdx",
            number_of(reach, "element").s, size->name, number_text(size->value).s);
        diagnosis_doubt(diagnosis, diagnosis->short_reach);
        return;
    }
}

static void judge_lengths(const UserKernel *kernel, KernelSimulation *simulation)
{
    Diagnosis *diagnosis = &simulation->diagnosis;
    Lengths lengths;
    BufferSet beyond = 0;
    BufferSet explained = 0;
    kernel_verdict_lengths(kernel, simulation, &lengths);
    if (diagnosis->is_complete)
        judge_reach(&lengths, diagnosis);
    for (int i = 0; i < lengths.count; i++)
        if (!lengths.items[i].is_known)
            *(lengths.items[i].verdict == LENGTH_BEYOND ? &beyond : &explained) |= BUFFER_BIT(i);
    if (beyond && !diagnosis->ending_help)
        diagnosis->ending_help =
            intern_format("look for a missing guard, a wrong stride, or <= where < belongs. The "
                          "true length settles it; give it with let %s[LENGTH]",
                          names_of(simulation, BUFFER_BIT(__builtin_ctzll(beyond)), ""));
    while (beyond) {
        const char *need = describe_need(simulation, &lengths,
                                         take_alike(&lengths, simulation->file.job, &beyond));
        diagnosis->odd_length = diagnosis->odd_length ? diagnosis->odd_length : need;
        diagnosis_doubt(diagnosis, need);
    }
    while (explained)
        diagnosis->ending =
            intern_format("%s; %s", diagnosis->ending,
                          describe_need(simulation, &lengths,
                                        take_alike(&lengths, simulation->file.job, &explained)));
}

/* A length that was only inferred is no more known than any other, and the grid may miss its end.
 */
static void judge_inferred_lengths(const UserKernel *kernel, KernelSimulation *simulation)
{
    for (size_t i = 0; i < kernel->values.count; i++) {
        const InputValue *value = &kernel->values.items[i];
        const JobBuffer *buffer = &simulation->file.job->buffers[value->buffer];
        const uint64_t element = value->input->element.bytes;
        if ((value->origin != FROM_GRID && value->origin != FROM_GUARD) ||
            buffer->touched_end + buffer->touched_start + element >= value->bytes)
            continue;
        diagnosis_doubt(&simulation->diagnosis,
                        intern_format("it reached only %s of the %s that %s seems to have",
                                      number_text(buffer->touched_end / element).s,
                                      number_of(value->bytes / element, "element").s,
                                      value->input->name));
        return;
    }
}

/* "line 4" or "lines 4, 7 and 9", of those that made-up values decide or of the others; or NULL. */
static const char *unrun_lines(const KernelSimulation *simulation, bool for_values)
{
    enum { MOST = 8 };
    const Evidence *evidence = &simulation->file.evidence;
    const Job *job = simulation->file.job;
    const char *list = NULL;
    const char *last = NULL;
    int count = 0;
    for (const UnrunLine *unrun = job->unrun; unrun < job->unrun + job->unrun_count; unrun++) {
        const SourceLine line = evidence_line(evidence, unrun->place);
        if ((unrun->decided_by != 0) != for_values || !line.file)
            continue;
        if (count++ < MOST && last)
            list = list ? intern_format("%s, %s", list, last) : last;
        last = count > MOST                   ? intern_format("%d more", count - MOST + 1)
               : line.file == evidence->files ? intern_format("%u", line.line)
                                              : source_line_name(line);
    }
    return list   ? intern_format("lines %s and %s", list, last)
           : last ? intern_format("line %s", last)
                  : NULL;
}

/* A line that the arguments rule out is no part of this launch, unless they rule out all its work.
 */
static void judge_lines(KernelSimulation *simulation)
{
    Diagnosis *diagnosis = &simulation->diagnosis;
    const Job *job = simulation->file.job;
    const char *unchecked = unrun_lines(simulation, true);
    const char *ruled_out = unrun_lines(simulation, false);
    BufferSet values = 0;
    for (uint32_t i = 0; i < job->unrun_count; i++)
        values |= job->unrun[i].decided_by;
    if (unchecked)
        diagnosis_doubt(diagnosis,
                        intern_format("the made-up values in %s never led to the work on %s",
                                      names_of(simulation, values, "and"), unchecked));
    if (ruled_out && !simulation->launch.recorded->use_count && !job->printed_bytes)
        diagnosis_doubt(
            diagnosis,
            intern_format("it touched no buffer, since the work on %s never ran", ruled_out));
    else if (ruled_out)
        string_list_add(&diagnosis->notes, "with these arguments, the work on %s never ran",
                        ruled_out);
}

void kernel_verdict_complete(const UserKernel *kernel, KernelSimulation *simulation)
{
    if (!simulation->launch.recorded->finished || simulation->file.job->error ||
        diagnosis_is_bad(&simulation->diagnosis))
        return;
    judge_lines(simulation);
    judge_inferred_lengths(kernel, simulation);
    judge_lengths(kernel, simulation);
}
