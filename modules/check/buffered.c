/* Follows the buffer that is attached for buffered sends. */
#include "local.h"

#include <inttypes.h>
#include <stdatomic.h>

enum {
    NONE = -1
};

static _Atomic int64_t attached = NONE;
static _Atomic bool others; /* a communicator or a session has had a buffer of its own */

static int on_attach(strata_call_t *call, const strata_link_t *next)
{
    int64_t size = call->arguments[1];
#ifdef MPI_BUFFER_AUTOMATIC
    if (ARGUMENT(call, 0, void *) == MPI_BUFFER_AUTOMATIC)
        size = INT64_MAX;
#endif
    if (attached > 0)
        refuse(call, "attach", "a buffer is attached already");
    else if (size > 0 && size < INT64_MAX)
        memory_check(call, ARGUMENT(call, 0, void *), (uintptr_t)call->arguments[0], "buffer");
    int error = strata_call_proceed(call, next);
    if (error == MPI_SUCCESS)
        attached = size;
    return error;
}

static int on_detach(strata_call_t *call, const strata_link_t *next)
{
    attached = NONE;
    return strata_call_proceed(call, next);
}

static int on_other_attach(strata_call_t *call, const strata_link_t *next)
{
    others = true;
    return strata_call_proceed(call, next);
}

strata_call_hook_t attachment_hook_for(const strata_signature_t *function)
{
    if (function_is_among(function, "Buffer_attach"))
        return on_attach;
    if (function_is_among(function, "Buffer_detach"))
        return on_detach;
    return function_is_among(function, "Comm_attach_buffer Session_attach_buffer") ? on_other_attach
                                                                                   : NULL;
}

void attachment_check_send(const strata_call_t *call, MPI_Count bytes)
{
    int64_t room = attached;
    if (others || bytes <= room || bytes == 0)
        return;
    if (room == NONE)
        refuse(call, "attach", "no buffer has been attached with MPI_Buffer_attach");
    else
        refuse(call, "attach", "%jd bytes do not fit the attached buffer of %" PRId64,
               (intmax_t)bytes, room);
}
