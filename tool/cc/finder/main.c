/* Usage: find-sites SOURCE LANGUAGE [OPTION...] <PREPROCESSED
 * Prints the table of <strata/site_table.h> for one source. Its input must be a regular file.
 *
 * The real compiler has preprocessed it, so the macros and headers are those of the real build.
 * clang cannot parse all that gcc's headers hold; what depends on such a part gets no type. */
#include "tool/cc/finder/finder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

void *finder_grow(void *items, size_t count, size_t size)
{
    if ((count & (count - 1)) == 0 && (items = reallocarray(items, 2 * count + 1, size)) == NULL)
        exit(EXIT_FAILURE);
    return items;
}

static enum CXChildVisitResult keep_child(CXCursor child, CXCursor parent, CXClientData last)
{
    (void)parent;
    *(CXCursor *)last = child;
    return CXChildVisit_Continue;
}

CXCursor cursor_last_child(CXCursor parent)
{
    CXCursor last = clang_getNullCursor();
    clang_visitChildren(parent, keep_child, &last);
    return last;
}

int main(int argc, char **argv)
{
    struct stat input;
    if (argc < 3 || fstat(STDIN_FILENO, &input) != 0) {
        fputs("find-sites is a helper of `strata cc`\n", stderr);
        return EXIT_FAILURE;
    }
    if (input.st_size == 0)
        return EXIT_SUCCESS;
    struct CXUnsavedFile file = {
        "preprocessed", mmap(NULL, (size_t)input.st_size, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0),
        (unsigned long)input.st_size};
    bool cxx = strcmp(argv[2], "c++") == 0;
    /* -undef, or a variable named `linux` would be expanded. Older versions default to C++14. */
    const char *fixed[] = {"-x",
                           argv[2],
                           "-undef",
                           "-w",
                           "-ferror-limit=0",
                           cxx ? "-std=gnu++17" : "-std=gnu17",
                           "-D__malloc__(...)=__malloc__"};
    const char *options[sizeof(fixed) / sizeof(*fixed) + (size_t)argc];
    memcpy(mempcpy(options, fixed, sizeof(fixed)), argv + 3, (size_t)(argc - 3) * sizeof(char *));
    CXIndex index = clang_createIndex(0, 0);
    CXTranslationUnit unit;
    if (file.Contents == MAP_FAILED ||
        clang_parseTranslationUnit2(index, file.Filename, options,
                                    (int)(sizeof(fixed) / sizeof(*fixed)) + argc - 3, &file, 1,
                                    CXTranslationUnit_KeepGoing, &unit) != CXError_Success)
        return EXIT_FAILURE;
    sites_print(unit, argv[1]);
    clang_disposeTranslationUnit(unit);
    clang_disposeIndex(index);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
