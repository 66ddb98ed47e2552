/* Sees that initialisation and finalisation reach every stack, and the library once. */
#include "core/chain/ends.h"

#include "core/chain/bypass.h"
#include "core/chain/chain.h"
#include "core/chain/library.h"
#include "core/chain/message.h"
#include "core/chain/pcontrol.h"
#include "core/chain/survey.h"
#include "core/run/life.h"

#include <stdlib.h>
#include <strata/chain.h>
#include <strata/stack.h>

enum {
    MPI_OK = 0
};

/* Handles are integers or pointers, so one word carries any. */
typedef uintptr_t word_t;
typedef int (*call_t)(word_t, word_t, word_t, word_t, word_t);

/* One call of the program's on its way through all stacks. */
typedef struct passage {
    int function;
    bool *visited; /* by stack */
    bool arrived;  /* at the library */
    bool diverted; /* into a stack by a module, and not yet at its end */
    bool owed;     /* to the library, though a module has been told that it is done */
    int result;
    struct passage *outer;
} passage_t;

static STRATA_THREAD_LOCAL passage_t *passage;
static bool is_active;
static bool world_finalized;
static int session_init = NO_FUNCTION;
static int session_finalize = NO_FUNCTION;

void ends_prepare(bool active)
{
    is_active = active;
    session_init = strata_function_id("MPI_Session_init");
    session_finalize = strata_function_id("MPI_Session_finalize");
}

static bool is_world_init(int function)
{
    return function == FUNCTION_MPI_Init || function == FUNCTION_MPI_Init_thread;
}

static bool is_passage(int function)
{
    return is_world_init(function) || function == FUNCTION_MPI_Finalize ||
           function == session_init || function == session_finalize;
}

bool ends_is_lifecycle(int function)
{
    return is_passage(function) || function == FUNCTION_MPI_Abort;
}

/* The program's call that this one carries on; a layer may turn one kind of init into the other. */
static passage_t *passage_of(int function)
{
    if (passage != NULL && (passage->function == function ||
                            (is_world_init(passage->function) && is_world_init(function))))
        return passage;
    return NULL;
}

bool strata_stack_claim(size_t stack, int function)
{
    passage_t *current = is_passage(function) ? passage_of(function) : NULL;
    if (current == NULL)
        return true;
    if (current->visited[stack])
        return false;
    current->visited[stack] = current->diverted = true;
    return true;
}

static int call_library(int function, word_t a, word_t b, word_t c, word_t d)
{
    call_t library = (call_t)library_function(function);
    bool world = function != session_init && function != session_finalize;
    if (is_world_init(function) || function == session_init) {
        life_starting();
        int result = library(a, b, c, d, 0);
        if (result == MPI_OK)
            life_started(world);
        return result;
    }
    int result = library(a, b, c, d, 0);
    if (result == MPI_OK) {
        world_finalized |= world;
        if (world)
            bypass_finalized();
        life_finished();
    }
    return result;
}

/* The bottom of one stack leads to the top of the next that has not had its turn, so that each tool
 * finds MPI up after its PMPI_Init, and still up before its PMPI_Finalize. */
static int arrive(int function, word_t a, word_t b, word_t c, word_t d)
{
    passage_t *current = passage_of(function);
    if (current == NULL)
        return function == FUNCTION_MPI_Finalize && world_finalized
                   ? MPI_OK
                   : call_library(function, a, b, c, d);
    /* The module that sent this into a stack has yet to send it down its own. */
    if (current->diverted && (function == FUNCTION_MPI_Finalize || function == session_finalize)) {
        current->diverted = false;
        current->owed = true;
        return MPI_OK;
    }
    for (size_t stack = 1; stack < chain.plan.stack_count; stack++) {
        if (!current->visited[stack]) {
            current->visited[stack] = true;
            return ((call_t)chain_top(stack, function))(a, b, c, d, 0);
        }
    }

    if (!current->arrived) {
        current->arrived = true;
        current->result = call_library(function, a, b, c, d);
    } else if (function == FUNCTION_MPI_Init_thread && current->result == MPI_OK) {
        ((int (*)(word_t))library_function(FUNCTION_MPI_Query_thread))(d);
    }
    return current->result;
}

