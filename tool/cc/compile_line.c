#include "tool/cc/compile_line.h"

#include "tool/report/base/heap.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* All are patterns, separated by blanks. */
static const char makes_no_object[] =
    "-E -S -M -MM -fsyntax-only -### -emit-llvm -show* --show* "
    "-compile[-_]info -link[-_]info --version --help* -print-* - --";
static const char takes_value[] = "-[oxIDULluTzB] -M[FTQJ] -include -include-pch -imacros -isystem "
                                  "-iquote -idirafter -isysroot -iprefix -iwithprefix* -X* -target "
                                  "--sysroot --param -mllvm -dumpbase -dumpdir -aux-info --output";
static const char writes_files[] = "-c -o* -x* -M* -Wp,-M* -save-temps* --output* -aux-info "
                                   "-fdump-* -ftime-trace* -P -dM -fdirectives-only";
static const char shapes_types[] = "-std=* -ansi -m32 -m64 -mx32 -mlong-double-* -m*align-double "
                                   "-m*ms-bitfields -fpack-struct* -f*short-enums -f*short-wchar "
                                   "-fms-extensions -f*char8_t --target=* -target";

static bool is_one_of(const char *word, const char *patterns)
{
    char pattern[32];
    for (size_t length; (length = strcspn(patterns, " ")) > 0;) {
        *(char *)mempcpy(pattern, patterns, length) = '\0';
        if (fnmatch(pattern, word, 0) == 0)
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

static void add_input(compile_line_t *line, char *path, const char *chosen, bool cxx_driver)
{
    static char c[] = "c", cxx[] = "c++";
    struct stat status;
    bool by_suffix = strcmp(chosen, "none") == 0;
    bool is_c = by_suffix ? is_one_of(path, "*.c") : strcmp(chosen, c) == 0;
    bool is_cxx = by_suffix ? is_one_of(path, "*.cc *.cpp *.cxx *.c++ *.cp *.C *.CPP")
                            : strcmp(chosen, cxx) == 0;
    /* A pipe could be read only once. */
    if ((is_c || is_cxx) && stat(path, &status) == 0 && S_ISREG(status.st_mode))
        line->sources[line->source_count++] =
            (source_t){path, is_cxx || (by_suffix && cxx_driver) ? cxx : c};
}

static void add_option(compile_line_t *line, char **words, size_t count)
{
    if (is_one_of(words[0], makes_no_object))
        line->obstacle = "the command makes no object file";
    line->links &= strcmp(words[0], "-c") != 0;
    line->chooses_debugging |= is_one_of(words[0], "-g -g[0-3] -ggdb* -gdwarf* -gline-* -gmlt");
    if (is_one_of(words[0], "-o --output"))
        line->output = words[count - 1];
    else if (is_one_of(words[0], "-o?* --output=*"))
        line->output = words[0] + (words[0][1] == 'o' ? strlen("-o") : strlen("--output="));
    for (size_t i = 0; i < count; i++) {
        if (!is_one_of(words[0], writes_files))
            line->bare[line->bare_count++] = words[i];
        if (is_one_of(words[0], shapes_types))
            line->dialect[line->dialect_count++] = words[i];
    }
}

/* After a launcher such as ccache or env, the compiler is a later word. */
static bool is_command_word(const char *word)
{
    return word[0] != '-' && word[0] != '@' &&
           !is_one_of(word, "*.[cCoasSfF] *.cc *.c[px+][px+] *.cp *.CPP *.so *.so.* *.[fF][09]?");
}

compile_line_t compile_line_read(char **command, size_t count)
{
    compile_line_t line = {.links = true,
                           .sources = heap_zeroed(count * sizeof(source_t)),
                           .bare = heap_zeroed((count + 9) * sizeof(char *)),
                           .dialect = heap_zeroed((count + 9) * sizeof(char *))};
    const char *language = "none";
    bool cxx_driver = false;
    size_t i = 0;
    for (; i < count && (i == 0 || is_command_word(command[i])); i++) {
        cxx_driver = is_one_of(basename(command[i]), "*++* *cxx* mpiCC*");
        line.bare[line.bare_count++] = command[i];
    }
    for (size_t words; i < count; i += words) {
        words = i + 1 < count && is_one_of(command[i], takes_value) ? 2 : 1;
        if (strncmp(command[i], "-x", 2) == 0)
            language = words == 2 ? command[i + 1] : command[i] + 2;
        if (command[i][0] == '@')
            line.obstacle = "the command has a response file";
        else if (command[i][0] == '-')
            add_option(&line, &command[i], words);
        else
            add_input(&line, command[i], language, cxx_driver);
    }
    if (line.obstacle == NULL && line.source_count == 0)
        line.obstacle = "the command has no C or C++ source";
    return line;
}

void compile_line_free(compile_line_t *line)
{
    free(line->sources);
    free(line->bare);
    free(line->dialect);
}

char *compile_line_output(const compile_line_t *line, const source_t *source)
{
    if (line->output != NULL || line->links)
        return heap_format("%s", line->output != NULL ? line->output : "a.out");
    const char *name = basename(source->path), *dot = strrchr(name, '.');
    return heap_format("%.*s.o", (int)(dot != NULL ? (size_t)(dot - name) : strlen(name)), name);
}
