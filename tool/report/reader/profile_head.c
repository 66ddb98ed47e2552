/* Finds the parts of a profile's section, and decodes its peers. */
#include "tool/report/reader/profile_head.h"

/* Passes over numbers without decoding them. */
static void skip(cursor_t *cursor, unsigned numbers)
{
    const unsigned char *at = cursor->at, *end = at + cursor->left;
    while (numbers > 0 && at < end)
        numbers -= *at++ < 0x80;
    *cursor = (cursor_t){at, (size_t)(end - at), cursor->failed || numbers > 0};
}

profile_head_t profile_head_read(section_t *section)
{
    cursor_t *body = &section->body;
    profile_head_t head = {.phases = cursor_number(body)};
    head.first_folded = cursor_number(body);
    head.mpi_ns = cursor_number(body);
    if (section->version < 2)
        return head;

    uint64_t count = cursor_number(body);
    cursor_t ended = *body;
    for (; count > 0 && !body->failed; count--)
        skip(body, 2);
    cursor_t peers = *body;
    while (cursor_number(body) != 0)
        skip(body, 2);
    if (body->failed)
        return head;
    head.has_times = true;
    head.ended = (cursor_t){.at = ended.at, .left = ended.left - peers.left};
    head.peers = (cursor_t){.at = peers.at, .left = peers.left - body->left};
    return head;
}

bool profile_next_peer(cursor_t *peers, uint32_t own_rank, uint32_t size, profile_peer_t *peer)
{
    for (uint64_t code; (code = cursor_number(peers)) != 0;) {
        uint64_t rank = code % 2 != 0 ? own_rank + code / 2 : own_rank - code / 2;
        peer->rank = (uint32_t)rank;
        peer->messages = cursor_number(peers);
        peer->bytes = cursor_number(peers);
        if (rank < size && peer->messages > 0)
            return true;
    }
    return false;
}
