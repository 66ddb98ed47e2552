/* Words the findings about collectives. */
#include "collective_report.h"

#include "checksum.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    NAME = 96,
    TEXT = 512,
    MOST_DETAILS = 16,
    MOST_EXCUSES = 256
};

/* A wrong result, as it is put together. */
typedef struct draft {
    char what[TEXT]; /* was wrong */
    strata_detail_t details[MOST_DETAILS];
    size_t detail_count;
    char fault[2 * NAME]; /* the same for its repeats */
    const strata_related_t *sender;
    char message[2 * TEXT];
} draft_t;

static void add_text(draft_t *draft, const char *name, const char *text)
{
    draft->details[draft->detail_count++] = (strata_detail_t){name, text, 0};
}

static void add_number(draft_t *draft, const char *name, int64_t number)
{
    draft->details[draft->detail_count++] = (strata_detail_t){name, NULL, number};
}

static strata_finding_t finding_at(const plan_t *plan, const char *kind, strata_severity_t severity,
                                   strata_blame_t blame)
{
    return (strata_finding_t){.size = sizeof(strata_finding_t),
                              .kind = kind,
                              .severity = severity,
                              .blame = blame,
                              .call = plan->function->name,
                              .where = plan->site->location};
}

/* Such as " on rank 3 of 16 (root 0, in place)". */
static void describe_setting(const plan_t *plan, draft_t *draft, char *text, size_t size)
{
    const strata_comm_t *comm = plan->comm;
    char root[NAME] = "", remote[NAME] = "";
    if (plan->root >= 0) {
        snprintf(root, sizeof(root), ", root %d", plan->root);
        add_number(draft, "root", plan->root);
    }
    if (comm->inter)
        snprintf(remote, sizeof(remote), ", %d in the remote group", comm->peers->size);
    snprintf(text, size, " on rank %d of %d%s%s%s", comm->rank, comm->size, remote, root,
             plan->in_place ? ", in place" : "");
    add_number(draft, "comm_size", comm->size);
}

static strata_finding_t finish(const plan_t *plan, check_key_t key, draft_t *draft)
{
    char setting[3 * NAME] = "";
    const char *library = strata_library_name();
    add_text(draft, "library", library);
    if (plan->comm != NULL)
        describe_setting(plan, draft, setting, sizeof(setting));
    snprintf(draft->message, sizeof(draft->message), "%s of %s gave a wrong result%s: %s",
             plan->function->name, library, setting, draft->what);
    strata_finding_t finding = finding_at(plan, "wrong-result", STRATA_ERROR, STRATA_BLAME_LIBRARY);
    finding.message = draft->message;
    finding.key = draft->fault;
    finding.related = draft->sender;
    finding.related_count = draft->sender != NULL;
    finding.details = draft->details;
    finding.detail_count = draft->detail_count;
    finding.cause = check_cause(key);
    return finding;
}

void report_element(const plan_t *plan, check_key_t key, const wrong_element_t *wrong)
{
    const reduction_call_t *reduction = &plan->reduction;
    draft_t draft = {0};
    snprintf(draft.fault, sizeof(draft.fault), "%s %s", reduction->op_name, reduction->basic->name);
    snprintf(draft.what, sizeof(draft.what),
             "with %s over %zu x %s, element %zu is %s and should be %s", reduction->op_name,
             reduction->elements, reduction->basic->name, wrong->index, wrong->actual,
             wrong->expected);
    add_text(&draft, "operator", reduction->op_name);
    add_text(&draft, "datatype", reduction->basic->name);
    add_number(&draft, "elements", (int64_t)reduction->elements);
    add_number(&draft, "element", (int64_t)wrong->index);
    add_text(&draft, "expected", wrong->expected);
    add_text(&draft, "actual", wrong->actual);
    strata_finding_t finding = finish(plan, key, &draft);
    strata_collective_t collective = plan_collective(plan, key);
    if (checksum.examiner != NULL)
        checksum.examiner->wrong_element(&collective, &finding, reduction->op_name,
                                         reduction->basic, reduction->elements, wrong->index);
    else
        strata_finding_report(&finding);
}

