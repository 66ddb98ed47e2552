/* `strata config`: checks a configuration and shows the chain that it gives. */
#include "tool/choice.h"

#include <stdio.h>
#include <stdlib.h>

const char config_help[] =
    "Usage: strata config [FILE | --with LIST] [--set MODULE.OPTION=VALUE]... [--mpi MPI]\n"
    "Checks a configuration and shows its chain, from the program down to the MPI library.\n"
    "With no FILE or LIST, shows what `strata run` would use here. Runs no tool's code.\n"
    "\n"
    "  --with LIST       modules, presets and paths of PMPI tools, separated by commas\n"
    "  --set M.O=VALUE   override an option of every instance of a module\n"
    "  --mpi MPI         check that all tools are built for mpich, or for openmpi\n"
    "\n"
    "Examples:\n"
    "  strata config\n"
    "  strata config tools.conf --mpi openmpi\n"
    "  strata config --with default,./libmpiP.so\n"
    "\n"
    "Exit status: 0 if the configuration is sound, 1 if not, 2 for a wrong command line.\n";

static void print_value(const char *key, const char *value, const char *remark)
{
    printf("       %s = %s%s\n", key, value[0] != '\0' ? value : "\"\"", remark);
}

static void print_arguments(const config_argument_t *arguments, size_t count)
{
    for (size_t i = 0; i < count; i++)
        print_value(arguments[i].key, arguments[i].written, "");
}

static void print_layer(const config_layer_t *layer)
{
    if (layer->entry >= 0)
        printf("  %3d  %s  (%s", layer->entry, layer->name, layer->module ? "module" : "tool");
    else
        printf("    +  %s  (added for %s", layer->name, layer->needed_by);
    printf("%s%s)\n       %s\n", layer->pcontrol ? ", pcontrol on" : "",
           layer->bypass ? "" : ", bypass off", layer->path);

    print_arguments(layer->arguments, layer->argument_count);
    if (layer->module == NULL)
        return;
    for (const strata_option_t *option = layer->module->options; option->name != NULL; option++)
        if (config_layer_argument(layer, option->name) == NULL)
            print_value(option->name, option->fallback, "  (default)");
}

static void print_plan(const config_plan_t *plan)
{
    if (plan->file != NULL)
        printf("file %s\n", plan->file);
    else
        printf("with %s\n", plan->with);
    printf("globalpcontrol %s", config_pcontrol_names[plan->pcontrol]);
    if (plan->pcontrol == CONFIG_PCONTROL_TYPED)
        printf(" %d %s", plan->pcontrol_level, config_pcontrol_type_names[plan->pcontrol_type]);
    putchar('\n');

    for (size_t i = 0; i < plan->stack_count; i++) {
        const config_stack_t *stack = &plan->stacks[i];
        printf("\nstack %s%s\n", stack->name, stack->count == 0 ? "  (empty)" : "");
        print_arguments(stack->arguments, stack->argument_count);
        for (size_t j = 0; j < stack->count; j++)
            print_layer(&plan->layers[stack->first + j]);
    }
}

int config_command(const cli_t *cli)
{
    static const struct option flags[] = {
        {"with", required_argument, NULL, CHOICE_WITH},
        {"config", required_argument, NULL, CHOICE_CONFIG},
        {"set", required_argument, NULL, CHOICE_SET},
        {"mpi", required_argument, NULL, CHOICE_MPI},
        {0},
    };
    choice_t choice = {0};
    for (int flag; (flag = cli_next_flag(cli, flags, false)) != CLI_DONE;)
        choice_add(cli, &choice, flag, optarg);
    if (cli_operand(cli) != NULL)
        choice_add(cli, &choice, CHOICE_CONFIG, cli_operand(cli));

    config_plan_t plan = choice_plan(cli, &choice);
    print_plan(&plan);
    config_plan_free(&plan);
    return EXIT_SUCCESS;
}
