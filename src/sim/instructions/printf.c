/*
 * Formats a kernel's printf. The format is the program's, so each conversion is taken apart and
 * built anew from parts that are known to be safe; anything else is printed as it stands.
 */
#include "cuwhy/sim/instructions.h"

#include "cuwhy/sim/exec/faults.h"

#include <stdlib.h>

enum { STRING_LIMIT = 1 << 20, WIDTH_LIMIT = 4096, ARGUMENT_LIMIT = 32 };

typedef struct {
    const SimEvent *event;
    uint64_t next; /* the address after the last argument */
    int count;
    Text *out;
} Printing;

bool device_string(const SimEvent *event, uint64_t address, Text *text)
{
    char byte = 0;
    for (size_t i = 0; i < STRING_LIMIT; i++) {
        if (!warp_peek(event, address + i, &byte, 1))
            return false;
        if (!byte)
            break;
        text_add_bytes(text, &byte, 1);
    }
    return true;
}

static void refuse_argument(const Printing *printing)
{
    const SimEvent *event = printing->event;
    const Fault fault = fault_of(event, FAULT_BAD_FORMAT);
    fault_report(event->warp, &fault, event->lanes);
}

static uint64_t take_argument(Printing *printing, uint64_t bytes)
{
    uint64_t value = 0;
    printing->next = (printing->next + bytes - 1) / bytes * bytes + bytes;
    printing->count++;
    if (!warp_peek(printing->event, printing->next - bytes, &value, bytes))
        refuse_argument(printing);
    return value;
}

static int take_number(Printing *printing, const char **at)
{
    char *end = (char *)*at + (**at == '*');
    const long number = **at == '*'                  ? (int32_t)take_argument(printing, 4)
                        : **at >= '0' && **at <= '9' ? strtol(*at, &end, 10)
                                                     : 0;
    *at = end;
    return (int)(number > WIDTH_LIMIT    ? WIDTH_LIMIT
                 : number < -WIDTH_LIMIT ? -WIDTH_LIMIT
                                         : number);
}

static void put(Text *out, const char *flags, const char *conversion, ...)
{
    char format[32];
    va_list arguments;
    util_format(format, sizeof format, "%%%s*.*%s", flags, conversion);
    va_start(arguments, conversion);
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
    text_vformat(out, format, arguments);
#pragma GCC diagnostic pop
    va_end(arguments);
}

static void put_integer(Printing *printing, const char *flags, int width, int precision,
                        const char *size, char letter)
{
    const unsigned bits = *size == 'h' ? (size[1] == 'h' ? 8 : 16) : *size == letter ? 32 : 64;
    const uint64_t sign = (uint64_t)(letter == 'd' || letter == 'i') << (bits - 1);
    const uint64_t value =
        take_argument(printing, bits == 64 ? 8 : 4) & (UINT64_MAX >> (64 - bits));
    put(printing->out, flags, (char[]){'l', 'l', letter, '\0'}, width, precision,
        (unsigned long long)((value ^ sign) - sign));
}

/* `at` is just after the percent sign. Returns the end of the conversion, or NULL if it is none. */
static const char *convert(Printing *printing, const char *at)
{
    char flags[8] = "";
    for (; *at && strchr("-+ #0", *at); at++)
        if (!strchr(flags, *at))
            flags[strlen(flags)] = *at;
    const int width = take_number(printing, &at);
    const int precision = *at == '.' ? (at++, take_number(printing, &at)) : -1;
    const char *size = at;
    at += strspn(at, "hlzjt");
    if (!*at || !strchr("diouxXeEfFgGaAcsp", *at))
        return NULL;
    if (strchr("diouxX", *at)) {
        put_integer(printing, flags, width, precision, size, *at);
        return at + 1;
    }
    const union {
        uint64_t bits;
        double real;
    } value = {take_argument(printing, *at == 'c' ? 4 : 8)};
    Text text = {0};
    if (*at == 'c')
        text_add_bytes(&text, (const char *)&value.bits, 1);
    else if (*at == 'p')
        text_format(&text, value.bits ? "%#llx" : "(nil)", (unsigned long long)value.bits);
    else if (*at == 's' && !value.bits)
        text_add(&text, "(null)");
    else if (*at == 's' && !device_string(printing->event, value.bits, &text) && precision < 0)
        refuse_argument(printing);
    if (strchr("csp", *at))
        put(printing->out, strchr(flags, '-') ? "-" : "", "s", width, *at == 's' ? precision : -1,
            text_string(&text));
    else
        put(printing->out, flags, (char[]){*at, '\0'}, width, precision, value.real);
    text_free(&text);
    return at + 1;
}

int device_printf(const SimEvent *event, uint64_t format, uint64_t arguments)
{
    Printing printing = {event, arguments, 0, &event->worker->effects.printed};
    Text text = {0};
    const bool has_format = device_string(event, format, &text);
    for (const char *at = text_string(&text); has_format && *at;) {
        const bool converts = at[0] == '%' && at[1] != '%' && printing.count < ARGUMENT_LIMIT;
        const char *end = converts ? convert(&printing, at + 1) : NULL;
        if (!end)
            text_add_bytes(printing.out, at, 1);
        at = end ? end : at + 1 + (at[0] == '%' && at[1] == '%');
    }
    text_free(&text);
    return has_format ? printing.count : -1;
}
