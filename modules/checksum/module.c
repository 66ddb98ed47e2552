/* The module `checksum`: how it joins its providers, and what it saves. */
#include "checksum.h"
#include "collective.h"
#include "collective_check.h"
#include "hash.h"
#include "message.h"

#include <strata/stack.h>
#include <string.h>

checksum_t checksum;

typedef struct checksum_config {
    uint64_t operand;
} checksum_config_t;

static const strata_option_t checksum_options[] = {
    {.name = "operand",
     .type = STRATA_OPT_SIZE,
     .fallback = "64MiB",
     .help = "Check a reduction up to this many bytes of its vector.",
     .offset = offsetof(checksum_config_t, operand)},
    {0},
};

static strata_status_t join_providers(strata_instance_t *self)
{
    strata_status_t status = strata_callsites_subscribe(self, &checksum.callsites);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &checksum.operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &checksum.datatypes);
    if (status == STRATA_OK)
        status = strata_comms_subscribe(self, &checksum.comms);
    if (status == STRATA_OK)
        status = strata_piggyback_subscribe(self, &checksum.piggyback);
    return status;
}

static strata_status_t attach(const strata_examiner_t *examiner)
{
    if (checksum.examiner != NULL)
        return STRATA_ERR_FAILED;
    checksum.examiner = examiner;
    return STRATA_OK;
}

static strata_status_t checksum_open(strata_instance_t *self, const void *config)
{
    static const strata_checksum_t service = {attach,      hash_walk,   overlap_explains,
                                              checks_mail, checks_poll, checks_reply};
    const strata_layer_info_t *layer;
    for (size_t i = 0; (layer = strata_layer_info(i)) != NULL; i++)
        checksum.beside_check |= layer->module != NULL && strcmp(layer->module, "check") == 0;
    hash_open();
    strata_status_t status = join_providers(self);
    if (status == STRATA_OK)
        status = messages_open(self);
    if (status == STRATA_OK)
        status = collectives_open(self, ((const checksum_config_t *)config)->operand);
    if (status == STRATA_OK)
        status = strata_service_publish(self, "checksum", STRATA_CHECKSUM_SIGNATURE, &service);
    return status;
}

static void save_tally(strata_record_t *record, const char *what, const tally_t *tally)
{
    strata_record_string(record, what);
    strata_record_number(record, tally->checked);
    strata_record_number(record, tally->unchecked);
}

static void checksum_save(strata_record_t *record)
{
    save_tally(record, "messages", &checksum.messages);
    save_tally(record, "collectives", &checksum.collectives);
}

STRATA_MODULE(checksum, .summary = "Prove that messages and collectives deliver what was sent.",
              .options = checksum_options, .config_size = sizeof(checksum_config_t),
              .needs = "callsites operations datatype comm piggyback",
              .flags = STRATA_MODULE_REPORTS, .order = 60, .record_version = 1,
              .open = checksum_open, .save = checksum_save);
