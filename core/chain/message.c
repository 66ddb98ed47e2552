/* Formats the core's messages. */
#include "core/chain/message.h"

#include "core/chain/assemble.h"
#include "core/run/world.h"
#include "record/once.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum {
    TEXT_MAX = 2048,
    EXIT_MISTAKE = 2,
};

void message_fatal(const config_error_t *error)
{
    char text[TEXT_MAX];
    bool hinted = error->hint[0] != '\0';
    snprintf(text, sizeof(text), "strata: error: %s\n%s%s%s", error->text,
             hinted ? "strata: hint: " : "", error->hint, hinted ? "\n" : "");
    assemble_clean_up();
    fflush(NULL);
    once_fail(world_launch(), text);
    /* Not exit: the destructors of tools that are half loaded must not run. */
    _exit(EXIT_MISTAKE);
}

void message_stop(const layer_t *layer, const char *hint, const char *format, ...)
{
    config_error_t error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof(error.text), format, arguments);
    va_end(arguments);
    if (layer != NULL) {
        const config_error_t bare = error;
        config_fail(&error, layer->plan->origin, "%s", bare.text);
    }
    config_hint(&error, "%s", hint);
    message_fatal(&error);
}

void *message_need_memory(void *memory)
{
    if (memory == NULL)
        message_stop(NULL, "raise the limit on memory", "out of memory at start-up");
    return memory;
}

static void STRATA_PRINTF(2, 0) say_once(const char *label, const char *format, va_list arguments)
{
    char body[TEXT_MAX - 256];
    char text[TEXT_MAX];
    vsnprintf(body, sizeof(body), format, arguments);
    snprintf(text, sizeof(text), "strata: %.200s%s\n", label, body);
    once_warn(world_launch(), text);
}

void message_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_once("warning: ", format, arguments);
    va_end(arguments);
}

void message_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say_once("", format, arguments);
    va_end(arguments);
}

void strata_warn(strata_instance_t *self, const char *format, ...)
{
    char label[200];
    snprintf(label, sizeof(label), "warning: %s: ", self->module->name);
    va_list arguments;
    va_start(arguments, format);
    say_once(label, format, arguments);
    va_end(arguments);
}
