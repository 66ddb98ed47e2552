/* `strata modules`: prints the help that modules and presets carry in their own files. */
#include "config/binary.h"
#include "config/locate.h"
#include "config/text.h"
#include "config/value.h"
#include "patcher/mpi_family.h"
#include "tool/cli.h"
#include "tool/report/methods/method.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 80,
    NAME_COLUMN = 20,
    HELP_COLUMN = 6
};

const char modules_help[] =
    "Usage: strata modules [NAME] [--mpi mpich|openmpi]\n"
    "Lists the modules, providers and presets, with their options. With the NAME or the path\n"
    "of one, shows all about it. Modules in the folders of PNMPI_LIB_PATH are listed too.\n"
    "\n"
    "  --mpi MPI   show the modules as built for mpich, or for openmpi\n"
    "\n"
    "Examples:\n"
    "  strata modules\n"
    "  strata modules profile\n"
    "  strata modules ./my-module.so\n";

/* Fills lines that start at `indent`. The cursor is at `column`. */
static void print_paragraph(const cli_t *cli, const char *text, int column, int indent)
{
    config_names_t words = config_split(cli->arena, text, " \n");
    for (size_t i = 0; i < words.count; i++) {
        if (column > indent && column + 1 + (int)strlen(words.items[i]) > WIDTH) {
            putchar('\n');
            column = 0;
        }
        int gap = column < indent ? indent - column : column > 0;
        column += printf("%*s%s", gap, "", words.items[i]);
    }
    putchar('\n');
}

static void print_options(const cli_t *cli, const strata_module_t *module, int indent)
{
    for (const strata_option_t *option = module->options; option->name != NULL; option++) {
        const char *form =
            option->type == STRATA_OPT_CHOICE
                ? config_join(cli->arena, config_split(cli->arena, option->choices, " "), "|")
                : config_type(option->type)->name;
        printf("%*s%s.%s=<%s>  ", indent, "", module->name, option->name, form);
        if (option->fallback == NULL)
            puts("(required)");
        else
            printf("(default: %s)\n", option->fallback[0] != '\0' ? option->fallback : "empty");
        print_paragraph(cli, option->help, 0, indent + 4);
    }
}

static void print_module(const cli_t *cli, config_location_t location)
{
    config_binary_t binary;
    config_error_t error;
    if (!config_binary_read(cli->arena, location.path, (config_origin_t){0}, &binary, &error))
        cli_fail(&error, EXIT_FAILURE);
    const strata_module_t *module = binary.module;
    if (module == NULL)
        printf("%s: a PMPI tool. It declares no options, so any arguments pass unchecked.\n",
               location.name);
    else
        print_paragraph(cli, module->summary, printf("%s:", module->name), 0);

    printf("\nFile:   %s\n", binary.path);
    if (binary.mpi != NULL)
        printf("MPI:    %s\n", mpi_family_title(binary.mpi));
    if (module == NULL)
        return;
    if (module->needs[0] != '\0')
        printf("Needs:  %s\n", module->needs);
    puts(module->options->name != NULL ? "\nOptions:" : "\nIt has no options.");
    print_options(cli, module, 2);
}

/* The summary is the file's first comment. */
static void print_preset(const cli_t *cli, config_request_t request, config_location_t location)
{
    config_names_t lines;
    config_plan_t plan;
    config_error_t error;
    request.with = location.name;
    if (!config_text_read(cli->arena, location.path, &lines, &error) ||
        !config_plan_build(&request, &plan, &error))
        cli_fail(&error, EXIT_FAILURE);

    const char *summary = "";
    for (size_t i = lines.count; i-- > 0;)
        if (lines.items[i][0] == '#')
            summary = lines.items[i] + 1;
    config_names_t members = {0};
    for (size_t i = 0; i < plan.layer_count; i++)
        if (plan.layers[i].entry >= 0)
            config_names_add(cli->arena, &members, plan.layers[i].name);
    print_paragraph(cli, summary, printf("  %s", location.name), NAME_COLUMN);
    print_paragraph(cli, config_join(cli->arena, members, ", "),
                    printf("%*sHolds:", NAME_COLUMN, ""), NAME_COLUMN);
    config_plan_free(&plan);
}

