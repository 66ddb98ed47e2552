/* Records a module's finding as an event, and counts its repeats for the snapshots. */
#include "core/run/finding.h"

#include "core/run/journal.h"
#include "core/run/objects.h"
#include "record/launch.h"

#include <stdatomic.h>
#include <strata/joint.h>
#include <strata/module.h>
#include <string.h>

enum {
    SLOTS = 4096,
    PROBES = 64,
};

/* Past these, each repeat is an event of its own. */
static struct {
    _Atomic uint64_t identity, repeats;
} slots[SLOTS];
static _Atomic bool repeated;

typedef struct entry {
    strata_finding_t finding;
    uint64_t identity; /* 0 if it has no slot */
    size_t culprits;
} entry_t;

static uint64_t hash_text(uint64_t hash, const char *text)
{
    return text != NULL ? launch_hash(hash, text, strlen(text) + 1) : hash + 1;
}

static uint64_t identity_of(const strata_finding_t *finding)
{
    const uint64_t numbers[] = {finding->severity, finding->blame, finding->where.object,
                                finding->where.offset, finding->cause};
    uint64_t hash = hash_text(launch_hash(0, numbers, sizeof(numbers)), finding->kind);
    hash = hash_text(hash, finding->key != NULL ? finding->key : finding->message);
    hash = hash_text(hash, finding->call);
    for (size_t i = 0; i < finding->related_count; i++) {
        const strata_related_t *related = &finding->related[i];
        const uint64_t more[] = {(uint64_t)related->rank, related->where};
        hash = hash_text(launch_hash(hash, more, sizeof(more)), related->call);
    }
    return hash != 0 ? hash : 1;
}

/* Counts a repeat and returns false; or else takes a slot, or clears the identity for want of one.
 */
static bool is_new(uint64_t *identity)
{
    for (size_t probe = 0; probe < PROBES; probe++) {
        size_t slot = (size_t)((*identity >> 20) + probe) % SLOTS;
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&slots[slot].identity, &found, *identity))
            return true;
        if (found == *identity) {
            slots[slot].repeats++;
            repeated = true;
            return false;
        }
    }
    *identity = 0;
    return true;
}

void findings_write_repeats(strata_record_t *record)
{
    if (!repeated)
        return;
    record_section_begin(record, RECORD_SECTION_REPEATS, 1, 0);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        if (slots[slot].repeats == 0)
            continue;
        strata_record_number(record, slots[slot].identity);
        strata_record_number(record, slots[slot].repeats);
    }
    record_section_end(record);
}

static void write_lists(strata_record_t *record, const strata_finding_t *finding)
{
    strata_record_number(record, finding->related_count);
    for (size_t i = 0; i < finding->related_count; i++) {
        const strata_related_t *related = &finding->related[i];
        strata_record_number(record, related->rank >= 0 ? (uint64_t)related->rank + 1 : 0);
        strata_record_string(record, related->call);
        strata_record_number(record, related->where);
    }
    strata_record_number(record, finding->detail_count);
    for (size_t i = 0; i < finding->detail_count; i++) {
        const strata_detail_t *detail = &finding->details[i];
        strata_record_string(record, detail->name);
        strata_record_number(record, detail->text != NULL);
        strata_record_string(record, detail->text);
        strata_record_number(record, (uint64_t)detail->number);
    }
}

static void write_finding(strata_record_t *record, const void *context)
{
    const entry_t *entry = context;
    const strata_finding_t *finding = &entry->finding;
    objects_write(record);
    record_section_begin(record, RECORD_SECTION_FINDING, 1, 0);
    strata_record_string(record, finding->kind);
    strata_record_number(record, finding->severity);
    strata_record_number(record, finding->blame);
    strata_record_string(record, finding->message);
    strata_record_string(record, finding->call);
    strata_record_location(record, finding->where);
    strata_record_number(record, (uint64_t)strata_world_rank() + 1);
    strata_record_number(record, entry->identity);
    strata_record_string(record, finding->key);
    strata_record_number(record, finding->cause);
    write_lists(record, finding);
    if (entry->culprits > 0)
        strata_record_number(record, entry->culprits);
    record_section_end(record);
}

void strata_finding_report_joint(const strata_finding_t *finding, size_t culprits)
{
    entry_t entry = {.culprits = culprits};
    size_t size = sizeof(entry.finding);
    memcpy(&entry.finding, finding, finding->size < size ? finding->size : size);
    entry.identity = identity_of(&entry.finding);
    if (journal_open() && is_new(&entry.identity))
        journal_write(RECORD_EVENT, write_finding, &entry);
}

void strata_finding_report(const strata_finding_t *finding)
{
    strata_finding_report_joint(finding, 0);
}

static void write_blame(strata_record_t *record, const void *context)
{
    const strata_finding_t *finding = context;
    record_section_begin(record, RECORD_SECTION_BLAME, 1, 0);
    strata_record_number(record, finding->cause);
    strata_record_number(record, finding->blame);
    strata_record_string(record, finding->message);
    record_section_end(record);
}

void strata_finding_blame(uint64_t cause, strata_blame_t blame, const char *reason)
{
    const strata_finding_t finding = {.blame = blame, .message = reason, .cause = cause};
    uint64_t identity = identity_of(&finding);
    if (journal_open() && is_new(&identity))
        journal_write(RECORD_EVENT, write_blame, &finding);
}