/* `strata prelink` finds the ends of the chain by these names. */

int strata_bottom_MPI_Init(word_t argc, word_t argv)
{
    return arrive(FUNCTION_MPI_Init, argc, argv, 0, 0);
}

int strata_bottom_MPI_Init_thread(word_t argc, word_t argv, word_t required, word_t provided)
{
    return arrive(FUNCTION_MPI_Init_thread, argc, argv, required, provided);
}

int strata_bottom_MPI_Finalize(void)
{
    return arrive(FUNCTION_MPI_Finalize, 0, 0, 0, 0);
}

int strata_bottom_MPI_Session_init(word_t info, word_t handler, word_t session)
{
    return arrive(session_init, info, handler, session, 0);
}

int strata_bottom_MPI_Session_finalize(word_t session)
{
    return arrive(session_finalize, session, 0, 0, 0);
}

int strata_bottom_MPI_Abort(word_t communicator, int code)
{
    life_aborting(code);
    int result = ((int (*)(word_t, int))library_function(FUNCTION_MPI_Abort))(communicator, code);
    life_resumed();
    return result;
}

/* Open MPI loads its I/O components with the first file. */
int strata_bottom_MPI_File_open(word_t communicator, word_t name, word_t mode, word_t info,
                                word_t file)
{
    call_t library = (call_t)library_function(strata_function_id("MPI_File_open"));
    int result = library(communicator, name, mode, info, file);
    survey_new_images();
    return result;
}

strata_function_t ends_bottom(int function)
{
    strata_function_t library = library_function(function);
    if (library == NULL || !is_active)
        return library;
    if (function == session_init)
        return (strata_function_t)strata_bottom_MPI_Session_init;
    if (function == session_finalize)
        return (strata_function_t)strata_bottom_MPI_Session_finalize;
    switch (function) {
    case FUNCTION_MPI_Init:
        return (strata_function_t)strata_bottom_MPI_Init;
    case FUNCTION_MPI_Init_thread:
        return (strata_function_t)strata_bottom_MPI_Init_thread;
    case FUNCTION_MPI_Finalize:
        return (strata_function_t)strata_bottom_MPI_Finalize;
    case FUNCTION_MPI_Abort:
        return (strata_function_t)strata_bottom_MPI_Abort;
    case FUNCTION_MPI_File_open:
        return (strata_function_t)strata_bottom_MPI_File_open;
    default:
        return library;
    }
}

bool ends_traps(int function)
{
    if (function == FUNCTION_MPI_Pcontrol)
        return chain.count > 0;
    return is_active && ends_is_lifecycle(function);
}

static void pass(frame_t *frame, int function)
{
    passage_t current = {.function = function, .outer = passage};
    current.visited = message_need_memory(calloc(chain.plan.stack_count, sizeof(bool)));
    current.visited[0] = true;
    bool last =
        function == FUNCTION_MPI_Finalize || (function == session_finalize && life_is_last());
    passage = &current;
    if (last)
        bypass_begin();
    word_t first = frame_argument(frame, 0);
    frame_call(frame, chain_top(0, function));
    if (current.owed && !current.arrived)
        frame->integers[0] = (word_t)arrive(function, first, 0, 0, 0);
    if (last)
        bypass_end();
    passage = current.outer;
    free(current.visited);
}

strata_function_t ends_enter(frame_t *frame, int function)
{
    if (function == FUNCTION_MPI_Abort)
        life_note_abort(frame->caller);
    if (function == FUNCTION_MPI_Pcontrol)
        pcontrol_deliver(frame);
    else if (is_active && is_passage(function))
        pass(frame, function);
    else
        return bypass_enter(frame, chain_top(0, function));
    return NULL;
}
