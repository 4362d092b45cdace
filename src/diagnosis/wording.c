/* The phrases that many findings of a simulation use. */
#include "cuwhy/diagnosis/wording.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/gpu/errors.h"

void wording_say(const Wording *wording, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wording->finding->message = intern_vformat(format, arguments);
    va_end(arguments);
}

void wording_remark(const Wording *wording, RemarkId id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    wording->finding->remarks[id] = intern_vformat(format, arguments);
    va_end(arguments);
}

const char *wording_threads(const Wording *wording, const char *verb)
{
    const Fault *fault = wording->fault;
    return intern_format("%s%s of %s %s%s", fault->count_is_partial ? "at least " : "",
                         number_of(fault->count, "thread").s, wording->kernel, verb,
                         fault->count == 1 ? "s" : "");
}

static const char *index_text(const uint32_t index[3], const uint32_t size[3])
{
    return size[2] > 1   ? intern_format("(%u,%u,%u)", index[0], index[1], index[2])
           : size[1] > 1 ? intern_format("(%u,%u)", index[0], index[1])
                         : intern_format("%u", index[0]);
}

const char *wording_thread(const Wording *wording, const ThreadFacts *thread)
{
    return intern_format("thread %s of block %s",
                         index_text(thread->thread, wording->launch->block),
                         index_text(thread->block, wording->launch->grid));
}

const char *wording_verb(const ThreadFacts *thread)
{
    static const char *const verbs[ACCESS_KIND_COUNT] = {"read", "write", "update"};
    return verbs[thread->access];
}

Label wording_shape(const uint32_t axes[3])
{
    return number_shape((Int128[3]){axes[0], axes[1], axes[2]});
}

void wording_fatal(const Wording *wording, int error)
{
    wording_remark(wording, REMARK_ON_GPU,
                   "the kernel ends, and each later CUDA call returns \"%s\"",
                   error_find(error)->text);
}

void wording_first_access(const Wording *wording)
{
    const Fault *fault = wording->fault;
    const char *thread = wording_thread(wording, &fault->first);
    if (fault->buffer.kind)
        wording_remark(wording, REMARK_FIRST, "%s %ss %s; %s", thread, wording_verb(&fault->first),
                       buffer_place(&wording->buffer, fault->offset),
                       buffer_size(&wording->buffer));
    else
        wording_remark(wording, REMARK_FIRST, "%s %ss the address %#llx", thread,
                       wording_verb(&fault->first), (unsigned long long)fault->offset);
}

void wording_warning(const Wording *wording)
{
    wording->finding->warning = intern(wording->text);
    wording_remark(wording, REMARK_CAUSE, "nvcc warns: %s", wording->text);
}
