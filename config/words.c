/* Splits a line into words, however its blanks and quotes were typed. */
#include "config/words.h"

#include "config/text.h"

#include <string.h>

static bool is_blank(uint32_t code)
{
    return code == ' ' || (code >= '\t' && code <= '\r') || code == 0xA0 || code == 0x1680 ||
           (code >= 0x2000 && code <= 0x200A) || code == 0x202F || code == 0x205F || code == 0x3000;
}

/* The soft hyphen, zero-width characters, marks of direction and the byte order mark. */
static bool is_invisible(uint32_t code)
{
    return code == 0xAD || code == 0x180E || (code >= 0x200B && code <= 0x200F) ||
           (code >= 0x202A && code <= 0x202E) || (code >= 0x2060 && code <= 0x2069) ||
           code == 0xFEFF;
}

/* 1 for single quotes and 2 for double ones. Languages pair the curly ones in every way. */
static int quote_kind(uint32_t code)
{
    if (code == '\'' || (code >= 0x2018 && code <= 0x201B))
        return 1;
    if (code == '"' || (code >= 0x201C && code <= 0x201F) || code == 0xAB || code == 0xBB)
        return 2;
    return 0;
}

static uint32_t peek(const char *text)
{
    return config_text_next(&text);
}

static bool ends_word(uint32_t code, bool comments)
{
    return code == 0 || is_blank(code) || (comments && code == '#');
}

static const char *skip_invisible(const char *text)
{
    while (is_invisible(peek(text)))
        config_text_next(&text);
    return text;
}

/* A quote closes only at the end of a word, so a path may hold an apostrophe. */
static bool read_quoted(config_arena_t *arena, config_word_t *word, bool comments)
{
    const char *inside = word->start;
    int kind = quote_kind(config_text_next(&inside));
    if (kind == 0)
        return false;
    for (const char *next = inside; *next != '\0';) {
        const char *here = next;
        if (quote_kind(config_text_next(&next)) == kind &&
            ends_word(peek(skip_invisible(next)), comments)) {
            word->text = config_copy(arena, inside, (size_t)(here - inside));
            word->end = next;
            word->quoted = true;
            return true;
        }
    }
    word->unclosed = true;
    return false;
}

static void read_plain(config_arena_t *arena, config_word_t *word, bool comments)
{
    word->end = word->start;
    while (!ends_word(peek(word->end), comments))
        config_text_next(&word->end);
    word->text = config_words_tidy(
        arena, config_copy(arena, word->start, (size_t)(word->end - word->start)));
}

config_words_t config_words_split(config_arena_t *arena, const char *line, bool comments)
{
    config_words_t words = {0};
    for (;;) {
        while (is_blank(peek(line)) || is_invisible(peek(line)))
            config_text_next(&line);
        if (ends_word(peek(line), comments))
            return words;

        config_word_t word = {.start = line};
        if (!read_quoted(arena, &word, comments))
            read_plain(arena, &word, comments);
        words.items = config_grow(arena, words.items, words.count, sizeof(word));
        words.items[words.count++] = word;
        line = word.end;
    }
}

const char *config_words_join(config_arena_t *arena, config_words_t words, size_t first)
{
    config_names_t pieces = {0};
    for (size_t i = first; i < words.count; i++) {
        const config_word_t *word = &words.items[i];
        config_names_add(arena, &pieces,
                         word->quoted
                             ? config_copy(arena, word->start, (size_t)(word->end - word->start))
                             : word->text);
    }
    return config_join(arena, pieces, " ");
}

const char *config_words_tidy(config_arena_t *arena, const char *text)
{
    char *tidy = config_allocate(arena, strlen(text) + 1);
    char *end = tidy;
    bool after_blank = false;
    while (*text != '\0') {
        const char *start = text;
        uint32_t code = config_text_next(&text);
        if (is_blank(code)) {
            after_blank = end != tidy;
        } else if (!is_invisible(code)) {
            if (after_blank)
                *end++ = ' ';
            end = mempcpy(end, start, (size_t)(text - start));
            after_blank = false;
        }
    }
    return tidy;
}
