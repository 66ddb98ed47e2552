/* Fuzzes `strata report` and `strata merge`, from the files to every writer.
 *
 * An input is the files of a run, joined by "<file>". After each "<baseline>" come those of a
 * baseline. One that starts with a summary's frame is the summary, and any other is a node's. */
#include "target.h"

#include "record/format.h"
#include "tool/cli.h"
#include "tool/report/outputs.h"
#include "tool/report/report.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum {
    DIRECTORIES = 6,
    FILES = 16,
    WORDS = 64,
    NO_REPORT = 2,
};

static char *const directories[DIRECTORIES] = {"run", "b1", "b2", "b3", "b4", "b5"};

typedef struct span {
    const char *at;
    size_t size;
} span_t;

/* Takes what precedes the mark off the rest. */
static span_t cut(span_t *rest, const char *mark)
{
    const char *found = memmem(rest->at, rest->size, mark, strlen(mark));
    span_t piece = {rest->at, found != NULL ? (size_t)(found - rest->at) : rest->size};
    size_t taken = piece.size + (found != NULL ? strlen(mark) : 0);
    *rest = (span_t){rest->at + taken, rest->size - taken};
    return piece;
}

/* The files are old, so that no process of another node passes for running. */
static void lay_out(const char *directory, span_t files)
{
    REQUIRE(mkdir(directory, 0700) == 0);
    for (int i = 0; i < FILES && files.size > 0; i++) {
        span_t file = cut(&files, "<file>");
        char path[64];
        if (file.size > RECORD_AT_KIND && file.at[RECORD_AT_KIND] == RECORD_SUMMARY)
            snprintf(path, sizeof(path), "%s/summary", directory);
        else
            snprintf(path, sizeof(path), "%s/" RECORD_NODE_PREFIX "%d" RECORD_SUFFIX, directory, i);
        target_write(path, file.at, file.size);
        REQUIRE(utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
    }
}

/* What it prints goes to the file `out`. */
static int report(size_t baselines, char *const flags[])
{
    char *words[WORDS] = {"report", directories[0]};
    int count = 2;
    for (size_t i = 1; i <= baselines; i++) {
        words[count++] = "--baseline";
        words[count++] = directories[i];
    }
    while (*flags != NULL)
        words[count++] = *flags++;
    REQUIRE(freopen("out", "w+", stdout) != NULL);
    int status = report_command(count, words);
    REQUIRE(status >= 0 && status <= NO_REPORT);
    rewind(stdout);
    return status;
}

/* Each goes to a file of its own name. */
static void report_in_every_format(size_t baselines)
{
    char *flags[2 * OUTPUTS_MOST + 2] = {"--all"}, **next = flags + 1, names[OUTPUTS_MOST][32];
    for (size_t i = 0; outputs_format(i) != NULL; i++) {
        if (strcmp(outputs_format(i), "json") == 0)
            continue;
        snprintf(names[i], sizeof(names[i]), "--%s", outputs_format(i));
        *next++ = names[i];
        *next++ = names[i] + strlen("--");
    }
    report(baselines, flags);
}

static void check_text(void)
{
    for (int letter; (letter = getc(stdout)) != EOF;)
        REQUIRE(letter >= ' ' || letter == '\n' || letter == '\t');
}

static void check_json(size_t baselines)
{
    if (report(baselines, (char *[]){"--json", NULL}) == NO_REPORT)
        return;
    json_t *document = json_loadf(stdout, JSON_DECODE_INT_AS_REAL, NULL);
    REQUIRE(json_is_array(json_object_get(document, "findings")));
    json_decref(document);
}

/* What a merge writes, a report must be able to read. */
static void check_merge(void)
{
    static config_arena_t arena;
    REQUIRE(setjmp(arena.exhausted) == 0);
    char *words[] = {"merge", directories[0], NULL};
    optind = 0;
    int status = merge_command(
        &(cli_t){.arena = &arena, .command = words[0], .help = "", .argc = 2, .argv = words});
    config_arena_clear(&arena);
    if (status != 0)
        return;
    REQUIRE(mkdir("alone", 0700) == 0 && rename("run/summary", "alone/summary") == 0);
    REQUIRE(rename("run", "nodes") == 0 && rename("alone", "run") == 0);
    REQUIRE(report(0, (char *[]){NULL}) != NO_REPORT);
    check_text();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    target_enter_scratch();
    span_t rest = {(const char *)data, size};
    size_t baselines = 0;
    lay_out(directories[0], cut(&rest, "<baseline>"));
    while (rest.size > 0 && baselines + 1 < DIRECTORIES)
        lay_out(directories[++baselines], cut(&rest, "<baseline>"));

    /* One way for each input makes three times as many inputs. */
    switch (crc32_z(0, data, size) % 3) {
    case 0:
        report_in_every_format(baselines);
        check_text();
        break;
    case 1:
        check_json(baselines);
        break;
    default:
        check_merge();
    }
    return 0;
}
