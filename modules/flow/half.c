/* Follows bytes through the ring: forwards from a send buffer, backwards from a receive buffer. */
#include "half.h"

#include "area.h"
#include "flow.h"

#include <stdlib.h>
#include <sys/param.h>

/* A look at a movement or a run costs one unit of credit, which is a few nanoseconds. Each half
 * brings some, so the time stays in proportion to the traffic whatever the program does. */
enum {
    CREDIT_PER_HALF = 2048,
    BYTES_PER_CREDIT = 2,
    MOST_CREDIT = 1 << 22,
    THOROUGH_CREDIT = 1 << 27,
    LOOK_BACK = 8192, /* movements before the receive began, for a message that came early */
};

typedef struct pursuit {
    const quarry_t *quarry;
    end_t near; /* the end of a movement at which it meets known bytes */
    half_t half;
    int64_t credit;
    int64_t moved, moved_data; /* bytes, to or from the buffer */
    int64_t ended;             /* bytes with a last step */
    stray_t stray;

    movement_t movement;
    uint64_t number;
    size_t first_step; /* of this movement */
} pursuit_t;

static area_t buffer;
static area_t transit; /* the library's own memory that the bytes pass through */
static step_t *steps;
static size_t capacity;
static int64_t savings = MOST_CREDIT;

static step_t *new_step(pursuit_t *pursuit)
{
    if (pursuit->half.count == capacity) {
        step_t *larger = capacity < trace.capacity || capacity == 0
                             ? realloc(steps, (2 * capacity + 16) * sizeof(*larger))
                             : NULL;
        if (larger == NULL) {
            pursuit->credit = 0;
            return NULL;
        }
        steps = larger;
        capacity = 2 * capacity + 16;
    }
    return &steps[pursuit->half.count++];
}

/* `skipped` bytes of the copy come before the step's. */
static STRATA_COLD void note_spoil(pursuit_t *pursuit, step_t *step, int64_t skipped)
{
    spoil_t *spoil = spoils_find(pursuit->number);
    int64_t start = step->offset - skipped;
    step->bad = spoil != NULL ? MAX(start + (int64_t)spoil->first, step->offset) : step->offset;
    step->bad_end =
        spoil != NULL ? MIN(start + (int64_t)spoil->end, step_end(step)) : step_end(step);
    if (step->bad >= step->bad_end)
        return;
    step->damage = (uint8_t)(spoil != NULL ? spoil->damage : DAMAGE_ALTERED);
    step->shift = spoil != NULL ? (int32_t)spoil->shift : 0;
    pursuit->half.odd = true;
    if (spoil != NULL && pursuit->quarry->header != NULL)
        spoil->explained = true;
}

/* `far` is where the movement's other end has the piece. */
static void add_step(pursuit_t *pursuit, const area_t *area, const piece_t *piece, uint64_t far)
{
    const movement_t *movement = &pursuit->movement;
    end_t near = pursuit->near, other = near == END_FROM ? END_TO : END_FROM;
    spot_t spots[2];
    spots[near] = area == &buffer ? (spot_t){SPACE_BUFFER, (uint64_t)piece->offset}
                                  : (spot_t){own_space, piece->address};
    spots[other] = is_local(movement, other) ? places_spot(far) : (spot_t){movement->space, far};
    if (area == &buffer) {
        pursuit->moved += piece->bytes;
        pursuit->moved_data += MAX(piece->offset + piece->bytes, 0) - MAX(piece->offset, 0);
    }

    step_t *step =
        pursuit->half.count > pursuit->first_step ? &steps[pursuit->half.count - 1] : NULL;
    if (step != NULL && step_end(step) == piece->offset &&
        same_spot(step_spot(step, END_FROM, piece->offset), spots[END_FROM]) &&
        same_spot(step_spot(step, END_TO, piece->offset), spots[END_TO]))
        step->bytes += piece->bytes;
    else if ((step = new_step(pursuit)) != NULL)
        *step = (step_t){piece->offset,
                         piece->bytes,
                         {spots[END_FROM], spots[END_TO]},
                         .movement = pursuit->number,
                         .primitive = movement->primitive};
    if (step != NULL && movement->spoilt)
        note_spoil(pursuit, step,
                   (int64_t)(far - movement->at[other]) - (piece->offset - step->offset));
}

