/* Sums the sections of the module `checksum` over ranks and instances. */
#include "tool/report/analyses/coverage.h"

void coverage_add_row(coverage_t *coverage, const covered_t *row)
{
    covered_t *sum = map_get(&coverage->rows, &row->what, sizeof(row->what), sizeof(*sum), NULL);
    sum->what = row->what;
    sum->checked += row->checked;
    sum->unchecked += row->unchecked;
}

void coverage_add(coverage_t *coverage, const process_t *process, gaps_t *gaps, pool_t *pool)
{
    cursor_t sections = payload_sections(&process->payload);
    for (section_t section; cursor_section(&sections, "checksum", &section);) {
        if (!gaps_check_version(gaps, process->rank, &section, 1, pool))
            continue;
        while (section.body.left > 0 && !section.body.failed) {
            covered_t row = {.what = cursor_text(&section.body, pool)};
            row.checked = cursor_number(&section.body);
            row.unchecked = cursor_number(&section.body);
            if (section.body.failed)
                gaps_add(gaps, process->rank, "hold counts of checks that are cut short");
            else
                coverage_add_row(coverage, &row);
        }
    }
}

void coverage_merge(coverage_t *into, const coverage_t *from)
{
    for (size_t i = 0; i < from->rows.count; i++)
        coverage_add_row(into, map_at(&from->rows, i));
}

static void archive_row(archive_t *archive, void *item, void *coverage)
{
    covered_t *row = item;
    archive_name(archive, &row->what);
    ARCHIVE_NUMBER(archive, row->checked);
    ARCHIVE_NUMBER(archive, row->unchecked);
    if (archive->reading)
        coverage_add_row(coverage, row);
}

void coverage_archive(archive_t *archive, void *coverage)
{
    archive_map(archive, &((coverage_t *)coverage)->rows, sizeof(covered_t), archive_row, NULL,
                coverage);
}

void coverage_free(coverage_t *coverage)
{
    map_free(&coverage->rows);
}
