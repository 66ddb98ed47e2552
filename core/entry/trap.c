/* Decides what becomes of a trapped call. */
#include "core/entry/stubs.h"

#include "core/chain/assemble.h"
#include "core/chain/ends.h"
#include "core/chain/fortran.h"
#include "core/chain/library.h"
#include "core/chain/link.h"
#include "core/chain/message.h"
#include "core/chain/survey.h"
#include "core/loader/owner.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static noreturn void stop_at_missing(int function)
{
    message_stop(NULL, "run the program with the MPI library that it was built for",
                 "%s was called, but no loaded library has it", function_name(function));
}

typedef struct search {
    const char *name;
    void *address;
} search_t;

static bool find_definition(const image_t *image, void *context)
{
    search_t *search = context;
    if (image->position > 0 && owner_of(image) != STRATA_OWNER_TOOL &&
        chain_owner_of(image) == NULL)
        search->address = image_address_of(image, search->name);
    return search->address == NULL;
}

/* The process has no MPI, or not yet, or one without this function. It may have a stand-in of its
 * own, or be asking. */
static strata_function_t do_without_library(frame_t *frame, int function)
{
    search_t search = {function_name(function), NULL};
    image_visit(find_definition, &search);
    if (search.address != NULL) {
        __atomic_store_n(&stub_entries[function], (strata_function_t)search.address,
                         __ATOMIC_RELEASE);
        return (strata_function_t)search.address;
    }
    if (function == FUNCTION_MPI_Initialized || function == FUNCTION_MPI_Finalized)
        *(int *)frame_argument(frame, 0) = 0;
    else if (strncmp(search.name, "MPIX_Query_", strlen("MPIX_Query_")) != 0)
        stop_at_missing(function);
    frame->integers[0] = 0;
    return NULL;
}

static strata_function_t enter_fortran(int function)
{
    if (!chain_is_empty())
        survey_new_images();
    if (!fortran_link(function))
        stop_at_missing(function);
    return stub_entries[function];
}

/* A coroutine's stack may end within the words that a call is taken to use. The kernel reads a
 * signal mask before it finds the request invalid, and so tells whether an address can be read. */
static void keep_to_readable_stack(frame_t *frame)
{
    enum {
        SMALLEST_PAGE = 4096,
        MASK_BYTES = 8
    };
    uintptr_t next_page =
        ((uintptr_t)frame->stack + SMALLEST_PAGE - 1) & ~(uintptr_t)(SMALLEST_PAGE - 1);
    size_t before = (next_page - (uintptr_t)frame->stack) / sizeof(*frame->stack);
    if (before < frame->stack_words &&
        syscall(SYS_rt_sigprocmask, -1, next_page, NULL, MASK_BYTES) != 0 && errno == EFAULT)
        frame->stack_words = before;
}

static strata_function_t route(frame_t *frame, int function)
{
    if (function == TRAP_DLSYM)
        return assemble_dlsym(frame);
    bool was_linked = link_is_done();
    link_state_t state = link_chain();
    if (state == LINK_NO_LIBRARY)
        return do_without_library(frame, function);
    if (function >= C_FUNCTIONS)
        return enter_fortran(function);
    if (state == LINK_DONE && !was_linked)
        return stub_entries[function];

    if ((state == LINK_DONE ? chain_top(0, function) : library_function(function)) == NULL)
        return do_without_library(frame, function);
    keep_to_readable_stack(frame);
    return state == LINK_DONE ? ends_enter(frame, function) : library_function(function);
}

strata_function_t trap_handle(frame_t *frame, int function)
{
    int error = errno;
    strata_function_t target = route(frame, function);
    if (target != NULL)
        errno = error;
    return target;
}
