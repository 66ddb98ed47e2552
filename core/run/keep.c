/* Lets a module keep things in the run directory beyond its latest snapshot. */
#include "core/chain/chain.h"
#include "core/run/journal.h"
#include "core/run/node_file.h"
#include "core/run/objects.h"

#include <string.h>

static bool is_named(const char *const *names, const char *name)
{
    while (*names != NULL && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static void write_sections(strata_record_t *record, const void *names)
{
    objects_write(record);
    for (size_t i = 0; i < chain.count; i++) {
        const strata_module_t *module = chain.layers[i]->module;
        if (module == NULL || module->save == NULL || !is_named(names, module->name))
            continue;
        record_section_begin(record, module->name, module->record_version, i + 1);
        module->save(record);
        record_section_end(record);
    }
}

void strata_record_keep(const char *const *modules)
{
    journal_write(RECORD_EVENT, write_sections, modules);
}

const char *strata_record_path(void)
{
    return journal_is_open() ? node_file_path() : NULL;
}
