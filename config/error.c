/* Words a mistake in the configuration. */
#include "config/plan.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Messages quote the input, which may be long, or hold characters that a terminal would obey. */
static void write_message(char *text, size_t size, const char *format, va_list arguments)
{
    if ((size_t)vsnprintf(text, size, format, arguments) >= size)
        memcpy(text + size - sizeof("..."), "...", sizeof("..."));
    for (; *text != '\0'; text++)
        if ((unsigned char)*text < ' ')
            *text = '?';
}

bool config_fail(config_error_t *error, config_origin_t origin, const char *format, ...)
{
    int used = 0;
    if (origin.file != NULL) {
        /* The end of a very long path says the most, and leaves room for the cause. */
        size_t length = strlen(origin.file);
        size_t room = sizeof(error->text) / 2;
        const char *file = length > room ? origin.file + length - room : origin.file;
        used = snprintf(error->text, sizeof(error->text),
                        origin.line > 0 ? "%s%s:%d: " : "%s%s: ", length > room ? "..." : "", file,
                        origin.line);
    }

    va_list arguments;
    va_start(arguments, format);
    write_message(error->text + used, sizeof(error->text) - (size_t)used, format, arguments);
    va_end(arguments);
    error->hint[0] = '\0';
    return false;
}

bool config_hint(config_error_t *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_message(error->hint, sizeof(error->hint), format, arguments);
    va_end(arguments);
    return false;
}
