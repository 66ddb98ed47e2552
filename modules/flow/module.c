/* The module `flow`: how it joins its providers, and what it saves. */
#include "dispatch.h"
#include "dossier.h"
#include "examiner.h"
#include "flow.h"
#include "letter.h"

#include <strata/stack.h>
#include <string.h>

flow_t flow = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct flow_config {
    uint64_t trace;
} flow_config_t;

static const strata_option_t flow_options[] = {
    {.name = "trace",
     .type = STRATA_OPT_SIZE,
     .fallback = "2MiB",
     .help = "Memory for the library's latest movements of bytes, at 64 bytes each. With 0, "
             "messages are judged by their content alone.",
     .offset = offsetof(flow_config_t, trace)},
    {0},
};

static strata_status_t join_providers(strata_instance_t *self)
{
    strata_status_t status = strata_checksum_subscribe(self, &flow.checksum);
    if (status == STRATA_OK)
        status = strata_piggyback_subscribe(self, &flow.piggyback);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &flow.datatypes);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &flow.operations);
    return status == STRATA_OK ? strata_callsites_subscribe(self, &flow.callsites) : status;
}

static bool has_meddlers_below(const strata_instance_t *self)
{
    const strata_layer_info_t *layer = strata_layer_of(self);
    while ((layer = strata_layer_info(layer->position + 1)) != NULL)
        if (layer->module == NULL || (layer->entry >= 0 && strcmp(layer->module, "checksum") != 0))
            return true;
    return false;
}

static strata_status_t flow_open(strata_instance_t *self, const void *config)
{
    static const strata_examiner_t examiner = {.is_misdelivered = message_is_misdelivered,
                                               .received = message_received,
                                               .note_size = block_note_size,
                                               .note = block_note,
                                               .collective_starting = collective_starting,
                                               .collective_completed = collective_completed,
                                               .wrong_block = collective_wrong_block,
                                               .wrong_element = collective_wrong_element,
                                               .letter = letter_receive,
                                               .finishing = dispatch_flush};
    strata_status_t status = join_providers(self);
    if (status != STRATA_OK)
        return status;
    if (flow.checksum->attach(&examiner) != STRATA_OK) {
        status = strata_fail(self, NULL, "another instance already follows these messages");
        strata_hint(self, "remove one, or put a tool between them");
        return status;
    }
    flow.meddlers = has_meddlers_below(self);
    places_open();
    status = trace_open(((const flow_config_t *)config)->trace);
    return status == STRATA_OK ? messages_open(self) : status;
}

static void flow_save(strata_record_t *record)
{
    for (count_t count = 0; count < COUNTS; count++)
        strata_record_number(record, flow.counts[count]);
    dossiers_save(record);
}

STRATA_MODULE(flow,
              .summary = "Follow messages through the MPI library, and show the hop that broke.",
              .options = flow_options, .config_size = sizeof(flow_config_t),
              .needs = "checksum callsites operations datatype comm piggyback",
              .flags = STRATA_MODULE_REPORTS, .order = 59, .record_version = 1, .open = flow_open,
              .save = flow_save);
