/* Keeps a circle for each communicator, window and file, and lays out its tree. */
#include "match_circle.h"

#include "match_table.h"

#include <stdlib.h>
#include <string.h>

/* By handle. A communicator's circle is made at its first collective call, or its last. */
static match_table_t windows, files;
static size_t comm_key;

/* A rank stands for a range of positions, and its children share the rest of it evenly. */
static void lay_out(circle_t *circle)
{
    int first = 0, end = roster_size(circle->comm);
    circle->parent = -1;
    for (;;) {
        int part = (end - first - 1 + BRANCHES - 1) / BRANCHES;
        if (first == circle->position) {
            for (int child = first + 1; child < end; child += part)
                circle->children[circle->child_count++] = roster_world_rank(circle->comm, child);
            return;
        }
        circle->parent = roster_world_rank(circle->comm, first);
        first += 1 + (circle->position - first - 1) / part * part;
        end = first + part < end ? first + part : end;
    }
}

static circle_t *circle_new(const strata_comm_t *comm, uint64_t identity, const char *object)
{
    circle_t *circle = malloc(sizeof(*circle));
    if (circle == NULL)
        return NULL;
    *circle = (circle_t){comm, object, identity, .holders = 1, .position = roster_own(comm)};
    check.comms->hold(comm);
    lay_out(circle);
    return circle;
}

void circle_release(circle_t *circle)
{
    if (--circle->holders > 0)
        return;
    check.comms->release(circle->comm);
    free(circle);
}

circle_t *circle_of_comm(const strata_comm_t *comm)
{
    if (comm == NULL || comm->foreign || !comm->unique)
        return NULL;
    circle_t **circle = strata_comm_storage(comm, comm_key);
    if (*circle == NULL)
        *circle = circle_new(comm, comm->identity, "communicator");
    return *circle;
}

/* The window or file that the call is given by its address, as a key in `*table`, or 0. */
static uint64_t handle_at(const strata_call_t *call, match_table_t **table)
{
    const char *letters = call->function->parameters, *letter = strpbrk(letters, "WF");
    const void *handle =
        letter != NULL ? STRATA_ARGUMENT_AS(const void *, call->arguments[letter - letters]) : NULL;
    *table = handle != NULL && *letter == 'W' ? &windows : &files;
    if (handle == NULL)
        return 0;
    return *letter == 'W' ? (uint64_t)(intptr_t) * (const MPI_Win *)handle
                          : (uint64_t)(intptr_t) * (const MPI_File *)handle;
}

circle_t *circle_of_call(strata_call_t *call)
{
    const uint8_t *places = call->function->places;
    int window = places[STRATA_ROLE_WINDOW], file = places[STRATA_ROLE_FILE];
    circle_t *circle = NULL;
    if (places[STRATA_ROLE_COMM] != 0) {
        circle = circle_of_comm(check.operations->describe(call)->communicator);
    } else if (window != 0 || file != 0) {
        circle = match_table_get(window != 0 ? &windows : &files,
                                 (uint64_t)call->arguments[(window != 0 ? window : file) - 1]);
    } else {
        match_table_t *table;
        uint64_t key = handle_at(call, &table);
        return match_table_take(table, key);
    }
    if (circle != NULL)
        circle->holders++;
    return circle;
}

void circle_derive(const circle_t *parent, uint64_t meeting, const strata_call_t *call)
{
    match_table_t *table;
    uint64_t key = handle_at(call, &table);
    circle_t *circle =
        key != 0 ? circle_new(parent->comm, meeting, table == &windows ? "window" : "file") : NULL;
    if (circle == NULL)
        return;
    circle_t *stale = match_table_take(table, key);
    if (stale != NULL)
        circle_release(stale);
    if (!match_table_put(table, key, circle))
        circle_release(circle);
}

typedef struct visitor {
    void (*visit)(circle_t *circle, place_t place);
    place_t place;
} visitor_t;

static void visit_comm(const strata_comm_t *comm, void *context)
{
    const visitor_t *visitor = context;
    circle_t *circle = circle_of_comm(comm);
    if (circle != NULL)
        visitor->visit(circle, visitor->place);
}

void circles_each(void (*visit)(circle_t *circle, place_t place), place_t place)
{
    check.comms->each(visit_comm, &(visitor_t){visit, place});
    const match_table_t *tables[] = {&windows, &files};
    for (size_t table = 0; table < 2; table++)
        for (size_t i = 0; i < tables[table]->capacity; i++)
            if (tables[table]->slots[i].value != NULL)
                visit(tables[table]->slots[i].value, place);
}

strata_status_t circles_open(strata_instance_t *self,
                             void (*freed)(const strata_comm_t *, strata_call_t *, void *))
{
    const strata_comm_observer_t observer = {sizeof(observer), sizeof(circle_t *), .freed = freed};
    return check.comms->observe(self, &observer, &comm_key);
}
