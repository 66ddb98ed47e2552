/* DIR/.lines: a version, and the answers about addresses. A report can do without it, so a file
 * that cannot be written or read is passed over. */
#include "tool/report/run/run.h"

#include "tool/report/run/summary_file.h"
#include "tool/report/symbols/relay.h"

#include <stdlib.h>

#define LINES_FILE ".lines"

enum {
    LINES_VERSION = 1
};

void run_save_lines(const run_t *run)
{
    archive_t archive = archive_to_write(run->symbols);
    archive.version = archive_number(&archive, LINES_VERSION);
    symbols_archive(&archive, &(size_t){0});
    summary_file_write(run->path, LINES_FILE, archive.bytes, archive.size);
    archive_free(&archive);
}

void run_recall_lines(run_t *run)
{
    summary_file_t file = summary_file_read(run->path, LINES_FILE);
    if (file.bytes == NULL)
        return;
    archive_t archive = archive_to_read(run->symbols, file.bytes, file.size);
    archive.version = archive_below(&archive, 0, LINES_VERSION + 1);
    symbols_recall(&archive);
    archive_free(&archive);
    free(file.bytes);
}
