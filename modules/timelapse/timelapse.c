/* The module `timelapse`: an MPI_Wtime that other modules can stop. */
#include <pnmpi/hooks.h>
#include <pnmpi/service.h>
#include <pthread.h>
#include <strata/chain.h>
#include <strata/module.h>
#include <timelapse.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static double (*real_time)(void);
static bool started; /* before that, MPI's clock must not be read */
static bool running;
static double stopped_at; /* in real time */
static double lost;

static int set_running(int on)
{
    pthread_mutex_lock(&lock);
    if (started && running && !on)
        stopped_at = real_time();
    else if (started && !running && on)
        lost += real_time() - stopped_at;
    running = on != 0;
    pthread_mutex_unlock(&lock);
    return 0;
}

STRATA_API double MPI_Wtime(void)
{
    /* The layers below see the call, outside the lock since they may use the service. The clock is
     * read again under it, or a switch on another thread could make time go back. */
    double time = PMPI_Wtime();
    pthread_mutex_lock(&lock);
    if (started)
        time = (running ? real_time() : stopped_at) - lost;
    pthread_mutex_unlock(&lock);
    return time;
}

STRATA_API void PNMPI_RegistrationPoint(void)
{
    PNMPIMOD_Timelapse_Switch_t function = set_running;
    PNMPI_Service_descriptor_t service = {
        .name = "timelapse", .sig = "i", .fct = (PNMPI_Service_Fct_t)function};
    PNMPI_Service_RegisterService(&service);
}

static strata_status_t timelapse_open(strata_instance_t *self, const void *config)
{
    (void)config;
    real_time = (double (*)(void))strata_function_quiet(self, "MPI_Wtime");
    return STRATA_OK;
}

static void timelapse_start(void)
{
    pthread_mutex_lock(&lock);
    stopped_at = real_time();
    started = true;
    pthread_mutex_unlock(&lock);
}

STRATA_MODULE(timelapse, .summary = "Let other modules stop and restart MPI_Wtime.",
              .open = timelapse_open, .start = timelapse_start);