typedef enum group {
    GROUP_MODULES,
    GROUP_PROVIDERS,
    GROUP_TOOLS,
    GROUP_COUNT
} group_t;

static void print_group(const cli_t *cli, const config_request_t *request, group_t group)
{
    static const char *const titles[GROUP_COUNT] = {
        "Modules", "Providers (added when a module needs them)", "Other PMPI tools"};
    config_names_t names = config_module_names(cli->arena, request);
    size_t printed = 0;
    for (size_t i = 0; i < names.count; i++) {
        config_location_t location = config_locate(cli->arena, request, names.items[i], NULL);
        config_binary_t binary;
        config_error_t error;
        /* A folder of PNMPI_LIB_PATH may hold any other library too. */
        if (location.kind != CONFIG_BY_NAME ||
            !config_binary_read(cli->arena, location.path, (config_origin_t){0}, &binary, &error))
            continue;
        const strata_module_t *module = binary.module;
        if (group != (module == NULL                             ? GROUP_TOOLS
                      : (module->flags & STRATA_MODULE_PROVIDER) ? GROUP_PROVIDERS
                                                                 : GROUP_MODULES))
            continue;
        if (printed++ == 0)
            printf("%s:\n", titles[group]);
        print_paragraph(cli, module != NULL ? module->summary : binary.path,
                        printf("  %s", location.name), NAME_COLUMN);
        if (module != NULL)
            print_options(cli, module, HELP_COLUMN);
    }
    if (printed > 0)
        putchar('\n');
}

static void print_analyses(const cli_t *cli)
{
    puts("\nAnalyses (their options are for `strata report --set`):");
    for (const method_t *const *method = methods_all(); *method != NULL; method++)
        for (const method_setting_t *known = (*method)->settings; known && known->name; known++)
            print_paragraph(cli, known->expects, printf("  %s", known->name), NAME_COLUMN);
}

static void print_types(const cli_t *cli)
{
    puts("\nValues:");
    for (strata_option_type_t type = STRATA_OPT_FLAG; config_type(type) != NULL; type++)
        if (type != STRATA_OPT_FLAG && type != STRATA_OPT_CHOICE)
            print_paragraph(cli, config_type(type)->expected,
                            printf("  %s", config_type(type)->name), NAME_COLUMN);
}

static void print_all(const cli_t *cli, const config_request_t *request)
{
    for (group_t group = 0; group < GROUP_COUNT; group++)
        print_group(cli, request, group);
    puts("Presets:");
    config_names_t names = config_preset_names(cli->arena, request);
    for (size_t i = 0; i < names.count; i++) {
        config_location_t location = config_locate(cli->arena, request, names.items[i], NULL);
        if (location.kind == CONFIG_PRESET)
            print_preset(cli, *request, location);
    }
    print_analyses(cli);
    print_types(cli);
}

int modules_command(const cli_t *cli)
{
    static const struct option flags[] = {{"mpi", required_argument, NULL, 'm'}, {0}};
    config_request_t request = {.prefix = cli->prefix};
    while (cli_next_flag(cli, flags, false) != CLI_DONE)
        request.mpi = cli_mpi_family(cli, optarg);
    const char *name = cli_operand(cli);
    if (name == NULL) {
        print_all(cli, &request);
        return EXIT_SUCCESS;
    }

    config_location_t location = config_locate(cli->arena, &request, name, NULL);
    if (location.kind == CONFIG_MISSING) {
        config_error_t error;
        config_locate_fail(cli->arena, &request, name, NULL, (config_origin_t){0}, &error);
        cli_fail(&error, EXIT_FAILURE);
    }
    if (location.kind == CONFIG_PRESET)
        print_preset(cli, request, location);
    else
        print_module(cli, location);
    return EXIT_SUCCESS;
}
