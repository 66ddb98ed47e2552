/* Turns a fault into a finding at the call that it belongs to. */
#include "local.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    TEXT = 768
};

static size_t site_key;

static unsigned events_for(const strata_signature_t *function)
{
    return function->mode != STRATA_MODE_BLOCKING ? STRATA_EVENT_CREATED : 0;
}

static void note_site(strata_event_t event, strata_operation_t *operation, strata_call_t *call,
                      void *storage)
{
    (void)event, (void)operation, (void)call;
    *(const strata_site_t **)storage = check.callsites->current();
}

strata_status_t places_open(strata_instance_t *self)
{
    const strata_observer_t observer = {.size = sizeof(observer),
                                        .events_for = events_for,
                                        .notify = note_site,
                                        .storage = sizeof(const strata_site_t *)};
    return check.operations->observe(self, &observer, &site_key);
}

place_t place_of_operation(const strata_operation_t *operation)
{
    if (operation->function->mode == STRATA_MODE_BLOCKING)
        return (place_t){operation->function, check.callsites->current()};
    const strata_site_t *const *site = strata_operation_storage(operation, site_key);
    return (place_t){operation->function, *site};
}

static strata_location_t location_of(place_t place)
{
    return place.site != NULL ? place.site->location : (strata_location_t){0};
}

void fault_report(const fault_t *fault, const char *format, ...)
{
    char text[TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    strata_related_t related[2];
    size_t count = 0;
    if (fault->other.function != NULL)
        related[count++] = (strata_related_t){strata_world_rank(), fault->other.function->name,
                                              strata_location_share(location_of(fault->other))};
    if (fault->foreign.call != NULL)
        related[count++] = fault->foreign;
    const strata_detail_t rule = {"rule", fault->key, 0};
    const strata_signature_t *function = fault->place.function;
    strata_finding_report(&(strata_finding_t){.size = sizeof(strata_finding_t),
                                              .kind = fault->kind,
                                              .severity = fault->severity,
                                              .blame = STRATA_BLAME_APPLICATION,
                                              .message = text,
                                              .call = function != NULL ? function->name : NULL,
                                              .where = location_of(fault->place),
                                              .related = related,
                                              .related_count = count,
                                              .details = &rule,
                                              .detail_count = fault->key != NULL,
                                              .key = fault->key});
}

static void report_argument(const strata_call_t *call, strata_severity_t severity, const char *key,
                            const char *format, va_list arguments)
{
    char text[TEXT];
    vsnprintf(text, sizeof(text), format, arguments);
    fault_report(&(fault_t){.kind = "invalid-argument",
                            .severity = severity,
                            .key = key,
                            .place = place_of_call(call)},
                 "%s: %s", call->function->name, text);
}

bool refuse(const strata_call_t *call, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_argument(call, STRATA_ERROR, key, format, arguments);
    va_end(arguments);
    return false;
}

bool caution(const strata_call_t *call, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    report_argument(call, STRATA_WARNING, key, format, arguments);
    va_end(arguments);
    return false;
}
