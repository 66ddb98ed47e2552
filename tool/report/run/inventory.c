/* Lists node files, and notices changes without trusting their times, which a copy resets. */
#include "tool/report/run/inventory.h"

#include "record/format.h"
#include "record/launch.h"
#include "record/pulse.h"
#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    CHECKSUM_BLOCK = 1 << 16,
    CHECKSUM_BLOCKS = 1 << 10,
};

static int is_node_file(const struct dirent *entry)
{
    return fnmatch(RECORD_NODE_PREFIX "*" RECORD_SUFFIX, entry->d_name, 0) == 0;
}

/* Hosts in their natural order mostly hold ascending ranks, which merge fastest. */
static int list(inventory_t *inventory, const char *directory, int (*wanted)(const struct dirent *))
{
    struct dirent **entries;
    int count = scandir(directory, &entries, wanted, versionsort);
    if (count < 0)
        return errno;
    for (int i = 0; i < count; i++) {
        inventory_add(inventory, &(node_entry_t){.name = entries[i]->d_name});
        free(entries[i]);
    }
    free(entries);
    return 0;
}

int inventory_list(inventory_t *inventory, const char *directory)
{
    return list(inventory, directory, is_node_file);
}

void inventory_stamp(node_entry_t *entry, const char *directory)
{
    struct stat status;
    unsigned char writer[RECORD_AT_SEQUENCE - RECORD_AT_JOB];
    char *path = heap_format("%s/%s", directory, entry->name);
    int fd = regular_file_open(path, &status);
    free(path);
    entry->size = entry->mark = 0;
    if (fd < 0)
        return;
    entry->size = (uint64_t)status.st_size;
    if (pread(fd, writer, sizeof(writer), RECORD_AT_JOB) == (ssize_t)sizeof(writer))
        entry->mark = launch_hash(1, writer, sizeof(writer));
    close(fd);
}

uint64_t inventory_checksum(const char *path)
{
    struct stat status;
    unsigned char block[CHECKSUM_BLOCK];
    uLong checksum = 0;
    int fd = regular_file_open(path, &status);
    if (fd < 0)
        return 0;
    ssize_t size;
    for (int i = 0; i < CHECKSUM_BLOCKS && (size = read(fd, block, sizeof(block))) > 0; i++)
        checksum = crc32_z(checksum, block, (size_t)size);
    close(fd);
    return checksum;
}

static int is_pulse_file(const struct dirent *entry)
{
    return fnmatch(RECORD_NODE_PREFIX "*" PULSE_SUFFIX, entry->d_name, 0) == 0;
}

inventory_t inventory_lost(const inventory_t *known, const char *directory)
{
    inventory_t lost = {0}, pulses = {0};
    list(&pulses, directory, is_pulse_file);
    for (size_t i = 0; i < pulses.entries.count; i++) {
        const char *pulse = inventory_at(&pulses, i)->name;
        char *name =
            heap_format("%.*s" RECORD_SUFFIX, (int)(strlen(pulse) - strlen(PULSE_SUFFIX)), pulse);
        if (inventory_find(known, name) == NULL)
            inventory_add(&lost, &(node_entry_t){.name = name});
        free(name);
    }
    inventory_free(&pulses);
    return lost;
}

void inventory_add(inventory_t *inventory, const node_entry_t *entry)
{
    bool added;
    size_t length = strlen(entry->name);
    node_entry_t *kept = map_get(&inventory->entries, entry->name, length, sizeof(*kept), &added);
    if (added)
        *kept = (node_entry_t){heap_copy(entry->name, length), entry->size, entry->mark};
}

node_entry_t *inventory_find(const inventory_t *inventory, const char *name)
{
    return map_find(&inventory->entries, name, strlen(name));
}

size_t inventory_beyond(const inventory_t *inventory, const inventory_t *other)
{
    size_t count = 0;
    for (size_t i = 0; i < inventory->entries.count; i++)
        count += inventory_find(other, inventory_at(inventory, i)->name) == NULL;
    return count;
}

/* A name does not go through the pool, which would mend it. */
static void archive_entry(archive_t *archive, void *item, void *inventory)
{
    node_entry_t *entry = item;
    char name[NAME_MAX + 1] = "";
    size_t length =
        archive_below(archive, archive->reading ? 0 : strlen(entry->name), sizeof(name));
    archive_bytes(archive, archive->reading ? name : (void *)entry->name, length);
    ARCHIVE_NUMBER(archive, entry->size);
    ARCHIVE_NUMBER(archive, entry->mark);
    if (archive->reading)
        inventory_add(inventory, &(node_entry_t){name, entry->size, entry->mark});
}

void inventory_archive(archive_t *archive, inventory_t *inventory)
{
    archive_map(archive, &inventory->entries, sizeof(node_entry_t), archive_entry, NULL, inventory);
}

void inventory_free(inventory_t *inventory)
{
    for (size_t i = 0; i < inventory->entries.count; i++)
        free((void *)inventory_at(inventory, i)->name);
    map_free(&inventory->entries);
}
