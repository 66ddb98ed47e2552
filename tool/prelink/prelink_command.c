/* `strata prelink`: makes a chain part of a program. */
#include "config/locate.h"
#include "config/names.h"
#include "patcher/elf_file.h"
#include "patcher/prelink_table.h"
#include "tool/choice.h"
#include "tool/prelink/objects.h"
#include "tool/prelink/table.h"

#include <stdlib.h>
#include <string.h>

const char prelink_help[] =
    "Usage: strata prelink [--config FILE | --with LIST] [--set MODULE.OPTION=VALUE]...\n"
    "                      -- LINK-COMMAND...\n"
    "Runs a link command so that the chain becomes part of the program, which then needs no\n"
    "dynamic loader, no preload and no file of Strata's. Tools are static archives or object\n"
    "files; the libraries that they need go on the link command.\n"
    "\n"
    "  --config FILE     the configuration; by default the one that `strata run` would use\n"
    "  --with LIST       modules, presets and paths of archives, separated by commas\n"
    "  --set M.O=VALUE   override an option of every instance of a module\n"
    "\n"
    "Examples:\n"
    "  strata prelink --with profile -- mpicc app.o -o app\n"
    "  strata prelink --config tools.conf -- mpif90 -static app.o -o app -lbfd -lm\n"
    "\n"
    "Exit status: that of the link command; 1 for a mistake in the chain, 2 in the command line.\n";

#define WRAP_FLAG(name) ",--wrap=" #name

static work_t work;

static const char *link_archive(const char *path, config_origin_t origin, config_error_t *error)
{
    elf_file_t shared;
    const char *problem;
    if (elf_file_open(path, &shared) == ELF_FILE_OK) {
        elf_file_close(&shared);
        config_fail(error, origin, "%s is a shared object, which cannot be prelinked", path);
        config_hint(error, "make an archive of the tool's object files: ar rcs %s.a FILE.o...",
                    config_base_name(work.arena, path));
        return NULL;
    }
    const char *object = objects_combine(&work, path, (config_names_t){0}, &problem);
    if (object != NULL && symbols_find(symbols_read(work.arena, object), "__gnu_lto_slim") == NULL)
        return object;
    if (object != NULL)
        problem = "it holds no machine code";
    config_fail(error, origin, "cannot link %s: %.*s", path, (int)strcspn(problem, "\n"), problem);
    config_hint(error, "a prelinked tool is an archive or an object file, built for the program's "
                       "machine and without -flto");
    return NULL;
}

/* A built-in module lists the libraries that it needs beside its archive. */
static void add_libraries(const prelink_t *link, config_names_t *command)
{
    for (size_t i = 0; i < link->plan->layer_count; i++) {
        char word[64];
        FILE *file = fopen(config_format(work.arena, "%s.libs", link->plan->layers[i].path), "re");
        while (file != NULL && fscanf(file, "%63s", word) == 1)
            config_names_add(work.arena, command, config_copy(work.arena, word, strlen(word)));
        if (file != NULL)
            fclose(file);
    }
    if (table_needs_zlib(link))
        config_names_add(work.arena, command, "-lz");
    config_names_add(work.arena, command, "-Wl" PRELINK_WRAPPED(WRAP_FLAG));
    /* Stacks are unwound by this index, which compilers leave out of a static program. */
    config_names_add(work.arena, command, "-Wl,--eh-frame-hdr");
    config_names_add(work.arena, command, "-pthread");
    config_names_add(work.arena, command, "-ldl");
}

static void append(config_names_t *words, config_names_t more, size_t from)
{
    for (size_t i = from; i < more.count; i++)
        config_names_add(work.arena, words, more.items[i]);
}

static config_names_t read_command_line(const cli_t *cli, choice_t *choice)
{
    static const struct option flags[] = {{"config", required_argument, NULL, CHOICE_CONFIG},
                                          {"with", required_argument, NULL, CHOICE_WITH},
                                          {"set", required_argument, NULL, CHOICE_SET},
                                          {0}};
    for (int flag; (flag = cli_next_flag(cli, flags, true)) != CLI_DONE;)
        choice_add(cli, choice, flag, optarg);
    if (optind == cli->argc)
        cli_fail_usage(cli, "no link command is given");
    return config_names_of((const char *const *)cli->argv + optind);
}

int prelink_command(const cli_t *cli)
{
    choice_t choice = {.link_archive = link_archive};
    config_names_t given = read_command_line(cli, &choice);
    work = work_begin(cli->arena, given.items[0]);
    prelink_t link = {.work = &work, .prefix = cli->prefix, .trial = trial_link(&work, given)};
    choice.mpi = link.trial.family;
    config_plan_t plan = choice_plan(cli, &choice);
    link.plan = &plan;

    objects_read(&link);
    config_names_t objects = objects_write(&link);
    /* Ours come first: a static link takes from a library only what is wanted by then. */
    config_names_t command = work_command(&work, work.driver, table_write(&link), NULL);
    append(&command, objects, 0);
    append(&command, given, 1);
    add_libraries(&link, &command);
    int status = work_try(&work, command, NULL);
    config_plan_free(&plan);
    return status;
}
