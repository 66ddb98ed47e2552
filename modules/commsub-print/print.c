/* The module `commsub-print`: prints the start and the end of every message, in PnMPI's words. */
#define SUBMODNAME "print"
#define STRATA_COMMSUB_SUMMARY "Print each message: verbose 1 its ends, 2 its layout, 3 its data."
#include "modules/commsub_silent.h"
#include "modules/run_print.h"

#include <stdatomic.h>

static atomic_int sends, receives;

static int level(void)
{
    return verbosity_level & 0xff;
}

static int number_in(void *const *slot)
{
    return (int)(intptr_t)*slot;
}

static void print_layout(const void *buffer, int count, MPI_Datatype type)
{
    PNMPIMOD_Datatype_Parameters_t iterator;
    if (level() < 2)
        return;
    dt_get(buffer, count, type, &iterator);
    runs_print(&iterator, buffer, level() > 2);
    dt_del(&iterator);
}

/* NOLINTBEGIN(misc-unused-parameters): the framework fixes them */
void SEND_P2P_START(const void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type)
{
    *ptr = (void *)(intptr_t)sends++;
    if (level() > 0)
        printf("Starting to send %i (%i x DT %li) to %i channel %i/%li\n", number_in(ptr), count,
               (long)dt, node, tag, (long)comm);
    print_layout(buf, count, dt);
}

void SEND_P2P_END(const void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr,
                  int type)
{
    if (level() > 0)
        printf("--> Send %i done (%i x DT %li) to %i channel %i/%li\n", number_in(ptr), count,
               (long)dt, node, tag, (long)comm);
}

void RECV_P2P_START(void *buf, PNMPIMOD_COMM_MESSAGE, void **ptr, int type)
{
    *ptr = (void *)(intptr_t)receives++;
    if (level() > 0)
        printf("Starting to receive %i (%i x DT %li)\n", number_in(ptr), count, (long)dt);
}

void RECV_P2P_END(void *buf, PNMPIMOD_COMM_MESSAGE, int err, void **ptr, void **midptr, int type,
                  MPI_Status *status, int numindex, int index)
{
    if (level() > 0)
        printf("--> Receive %i done (%i x DT %li) from %i channel %i/%li\n", number_in(ptr), count,
               (long)dt, node, tag, (long)comm);
    print_layout(buf, count, dt);
}
/* NOLINTEND(misc-unused-parameters) */
