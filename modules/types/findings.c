#include "findings.h"

#include "heap.h"
#include "text.h"

#include <stdlib.h>

struct finding {
    strata_finding_t public;
    strata_related_t allocation;
    strata_detail_t details[4];
    char key[160], object[128], memory[480], datatype[480], message[1400];
};

static finding_t *begin(const char *kind, bool proven, const object_t *object,
                        const access_t *access, text_t *message)
{
    finding_t *finding = calloc(1, sizeof(*finding));
    if (finding == NULL)
        return NULL;
    finding->public = (strata_finding_t){.size = sizeof(finding->public),
                                         .kind = kind,
                                         .severity = proven ? STRATA_ERROR : STRATA_WARNING,
                                         .blame = STRATA_BLAME_APPLICATION,
                                         .message = finding->message,
                                         .call = access->function,
                                         .where = types.callsites->current()->location,
                                         .related = &finding->allocation,
                                         .details = finding->details,
                                         .detail_count = 3,
                                         .key = finding->key};
    uintptr_t site =
        object->public.region == STRATA_REGION_HEAP ? heap_site_address(object->site) : 0;
    strata_location_t location;
    if (site != 0 &&
        strata_locate((const void *)(site - 1), &location) == STRATA_OWNER_APPLICATION) {
        finding->allocation = (strata_related_t){-1, "allocation", strata_location_share(location)};
        finding->public.related_count = 1;
    }

    text_t text = text_begin(finding->object, sizeof(finding->object));
    text_add_object(&text, object);
    text = text_begin(finding->memory, sizeof(finding->memory));
    text_add_type(&text, &object->public);
    text = text_begin(finding->datatype, sizeof(finding->datatype));
    text_add_datatype(&text, access);
    text = text_begin(finding->key, sizeof(finding->key));
    text_add(&text, "%s in %s", access->role, finding->object);
    finding->details[0] = (strata_detail_t){"object", finding->object, 0};
    finding->details[1] = (strata_detail_t){"memory_layout", finding->memory, 0};
    finding->details[2] = (strata_detail_t){"datatype_layout", finding->datatype, 0};

    *message = text_begin(finding->message, sizeof(finding->message));
    if (access->block >= 0)
        text_add(message, "block %d of ", access->block);
    text_add(message, "the %s of %s ", access->role, access->function);
    return finding;
}

static void add_layouts(text_t *message, const finding_t *finding, const object_t *object,
                        const access_t *access)
{
    long long offset = (long long)(access->address - object->public.start);
    text_add(message, ". The call has %s", finding->datatype);
    if (offset != 0 && access->address != 0)
        text_add(message, " from byte %lld", offset);
    text_add(message, "; the memory %s %s",
             object->public.exact_type || object->public.layout == NULL ? "holds" : "seems to hold",
             finding->memory);
}

finding_t *finding_of_misfit(const object_t *object, const access_t *access, misfit_t misfit)
{
    text_t message;
    bool proven = misfit.fit == FIT_BAD && object->public.exact_type && !object->work_array;
    finding_t *finding = begin("type-mismatch", proven, object, access, &message);
    if (finding == NULL)
        return NULL;
    uintptr_t start = misfit.address;
    size_t offset = misfit.address - object->public.start;
    const strata_layout_t *found =
        layout_element_at(&object->public, (const void *)misfit.address, &start);
    text_add(&message, "has %s where %s has %s%s, at byte %zu", misfit.basic->name, finding->object,
             start != misfit.address ? "the middle of one " : "",
             found != NULL ? found->name : "padding", offset);
    add_layouts(&message, finding, object, access);
    finding->details[finding->public.detail_count++] =
        (strata_detail_t){"object_offset", NULL, (int64_t)offset};
    return finding;
}

finding_t *finding_of_overrun(const object_t *object, const access_t *access, bool proven)
{
    text_t message;
    finding_t *finding = begin("buffer-overrun", proven, object, access, &message);
    if (finding == NULL)
        return NULL;
    bool before = access->low < object->public.start;
    size_t excess = before ? object->public.start - access->low : access->high - object_end(object);
    text_add(&message, "%s %zu byte%s %s of %s, which has %zu",
             proven ? "reaches" : "seems to reach", excess, excess == 1 ? "" : "s",
             before ? "before the start" : "past the end", finding->object, object->public.size);
    add_layouts(&message, finding, object, access);
    finding->details[finding->public.detail_count++] =
        (strata_detail_t){"excess_bytes", NULL, (int64_t)excess};
    return finding;
}

void finding_report(const finding_t *finding)
{
    if (finding != NULL)
        strata_finding_report(&finding->public);
}
