/* Gets between instrumented code and its __sanitizer_cov_trace_pc, wherever that is defined: in
 * libstrata-branches.a, in a shared library, or in the executable. */
#include "blocks.h"
#include "linked/note.h"
#include "redirect.h"
#include "scale.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <strata/hook.h>
#include <string.h>

typedef void (*counter_t)(void);

/* A copy, since nothing that takes the loader's lock may run while the loader lists binaries. */
typedef struct listing {
    struct dl_phdr_info *images;
    size_t count;
} listing_t;

static int list_image(struct dl_phdr_info *image, size_t size, void *context)
{
    (void)size;
    listing_t *listing = context;
    struct dl_phdr_info *grown = realloc(listing->images, (listing->count + 1) * sizeof(*grown));
    if (grown == NULL)
        return 1;
    listing->images = grown;
    grown[listing->count++] = (struct dl_phdr_info){.dlpi_addr = image->dlpi_addr,
                                                    .dlpi_phdr = image->dlpi_phdr,
                                                    .dlpi_phnum = image->dlpi_phnum};
    return 0;
}

static counter_t *counter_in_notes(uintptr_t at, size_t size, size_t alignment)
{
    for (uintptr_t end = at + size; at + sizeof(ElfW(Nhdr)) <= end;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)at;
        uintptr_t data = (at + sizeof(*note) + note->n_namesz + alignment - 1) & -alignment;
        at = (data + note->n_descsz + alignment - 1) & -alignment;
        if (at <= end && note->n_namesz == sizeof(BRANCHES_NOTE_OWNER) &&
            note->n_descsz == sizeof(int32_t) &&
            memcmp(note + 1, BRANCHES_NOTE_OWNER, sizeof(BRANCHES_NOTE_OWNER)) == 0)
            return (counter_t *)(data + (uintptr_t)(intptr_t) * (const int32_t *)data);
    }
    return NULL;
}

/* The loader relocates the dynamic section on some processors only. */
static bool names_function(uintptr_t base, const ElfW(Dyn) * entry)
{
    uintptr_t strings = 0;
    size_t size = 0;
    for (; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr < base ? base + entry->d_un.d_ptr : entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }
    return strings != 0 &&
           memmem((const void *)strings, size, BRANCHES_FUNCTION, sizeof(BRANCHES_FUNCTION));
}

typedef struct survey {
    uintptr_t start, end;
    counter_t *counter; /* of its libstrata-branches.a */
    bool names_function;
} survey_t;

static survey_t survey_of(const struct dl_phdr_info *image)
{
    survey_t survey = {.start = UINTPTR_MAX};
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t at = image->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD) {
            survey.start = at < survey.start ? at : survey.start;
            survey.end = at + segment->p_memsz;
        }
        if (segment->p_type == PT_NOTE && survey.counter == NULL)
            survey.counter = counter_in_notes(at, segment->p_memsz, segment->p_align == 8 ? 8 : 4);
        if (segment->p_type == PT_DYNAMIC)
            survey.names_function = names_function(image->dlpi_addr, (const ElfW(Dyn) *)at);
    }
    return survey;
}

/* Returns whether calls between binaries go to this one's libstrata-branches.a. */
static bool attach(strata_instance_t *self, const struct dl_phdr_info *image, bool is_program,
                   uintptr_t shared)
{
    survey_t survey = survey_of(image);
    uintptr_t own = is_program && survey.counter == NULL ? redirect_find(image) : 0;
    if (survey.counter == NULL && own == 0 && !survey.names_function)
        return false;
    if (strata_locate((const void *)survey.start, NULL) != STRATA_OWNER_APPLICATION)
        return false;
    blocks_add_binary(survey.start, survey.end);
    counter_t none = NULL; /* another instance may have come first */
    if (survey.counter != NULL)
        __atomic_compare_exchange_n(survey.counter, &none, blocks_count, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
    if (own != 0 && !redirect_calls(image, own))
        strata_warn(self, "cannot count branches through the program's own " BRANCHES_FUNCTION
                          ": link $(strata path branches) in its place");
    return survey.counter != NULL && shared - survey.start < survey.end - survey.start;
}

void coverage_attach(strata_instance_t *self)
{
    static bool again, hooked;
    uintptr_t shared = (uintptr_t)dlsym(RTLD_DEFAULT, BRANCHES_FUNCTION);
    if (shared == 0)
        dlerror();
    listing_t listing = {0};
    dl_iterate_phdr(list_image, &listing);
    for (size_t i = again ? 1 : 0; i < listing.count; i++)
        hooked |= attach(self, &listing.images[i], i == 0, shared);
    free(listing.images);
    again = true;
    if (!hooked && shared != 0)
        hooked = strata_hook(BRANCHES_FUNCTION, STRATA_HOOK_IN(STRATA_OWNER_APPLICATION),
                             blocks_count_hooked, &blocks_original) == STRATA_OK;
}
