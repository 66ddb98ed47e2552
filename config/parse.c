/* Reads the commands of a configuration file into a plan. */
#include "config/builder.h"
#include "config/names.h"
#include "config/text.h"
#include "config/value.h"
#include "config/words.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

const char *const config_pcontrol_names[] = {"pmpi",  "off", "on",    "pnmpi",
                                             "mixed", "int", "typed", NULL};
const char *const config_pcontrol_type_names[] = {"int", "long", "pointer", "double", NULL};

typedef enum entry_kind {
    ENTRY_NONE,
    ENTRY_MODULE,
    ENTRY_PRESET,
    ENTRY_STACK,
    ENTRY_SKIPPED /* its line had a mistake, which was forgiven */
} entry_kind_t;

typedef struct parser {
    config_builder_t *builder;
    config_error_t *error;
    const char *folder; /* of the file */
    config_origin_t origin;
    config_words_t words; /* of the line */
    const struct command *command;
    entry_kind_t latest;
    size_t latest_first; /* the latest entry's first layer; a preset has several */
} parser_t;

typedef struct command {
    const char *keyword;
    const char *usage;
    size_t least; /* words after the keyword */
    size_t most;
    bool (*parse)(parser_t *parser);
} command_t;

static const char *word(const parser_t *parser, size_t place)
{
    return parser->words.items[place].text;
}

static bool fail_usage(const parser_t *parser, const char *problem)
{
    config_fail(parser->error, parser->origin, "'%s' %s", parser->command->keyword, problem);
    return config_hint(parser->error, "write '%s %s'", parser->command->keyword,
                       parser->command->usage);
}

static bool fail_without_module(const parser_t *parser)
{
    config_fail(parser->error, parser->origin, "'%s' does not follow a 'module' line",
                parser->command->keyword);
    return config_hint(parser->error, "move it below the module that it is meant for");
}

static bool parse_module(parser_t *parser)
{
    config_builder_t *builder = parser->builder;
    const config_word_t *first = &parser->words.items[1];
    const config_word_t *last = &parser->words.items[parser->words.count - 1];
    if (first->unclosed)
        return fail_usage(parser, "has a quote that is never closed");
    if (first->quoted && first != last)
        return fail_usage(parser, "has more words after the closing quote");
    const char *name = first->quoted ? first->text
                                     : config_copy(builder->arena, first->start,
                                                   (size_t)(last->end - first->start));
    const char *tidy = config_words_tidy(builder->arena, name);
    if (tidy[0] == '\0')
        return fail_usage(parser, "is incomplete");

    config_location_t location =
        config_locate(builder->arena, builder->request, name, parser->folder);
    if (location.kind == CONFIG_MISSING)
        return config_locate_fail(builder->arena, builder->request, tidy, parser->folder,
                                  parser->origin, parser->error);
    parser->latest_first = builder->plan->layer_count;
    if (!config_add_module(builder, location, parser->origin))
        return false;
    parser->latest = location.kind == CONFIG_PRESET ? ENTRY_PRESET : ENTRY_MODULE;
    return true;
}

static bool parse_stack(parser_t *parser)
{
    if (parser->words.items[1].unclosed)
        return fail_usage(parser, "has a quote that is never closed");
    if (word(parser, 1)[0] == '\0')
        return fail_usage(parser, "is incomplete");
    if (!config_add_stack(parser->builder, word(parser, 1), parser->origin))
        return false;
    parser->latest = ENTRY_STACK;
    parser->latest_first = parser->builder->plan->layer_count;
    return true;
}

static bool parse_argument(parser_t *parser)
{
    config_builder_t *builder = parser->builder;
    config_plan_t *plan = builder->plan;
    config_argument_t argument = {.key = word(parser, 1), .origin = parser->origin};
    argument.written = config_words_join(builder->arena, parser->words, 2);
    argument.value = parser->words.count == 3 ? word(parser, 2) : argument.written;

    if (parser->latest == ENTRY_MODULE)
        return config_layer_set(builder, &plan->layers[parser->latest_first], argument, false);
    if (parser->latest == ENTRY_STACK) {
        config_stack_t *stack = &plan->stacks[plan->stack_count - 1];
        return config_add_argument(builder, &stack->arguments, &stack->argument_count, argument,
                                   false);
    }
    if (parser->latest == ENTRY_NONE)
        return fail_without_module(parser);
    config_fail(parser->error, parser->origin, "a preset takes no arguments");
    return config_hint(parser->error, "list its modules one by one, or use --set MODULE.%s=VALUE",
                       argument.key);
}

static bool parse_switch(const parser_t *parser, bool *on)
{
    *on = true;
    if (parser->words.count == 1 || config_flag_parse(word(parser, 1), on))
        return true;
    return fail_usage(
        parser, config_format(parser->builder->arena, "has the bad value '%s'", word(parser, 1)));
}

/* PnMPI lets it follow a `stack` line too, where it has no effect. */
static bool parse_pcontrol(parser_t *parser)
{
    config_plan_t *plan = parser->builder->plan;
    bool on;
    if (parser->latest == ENTRY_NONE)
        return fail_without_module(parser);
    if (!parse_switch(parser, &on))
        return false;
    for (size_t i = parser->latest_first; i < plan->layer_count; i++)
        plan->layers[i].pcontrol = on;
    return true;
}

