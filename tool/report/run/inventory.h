/* Lists of node files, with enough of each to tell later whether it has changed. */
#ifndef TOOL_REPORT_RUN_INVENTORY_H
#define TOOL_REPORT_RUN_INVENTORY_H

#include "tool/report/archive/archive.h"

typedef struct node_entry {
    const char *name; /* as the directory has it; the inventory's own */
    uint64_t size;
    uint64_t mark; /* of the first frame's writer */
} node_entry_t;

/* All zero is empty. */
typedef struct inventory {
    map_t entries; /* of node_entry_t, by name */
} inventory_t;

/* The names in a directory, with hosts in their natural order. Returns 0 or an errno value. */
int inventory_list(inventory_t *inventory, const char *directory);

/* Fills in the size and the mark, which stay 0 if the file cannot be read. */
void inventory_stamp(node_entry_t *entry, const char *directory);

/* Whether the file is another than it was, or has grown. One that has lost its end tells nothing
 * new. */
static inline bool inventory_has_news(const node_entry_t *was, const node_entry_t *now)
{
    return now->size > was->size || (now->mark != was->mark && now->mark != 0);
}

static inline bool inventory_has_shrunk(const node_entry_t *was, const node_entry_t *now)
{
    return now->size < was->size && !inventory_has_news(was, now);
}

/* Of the file's first 64 MiB; 0 if it cannot be read. */
uint64_t inventory_checksum(const char *path);

/* The node files that `known` lacks, though their pulse files are in the directory. */
inventory_t inventory_lost(const inventory_t *known, const char *directory);

/* Copies the entry, unless there is one of its name. */
void inventory_add(inventory_t *inventory, const node_entry_t *entry);
node_entry_t *inventory_find(const inventory_t *inventory, const char *name);

/* How many of the files `other` lacks. */
size_t inventory_beyond(const inventory_t *inventory, const inventory_t *other);

void inventory_archive(archive_t *archive, inventory_t *inventory);
void inventory_free(inventory_t *inventory);

static inline node_entry_t *inventory_at(const inventory_t *inventory, size_t index)
{
    return map_at(&inventory->entries, index);
}

#endif
