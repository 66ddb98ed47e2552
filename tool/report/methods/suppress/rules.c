/* Reads suppression rules, and matches them with findings. */
#include "tool/report/methods/suppress/rules.h"

#include "config/words.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE = 16 << 20
};

static const char *const keys[SUPPRESS_KEYS] = {"kind", "rule",   "call",    "function",
                                                "file", "object", "message", "line"};

static const char *const kinds[] = {"hang",
                                    "deadlock",
                                    "stall",
                                    "crash",
                                    "anomaly",
                                    "corruption",
                                    "broken-flow",
                                    "wrong-result",
                                    "type-mismatch",
                                    "buffer-overrun",
                                    "buffer-race",
                                    "leak",
                                    "scaling",
                                    "incomplete",
                                    "collective-mismatch",
                                    "invalid-argument"};

static bool is_kind(const char *pattern)
{
    for (size_t i = 0; i < sizeof(kinds) / sizeof(*kinds); i++)
        if (fnmatch(pattern, kinds[i], 0) == 0)
            return true;
    return false;
}

static bool read_lines(const char *text, suppress_rule_t *rule)
{
    char *end = NULL;
    if (strcmp(text, "*") == 0) {
        rule->patterns[SUPPRESS_LINE] = NULL;
        return true;
    }
    rule->first_line = rule->last_line = strtoul(text, &end, 10);
    if (end[0] == '-' && isdigit((unsigned char)end[1]))
        rule->last_line = strtoul(end + 1, &end, 10);
    return isdigit((unsigned char)text[0]) && end[0] == '\0' && rule->first_line > 0 &&
           rule->first_line <= rule->last_line;
}

static const char *read_word(const config_word_t *word, suppress_rule_t *rule, pool_t *pool)
{
    const char *text = word->text;
    size_t length = strcspn(text, "="), key = 0;
    while (key < SUPPRESS_KEYS &&
           (strlen(keys[key]) != length || strncmp(keys[key], text, length) != 0))
        key++;
    if (word->unclosed)
        return "a quote is not closed";
    if (text[length] != '=' || text[length + 1] == '\0')
        return pool_format(pool, "'%.80s' is not KEY=PATTERN", text);
    if (key == SUPPRESS_KEYS)
        return pool_format(pool,
                           "unknown key '%.*s'; there are kind, rule, call, function, file, line, "
                           "object and message",
                           (int)(length < 80 ? length : 80), text);
    const char *pattern = text + length + 1;
    if (pattern[0] == '"' || pattern[0] == '\'')
        return pool_format(pool, "put the quotes around the whole word: \"%s=...\"", keys[key]);
    if (rule->patterns[key] != NULL)
        return pool_format(pool, "'%s' is given twice; use a line for each", keys[key]);
    rule->patterns[key] = pool_text(pool, pattern);
    if (key == SUPPRESS_KIND && !is_kind(pattern))
        return pool_format(pool, "no finding has the kind '%.80s'", pattern);
    if (key == SUPPRESS_LINE && !read_lines(pattern, rule))
        return pool_format(pool, "'%.80s' is not a line, nor a range such as 10-20", pattern);
    return NULL;
}

static const char *read_line(const char *line, size_t number, suppress_rules_t *rules, pool_t *pool)
{
    config_arena_t arena = {0};
    if (setjmp(arena.exhausted) != 0)
        heap_exhausted();
    config_words_t words = config_words_split(&arena, line, true);
    suppress_rule_t rule = {.number = number};
    const char *problem = NULL;
    for (size_t i = 0; problem == NULL && i < words.count; i++)
        problem = read_word(&words.items[i], &rule, pool);
    if (problem == NULL && words.count > 0)
        HEAP_PUSH(rules->items, rules->count) = rule;
    config_arena_clear(&arena);
    return problem;
}

const char *suppress_rules_read(const char *path, suppress_rules_t *rules, pool_t *pool)
{
    struct stat status;
    int descriptor = regular_file_open(path, &status);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "r") : NULL;
    if (file == NULL)
        return pool_format(pool, "%s: %s", path,
                           errno == EINVAL ? "not a regular file" : strerror(errno));
    const char *problem = status.st_size > LARGEST_FILE ? "the file is too large" : NULL;
    char *line = NULL;
    size_t room = 0, number = 1;
    for (ssize_t size; problem == NULL && (size = getline(&line, &room, file)) >= 0;) {
        bool is_text = strlen(line) == (size_t)size;
        line[strcspn(line, "\r\n")] = '\0';
        problem = is_text ? read_line(line, number, rules, pool) : "this is not a text file";
        number += problem == NULL;
    }
    free(line);
    fclose(file);
    if (problem == NULL)
        return NULL;
    rules->count = 0;
    return pool_format(pool, "%s:%zu: %s", path, number, problem);
}

static bool text_matches(const char *pattern, const char *text)
{
    return pattern == NULL || fnmatch(pattern, text != NULL ? text : "", 0) == 0;
}

/* Any number of folders may come before the pattern. */
static bool path_matches(const char *pattern, const char *path)
{
    while (!text_matches(pattern, path)) {
        path = path != NULL ? strchr(path, '/') : NULL;
        if (path == NULL)
            return false;
        path++;
    }
    return true;
}

static const char *rule_of(const finding_t *finding)
{
    for (size_t i = 0; i < finding->fact_count; i++)
        if (strcmp(finding->facts[i].name, "rule") == 0)
            return finding->facts[i].text;
    return NULL;
}

bool suppress_rule_matches(const suppress_rule_t *rule, const finding_t *finding)
{
    const char *const *patterns = rule->patterns;
    const place_t where = finding->where != NULL ? *finding->where : (place_t){0};
    return text_matches(patterns[SUPPRESS_KIND], finding->kind) &&
           text_matches(patterns[SUPPRESS_RULE], rule_of(finding)) &&
           text_matches(patterns[SUPPRESS_CALL], finding->call) &&
           text_matches(patterns[SUPPRESS_FUNCTION], where.function) &&
           text_matches(patterns[SUPPRESS_MESSAGE], finding->message) &&
           path_matches(patterns[SUPPRESS_FILE], where.file) &&
           path_matches(patterns[SUPPRESS_OBJECT], where.object) &&
           (patterns[SUPPRESS_LINE] == NULL ||
            (where.line >= rule->first_line && where.line <= rule->last_line));
}
