/* Words what a kernel did wrong with values: those that nothing set, formats, and infinities. */
#include "cuwhy/diagnosis/wording.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/diagnosis/variables.h"
#include "cuwhy/gpu/errors.h"
#include "cuwhy/read/scanner.h"

#include <string.h>

static void describe_unwritten_memory(const Wording *wording)
{
    const Fault *fault = wording->fault;
    wording_say(wording, "%s values of %s that nothing wrote", wording_threads(wording, "use"),
                wording->buffer.name);
    wording_first_access(wording);
    if (fault->also.kind && wording->fault->stack)
        wording_say(
            wording,
            "%s passes on values of %s that nothing wrote into %s, which is copied back to "
            "the host",
            wording->kernel, wording->buffer.name,
            buffer_of(wording->evidence, &fault->also, fault->launch, wording->finding->line).name);
    wording_remark(wording, REMARK_ON_GPU, "no error; the values are whatever was there before%s",
                   fault->buffer.kind == BUFFER_DEVICE ? ", often zeros in a small test" : "");
    describe_gap_cause(wording);
    if (fault->buffer.kind != BUFFER_MANAGED && fault->buffer.kind != BUFFER_PINNED)
        return;
    wording->finding->severity = SEVERITY_ADVICE;
    wording->finding->doubt = "it relies on new memory being zeros";
    wording_remark(wording, REMARK_ON_GPU,
                   "zeros at first, but CUDA does not promise that, and memory that is used again "
                   "keeps its old values");
}

static void describe_unset_variable(const Wording *wording)
{
    const char *quote = wording->fault->cause == CAUSE_WARNING ? strchr(wording->text, '"') : NULL;
    const char *name = quote ? intern_format("%.*s", (int)strcspn(quote + 1, "\""), quote + 1)
                       : wording->buffer.has_name ? wording->buffer.name
                                                  : variables_unset(wording->finding->line);
    wording_say(wording, "%s %s before %s is set", wording_threads(wording, "use"),
                name ? name : "a variable",
                wording->buffer.has_name && !wording->fault->buffer.type ? "all of it" : "it");
    wording_remark(wording, REMARK_FIRST, "%s", wording_thread(wording, &wording->fault->first));
    if (wording->fault->cause == CAUSE_WARNING)
        wording_warning(wording);
    wording_remark(wording, REMARK_ON_GPU,
                   "no error; it starts with any value, and the optimiser may drop what uses it");
    wording_remark(
        wording, REMARK_HELP,
        "give it a value where it is declared; a variable in a kernel does not start as 0");
}

static void describe_absent_lane(const Wording *wording)
{
    wording_say(wording, "%s what a shuffle gets from a thread that takes no part in it",
                wording_threads(wording, "use"));
    wording_remark(wording, REMARK_FIRST,
                   "%s reads lane %s of its warp, which has returned, is left out by the mask, or "
                   "lies beyond the block",
                   wording_thread(wording, &wording->fault->first),
                   number_text(wording->fault->figures[0]).s);
    wording_remark(wording, REMARK_ON_GPU, "no error; the value is undefined, and often 0");
    wording_remark(wording, REMARK_HELP,
                   "let all 32 threads of the warp shuffle, and give those with no data a neutral "
                   "value, such as 0 for a sum");
}

void describe_unwritten_use(const Wording *wording)
{
    const Cause cause = (Cause)wording->fault->cause;
    const BufferFacts *buffer = &wording->fault->buffer;
    const bool is_variable = buffer->kind == BUFFER_LOCAL && buffer->name &&
                             (!buffer->type || buffer->size == buffer->element_bytes);
    if (cause == CAUSE_UNSET_VARIABLE || cause == CAUSE_WARNING || is_variable)
        describe_unset_variable(wording);
    else if (cause == CAUSE_ABSENT_LANE)
        describe_absent_lane(wording);
    else
        describe_unwritten_memory(wording);
}

void describe_bad_format(const Wording *wording)
{
    wording_say(wording, "%s printf with a format that does not fit its arguments",
                wording_threads(wording, "call"));
    if (wording->fault->cause == CAUSE_WARNING)
        wording_warning(wording);
    else
        wording_remark(
            wording, REMARK_CAUSE,
            "an argument is missing or too short, or %%s gets no text that a kernel can read");
    wording_remark(wording, REMARK_ON_GPU,
                   "wrong values are printed, or the kernel ends with \"%s\"",
                   error_find(ERROR_ILLEGAL_ADDRESS)->text);
    wording_remark(wording, REMARK_HELP,
                   "%%d takes an int, %%f a float or a double, and %%lld an integer of 64 bits, "
                   "such as a size_t%s",
                   strstr(wording->text, "half") || strstr(wording->text, "bfloat")
                       ? "; write (float) before a half"
                       : "");
}

/* A constant that is not finite is meant to be there, unless a function of the library gives it. */
static bool is_intended_infinity(const Evidence *evidence, const Fault *fault)
{
    const char *line = source_line_start(evidence_line(evidence, fault->first.place));
    if (!fault->figures[1])
        return false;
    for (Span token = {0};
         scanner_step(LANGUAGE_C, line, (Span){0, strcspn(line, "\r\n")}, &token);)
        if (scanner_is(line, token,
                       "log logf log2 log2f log10 log10f log1p log1pf pow powf exp expf exp2 exp2f "
                       "sinh sinhf cosh coshf"))
            return false;
    return true;
}

void describe_not_a_number(const Wording *wording)
{
    const Fault *fault = wording->fault;
    if (is_intended_infinity(wording->evidence, fault))
        return;
    wording_say(wording, "finite values first give %s here in %s, and that reaches %s",
                fault->figures[0] ? "NaN" : "inf", wording->kernel, wording->buffer.name);
    wording_remark(wording, REMARK_FIRST, "%s gets %s at %s; %s stores the result at %s",
                   wording_thread(wording, &fault->first), fault->figures[0] ? "NaN" : "inf",
                   source_line_name(wording->finding->line), wording_thread(wording, &fault->other),
                   source_line_name(wording->finding->other_line));
    wording_remark(
        wording, REMARK_HELP, "look on this line for %s",
        fault->figures[0]
            ? "0 / 0, or the root or the logarithm of a negative number"
            : "a division by zero, the logarithm of 0, or a result too large for its type");
}
