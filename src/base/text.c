/* Appends to a string that grows, and cuts it. */
#include "cuwhy/base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reserve(Text *text, size_t more)
{
    if (text->data && text->length + more < text->capacity)
        return;
    text->capacity = (text->length + more) * 2 + 256;
    text->data = util_resize(text->data, text->capacity);
}

const char *text_string(const Text *text)
{
    return text->data ? text->data : "";
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    reserve(text, length);
    memcpy(text->data + text->length, bytes, length);
    text->length += length;
    text->data[text->length] = '\0';
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_set(Text *text, const char *string)
{
    text_cut(text, 0);
    text_add(text, string);
}

void text_repeat(Text *text, const char *string, int times)
{
    const size_t length = strlen(string);
    if (times <= 0)
        return;
    reserve(text, length * (size_t)times);
    for (int i = 0; i < times; i++)
        for (size_t at = 0; at < length; at++)
            text->data[text->length++] = string[at];
    text->data[text->length] = '\0';
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    reserve(text, 128);
    const size_t room = text->capacity - text->length;
    const int length = vsnprintf(text->data + text->length, room, format, arguments);
    if (length > 0 && (size_t)length >= room) {
        reserve(text, (size_t)length);
        vsnprintf(text->data + text->length, (size_t)length + 1, format, again);
    }
    if (length > 0)
        text->length += (size_t)length;
    va_end(again);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

void text_cut(Text *text, size_t length)
{
    if (length >= text->length)
        return;
    text->length = length;
    text->data[length] = '\0';
}

void text_shift(Text *text, size_t length)
{
    if (length == 0)
        return;
    text->length -= length;
    memmove(text->data, text->data + length, text->length + 1);
}

void text_free(Text *text)
{
    free(text->data);
    *text = (Text){0};
}
