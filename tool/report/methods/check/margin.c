/* Ties the sends that the module found near a limit of buffering to the deadlocks of `hang`. */
#include "tool/report/methods/check/margin.h"

#include <string.h>

typedef struct margin {
    const place_t *where;
    uint64_t bytes, header;
} margin_t;

static void add(map_t *margins, const margin_t *margin)
{
    bool added;
    uintptr_t key = (uintptr_t)margin->where;
    margin_t *kept = map_get(margins, &key, sizeof(key), sizeof(*kept), &added);
    if (added || margin->bytes < kept->bytes ||
        (margin->bytes == kept->bytes && margin->header < kept->header))
        *kept = *margin;
}

void margins_read(map_t *margins, cursor_t *body, const payload_t *payload, pool_t *pool)
{
    uint64_t header = body->left > 0 ? cursor_number(body) : 0;
    while (body->left > 0 && !body->failed) {
        const char *call = cursor_text(body, pool);
        const place_t *where = payload_place(payload, cursor_location(body), call);
        uint64_t bytes = cursor_number(body);
        if (where != NULL && !body->failed)
            add(margins, &(margin_t){where, bytes, header});
    }
}

void margins_merge(map_t *into, const map_t *from)
{
    for (size_t i = 0; i < from->count; i++)
        add(into, map_at(from, i));
}

static void archive_margin(archive_t *archive, void *item, void *margins)
{
    margin_t *margin = item;
    archive_place(archive, &margin->where);
    ARCHIVE_NUMBER(archive, margin->bytes);
    ARCHIVE_NUMBER(archive, margin->header);
    if (archive->reading)
        add(margins, margin);
}

void margins_archive(archive_t *archive, map_t *margins)
{
    archive_map(archive, margins, sizeof(margin_t), archive_margin, NULL, margins);
}

static const margin_t *margin_at(const map_t *margins, const place_t *where)
{
    uintptr_t key = (uintptr_t)where;
    return map_find(margins, &key, sizeof(key));
}

void margins_explain(const map_t *margins, findings_t *findings, pool_t *pool)
{
    for (size_t i = 0; i < findings->count; i++) {
        finding_t *finding = &findings->items[i];
        if (finding->precedence != PRECEDENCE_HANG || strcmp(finding->kind, "deadlock") != 0)
            continue;
        const margin_t *margin = margin_at(margins, finding->where);
        for (size_t j = 0; margin == NULL && j < finding->related_count; j++)
            margin = margin_at(margins, finding->related[j].where);
        if (margin != NULL)
            finding->message = pool_format(
                pool,
                "%s. One send has %ju bytes, which the library might have buffered without "
                "Strata's header of %ju; a program that relies on that is unsafe",
                finding->message, (uintmax_t)margin->bytes, (uintmax_t)margin->header);
    }
}