static bool parse_bypass(parser_t *parser)
{
    config_plan_t *plan = parser->builder->plan;
    bool on;
    if (parser->latest == ENTRY_NONE || parser->latest == ENTRY_STACK)
        return fail_without_module(parser);
    if (!parse_switch(parser, &on))
        return false;
    for (size_t i = parser->latest_first; i < plan->layer_count; i++)
        plan->layers[i].bypass = on;
    return true;
}

/* The number of a word of the line in the table, or -1 with the error set. */
static int choose(const parser_t *parser, size_t place, config_names_t names, const char *kind)
{
    int choice = config_names_find(names, word(parser, place));
    if (choice < 0) {
        config_fail(parser->error, parser->origin, "unknown %s '%s'", kind, word(parser, place));
        config_suggest(parser->error, word(parser, place), names,
                       config_format(parser->builder->arena, "%ss", kind));
    }
    return choice;
}

static bool parse_typed_pcontrol(parser_t *parser)
{
    config_plan_t *plan = parser->builder->plan;
    if (parser->words.count != 4)
        return fail_usage(parser, "is incomplete");
    char *end;
    long long level = strtoll(word(parser, 2), &end, 10);
    if (end == word(parser, 2) || *end != '\0' || level < INT_MIN || level > INT_MAX) {
        config_fail(parser->error, parser->origin, "bad Pcontrol level '%s'", word(parser, 2));
        return config_hint(parser->error, "expected a whole number, as in 'typed 3 pointer'");
    }
    int type = choose(parser, 3, config_names_of(config_pcontrol_type_names), "Pcontrol type");
    if (type < 0)
        return false;
    plan->pcontrol_level = (int)level;
    plan->pcontrol_type = (config_pcontrol_type_t)type;
    return true;
}

static bool parse_globalpcontrol(parser_t *parser)
{
    int mode = choose(parser, 1, config_names_of(config_pcontrol_names), "Pcontrol mode");
    if (mode < 0)
        return false;
    parser->builder->plan->pcontrol = (config_pcontrol_t)mode;
    if (mode == CONFIG_PCONTROL_TYPED)
        return parse_typed_pcontrol(parser);
    return parser->words.count == 2 || fail_usage(parser, "has too many words");
}

static const command_t commands[] = {
    {"module", "NAME' or 'module \"PATH\"", 1, SIZE_MAX, parse_module},
    {"argument", "KEY VALUE", 2, SIZE_MAX, parse_argument},
    {"pcontrol", "on' or 'pcontrol off", 0, 1, parse_pcontrol},
    {"bypass", "on' or 'bypass off", 0, 1, parse_bypass},
    {"stack", "NAME", 1, 1, parse_stack},
    {"globalpcontrol", "MODE' or 'globalpcontrol typed LEVEL TYPE", 1, 3, parse_globalpcontrol},
};

enum {
    COMMAND_COUNT = sizeof(commands) / sizeof(*commands)
};

static bool parse_line(parser_t *parser)
{
    config_builder_t *builder = parser->builder;
    const char *keywords[COMMAND_COUNT];
    for (size_t i = 0; i < COMMAND_COUNT; i++)
        keywords[i] = commands[i].keyword;
    int found = choose(parser, 0, (config_names_t){keywords, COMMAND_COUNT}, "keyword");
    if (found < 0) {
        const char *name = word(parser, 0);
        if (config_locate(builder->arena, builder->request, name, parser->folder).kind !=
            CONFIG_MISSING)
            config_hint(parser->error, "did you mean 'module %s'?", name);
        return false;
    }

    parser->command = &commands[found];
    bool begins_entry =
        parser->command->parse == parse_module || parser->command->parse == parse_stack;
    if (parser->latest == ENTRY_SKIPPED && !begins_entry &&
        parser->command->parse != parse_globalpcontrol)
        return true;
    if (begins_entry)
        parser->latest = ENTRY_SKIPPED;
    if (parser->words.count - 1 < parser->command->least)
        return fail_usage(parser, "is incomplete");
    if (parser->words.count - 1 > parser->command->most)
        return fail_usage(parser, "has too many words");
    return parser->command->parse(parser);
}

bool config_parse_file(config_builder_t *builder, const char *path)
{
    config_arena_t *arena = builder->arena;
    config_names_t lines;
    if (!config_text_read(arena, path, &lines, builder->error))
        return false;

    parser_t parser = {builder, builder->error,
                       .folder = config_folder_of(arena, config_absolute(arena, NULL, path))};
    for (size_t i = 0; i < lines.count; i++) {
        parser.origin = (config_origin_t){path, (int)i + 1};
        parser.words = config_words_split(arena, lines.items[i], true);
        if (parser.words.count == 0 || parse_line(&parser))
            continue;
        if (builder->request->forgive == NULL)
            return false;
        builder->request->forgive(builder->error);
    }
    return true;
}
