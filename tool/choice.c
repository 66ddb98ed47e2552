/* Turns the flags that choose a chain into a checked plan. */
#include "tool/choice.h"

#include "config/list.h"
#include "config/locate.h"

#include <stdlib.h>

void choice_add(const cli_t *cli, choice_t *choice, int flag, const char *value)
{
    if (flag == CHOICE_WITH)
        config_names_add(cli->arena, &choice->lists, value);
    else if (flag == CHOICE_SET)
        config_names_add(cli->arena, &choice->settings, value);
    else if (flag == CHOICE_MPI)
        choice->mpi = cli_mpi_family(cli, value);
    else if (choice->file == NULL)
        choice->file = value;
    else
        cli_fail_usage(cli, "only one configuration file can be used");
    if (choice->file != NULL && choice->lists.count > 0)
        cli_fail_usage(cli, "--with and a configuration file cannot be used together");
}

/* The job reads the file again, and warns. */
static void forgive(const config_error_t *error)
{
    (void)error;
}

config_plan_t choice_plan(const cli_t *cli, const choice_t *choice)
{
    /* STRATA_WITH and STRATA_SET are how an outer `strata run` talks to its job, and not to us. */
    config_request_t request = {cli->prefix, choice->mpi, .file = choice->file,
                                .set = config_list_encode(cli->arena, choice->settings),
                                .link_archive = choice->link_archive};
    const char *named = getenv("PNMPI_CONF");
    if (choice->lists.count > 0)
        request.with = config_join(cli->arena, choice->lists, ",");
    else if (request.file == NULL && named != NULL && named[0] != '\0')
        request.file = named;
    else if (request.file == NULL && config_usual_file(cli->arena) == NULL)
        request.with = "default";

    request.forgive = choice->for_job && config_is_lenient() ? forgive : NULL;

    config_plan_t plan;
    config_error_t error;
    if (!config_plan_build(&request, &plan, &error))
        cli_fail(&error, EXIT_FAILURE);
    return plan;
}