/* Follows the known bytes among those at `near`, which the other end has at `far`. */
static void follow_block(pursuit_t *pursuit, area_t *area, uintptr_t near, uint64_t far,
                         uint64_t bytes)
{
    stray_t stray = {.bytes = (int64_t)bytes, .offset = -1, .movement = pursuit->number};
    uintptr_t at = near, end = near + bytes;
    piece_t piece;
    while (at < end && pursuit->credit > 0 && area_find(area, at, end, &piece, &pursuit->credit)) {
        add_step(pursuit, area, &piece, far + (piece.address - near));
        if (stray.address == 0) {
            stray.address = piece.address > at ? at : 0;
            stray.offset = piece.address > at ? piece.offset : piece.offset + piece.bytes - 1;
            stray.edge = piece.address > at ? piece.offset : piece.offset + piece.bytes;
        }
        stray.bytes -= piece.bytes;
        at = piece.address + (uintptr_t)piece.bytes;
    }
    /* Blocks that were merged into one may belong to several messages. */
    if (area == &buffer && stray.bytes > 0 && stray.offset >= 0 && pursuit->credit > 0 &&
        bytes == pursuit->movement.bytes) {
        stray.address = stray.address != 0 ? stray.address : at;
        pursuit->stray = stray;
    }
}

static void follow_in(pursuit_t *pursuit, area_t *area)
{
    const movement_t *movement = &pursuit->movement;
    end_t other = pursuit->near == END_FROM ? END_TO : END_FROM;
    uint64_t near = movement->at[pursuit->near], stride = movement->stride[pursuit->near];
    uint64_t far = movement->at[other], far_stride = movement->stride[other];
    uint64_t bytes = movement->bytes;
    if (movement->blocks == 1 || stride == far_stride) {
        follow_block(pursuit, area, near, far, bytes * movement->blocks);
        return;
    }
    for (int64_t left = movement->blocks; left > 0 && pursuit->credit-- > 0;) {
        int64_t taken = 1;
        piece_t piece;
        bool found = area_find(area, near, near + bytes, &piece, &pursuit->credit);
        if (found && piece.followers > 0 && piece.bytes == (int64_t)bytes &&
            piece.stride == (int64_t)stride && far_stride == bytes) {
            taken = MIN(piece.followers + 1, left);
            piece.bytes *= taken;
            add_step(pursuit, area, &piece, far);
        } else if (found) {
            follow_block(pursuit, area, near, far, bytes);
        }
        left -= taken;
        near += (uint64_t)taken * stride;
        far += (uint64_t)taken * far_stride;
    }
}

/* Fills in the steps of this movement, and goes on from those that end in private memory. */
static void settle(pursuit_t *pursuit)
{
    const movement_t *movement = &pursuit->movement;
    const quarry_t *quarry = pursuit->quarry;
    code_t code = places_code(movement->site);
    end_t other = pursuit->near == END_FROM ? END_TO : END_FROM;
    uint16_t flags = (code.foreign ? STEP_FOREIGN : 0) | (movement->compared ? STEP_COMPARED : 0) |
                     (primitive_is_replaced(movement->primitive) ? STEP_REPLACED : 0);
    step_t *first = steps + pursuit->first_step, *end = steps + pursuit->half.count;
    for (step_t *step = first; step < end && pursuit->near == END_TO; step++)
        if (step->spots[END_TO].space == own_space)
            area_cut(&transit, step->spots[END_TO].at,
                     step->spots[END_TO].at + (uint64_t)step->bytes);
    for (step_t *step = first; step < end; step++) {
        spot_t far = step->spots[other];
        bool last = far.space != own_space || (far.at >= quarry->home && far.at < quarry->home_end);
        bool summed = (uint64_t)step->bytes == movement->bytes * movement->blocks &&
                      is_local(movement, END_TO);
        step->site = code.location;
        step->sum = movement->sum;
        step->unit = (uint32_t)movement->bytes;
        step->flags = flags | (last ? STEP_LAST : 0) | (summed ? STEP_SUMMED : 0);
        if (last)
            pursuit->ended += step->bytes;
        else if (!area_add(&transit, far.at, step->bytes, step->offset))
            pursuit->credit = 0;
    }
}

