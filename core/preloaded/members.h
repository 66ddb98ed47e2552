/* Decides which loaded binaries make up a layer. */
#ifndef CORE_MEMBERS_H
#define CORE_MEMBERS_H

#include "core/chain/chain.h"

/* Finds the image that was loaded from this file, under whatever name. */
bool members_image_of_file(const char *path, image_t *image);

/* The member of any layer that a DT_NEEDED of this text means, or NULL. */
const image_t *members_find(const char *needed);

/* Whether it defines an MPI function in C, or one in Fortran that forwards to the profiling name.
 */
bool members_has_wrappers(const image_t *image);

/* For a tool whose `files` were just loaded at `position` of the loader's list: takes them, and
 * those of the libraries after it that make MPI calls or need one that does. */
void members_take_new(layer_t *layer, size_t position, size_t files);

/* For a tool that was there before: takes it, and the libraries of its that call PMPI. */
void members_take_loaded(layer_t *layer, const image_t *image);

/* Points the layer's references at its own definitions, where another instance's would win. */
void members_bind_own(const layer_t *layer, bool copied_libraries);

#endif
