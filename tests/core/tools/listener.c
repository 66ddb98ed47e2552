/* A tool that prints what it hears of initialisation, finalisation and MPI_Pcontrol. */
#include <mpi.h>
#include <stdarg.h>
#include <stdio.h>

#ifndef NAME
#define NAME "listener"
#endif

static void print_state(const char *moment)
{
    int up, down;
    PMPI_Initialized(&up);
    PMPI_Finalized(&down);
    printf("%s: %s, MPI is %s\n", NAME, moment, up && !down ? "up" : "down");
}

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    print_state("after init");
    return result;
}

int MPI_Finalize(void)
{
    print_state("before finalize");
    return PMPI_Finalize();
}

int MPI_Pcontrol(const int level, ...)
{
    /* MPICH leaves stdout unbuffered, and pieces of two ranks' lines would mix. */
    char text[256] = "";
    FILE *line = fmemopen(text, sizeof(text), "w");
    va_list arguments;
    va_start(arguments, level);
    fprintf(line, "level %d", level);
    if (level == 7) {
        fprintf(line, " %s", va_arg(arguments, const char *));
        for (int i = 0; i < 10; i++) {
            fprintf(line, " %d", va_arg(arguments, int));
            fprintf(line, " %.1f", va_arg(arguments, double));
        }
    }
    if (level == 8)
        fprintf(line, " %ld", va_arg(arguments, long));
    if (level == 8 || level == 9)
        fprintf(line, " %s", va_arg(arguments, const char *));
    va_end(arguments);
    fclose(line);
    printf("%s: %s\n", NAME, text);
#ifdef ANSWER
    return ANSWER;
#else
    return PMPI_Pcontrol(level);
#endif
}
