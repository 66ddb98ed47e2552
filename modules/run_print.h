/* Prints the runs of a buffer as PnMPI's `dtprint` and `commsub-print` do. */
#ifndef MODULES_RUN_PRINT_H
#define MODULES_RUN_PRINT_H

#include <datatype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

static inline const char *run_type_name(MPI_Datatype type)
{
    const struct {
        MPI_Datatype type;
        const char *name;
    } names[] = {{MPI_INT, "INT   "},  {MPI_SHORT, "SHORT "},  {MPI_LONG, "LONG  "},
                 {MPI_CHAR, "CHAR  "}, {MPI_DOUBLE, "DOUBLE"}, {MPI_FLOAT, "FLOAT "}};
    for (size_t i = 0; i < sizeof(names) / sizeof(*names); i++)
        if (names[i].type == type)
            return names[i].name;
    return "Other";
}

/* `contents` adds the bytes of each run's first element. */
static inline void runs_print(PNMPIMOD_Datatype_Parameters_t *iterator, const void *buffer,
                              bool contents)
{
    for (int last = 0; !last;) {
        char *address = NULL;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        int length = 0, size = 0;
        PNMPIMOD_Datatype_getItem(iterator, &address, &type, &length, &size, &last);
        if (length == 0)
            continue;
        printf("\t%i %s of size %i at buf %16p / %li\n", length, run_type_name(type), size,
               (void *)address, (long)((uintptr_t)address - (uintptr_t)buffer));
        for (int i = 0; contents && i < size; i++)
            printf("%s %i%s", i == 0 ? "\tContents:" : "", address[i], i == size - 1 ? "\n" : "");
    }
    fflush(stdout);
}

#endif
