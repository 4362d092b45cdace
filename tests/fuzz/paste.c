/* Code, logs, compiler output, deviceQuery and profiles, through to their verdicts. */
#include "fuzz.h"

#include "cuwhy/commands/dispatch.h"
#include "cuwhy/session/reading.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    Session session;
    Problem problem = {0};
    Reading reading = {&session, PASTED, .problem = &problem};
    Paste paste;
    fuzz_start(&session, length % 2);
    reading_start(&reading, &paste);
    paste_feed(&paste, (const char *)bytes, length / 2);
    paste_feed(&paste, (const char *)bytes + length / 2, length - length / 2);
    /* As if demangled, so that no program is started. */
    for (size_t i = 0; i < paste.kernels.count; i++)
        if (strncmp(paste.kernels.items[i].name, "_Z", 2) == 0)
            paste.kernels.items[i].name[1] = 'Y';
    if (paste.pending.length == 0 && paste_finish(&paste, NULL, NULL, &problem)) {
        reading_finish(&reading, &paste);
        dispatch_line(&session, "let n=4000000000 m=-1");
        dispatch_line(&session, "kernel 1");
    }
    paste_free(&paste);
    session_end(&session);
    return 0;
}
