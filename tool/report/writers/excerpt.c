/* Reads source lines. A file that is newer than its build is shown only if the user has named its
 * folder, since a wrong line misleads more than none. */
#include "tool/report/writers/excerpt.h"

#include "tool/report/base/heap.h"
#include "tool/report/base/regular_file.h"
#include "tool/report/base/uri.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    READ_LIMIT = 16 << 20,
    LINE_LIMIT = 1024, /* bytes of a line that are looked at */
    SHOWN_WIDTH = 132,
    TAB_WIDTH = 4,
};

char *excerpt_compiled_path(const place_t *place)
{
    return place->source != NULL ? uri_decode(place->source) : heap_format("%s", place->file);
}

static bool is_regular(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The longer the end of the path that a folder has, the surer the match. */
char *excerpt_find_in_folders(const view_t *view, const place_t *place)
{
    char *compiled = excerpt_compiled_path(place), *found = NULL;
    for (const char *end = compiled; end != NULL && found == NULL; end = strchr(end, '/')) {
        end += strspn(end, "/");
        for (size_t i = 0; i < view->source_folder_count && found == NULL; i++) {
            found = heap_format("%s/%s", view->source_folders[i], end);
            if (strstr(end, "../") != NULL || !is_regular(found)) {
                free(found);
                found = NULL;
            }
        }
    }
    free(compiled);
    return found;
}

/* A script has no build, and a binary may have been copied since its own. */
static bool is_newer_than_build(const view_t *view, const place_t *place, time_t modified)
{
    const jobs_t *jobs = &view->run->jobs;
    uint64_t started = jobs->items[jobs_latest_launched(jobs)]->summary.world.started_ns;
    uint64_t limit = started > 0 ? started / 1000000000 : UINT64_MAX;
    return modified > 0 && (uint64_t)modified > MIN(limit, place->built > 0 ? place->built : limit);
}

/* NULL if it is no text. The caller frees it. */
static char *read_text(int fd, off_t size)
{
    size_t wanted = (size_t)MIN(size, READ_LIMIT), used = 0;
    char *text = heap_zeroed(wanted + 1);
    for (ssize_t got; used < wanted && (got = read(fd, text + used, wanted - used)) > 0;)
        used += (size_t)got;
    if (strlen(text) == used)
        return text;
    free(text);
    return NULL;
}

/* The caller frees it. */
static char *expand_line(const char *start, size_t size)
{
    size = MIN(size, LINE_LIMIT);
    char *line = heap_zeroed(size * TAB_WIDTH + 1);
    size_t used = 0;
    for (size_t i = 0; i < size; i++) {
        bool blank = strchr("\t\r\f", start[i]) != NULL;
        do
            line[used++] = (char)(blank ? ' ' : start[i]);
        while (start[i] == '\t' && used % TAB_WIDTH != 0);
    }
    while (used > 0 && line[used - 1] == ' ')
        line[--used] = '\0';
    return line;
}

static const char *fit_line(const char *line, pool_t *pool)
{
    const char *clean = pool_text(pool, line), *end = clean;
    for (size_t width = 0; *end != '\0'; end++) {
        width += ((unsigned char)*end & 0xc0) != 0x80;
        if (width > SHOWN_WIDTH)
            return pool_format(pool, "%.*s...", (int)(end - clean), clean);
    }
    return clean;
}

/* False if the text ends before the line. */
static bool cut_lines(excerpt_t *excerpt, const char *text, uint32_t line, uint32_t radius,
                      pool_t *pool)
{
    char *lines[2 * EXCERPT_RADIUS + 1];
    size_t count = 0, indent = SIZE_MAX;
    uint32_t first = line > radius ? line - radius : 1;
    for (uint64_t number = 1; *text != '\0' && number <= (uint64_t)line + radius; number++) {
        size_t size = strcspn(text, "\n");
        if (number >= first)
            lines[count++] = expand_line(text, size);
        text += size + (text[size] == '\n');
    }
    for (size_t i = 0; i < count; i++)
        if (lines[i][0] != '\0')
            indent = MIN(indent, strspn(lines[i], " "));

    bool reached = count > line - first;
    for (size_t i = 0; i < count; i++) {
        bool blank = lines[i][0] == '\0';
        if (reached && (!blank || excerpt->count > 0 || first + i == line)) {
            excerpt->first = excerpt->count == 0 ? first + (uint32_t)i : excerpt->first;
            excerpt->lines[excerpt->count++] = blank ? "" : fit_line(lines[i] + indent, pool);
        }
        free(lines[i]);
    }
    while (excerpt->count > 0 && excerpt->first + excerpt->count - 1 > line &&
           excerpt->lines[excerpt->count - 1][0] == '\0')
        excerpt->count--;
    return reached;
}

excerpt_t excerpt_of(const view_t *view, const place_t *place, uint32_t radius)
{
    excerpt_t excerpt = {0};
    if (place == NULL || place->file == NULL || place->line == 0)
        return excerpt;
    char *path = excerpt_find_in_folders(view, place);
    bool named = path != NULL;
    path = named ? path : excerpt_compiled_path(place);
    struct stat status;
    int fd = regular_file_open(path, &status);
    free(path);
    if (fd < 0) {
        excerpt.caution = "the source file was not found: --source DIR names its folder";
        return excerpt;
    }

    bool newer = is_newer_than_build(view, place, status.st_mtime);
    char *text = named || !newer ? read_text(fd, status.st_size) : NULL;
    close(fd);
    if (newer && !named)
        excerpt.caution =
            "the source file has changed since the build: --source DIR shows it anyway";
    else if (text == NULL ||
             !cut_lines(&excerpt, text, place->line, MIN(radius, EXCERPT_RADIUS), view->run->pool))
        excerpt.caution = "the source file that was found has no such line";
    else if (newer)
        excerpt.caution = "the source file is newer than the build, so its lines may have moved";
    free(text);
    return excerpt;
}
