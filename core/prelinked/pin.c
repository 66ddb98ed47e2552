/* A prelinked program may have no loader, so nothing is pinned. The plug-ins that a shared MPI
 * loads are whole by the time that the core looks, which is when the MPI has returned. */
#include "core/loader/pin.h"

void pin_visit(image_visitor_t visitor, void *context)
{
    image_visit(visitor, context);
}

void pin_for_good(const image_t *image, bool global)
{
    (void)image;
    (void)global;
}
