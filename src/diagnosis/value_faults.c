/* Words what a kernel did wrong with values: those that nothing set, formats, and infinities. */
#include "cuwhy/diagnosis/wording.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/diagnosis/variables.h"
#include "cuwhy/gpu/errors.h"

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
}

static void describe_unset_variable(const Wording *wording)
{
    const char *quote = wording->fault->cause == CAUSE_WARNING ? strchr(wording->text, '"') : NULL;
    const char *name = quote ? intern_format("%.*s", (int)strcspn(quote + 1, "\""), quote + 1)
                             : variables_unset(wording->finding->line);
    wording_say(wording, "%s %s before it is set", wording_threads(wording, "use"),
                name ? name : "a variable");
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
    if (cause == CAUSE_UNSET_VARIABLE || cause == CAUSE_WARNING)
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
                   "such as a size_t");
}

void describe_not_a_number(const Wording *wording)
{
    const Fault *fault = wording->fault;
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
