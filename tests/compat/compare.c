/*
 * compare RECORDED ACTUAL
 * Tells whether a script that relied on one transcript of tests/compat/replay would still work with
 * the other. Every recorded key must be there with its value, and new keys may be added.
 */
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Sentences may be reworded and measurements vary, so for these only the type has to stay. */
static const char *const free_keys =
    " message hint text meaning cure reason obstacle code notes steps lines title seconds host"
    " first cause on_gpu help ending kernel_seconds ";

/* These lists may get new items. */
static const char *const growing_keys = " builtin lessons ";

static bool is_listed(const char *list, const char *key)
{
    const size_t length = strlen(key);
    for (const char *at = list; length > 0 && (at = strstr(at + 1, key)) != NULL;)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

/* Returns the key of the first difference, or NULL. */
static const char *difference(const char *key, json_t *recorded, json_t *actual);

static const char *list_difference(const char *key, const json_t *recorded, const json_t *actual)
{
    const bool grows = is_listed(growing_keys, key);
    size_t matched = 0;
    for (size_t i = 0; i < json_array_size(actual); i++) {
        json_t *next = json_array_get(recorded, matched);
        const char *found = next ? difference(key, next, json_array_get(actual, i)) : key;
        if (found && !grows)
            return found;
        matched += !found;
    }
    return matched == json_array_size(recorded) ? NULL : key;
}

static const char *difference(const char *key, json_t *recorded, json_t *actual)
{
    if (!actual || json_typeof(actual) != json_typeof(recorded))
        return key;
    if (json_is_array(recorded))
        return list_difference(key, recorded, actual);
    if (!json_is_object(recorded))
        return json_equal(recorded, actual) ||
                       (is_listed(free_keys, key) && !json_is_integer(recorded))
                   ? NULL
                   : key;
    const char *member;
    json_t *value;
    json_object_foreach(recorded, member, value)
    {
        /* At the top, "error" is the message for a line that was not understood. */
        const bool is_message = !*key && strcmp(member, "error") == 0;
        const char *found =
            difference(is_message ? "message" : member, value, json_object_get(actual, member));
        if (found)
            return found;
    }
    return NULL;
}

static bool lines_agree(const char *command, const char *recorded, const char *actual)
{
    json_t *old = json_loads(recorded, 0, NULL);
    json_t *new = json_loads(actual, 0, NULL);
    const char *found = old ? difference("", old, new) : strcmp(recorded, actual) ? "" : NULL;
    if (found)
        printf("%sdiffers at \"%s\"\nrecorded: %sactual:   %s\n", command, found, recorded, actual);
    json_decref(old);
    json_decref(new);
    return !found;
}

int main(int count, char **words)
{
    FILE *files[2] = {NULL, NULL};
    char *lines[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    char *command = strdup("");
    for (int i = 0; i < 2 && count == 3; i++)
        files[i] = fopen(words[i + 1], "re");
    bool agree = files[0] && files[1];
    while (agree && getline(&lines[0], &sizes[0], files[0]) > 0) {
        if (lines[0][0] == '$') {
            free(command);
            command = strdup(lines[0]);
        }
        const bool ended = getline(&lines[1], &sizes[1], files[1]) < 0;
        agree = lines_agree(command, lines[0], ended ? "nothing\n" : lines[1]);
    }
    for (int i = 0; i < 2; i++) {
        free(lines[i]);
        if (files[i])
            fclose(files[i]);
    }
    free(command);
    return !agree;
}
