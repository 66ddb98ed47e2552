/* How a copy is judged, for those who see its target only later. */
#ifndef FLOW_COPIES_H
#define FLOW_COPIES_H

#include "trace.h"

#pragma GCC visibility push(hidden)

enum {
    WATCHED = 64 /* bytes after a target, at most */
};

/* The last word, or all of something shorter. */
uint64_t copies_tail(const char *bytes, size_t size);

/* Reads bytes that may lie beyond any object, though not beyond its page. */
void copies_peek(char *to, const char *from, size_t bytes);

/* Another library's copy may write more than it was asked to. That is taken for a fact if the bytes
 * after the target have changed into those after the source. Returns how many. */
size_t copies_overrun(const char *beyond, const char *old, const char *source, size_t watched);

/* Adds one block to the trace. Its target has `held`, should have `right`, and had the tail
 * `before`. */
void copies_add(const movement_t *movement, const char *held, const char *right, uint64_t before);

#pragma GCC visibility pop

#endif