static const char *layout_name(bool derived, bool gaps)
{
    return !derived ? "a predefined datatype"
           : gaps   ? "a derived datatype with gaps"
                    : "a contiguous derived datatype";
}

static void describe_type(const strata_type_t *type, char *text, size_t size)
{
    if (type->predefined && type->basic != NULL)
        snprintf(text, size, "%s", type->basic->name);
    else
        snprintf(text, size, "%s (%lld bytes of %s, extent %lld)",
                 layout_name(true, !type->contiguous), (long long)type->size,
                 type->basic != NULL ? type->basic->name : "mixed types", (long long)type->extent);
}

static void report_overlap(const plan_t *plan, const block_t *block)
{
    char message[TEXT];
    strata_finding_t finding =
        finding_at(plan, "invalid-argument", STRATA_WARNING, STRATA_BLAME_APPLICATION);
    snprintf(message, sizeof(message),
             "the blocks that %s receives overlap, and block %d was overwritten",
             plan->function->name, block->index);
    finding.message = message;
    finding.key = "overlap";
    strata_finding_report(&finding);
}

void report_block(const plan_t *plan, check_key_t key, const block_t *block, const digest_t *sent,
                  const digest_t *actual, bool overlaps)
{
    if (overlaps) {
        report_overlap(plan, block);
        return;
    }
    draft_t draft = {.fault = "block"};
    char type[2 * NAME], hashes[2][sizeof("0123456789abcdef")];
    const strata_related_t sender = {strata_comm_world_rank(plan->comm, sent->rank),
                                     plan->function->name, sent->where};
    describe_type(block->type, type, sizeof(type));
    snprintf(hashes[0], sizeof(hashes[0]), "%016" PRIx64, sent->hash);
    snprintf(hashes[1], sizeof(hashes[1]), "%016" PRIx64, actual->hash);
    snprintf(draft.what, sizeof(draft.what),
             "block %d, sent by rank %d with %s and received as %lld x %s, has the hash %s and "
             "should have %s",
             block->index, sent->rank, layout_name(sent->derived, sent->gaps),
             (long long)block->count, type, hashes[1], hashes[0]);
    draft.sender = &sender;
    add_text(&draft, "datatype", type);
    add_number(&draft, "elements", block->count);
    add_number(&draft, "block", block->index);
    add_number(&draft, "sender", sender.rank);
    add_text(&draft, "expected", hashes[0]);
    add_text(&draft, "actual", hashes[1]);
    strata_finding_t finding = finish(plan, key, &draft);
    strata_collective_t collective = plan_collective(plan, key);
    if (checksum.examiner != NULL)
        checksum.examiner->wrong_block(&collective, &finding, block,
                                       (strata_note_t){sent + 1, sent->note},
                                       (strata_note_t){actual + 1, actual->note});
    else
        strata_finding_report(&finding);
}

void report_mismatch(const plan_t *plan)
{
    strata_finding_t finding =
        finding_at(plan, "collective-mismatch", STRATA_WARNING, STRATA_BLAME_APPLICATION);
    finding.message = "the ranks disagree on this collective's function, root, operator or amounts "
                      "of data; results on its communicator are not checked from here on";
    if (!checksum.beside_check)
        strata_finding_report(&finding);
}

/* Each call writes a record, and a program may do this in every iteration. */
void report_changed_in_flight(check_key_t key)
{
    static atomic_int excuses;
    strata_blame_t blame =
        checksum.examiner != NULL ? STRATA_BLAME_APPLICATION : STRATA_BLAME_UNKNOWN;
    if (excuses < MOST_EXCUSES && excuses++ < MOST_EXCUSES)
        strata_finding_blame(check_cause(key), blame,
                             "a send buffer changed before the collective had completed, which "
                             "the program must not let happen");
}
