/* The phrases that findings, text and pictures share. */
#include "tool/report/methods/flow/flow.h"

#include <inttypes.h>
#include <string.h>

const char *flow_hop_phrase(const flow_hop_t *hop, pool_t *pool)
{
    if (hop->function != hop->primitive)
        return pool_format(pool, "%s in %s() of %s", hop->primitive, hop->function, hop->library);
    if (hop->place == NULL)
        return pool_format(pool, "%s in %s", hop->primitive, hop->library);
    return pool_format(pool, "%s at %s+0x%" PRIx64, hop->primitive, hop->library,
                       hop->place->offset);
}

const char *flow_damage_phrase(const flow_dossier_t *dossier, pool_t *pool)
{
    uint64_t first = dossier->offset, length = dossier->length;
    if (strcmp(dossier->damage, "stray") == 0)
        return pool_format(pool, "it wrote %" PRIu64 " byte%s outside, at offset %" PRIu64, length,
                           length == 1 ? "" : "s", first);
    if (length == 0)
        return "the data itself shows no damage";
    const char *how = dossier->damage;
    if (dossier->shift != 0 && strcmp(how, "misplaced") == 0)
        how = pool_format(pool, "misplaced by %+" PRId64, dossier->shift);
    if (length == 1)
        return pool_format(pool, "byte %" PRIu64 " was %s", first, how);
    return pool_format(pool, "bytes within %" PRIu64 " to %" PRIu64 " were %s", first,
                       first + length - 1, how);
}

const char *flow_side_phrase(const json_t *recipe, const char *side, pool_t *pool)
{
    const json_t *buffer = json_object_get(recipe, side), *type = json_object_get(buffer, "type");
    const char *call = json_string_value(json_object_get(buffer, "call"));
    const char *name = json_string_value(json_object_get(type, "name"));
    json_int_t bytes = json_integer_value(json_object_get(buffer, "bytes"));
    json_int_t size = json_integer_value(json_object_get(type, "size"));
    json_int_t extent = json_integer_value(json_object_get(type, "extent"));
    json_int_t rank = json_integer_value(
        json_object_get(recipe, strcmp(side, "send") == 0 ? "sender" : "receiver"));
    const char *data = size <= 0 || bytes <= 0 ? pool_format(pool, "%lld bytes", bytes)
                       : name != NULL
                           ? pool_format(pool, "%lld x %s", bytes / size, name)
                           : pool_format(pool, "%lld x a derived type (size %lld, extent %lld)",
                                         (bytes - 1) / size + 1, size, extent);
    return pool_format(pool, "%s on %s: %s", call != NULL ? call : side,
                       rank >= 0 ? pool_format(pool, "rank %lld", rank) : "some rank", data);
}

const char *flow_space_phrase(const char *space, bool sending)
{
    if (strcmp(space, "buffer") == 0)
        return sending ? "send buffer" : "receive buffer";
    if (strcmp(space, "memory") == 0)
        return "private memory";
    return strcmp(space, "shared") == 0 ? "shared memory" : space;
}

uint64_t flow_untraced_messages(const flow_state_t *state)
{
    uint64_t others = state->counts[FLOW_VERIFIED] + state->counts[FLOW_BROKEN];
    return state->counts[FLOW_MESSAGES] > others ? state->counts[FLOW_MESSAGES] - others : 0;
}

const char *flow_fallback_reason(const flow_state_t *state)
{
    const uint64_t *counts = state->counts;
    if (flow_untraced_messages(state) == 0 &&
        counts[FLOW_BLOCK_BYTES_TRACED] >= counts[FLOW_BLOCK_BYTES])
        return NULL;
    if (counts[FLOW_OVERFLOWS] > 0)
        return "the trace overflowed (flow.trace sets its size), or was too tangled to follow";
    if (counts[FLOW_MESSAGE_BYTES_TRACED] + counts[FLOW_BLOCK_BYTES_TRACED] == 0)
        return "the transport could not be seen, as with RDMA or a static MPI";
    return "the library moved them unseen, as in its own packing loops, or the job did not end";
}
