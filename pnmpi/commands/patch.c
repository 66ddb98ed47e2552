/* The pnmpi-patch command: turns a tool's calls to PMPI_X into calls to XMPI_X. Strata runs a tool
 * either way; the command is there for the builds that use it. */
#include "pnmpi/commands/archive.h"
#include "pnmpi/commands/sections.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <strata/base.h>
#include <string.h>

static int usage(FILE *stream, int status)
{
    fputs("Usage: pnmpi-patch [-v] [-c] <in-tool> <out-tool> [<prefix>]\n"
          "Copies a shared library, object file or archive, and turns its calls to PMPI_X into\n"
          "calls to XMPI_X. Strata runs a tool either way.\n"
          "\n"
          "  -v         list the symbols that are renamed\n"
          "  -c         copy, and rename nothing\n"
          "  prefix     three characters to replace the MPI of each MPI_X\n"
          "  --version  print the version\n",
          stream);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option flags[] = {
        {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'}, {0}};
    renaming_t renaming = {0};
    bool copy_only = false;
    for (int option; (option = getopt_long(argc, argv, "vch", flags, NULL)) != -1;) {
        if (option == 'v')
            renaming.verbose = true;
        else if (option == 'c')
            copy_only = true;
        else if (option == 'V')
            return puts("pnmpi-patch (strata " STRATA_VERSION ")") < 0;
        else
            return option == 'h' ? usage(stdout, EXIT_SUCCESS) : usage(stderr, EXIT_FAILURE);
    }
    char **words = argv + optind;
    if (argc - optind != 2 && argc - optind != 3)
        return usage(stderr, EXIT_FAILURE);
    renaming.prefix = words[2];
    if (renaming.prefix != NULL && strlen(renaming.prefix) != 3)
        bytes_fail(renaming.prefix, "the prefix has to be exactly three characters");

    bytes_t file = bytes_read(words[0]);
    if (!archive_is(&file))
        sections_count(&file);
    if (!copy_only)
        (archive_is(&file) ? archive_rename_symbols : rename_symbols)(&file, &renaming);
    bytes_write(&file, words[1]);
    free(file.data);
    printf("Patched %zu dynamic symbols.\nPatched %zu generic symbols.\n", renaming.dynamic_count,
           renaming.generic_count);
    return EXIT_SUCCESS;
}