static void follow(pursuit_t *pursuit, uint64_t number)
{
    movement_t *movement = &pursuit->movement;
    pursuit->credit--;
    if (!trace_read(number, movement))
        return;
    uint64_t to = movement->at[END_TO], packed = movement->bytes * movement->blocks;
    if (pursuit->near == END_FROM && is_local(movement, END_TO) &&
        area_is_near(&transit, to, to + packed) &&
        (movement->blocks == 1 || movement->stride[END_TO] == movement->bytes)) {
        pursuit->credit -= (int64_t)transit.count;
        area_cut(&transit, to, to + packed);
    }
    if (!is_local(movement, pursuit->near))
        return;
    uintptr_t low = movement->at[pursuit->near];
    uintptr_t high =
        low + (movement->blocks - 1U) * (uint64_t)movement->stride[pursuit->near] + movement->bytes;
    pursuit->number = number;
    pursuit->first_step = pursuit->half.count;
    if (number >= pursuit->quarry->since && area_is_near(&buffer, low, high))
        follow_in(pursuit, &buffer);
    if (area_is_near(&transit, low, high))
        follow_in(pursuit, &transit);
    if (pursuit->half.count > pursuit->first_step)
        settle(pursuit);
}

static bool lay_out(const quarry_t *quarry)
{
    uintptr_t header = (uintptr_t)quarry->header;
    area_clear(&buffer);
    area_clear(&transit);
    if (header != 0 && !area_add(&buffer, header, quarry->header_bytes, -quarry->header_bytes))
        return false;
    if (quarry->data.end == 0)
        return true;
    return quarry->copied
               ? area_add(&buffer, header + (uintptr_t)quarry->header_bytes, quarry->data.end, 0)
               : area_add_walk(&buffer, quarry->data);
}

/* Says where a buffer lies that has no gaps but the one after the header. */
static void add_places(pursuit_t *pursuit)
{
    end_t other = pursuit->near == END_FROM ? END_TO : END_FROM;
    for (const strata_run_t *run = buffer.runs;
         buffer.count <= 2 && run < buffer.runs + buffer.count; run++) {
        step_t *step = run->blocks == 1 ? new_step(pursuit) : NULL;
        if (step == NULL)
            continue;
        *step = (step_t){.offset = run->offset, .bytes = run->bytes};
        step->spots[pursuit->near] = (spot_t){SPACE_BUFFER, (uint64_t)run->offset};
        step->spots[other] = (spot_t){own_space, (uintptr_t)run->address};
    }
}

static void search(pursuit_t *pursuit, int64_t total)
{
    const quarry_t *quarry = pursuit->quarry;
    uint64_t head = atomic_load_explicit(&trace.head, memory_order_relaxed);
    uint64_t oldest = head > trace.capacity ? head - trace.capacity : 0;
    if (pursuit->near == END_FROM) {
        /* Other sends may take the same bytes, so there is no telling when ours have gone. */
        for (uint64_t number = MAX(quarry->since, oldest);
             number < quarry->until && pursuit->credit > 0; number++)
            follow(pursuit, number);
    } else {
        uint64_t earliest = MAX(quarry->earliest, oldest);
        if (!quarry->thorough && quarry->since > earliest + LOOK_BACK)
            earliest = quarry->since - LOOK_BACK;
        for (uint64_t after = quarry->until;
             after > earliest && pursuit->credit > 0 &&
             (transit.count > 0 || (after > quarry->since && pursuit->moved < total));
             after--)
            follow(pursuit, after - 1);
    }
    pursuit->half.whole = pursuit->ended >= total;
    pursuit->half.overflow =
        !pursuit->half.whole && (pursuit->credit <= 0 || oldest > quarry->since);
    pursuit->half.odd |= pursuit->moved_data > 0 && pursuit->moved_data < quarry->data.end;
}

static half_t pursue(const quarry_t *quarry, end_t near, stray_t *stray)
{
    if (trace.capacity == 0)
        return (half_t){0};
    int64_t total = quarry->data.end + (quarry->header != NULL ? quarry->header_bytes : 0);
    int64_t credit = MIN(savings, MOST_CREDIT) + CREDIT_PER_HALF + total / BYTES_PER_CREDIT;
    pursuit_t pursuit;
    int tries = 0;
    do {
        pursuit = (pursuit_t){quarry, near, .credit = quarry->thorough ? THOROUGH_CREDIT : credit};
        if (!lay_out(quarry))
            return (half_t){.overflow = true};
        search(&pursuit, total);
    } while (!pursuit.half.whole && transit.count > 0 && tries++ == 0 && places_doubt());
    if (!quarry->thorough)
        savings = MAX(pursuit.credit, 0);
    if (!pursuit.half.whole)
        add_places(&pursuit);
    if (stray != NULL)
        *stray = pursuit.stray;
    pursuit.half.steps = steps;
    return pursuit.half;
}

half_t half_of_send(const quarry_t *quarry)
{
    return pursue(quarry, END_FROM, NULL);
}

half_t half_of_receive(const quarry_t *quarry, stray_t *stray)
{
    return pursue(quarry, END_TO, stray);
}
