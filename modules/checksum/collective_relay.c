/* The steps of one check: up the tree, across its top, down again, and the comparison. */
#include "collective_state.h"

#include "checksum.h"
#include "collective_channel.h"
#include "collective_report.h"

#include <string.h>

static void merge(accord_t *accord, const accord_t *other)
{
    accord->flags |= other->flags | (accord->history != other->history ? ACCORD_ASTRAY : 0) |
                     (accord->agreed != other->agreed ? ACCORD_DIFFERS : 0);
    accord->balance += other->balance;
}

static void add_input(inputs_t *inputs, parcel_t *parcel)
{
    inputs->items[inputs->count++] = parcel;
}

void relay_accept(check_t *check, parcel_t *parcel)
{
    const envelope_t *envelope = &parcel->envelope;
    if (envelope->route == ROUTE_DIRECT) {
        parcel->next = check->direct;
        check->direct = parcel;
        check->directs_due--;
        return;
    }
    parcel_t **place = envelope->route == ROUTE_UP ? &check->below[envelope->seat % FAN]
                       : envelope->route == ROUTE_ACROSS
                           ? &check->across[envelope->seat % (2 * FAN)]
                           : &check->above;
    parcel_release(*place);
    *place = parcel;
}

/* A parcel may be on its way to several ranks, so it is addressed once. */
static parcel_t *address(const check_t *check, parcel_t *parcel, route_t route, accord_t accord)
{
    const group_t *group = check->plan->group;
    if (parcel != NULL) {
        parcel->envelope.key = check->key;
        parcel->envelope.accord = accord;
        parcel->envelope.route = (uint8_t)route;
        parcel->envelope.seat = (uint8_t)(group->side * FAN + group->seat);
    }
    return parcel;
}

static void send_to(check_t *check, parcel_t *parcel, const strata_members_t *members, int rank)
{
    const strata_comm_t *comm = check->plan->comm;
    if (parcel == NULL)
        return;
    if (members == comm->local && rank == comm->rank)
        relay_accept(check, parcel_hold(parcel));
    else
        check->sends += channel_send(parcel, strata_members_world_rank(members, rank), check);
}

static const strata_members_t *peers_of(const strata_comm_t *comm)
{
    return comm->inter ? comm->peers : comm->local;
}

void relay_start(check_t *check)
{
    const plan_t *plan = check->plan;
    if (plan->function->kind == STRATA_KIND_REDUCE && plan->own.count > 0)
        check->directs_due += span_parts(span_of(plan->comm->peers));
    if (plan->pattern != PATTERN_PAIRWISE)
        return;
    for (int i = 0; i < plan->receives.count; i++)
        check->directs_due += plan->receives.items[i].type != NULL;

    const char *digest = check->sent->data;
    for (int i = 0; i < plan->sends.count; i++) {
        if (plan->sends.items[i].type == NULL)
            continue;
        size_t size = digest_size((const digest_t *)digest);
        parcel_t *parcel = address(check, parcel_new(size), ROUTE_DIRECT, plan->accord);
        if (parcel != NULL)
            memcpy(parcel->data, digest, size);
        send_to(check, parcel, peers_of(plan->comm), plan->sends.items[i].peer);
        parcel_release(parcel);
        digest += size;
    }
}

/* Gives each top the accord, and what it needs of the total. Between groups, only the other one
 * needs data. */
static void send_across(check_t *check, parcel_t *total, accord_t accord,
                        const strata_members_t *members)
{
    const plan_t *plan = check->plan;
    bool needs_data = members == peers_of(plan->comm) && plan->function->kind != STRATA_KIND_REDUCE;
    for (int top = 0; top < span_parts(span_of(members)); top++) {
        bool all = needs_data && plan->tops[top].count == plan->whole.count;
        parcel_t *parcel =
            all ? parcel_hold(total)
                : address(check,
                          evidence_combine(plan, &(inputs_t){{total}, needs_data}, plan->tops[top]),
                          ROUTE_ACROSS, accord);
        send_to(check, parcel, members, span_part(span_of(members), top).first);
        parcel_release(parcel);
    }
}

