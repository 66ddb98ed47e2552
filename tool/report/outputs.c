/* Opens each output, and has its writer fill it. */
#include "tool/report/outputs.h"

#include "tool/report/run/summary_file.h"
#include "tool/report/writers/dot_report.h"
#include "tool/report/writers/exports.h"
#include "tool/report/writers/html/html.h"
#include "tool/report/writers/json_report.h"
#include "tool/report/writers/text_report.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

typedef bool writer_t(const view_t *view, FILE *out);

static const struct {
    const char *name;
    writer_t *write;
} formats[OUTPUTS_MOST] = {
    {"json", report_json_write},   {"html", report_html_write}, {"dot", report_dot_write},
    {"sarif", report_sarif_write}, {"csv", report_csv_write},   {"folded", report_folded_write},
};

const char *outputs_format(size_t index)
{
    return formats[index].name;
}

const char *outputs_add(outputs_t *outputs, const char *format, const char *path)
{
    for (size_t i = 0; formats[i].name != NULL; i++) {
        const char *taken = outputs->paths[i];
        if (taken != NULL && (strcmp(formats[i].name, format) == 0) != (strcmp(taken, path) == 0))
            return formats[i].name;
    }
    for (size_t i = 0; formats[i].name != NULL; i++)
        if (strcmp(formats[i].name, format) == 0)
            outputs->paths[i] = path;
    return NULL;
}

bool outputs_have(const outputs_t *outputs, const char *format)
{
    for (size_t i = 0; formats[i].name != NULL; i++)
        if (strcmp(formats[i].name, format) == 0)
            return outputs->paths[i] != NULL;
    return false;
}

static bool write_to(const char *path, writer_t *write, const view_t *view)
{
    bool is_file = strcmp(path, OUTPUTS_STDOUT) != 0;
    FILE *out = is_file ? fopen(path, "w") : stdout;
    bool written = out != NULL && write(view, out) && fflush(out) == 0 && !ferror(out);
    int error = errno;
    if (is_file && out != NULL && fclose(out) != 0 && written) {
        error = errno;
        written = false;
    }
    if (!written)
        fprintf(stderr, "strata: error: cannot write %s: %s\n",
                is_file ? pool_text(view->run->pool, path) : "the report", strerror(error));
    return written;
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISREG(first.st_mode) &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

static bool is_record_of(const run_t *run, const char *path)
{
    const char *name = basename(path);
    return (inventory_find(&run->files, name) != NULL || strcmp(name, SUMMARY_FILE) == 0) &&
           is_same_file(path, pool_format(run->pool, "%s/%s", run->path, name));
}

/* Whether the output would replace a record, or an output that has just been written. */
static bool refuse(const outputs_t *outputs, size_t index, const run_t *run)
{
    const char *path = outputs->paths[index], *why = NULL;
    for (size_t i = 0; i <= run->baseline_count; i++)
        if (is_record_of(i > 0 ? &run->baselines[i - 1] : run, path))
            why = "it holds the run's records";
    for (size_t i = 0; i < index; i++)
        if (outputs->paths[i] != NULL && is_same_file(outputs->paths[i], path))
            why = pool_format(run->pool, "--%s writes to that file too", formats[i].name);
    if (why != NULL)
        fprintf(stderr, "strata: error: cannot write %s: %s\n", pool_text(run->pool, path), why);
    return why != NULL;
}

/* Files come first, so that a reader of stdout that stops early costs none of them. */
bool outputs_write(const outputs_t *outputs, const view_t *view, bool text)
{
    writer_t *for_stdout = text ? report_text_write : NULL;
    for (size_t i = 0; formats[i].name != NULL; i++) {
        const char *path = outputs->paths[i];
        if (path != NULL && strcmp(path, OUTPUTS_STDOUT) == 0)
            for_stdout = formats[i].write;
        else if (path != NULL &&
                 (refuse(outputs, i, view->run) || !write_to(path, formats[i].write, view)))
            return false;
    }
    return for_stdout == NULL || write_to(OUTPUTS_STDOUT, for_stdout, view);
}
