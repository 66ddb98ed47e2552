/* Adds `run.flow`, the array `flows`, and the hops of the findings. */
#include "tool/report/methods/flow/flow.h"
#include "tool/report/writers/json_report.h"

#include <sys/param.h>

static json_t *share_of(uint64_t traced, uint64_t bytes)
{
    return json_pack("{s:o, s:o, s:f}", "bytes", report_json_number(bytes), "traced",
                     report_json_number(traced), "share",
                     bytes > 0 ? (double)MIN(traced, bytes) / (double)bytes : 1.0);
}

static json_t *totals_of(const flow_state_t *state)
{
    const uint64_t *counts = state->counts;
    json_t *totals = share_of(counts[FLOW_MESSAGE_BYTES_TRACED] + counts[FLOW_BLOCK_BYTES_TRACED],
                              counts[FLOW_MESSAGE_BYTES] + counts[FLOW_BLOCK_BYTES]);
    json_t *messages = share_of(counts[FLOW_MESSAGE_BYTES_TRACED], counts[FLOW_MESSAGE_BYTES]);
    report_json_set(messages, "verified", report_json_number(counts[FLOW_VERIFIED]));
    report_json_set(messages, "untraced", report_json_number(flow_untraced_messages(state)));
    report_json_set(messages, "broken", report_json_number(counts[FLOW_BROKEN]));
    report_json_set(totals, "messages", messages);
    report_json_set(totals, "collectives",
                    share_of(counts[FLOW_BLOCK_BYTES_TRACED], counts[FLOW_BLOCK_BYTES]));
    report_json_set(totals, "overflows", report_json_number(counts[FLOW_OVERFLOWS]));
    report_json_set(totals, "fallback", json_string(flow_fallback_reason(state)));
    return totals;
}

static json_t *hop_object(const flow_hop_t *hop)
{
    if (hop == NULL)
        return NULL;
    json_t *object = json_pack("{s:s, s:s, s:s, s:I, s:I, s:o, s:{s:s, s:I}, s:{s:s, s:I}}",
                               "function", hop->function, "library", hop->library, "call",
                               hop->primitive, "rank", (json_int_t)hop->rank, "offset",
                               (json_int_t)hop->offset, "bytes", report_json_number(hop->bytes),
                               "from", "space", hop->from.space, "at", (json_int_t)hop->from.at,
                               "to", "space", hop->to.space, "at", (json_int_t)hop->to.at);
    report_json_set(object, "compared", json_boolean(hop->compared));
    report_json_set(object, "where", report_json_place(hop->place));
    return object;
}

static json_t *flow_object(const flow_dossier_t *dossier, size_t job)
{
    json_t *hops = json_array();
    for (size_t i = 0; i < dossier->hop_count; i++) {
        json_t *hop = hop_object(&dossier->hops[i]);
        report_json_set(hop, "bad", json_boolean(i + 1 == dossier->bad));
        json_array_append_new(hops, hop);
    }
    json_t *object = json_pack(
        "{s:I, s:s, s:o, s:o, s:o*, s:o}", "flow", (json_int_t)dossier->number, "damage",
        dossier->damage, "offset", report_json_number(dossier->offset), "length",
        report_json_number(dossier->length), "intent", flow_recipe(dossier), "hops", hops);
    report_json_set(object, "job", job > 0 ? report_json_number(job) : NULL);
    return object;
}

static void add_hops(json_t *finding, const flow_dossier_t *dossier)
{
    report_json_set(finding, "last_good_hop", hop_object(flow_last_good_hop(dossier)));
    if (dossier->bad == 0)
        return;
    json_t *hop = hop_object(&dossier->hops[dossier->bad - 1]);
    report_json_set(hop, "basis", json_string(dossier->basis));
    report_json_set(hop, "other_end", hop_object(flow_other_end(dossier)));
    report_json_set(finding, "hop", hop);
}

void flow_json(const void *memory, json_t *document, size_t job)
{
    const flow_state_t *state = memory;
    if (!state->present)
        return;
    json_t *run = json_object_get(document, "run"), *finding;
    if (job <= 1)
        report_json_set(run, "flow", totals_of(state));
    if (job > 0)
        report_json_set(json_array_get(json_object_get(run, "jobs"), job - 1), "flow",
                        totals_of(state));
    json_t *flows = method_json_array(document, "flows");
    for (size_t i = 0, index; i < state->shown_count; i++) {
        const flow_dossier_t *dossier = state->shown[i];
        json_array_append_new(flows, flow_object(dossier, job));
        json_array_foreach(json_object_get(document, "findings"), index, finding)
        {
            if ((uint64_t)json_integer_value(json_object_get(finding, "flow")) == dossier->number &&
                (size_t)json_integer_value(json_object_get(finding, "job")) == job)
                add_hops(finding, dossier);
        }
    }
}
