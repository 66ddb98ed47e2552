/* `strata path`: prints where a part of the installation lies. */
#include "config/locate.h"
#include "config/names.h"
#include "patcher/mpi_family.h"
#include "tool/cli.h"
#include "tool/launch/variables.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char path_help[] =
    "Usage: strata path library|include|branches|modules [--mpi mpich|openmpi]\n"
    "Prints the path of the library to preload, of the folder of headers, of the library to link\n"
    "for branch counts, or of the folder of built-in modules. Only the last depends on the MPI.\n"
    "\n"
    "Examples:\n"
    "  mpirun -n 4 env LD_PRELOAD=\"$(strata path library)\" PNMPI_CONF=tools.conf ./app\n"
    "  mpicc -shared -fPIC -I\"$(strata path include)\" mine.c -o mine.so\n"
    "  mpicc -g -fsanitize-coverage=trace-pc app.c \"$(strata path branches)\"\n"
    "  ls \"$(strata path modules --mpi openmpi)\"\n";

static const char *library_path(const cli_t *cli)
{
    if (strchr(cli->prefix, ' ') != NULL)
        fprintf(stderr,
                "strata: note: LD_PRELOAD cannot hold a path with a space; set "
                "LD_PRELOAD=" LAUNCH_LIBRARY " and add '%s/lib' to LD_LIBRARY_PATH\n",
                cli->prefix);
    return config_format(cli->arena, "%s/lib/" LAUNCH_LIBRARY, cli->prefix);
}

static const char *modules_path(const cli_t *cli, const char *mpi)
{
    config_names_t built = {0};
    for (const char *const *family = config_mpi_families; *family != NULL; family++) {
        config_request_t request = {.prefix = cli->prefix, .mpi = *family};
        const char *folder = config_builtin_folder(cli->arena, &request);
        if ((mpi == NULL || mpi == *family) && access(folder, F_OK) == 0)
            config_names_add(cli->arena, &built, folder);
    }
    if (built.count == 0) {
        config_error_t error;
        config_fail(&error, (config_origin_t){0}, "Strata was not built for %s",
                    mpi != NULL ? mpi_family_title(mpi) : "any MPI");
        config_hint(&error, "build and install it again with MPICC= set to that MPI's mpicc");
        cli_fail(&error, EXIT_FAILURE);
    }
    if (built.count > 1)
        fputs("strata: note: modules are installed for several MPIs; choose with --mpi\n", stderr);
    return built.items[0];
}

int path_command(const cli_t *cli)
{
    static const struct option flags[] = {{"mpi", required_argument, NULL, 'm'}, {0}};
    static const char *const parts[] = {"library", "include", "branches", "modules", NULL};
    const char *mpi = NULL;
    while (cli_next_flag(cli, flags, false) != CLI_DONE)
        mpi = cli_mpi_family(cli, optarg);

    const char *part = cli_operand(cli);
    if (part == NULL)
        cli_fail_usage(cli, "say which path: library, include, branches or modules");
    if (strcmp(part, "library") == 0)
        puts(library_path(cli));
    else if (strcmp(part, "include") == 0)
        printf("%s/include\n", cli->prefix);
    else if (strcmp(part, "branches") == 0)
        printf("%s/lib/libstrata-branches.a\n", cli->prefix);
    else if (strcmp(part, "modules") == 0)
        puts(modules_path(cli, mpi));
    else
        cli_fail_unknown(cli, "path", part, config_names_of(parts));
    return EXIT_SUCCESS;
}
