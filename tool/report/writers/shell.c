/* Quotes as little as will do. */
#include "tool/report/writers/shell.h"

#include "tool/report/base/heap.h"

#include <ctype.h>
#include <string.h>

static bool is_plain(const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++)
        if (*at < 0x80 && !isalnum(*at) && strchr("/._-+:,@", *at) == NULL)
            return false;
    return text[0] != '\0';
}

/* What a terminal must not get is spelt in octal, within the $'...' of POSIX.1-2024. */
static const char *escaped(const char *text, pool_t *pool)
{
    char *word = heap_format("$'");
    for (const unsigned char *at = (const unsigned char *)text; *at != '\0'; at++) {
        if (*at < 0x80 && isprint(*at) && strchr("\\'!", *at) == NULL)
            heap_append(&word, "%c", *at);
        else
            heap_append(&word, "\\%03o", *at);
    }
    heap_append(&word, "'");
    return pool_take(pool, word);
}

const char *shell_word(const char *text, pool_t *pool)
{
    const char *shown = pool_text(pool, text);
    if (strcmp(shown, text) != 0)
        return escaped(text, pool);
    if (is_plain(text))
        return shown;
    char *word = heap_format("'");
    for (; *text != '\0'; text++)
        heap_append(&word, "%.*s", *text == '\'' ? 4 : 1, *text == '\'' ? "'\\''" : text);
    heap_append(&word, "'");
    return pool_take(pool, word);
}

const char *shell_path(const char *path, pool_t *pool)
{
    return pool_format(pool, "%s%s", path[0] == '-' ? "./" : "", shell_word(path, pool));
}