static bool pass_up(check_t *check)
{
    const plan_t *plan = check->plan;
    const strata_comm_t *comm = plan->comm;
    inputs_t inputs = {{check->sent}, 1};
    accord_t accord = check->verdict;
    for (int child = 0; child < span_parts(plan->group->below); child++) {
        if (check->below[child] == NULL)
            return false;
        merge(&accord, &check->below[child]->envelope.accord);
        add_input(&inputs, check->below[child]);
    }
    parcel_t *total = inputs.count == 1 && plan->pattern != PATTERN_PAIRWISE
                          ? parcel_hold(check->sent)
                          : evidence_combine(plan, &inputs, plan->whole);
    if (total == NULL)
        return false;
    if (plan->group->parent >= 0) {
        send_to(check, address(check, total, ROUTE_UP, accord), comm->local, plan->group->parent);
    } else {
        bool to_root = plan->function->kind == STRATA_KIND_REDUCE;
        address(check, total, to_root ? ROUTE_DIRECT : ROUTE_ACROSS, accord);
        if (to_root && plan->sends.count > 0 && plan->whole.count > 0)
            send_to(check, total, peers_of(comm), plan->root);
        send_across(check, total, accord, comm->local);
        if (comm->inter)
            send_across(check, total, accord, comm->peers);
    }
    parcel_release(total);
    return true;
}

static bool find_verdict(check_t *check)
{
    const strata_comm_t *comm = check->plan->comm;
    const group_t *group = check->plan->group;
    if (group->parent >= 0) {
        if (check->above != NULL)
            check->verdict = check->above->envelope.accord;
        return check->above != NULL;
    }
    accord_t verdict = check->verdict;
    verdict.balance = 0;
    for (int other = 0; other <= comm->inter; other++) {
        parcel_t *const *tops = check->across + (size_t)(group->side ^ other) * FAN;
        for (int top = 0; top < span_parts(span_of(other ? comm->peers : comm->local)); top++) {
            if (tops[top] == NULL)
                return false;
            merge(&verdict, &tops[top]->envelope.accord);
        }
    }
    verdict.flags |= verdict.balance != 0 ? ACCORD_DIFFERS : 0;
    check->verdict = verdict;
    return true;
}

/* The data that has come for this rank and those below it. For a scan, that of the lower ranks. */
static inputs_t inputs_from_above(const check_t *check)
{
    const plan_t *plan = check->plan;
    const group_t *group = plan->group;
    inputs_t inputs = {.count = 0};
    if (check->verdict.flags != 0 || plan->function->kind == STRATA_KIND_REDUCE)
        return inputs;
    if (group->parent >= 0)
        return (inputs_t){{check->above}, 1};
    int tops = plan->function->kind >= STRATA_KIND_SCAN ? group->seat
                                                        : span_parts(span_of(plan->comm->peers));
    for (int top = 0; top < tops; top++)
        add_input(&inputs, check->across[(group->side ^ plan->comm->inter) * FAN + top]);
    return inputs;
}

static void pass_down(check_t *check)
{
    const plan_t *plan = check->plan;
    span_t below = plan->group->below;
    bool scans = plan->function->kind >= STRATA_KIND_SCAN;
    bool same_for_all = !scans && plan->function->kind != STRATA_KIND_REDUCE_SCATTER;
    inputs_t inputs = inputs_from_above(check);
    parcel_t *parcel = NULL;
    for (int child = 0; child < span_parts(below); child++) {
        if (scans && check->verdict.flags == 0)
            add_input(&inputs, child == 0 ? check->sent : check->below[child - 1]);
        if (parcel == NULL || !same_for_all) {
            parcel_release(parcel);
            parcel = address(check, evidence_combine(plan, &inputs, plan->children[child]),
                             ROUTE_DOWN, check->verdict);
        }
        send_to(check, parcel, plan->comm->local, span_part(below, child).first);
    }
    parcel_release(parcel);
}

static void note_mismatch(const check_t *check)
{
    if (check->verdict.flags == ACCORD_DIFFERS && !check->plan->group->tainted) {
        check->plan->group->tainted = true;
        report_mismatch(check->plan);
    }
}

static void judge(check_t *check)
{
    const plan_t *plan = check->plan;
    inputs_t inputs = inputs_from_above(check);
    if (plan->function->kind == STRATA_KIND_SCAN)
        add_input(&inputs, check->sent);
    bool sound = check->verdict.flags == 0 && !plan->group->tainted && check->received != NULL;
    tally_add(&checksum.collectives,
              sound && evidence_judge(plan, check->key, &inputs, check->direct, check->received));
    check->judged = true;
}

void relay_advance(check_t *check)
{
    if (check->plan == NULL)
        return;
    if (check->stage == STAGE_GATHERING && pass_up(check))
        check->stage = STAGE_WAITING;
    if (check->stage == STAGE_WAITING && find_verdict(check)) {
        check->stage = STAGE_DECIDED;
        pass_down(check);
        note_mismatch(check);
    }
    if (check->stage != STAGE_DECIDED || (check->verdict.flags == 0 && check->directs_due > 0))
        return;
    if (!check->active && !check->judged)
        judge(check);
    if (check->sends == 0)
        table_settle(check);
    if (check->sends == 0 && check->judged)
        table_close(check);
}
