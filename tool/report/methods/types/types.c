/* Adds the counts of the module `types` to what the report says was checked. */
#include "tool/report/methods/method.h"

static void add_row(summary_t *summary, pool_t *pool, const char *what, uint64_t checked,
                    uint64_t unchecked)
{
    coverage_add_row(&summary->coverage, &(covered_t){pool_text(pool, what), checked, unchecked});
}

static void add_process(void *state, const process_t *process, summary_t *summary,
                        const study_t *study)
{
    (void)state;
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "types", &section);) {
        if (!gaps_check_version(&summary->gaps, process->rank, &section, 1, study->pool))
            continue;
        uint64_t unknown = cursor_number(&section.body);
        uint64_t sized = cursor_number(&section.body);
        uint64_t typed = cursor_number(&section.body);
        if (section.body.failed) {
            gaps_add(&summary->gaps, process->rank, "hold counts of buffers that are cut short");
            continue;
        }
        add_row(summary, study->pool, "buffer types", typed, unknown + sized);
        add_row(summary, study->pool, "buffer extents", typed + sized, unknown);
    }
}

const method_t method_types = {.name = "types", .order = 70, .size = 1, .add_process = add_process};
