/* A suppressions file: one rule a line, made of KEY=PATTERN words. docs/check.md has the format. */
#ifndef TOOL_REPORT_METHODS_SUPPRESS_RULES_H
#define TOOL_REPORT_METHODS_SUPPRESS_RULES_H

#include "tool/report/analyses/finding.h"

typedef enum suppress_key {
    SUPPRESS_KIND,
    SUPPRESS_RULE,
    SUPPRESS_CALL,
    SUPPRESS_FUNCTION,
    SUPPRESS_FILE,
    SUPPRESS_OBJECT,
    SUPPRESS_MESSAGE,
    SUPPRESS_LINE,
    SUPPRESS_KEYS,
} suppress_key_t;

typedef struct suppress_rule {
    const char *patterns[SUPPRESS_KEYS]; /* the pool's; NULL where anything will do */
    unsigned long first_line, last_line;
    size_t number; /* of its line in the file */
    uint64_t silenced;
} suppress_rule_t;

typedef struct suppress_rules {
    suppress_rule_t *items;
    size_t count;
} suppress_rules_t;

/* Returns NULL, or what is wrong as "FILE:LINE: cause", and then gives no rules. The caller frees
 * the items. */
const char *suppress_rules_read(const char *path, suppress_rules_t *rules, pool_t *pool);

bool suppress_rule_matches(const suppress_rule_t *rule, const finding_t *finding);

#endif
