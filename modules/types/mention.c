#include "mention.h"

#include "table.h"

#include <ctype.h>
#include <dwarf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/hash.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum {
    LONGEST_STATEMENT = 20 /* lines after that of the call */
};

typedef struct answer {
    mention_t mention;
    char statement[400];
} answer_t;

static table_t answers;

static bool is_word_part(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static int count_word(const char *text, const char *word, bool any_case)
{
    size_t length = strlen(word);
    int count = 0;
    for (const char *at = text; (at = any_case ? strcasestr(at, word) : strstr(at, word)); at++)
        count += (at == text || !is_word_part(at[-1])) && !is_word_part(at[length]);
    return count;
}

bool mention_has_word(const char *statement, const char *word)
{
    return statement != NULL && count_word(statement, word, true) > 0;
}

static void cut_comment(char *line, bool fortran)
{
    char *comment = strstr(line, fortran ? "!" : "//");
    if (comment == NULL && !fortran && (comment = strstr(line, "/*")) != NULL &&
        strstr(comment, "*/") != NULL) {
        memset(comment, ' ', (size_t)(strstr(comment, "*/") + 2 - comment));
        cut_comment(line, fortran);
    } else if (comment != NULL) {
        *comment = '\0';
    }
}

static char last_letter(const char *line)
{
    size_t length = strlen(line);
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        length--;
    return *(length > 0 ? &line[length - 1] : "");
}

/* `before` is the last letter of the lines so far. */
static bool continues(char before, const char *line, bool fortran)
{
    if (!fortran)
        return strchr(";{}", before) == NULL;
    return before == '&' || (strspn(line, " ") == 5 && !isalpha((unsigned char)line[5]));
}

typedef struct braces {
    int depth;
    int named_at; /* the least depth of a mention in a block that is still open, or INT_MAX */
} braces_t;

static void follow_braces(braces_t *braces, const char *line, const char *name, bool names)
{
    size_t length = strlen(name);
    for (const char *at = line; *at != '\0'; at++) {
        braces->depth += (*at == '{') - (*at == '}');
        if (braces->depth < braces->named_at)
            braces->named_at = INT_MAX;
        if (names && braces->named_at == INT_MAX && strncmp(at, name, length) == 0 &&
            (at == line || !is_word_part(at[-1])) && !is_word_part(at[length]))
            braces->named_at = braces->depth;
    }
}

static mention_t search(FILE *source, const char *name, int declared, int call, bool fortran,
                        answer_t *answer)
{
    char *line = NULL, before = ';';
    size_t room = 0;
    int earlier = 0, here = 0, number = 0;
    bool is_declared = false;
    braces_t braces = {0, INT_MAX};
    while (getline(&line, &room, source) >= 0 && ++number <= call + LONGEST_STATEMENT) {
        cut_comment(line, fortran);
        if (!continues(before, line, fortran)) {
            if (number > call)
                break;
            earlier += here;
            here = 0;
            answer->statement[0] = '\0';
        }
        strncat(answer->statement, line, sizeof(answer->statement) - 1 - strlen(answer->statement));
        int count = number >= declared ? count_word(line, name, fortran) : 0;
        /* gfortran gives the last line of a declaration. */
        if (number == declared && (count > 0 || fortran)) {
            is_declared = true;
            count -= count > 0 && declared != call;
        }
        here += count;
        if (number <= call)
            follow_braces(&braces, line, name, count > 0);
        if (last_letter(line) != '\0')
            before = last_letter(line);
    }
    free(line);
    if (!is_declared)
        return MENTION_UNKNOWN;
    if (here > 0 || earlier == 0)
        return here > 0 ? MENTION_HERE : MENTION_NONE;
    /* Fortran hardly has another way to pass a variable than to name it. */
    return fortran || braces.named_at == INT_MAX ? MENTION_ASIDE : MENTION_EARLIER;
}

static FILE *open_source(const scope_t *scope, const position_t *position)
{
    bool relative = position->file[0] != '/' && position->folder != NULL;
    char *path;
    if (asprintf(&path, "%s/%s", relative ? position->folder : "", position->file) < 0)
        return NULL;
    struct stat status;
    bool fresh = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_mtime <= scope->binary->modified;
    FILE *source = fresh ? fopen(path, "re") : NULL;
    free(path);
    return source;
}

static mention_t ask(scope_t *scope, variable_t *variable, answer_t *answer)
{
    position_t position = scope_position(scope, variable->level);
    const char *name = die_name(&variable->die);
    Dwarf_Word declared;
    if (position.line <= 0 || *name == '\0' ||
        !die_number(&variable->die, DW_AT_decl_line, &declared))
        return MENTION_UNKNOWN;
    if (declared > (Dwarf_Word)position.line)
        return MENTION_NONE;
    FILE *source = open_source(scope, &position);
    if (source == NULL)
        return MENTION_UNKNOWN;
    mention_t mention =
        search(source, name, (int)declared, position.line, die_is_fortran(&variable->die), answer);
    fclose(source);
    return mention;
}

mention_t mention_of(scope_t *scope, variable_t *variable, const char **statement)
{
    uint64_t key = strata_mix((uintptr_t)scope, 0) ^ (uintptr_t)variable->die.addr;
    answer_t *answer = table_get(&answers, key, sizeof(*answer));
    if (answer == NULL)
        return MENTION_UNKNOWN;
    if (answer->mention == 0)
        answer->mention = ask(scope, variable, answer);
    *statement = answer->mention == MENTION_HERE ? answer->statement : NULL;
    return answer->mention;
}
