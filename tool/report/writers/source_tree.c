/* Chooses the root among the user's folder, a work tree, and where the compiler ran. */
#include "tool/report/writers/source_tree.h"

#include "tool/report/base/heap.h"
#include "tool/report/writers/excerpt.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* For a path that need not exist. The root of the file system becomes "". */
static char *normal(const char *path)
{
    char *real = realpath(path, NULL), *here = path[0] != '/' ? realpath(".", NULL) : NULL;
    char *steps = real != NULL ? real : heap_format("%s/%s", here != NULL ? here : "", path);
    char *result = heap_format("%s", "");
    for (char *rest = steps, *step; (step = strsep(&rest, "/")) != NULL;) {
        char *last = strrchr(result, '/');
        if (strcmp(step, "..") == 0 && last != NULL)
            *last = '\0';
        else if (step[0] != '\0' && strcmp(step, ".") != 0 && strcmp(step, "..") != 0)
            heap_append(&result, "/%s", step);
    }
    free(steps);
    free(here);
    return result;
}

char *source_tree_path(const view_t *view, const place_t *place)
{
    char *found = excerpt_find_in_folders(view, place);
    found = found != NULL ? found : excerpt_compiled_path(place);
    char *path = normal(found);
    free(found);
    return path;
}

/* The length of the nearest folder above the file that holds a repository of git's, or 0. */
static size_t work_tree_length(const char *path)
{
    for (const char *end = path + strlen(path);
         (end = memrchr(path, '/', (size_t)(end - path))) != NULL;) {
        char *mark = heap_format("%.*s/.git", (int)(end - path), path);
        bool found = access(mark, F_OK) == 0;
        free(mark);
        if (found)
            return (size_t)(end - path);
    }
    return 0;
}

static char *root_above(const view_t *view, const place_t *place)
{
    char *path = source_tree_path(view, place), *here = normal(".");
    size_t length = work_tree_length(path);
    size_t whole = strlen(path), given = strlen(place->file);
    if (length == 0 && strncmp(path, here, strlen(here)) == 0 && path[strlen(here)] == '/')
        length = strlen(here);
    if (length == 0 && whole > given && path[whole - given - 1] == '/' &&
        strcmp(path + whole - given, place->file) == 0)
        length = whole - given - 1;
    if (length == 0 && whole > 0)
        length = (size_t)(strrchr(path, '/') - path);
    path[length] = '\0';
    free(here);
    return path;
}

char *source_tree_root(const view_t *view)
{
    const findings_t *findings = &view->run->findings;
    char *root = view->source_folder_count > 0 ? normal(view->source_folders[0]) : NULL;
    for (size_t i = 0; root == NULL && i < findings->count; i++)
        if (findings->items[i].where != NULL && findings->items[i].where->file != NULL)
            root = root_above(view, findings->items[i].where);
    root = root != NULL ? root : normal(".");
    heap_append(&root, "/");
    return root;
}
