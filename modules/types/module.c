/* The module `types`: how it joins its providers, what it offers, and what it saves. */
#include "heap.h"
#include "pools.h"
#include "text.h"
#include "thread.h"

#include <errno.h>
#include <strata/annotate.h>

types_t types;

typedef struct types_config {
    bool heap;
} types_config_t;

static const strata_option_t types_options[] = {
    {.name = "heap",
     .type = STRATA_OPT_FLAG,
     .fallback = "on",
     .help = "Follow the allocator, to check buffers on the heap.",
     .offset = offsetof(types_config_t, heap)},
    {0},
};

static bool query(const void *address, strata_object_t *found)
{
    int error = errno;
    object_t objects[OBJECT_RIVALS];
    size_t count = object_prove((uintptr_t)address, objects);
    errno = error;
    if (count == 0 || !object_holds(objects, (uintptr_t)address))
        return false;
    *found = objects->public;
    found->exact_size &= count == 1;
    found->exact_type &= count == 1 && !objects->work_array;
    return true;
}

static void describe(const strata_object_t *object, char *buffer, size_t size)
{
    text_t text = text_begin(buffer, size);
    text_add_type(&text, object);
}

static strata_status_t types_open(strata_instance_t *self, const void *config)
{
    static const strata_types_t service = {query, layout_element_at, describe};
    static const strata_annotations_t annotations = {pools_annotate, pools_forget};
    static const strata_observer_t observer = {sizeof(observer), .hook_for = calls_hook_for};
    if (!threads_open())
        return strata_fail(self, NULL, "the process has no key left for thread-specific data");
    strata_status_t status = strata_callsites_subscribe(self, &types.callsites);
    if (status == STRATA_OK)
        status = strata_operations_subscribe(self, &types.operations);
    if (status == STRATA_OK)
        status = strata_datatypes_subscribe(self, &types.datatypes);
    if (status == STRATA_OK)
        status = types.operations->observe(self, &observer, NULL);
    if (status == STRATA_OK)
        status = strata_service_publish(self, "types", STRATA_TYPES_SIGNATURE, &service);
    if (status == STRATA_OK)
        status =
            strata_service_publish(self, "annotations", STRATA_ANNOTATIONS_SIGNATURE, &annotations);
    if (status != STRATA_OK)
        return status;
    pools_open();
    if (((const types_config_t *)config)->heap)
        heap_open();
    return STRATA_OK;
}

static void types_save(strata_record_t *record)
{
    for (int depth = 0; depth < DEPTHS; depth++)
        strata_record_number(record, types.buffers[depth]);
}

STRATA_MODULE(types, .summary = "Compare each buffer's type and extent with its datatype.",
              .options = types_options, .config_size = sizeof(types_config_t),
              .needs = "callsites operations datatype comm", .flags = STRATA_MODULE_REPORTS,
              .order = 35, .record_version = 1, .open = types_open, .save = types_save);
