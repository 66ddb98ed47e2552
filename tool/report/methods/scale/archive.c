/* Writes and reads a census. */
#include "tool/report/base/heap.h"
#include "tool/report/methods/scale/census.h"

#include <stdlib.h>

static void archive_controls(archive_t *archive, controls_t *controls)
{
    ARCHIVE_BELOW(archive, controls->ranks, (uint64_t)INT32_MAX + 1);
    ARCHIVE_BELOW(archive, controls->size_count, SIZE_LIMIT + 1);
    for (uint32_t i = 0; i < controls->size_count; i++)
        archive_require(archive, ARCHIVE_NUMBER(archive, controls->sizes[i]) > 0);
    ARCHIVE_BELOW(archive, controls->grid.axes, AXIS_LIMIT + 1);
    double ranks = 1;
    for (uint32_t i = 0; i < controls->grid.axes; i++)
        ranks *= ARCHIVE_NUMBER(archive, controls->grid.extents[i]);
    archive_require(archive, controls->grid.axes == 0 || (ranks > 0 && ranks <= controls->ranks));
}

/* What is read is the caller's to free, and has a NUL after it. */
static const void *archive_block(archive_t *archive, const void *bytes, size_t *size)
{
    *size = archive_count(archive, *size);
    void *block = archive->reading ? heap_zeroed(*size + 1) : (void *)bytes;
    archive_bytes(archive, block, *size);
    return block;
}

static void archive_build(archive_t *archive, void *item, void *context)
{
    (void)context;
    build_t *build = item;
    object_t *object = &build->object;
    ARCHIVE_NUMBER(archive, build->identity);
    ARCHIVE_NUMBER(archive, build->is_program);
    object->path = archive_block(archive, object->path, &object->path_size);
    object->build_id = archive_block(archive, object->build_id, &object->build_id_size);
    ARCHIVE_NUMBER(archive, object->size);
    ARCHIVE_NUMBER(archive, object->modified);
    ARCHIVE_NUMBER(archive, object->application);
}

static void keep_build(archive_t *archive, void *item, void *census)
{
    const build_t *build = item;
    if (!archive_failed(archive))
        census_note_build(census, build);
    free((void *)build->object.path);
    free((void *)build->object.build_id);
}

static void archive_feature(archive_t *archive, void *item, void *context)
{
    (void)context;
    feature_t *feature = item;
    ARCHIVE_NUMBER(archive, feature->identity);
    ARCHIVE_BELOW(archive, feature->part, PART_BLOCK + 1);
    ARCHIVE_BELOW(archive, feature->flags, 2 * (uint64_t)FEATURE_POLLS);
    ARCHIVE_NUMBER(archive, feature->first);
    if (feature->part == PART_BLOCK) {
        ARCHIVE_NUMBER(archive, feature->build);
        ARCHIVE_NUMBER(archive, feature->offset);
    } else {
        archive_name(archive, &feature->call);
        archive_place(archive, &feature->where);
        ARCHIVE_NUMBER(archive, feature->frame);
    }
    for (size_t i = 0; i < DISTANCE_LIMIT && ARCHIVE_NUMBER(archive, feature->distances[i]) != 0;)
        i++;
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        levels_archive(archive, &feature->values[quantity]);
}

static void keep_feature(archive_t *archive, void *item, void *census)
{
    feature_t *feature = item;
    if (!archive_failed(archive))
        census_note_feature(census, feature);
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        levels_free(&feature->values[quantity]);
}

static void archive_caller(archive_t *archive, void *item, void *context)
{
    (void)context;
    caller_t *caller = item;
    ARCHIVE_NUMBER(archive, caller->identity);
    ARCHIVE_NUMBER(archive, caller->outer);
    ARCHIVE_NUMBER(archive, caller->build);
    ARCHIVE_NUMBER(archive, caller->offset);
}

static void keep_caller(archive_t *archive, void *item, void *census)
{
    if (!archive_failed(archive))
        census_note_caller(census, item);
}

static void archive_succession(archive_t *archive, void *item, void *context)
{
    (void)context;
    succession_t *succession = item;
    ARCHIVE_NUMBER(archive, succession->from);
    ARCHIVE_NUMBER(archive, succession->to);
}

static void keep_succession(archive_t *archive, void *item, void *census)
{
    if (!archive_failed(archive))
        census_note_succession(census, *(const succession_t *)item);
}

void census_archive(archive_t *archive, census_t *census)
{
    archive_controls(archive, &census->controls);
    archive_ranks(archive, &census->ranks);
    archive_require(archive,
                    census->ranks.count == 0 || census->ranks.ranges[census->ranks.count - 1].last <
                                                    census->controls.ranks);
    archive_map(archive, &census->builds, sizeof(build_t), archive_build, keep_build, census);
    archive_map(archive, &census->features, sizeof(feature_t), archive_feature, keep_feature,
                census);
    archive_map(archive, &census->callers, sizeof(caller_t), archive_caller, keep_caller, census);
    archive_map(archive, &census->successions, sizeof(succession_t), archive_succession,
                keep_succession, census);
    if (archive->reading && census->ranks.count > 0)
        census->symbols = archive->symbols;
}
