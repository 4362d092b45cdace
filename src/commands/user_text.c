/* Loads the text that `simulate`, `run` or `sweep` names as `read` would, but shows nothing of it.
 */
#include "cuwhy/commands/user_kernel.h"

#include "cuwhy/base/intern.h"
#include "cuwhy/files/files.h"
#include "cuwhy/session/headers.h"

#include <elf.h>
#include <unistd.h>

enum { LARGEST_TEXT = 64 << 20 };

static const char *text_as_read(const LoadedCode *code)
{
    return code->unrepaired.length ? code->unrepaired.data : code->source.data;
}

bool user_text_load(Call *call, const char *file, const Text *text, bool is_new)
{
    State *state = &call->session->state;
    const LoadedCode *old = state->loaded.code;
    const char *flags = is_new ? NULL : state->nvcc_flags;
    Reader reader = {.guesses = !is_new && old && old->question.length, .lets_override = true};
    for (size_t fed = 0; fed < text->length;)
        fed += reader_feed(&reader, text->data + fed, text->length - fed);
    const bool is_read = reader_finish(&reader, file, &state->names, &call->problem);
    if (is_read && device_code_is_ptx(text_string(text))) {
        text_cut(&reader.source, 0);
        for (const char *at = text->data; *at; at++)
            text_add_bytes(&reader.source, at, *at != '\r');
    }

    if (is_read && (is_new || !old || strcmp(text_as_read(old), reader.source.data) != 0)) {
        const bool has_code_launch =
            reader.code.count > 0 || strstr(text_string(&reader.source), "<<<");
        const bool has_launch = has_code_launch || reader.logged.count > 0;
        Launch launch = !has_launch       ? state->launch
                        : has_code_launch ? launch_default()
                                          : reader.logged.items[0].site.launch;
        /* Bare settings stay good for a text that is only edited. */
        const SettingSet named = call->edits.named | (is_new || !old ? 0 : old->named);
        /* A let that was typed for another text only fills the gaps of this one. */
        const int64_t since = !old                           ? 0
                              : strcmp(old->file, file) == 0 ? old->since
                                                             : state->names.serial;
        const SettingSet carried = has_launch ? named | SETTING_BIT(SET_TIMEOUT) : ALL_SETTINGS;
        launch_take(&launch, &state->launch, carried);
        if (is_new)
            names_drop(&state->names, NAME_FROM_PROSE);
        state_load_code(state, &(LoadedCode){reader.source, reader.language,
                                             util_duplicate(file, SIZE_MAX), since, .named = named,
                                             .question = reader.whole});
        reader.source = reader.whole = (Text){0};
        state_load_log(state, NULL);
        state_adopt_launch(state, &launch, carried);
        state->followed = state->chosen = (SiteKey){0};
        state->asked = NULL;
        state->nvcc_flags = flags;
    }
    reader_free(&reader);
    return is_read;
}

bool user_text_load_file(Call *call, const char *file, bool is_new)
{
    Problem unused;
    Text text = {0};
    const bool is_loaded = files_read(file, LARGEST_TEXT, &text, &unused) &&
                           !util_starts(text_string(&text), ELFMAG) &&
                           user_text_load(call, file, &text, is_new);
    text_free(&text);
    return is_loaded;
}

bool user_text_has_file(const LoadedCode *code)
{
    return strcmp(code->file, PASTED) != 0 && strcmp(code->file, TYPED) != 0;
}

const char *user_text_refresh(Call *call)
{
    const State *state = &call->session->state;
    const char *name = state->simulated.name;
    if (user_text_has_file(state->loaded.code))
        user_text_load_file(call, intern(state->loaded.code->file), false);
    call->problem.message[0] = '\0';
    return !state->simulated.name && user_text_defines(state, name) ? name : NULL;
}

void user_text_repair(State *state, Text *repaired)
{
    const LoadedCode *old = state->loaded.code;
    const SimulatedKernel simulated = state->simulated;
    const char *flags = state->nvcc_flags;
    LoadedCode code = {*repaired, old->language, util_duplicate(old->file, SIZE_MAX), old->since,
                       .named = old->named};
    text_add(&code.question, text_string(&old->question));
    text_add(&code.unrepaired, text_as_read(old));
    *repaired = (Text){0};
    state_load_code(state, &code);
    state->simulated = simulated;
    state->nvcc_flags = flags;
}

void user_text_device_code(const State *state, DeviceCode *code)
{
    const LoadedCode *loaded = state->loaded.code;
    const char *ptx = state->simulated.uses_passed ? state->loaded.passed->ptx : NULL;
    device_code_find(code,
                     ptx      ? ptx
                     : loaded ? text_string(&loaded->source)
                              : "",
                     loaded && loaded->language != LANGUAGE_C);
    if (loaded && loaded->language == LANGUAGE_C)
        device_code_add_headers(
            code, &(Source){.find_header = headers_find, .context = (void *)state}, "\"");
}

bool user_text_defines(const State *state, const char *name)
{
    DeviceCode code;
    user_text_device_code(state, &code);
    bool defines =
        name ? device_code_kernel(&code, name) || (code.is_ptx && strstr(code.original, name))
             : code.kernels.count > 0;
    if (defines && !name && !state->simulated.name) {
        const Source source = state_source(state);
        CodeLaunches sites;
        Problem unused;
        source_read(&source, &sites, &unused);
        const size_t index = code_launch_find(&sites, state->followed);
        /* A launch that was typed since is about no kernel of the text, unless the text has none of
         * its own. */
        defines = index == sites.count
                      ? sites.count == 0 || state->asked
                      : source.language != LANGUAGE_C ||
                            device_code_kernel(&code, sites.sites[index].kernel->name);
        source_free(&sites);
    }
    device_code_free(&code);
    return defines || (!name && state->simulated.name);
}

bool user_text_is_meant(const Call *call)
{
    const char *word = call->words[0]->text;
    return call->count > 1 || strpbrk(word, "./-=") || access(word, F_OK) == 0 ||
           user_text_defines(&call->session->state, word);
}
