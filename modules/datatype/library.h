/* What the provider asks of the MPI library. */
#ifndef DATATYPE_LIBRARY_H
#define DATATYPE_LIBRARY_H

#include "modules/queries.h"

/* Only the large-count queries may be asked about a type that a large-count constructor made. */
#if MPI_VERSION >= 4
#define CONTENTS_QUERIES(X) X(Type_get_envelope_c) X(Type_get_contents_c)
#else
#define CONTENTS_QUERIES(X) X(Type_get_envelope) X(Type_get_contents)
#endif

#define LIBRARY_QUERIES(X)                                                                         \
    CONTENTS_QUERIES(X)                                                                            \
    X(Type_create_keyval)                                                                          \
    X(Type_create_struct)                                                                          \
    X(Type_free)                                                                                   \
    X(Type_free_keyval)                                                                            \
    X(Type_get_attr)                                                                               \
    X(Type_get_extent_x)                                                                           \
    X(Type_set_attr)                                                                               \
    X(Type_size_x)

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
typedef struct library {
    LIBRARY_QUERIES(QUERY_MEMBER)
} library_t;
#pragma GCC diagnostic pop

extern library_t library __attribute__((visibility("hidden")));

#endif
