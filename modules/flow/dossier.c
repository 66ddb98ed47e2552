/* Keeps the dossiers where `save` can read them without a lock. */
#include "dossier.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_FILES = 256,
    MOST_SUSPECTS = 32,
    MOST_DETAILS = 24,
};

/* A spoilt copy during a collective, whose wrong result may show on another rank. */
typedef struct suspect {
    uint64_t cause;
    hop_t hop;
} suspect_t;

static file_t files[MOST_FILES];
static _Atomic size_t file_count;
static suspect_t suspects[MOST_SUSPECTS];
static _Atomic size_t suspect_count;

static const char *const damages[DAMAGES] = {"", "altered", "lost", "misplaced", "stray"};
static const char *const bases[BASES] = {"",      "comparison", "bounds",      "gap",
                                         "place", "change",     "elimination", "program"};
static const char *const spaces[SPACE_KINDS] = {"buffer", "memory", "shared", "socket"};

file_t *file_for(strata_location_t where, uint64_t what, bool *is_new)
{
    *is_new = false;
    for (file_t *file = files; file < files + file_count; file++)
        if (file->what == what && file->where.object == where.object &&
            file->where.offset == where.offset)
            return file;
    if (file_count == MOST_FILES)
        return NULL;
    *is_new = true;
    files[file_count].where = where;
    files[file_count].what = what;
    return &files[file_count++];
}

void file_put(file_t *file, const dossier_t *dossier)
{
    dossier_t *copy = malloc(sizeof(*copy));
    if (copy == NULL) {
        free(dossier->recipe);
        return;
    }
    *copy = *dossier;
    copy->older = file->dossier;
    file->dossier = copy;
    strata_record_flush();
}

/* It is unique in the job. */
static uint64_t number_of(const file_t *file)
{
    return (uint64_t)strata_world_rank() * MOST_FILES + (uint64_t)(file - files) + 1;
}

void file_report(const file_t *file, strata_finding_t finding)
{
    strata_detail_t details[MOST_DETAILS];
    if (file != NULL && finding.detail_count < MOST_DETAILS) {
        memcpy(details, finding.details, finding.detail_count * sizeof(*details));
        details[finding.detail_count++] = (strata_detail_t){"flow", NULL, (int64_t)number_of(file)};
        finding.details = details;
    }
    strata_finding_report(&finding);
}

static step_t step_of(const spoil_t *spoil)
{
    const movement_t *movement = &spoil->movement;
    uint64_t from = movement->at[END_FROM];
    return (step_t){.bytes = (int64_t)movement->bytes,
                    .spots = {is_local(movement, END_FROM) ? places_spot(from)
                                                           : (spot_t){movement->space, from},
                              places_spot(movement->at[END_TO])},
                    .site = places_code(movement->site).location,
                    .primitive = movement->primitive,
                    .damage = (uint8_t)spoil->damage,
                    .flags = STEP_COMPARED};
}

/* Before a deferred look, a library may have amended a header, freed the target, or combined
 * operands in it. */
static bool is_telling(const spoil_t *spoil, bool reduces)
{
    return !spoil->movement.deferred ||
           (spoil->deep &&
            (!reduces || places_spot(spoil->movement.at[END_TO]).space != own_space));
}

void dossiers_note_collective(uint64_t cause, bool reduces)
{
    size_t before = suspect_count;
    for (spoil_t *spoil; suspect_count < MOST_SUSPECTS && (spoil = spoils_unexplained()) != NULL;) {
        spoil->explained = true;
        if (!is_telling(spoil, reduces))
            continue;
        suspects[suspect_count] = (suspect_t){cause, {strata_world_rank(), step_of(spoil)}};
        suspect_count++;
    }
    if (suspect_count > before)
        strata_record_flush();
}

static void save_hop(strata_record_t *record, const hop_t *hop)
{
    const step_t *step = &hop->step;
    strata_record_number(record, (uint64_t)hop->rank);
    strata_record_string(record, primitive_name(step->primitive));
    strata_record_number(record, step->site);
    strata_record_number(record, (uint64_t)step->offset);
    strata_record_number(record, (uint64_t)step->bytes);
    strata_record_string(record, damages[step->damage]);
    strata_record_number(record, (step->flags & STEP_COMPARED) != 0);
    for (end_t end = END_FROM; end <= END_TO; end++) {
        strata_record_string(record, spaces[step->spots[end].space % SPACE_KINDS]);
        strata_record_number(record, step->spots[end].at);
    }
}

static void save_dossier(strata_record_t *record, uint64_t number, const dossier_t *dossier)
{
    strata_record_number(record, number);
    strata_record_number(record, dossier->cause);
    strata_record_number(record, dossier->send_site);
    strata_record_string(record, damages[dossier->damage]);
    strata_record_number(record, (uint64_t)dossier->wrong.first);
    strata_record_number(record, (uint64_t)(dossier->wrong.end - dossier->wrong.first));
    strata_record_number(record, (uint64_t)dossier->shift);
    strata_record_string(record, bases[dossier->basis]);
    strata_record_string(record, dossier->recipe);
    strata_record_number(record, (uint64_t)dossier->bad + 1);
    strata_record_number(record, (uint64_t)dossier->hop_count);
    for (int i = 0; i < dossier->hop_count; i++)
        save_hop(record, &dossier->hops[i]);
}

void dossiers_save(strata_record_t *record)
{
    size_t count = suspect_count;
    strata_record_number(record, count);
    for (size_t i = 0; i < count; i++) {
        strata_record_number(record, suspects[i].cause);
        save_hop(record, &suspects[i].hop);
    }
    for (const file_t *file = files; file < files + file_count; file++) {
        const dossier_t *dossier = file->dossier;
        if (dossier != NULL)
            save_dossier(record, number_of(file), dossier);
    }
}
