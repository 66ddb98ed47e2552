/* The layout of the text report. */
#include "tool/report/writers/page.h"

#include "tool/report/base/heap.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    PAGE_WIDTH = 100,
    PAGE_HEIGHT = 40,
    LEAST_EXTENT = 20,
    INDENT = 4,
    NARROW_PATH = 24,
    NARROW_FUNCTION = 32,
};

/* The variable overrides the terminal, as POSIX has it. */
static size_t extent_of(const char *variable, size_t of_terminal, size_t usual)
{
    const char *text = getenv(variable);
    long given = text != NULL ? strtol(text, NULL, 10) : 0;
    return MAX(given > 0 ? (size_t)given : of_terminal > 0 ? of_terminal : usual, LEAST_EXTENT);
}

page_t page_open(FILE *out, detail_t detail, pool_t *pool)
{
    const char *kind = getenv("TERM"), *no_color = getenv("NO_COLOR");
    bool terminal = isatty(fileno(out));
    bool styled = terminal && kind != NULL && strcmp(kind, "dumb") != 0 &&
                  (no_color == NULL || no_color[0] == '\0');
    struct winsize window = {0};
    if (terminal)
        ioctl(fileno(out), TIOCGWINSZ, &window);
    return (page_t){.out = out,
                    .pool = pool,
                    .detail = detail,
                    .terminal = terminal,
                    .styled = styled,
                    .rows = extent_of("LINES", window.ws_row, PAGE_HEIGHT),
                    .columns = extent_of("COLUMNS", window.ws_col, PAGE_WIDTH)};
}

size_t page_limit(page_t *page, size_t count, size_t brief, size_t screen)
{
    size_t limit = page_is_brief(page) ? brief : screen;
    if (page->detail == DETAIL_SCREEN && page->squeeze == SQUEEZE_LISTS)
        limit = MAX(brief, (screen + 1) / 2);
    if (page->detail == DETAIL_ALL || count <= limit)
        return count;
    page->shortened = true;
    return limit;
}

void page_styled(const page_t *page, style_t style, const char *text)
{
    static const char *const codes[] = {[STYLE_HEADING] = "1",
                                        [STYLE_ERROR] = "1;31",
                                        [STYLE_WARNING] = "1;33",
                                        [STYLE_ADVICE] = "1;36",
                                        [STYLE_FAINT] = "2"};
    if (page->styled)
        fprintf(page->out, "\033[%sm%s\033[0m", codes[style], text);
    else
        fputs(text, page->out);
}

static bool starts_character(char byte)
{
    return ((unsigned char)byte & 0xc0) != 0x80;
}

static size_t width_of(const char *text)
{
    size_t width = 0;
    for (; *text != '\0'; text++)
        width += starts_character(*text);
    return width;
}

size_t page_height(const char *text, size_t columns)
{
    size_t lines = 0, column = 0;
    for (; *text != '\0'; text++) {
        if (*text == '\033')
            text += strcspn(text + 1, "m") + (strchr(text, 'm') != NULL);
        else if (*text != '\n')
            column += starts_character(*text);
        if (*text == '\n' || column > columns) {
            lines++;
            column = *text != '\n';
        }
    }
    return lines;
}

void page_paragraph(const page_t *page, size_t column, const char *text)
{
    while (page->terminal && *text != '\0') {
        size_t length = 1 + strcspn(text + 1, " ");
        if (column + length > MIN(page->columns, PAGE_WIDTH) && *text == ' ') {
            fprintf(page->out, "\n%*s", INDENT - 1, "");
            column = INDENT - 1;
        }
        fwrite(text, 1, length, page->out);
        column += length;
        text += length;
    }
    fprintf(page->out, "%s\n", text);
}

static char *table_line(const char *align, const size_t *widths, const char *const *cells)
{
    char *line = heap_format("%s", "");
    for (size_t i = 0; align[i] != '\0'; i++) {
        int padding = (int)(widths[i] - width_of(cells[i]));
        heap_append(&line, "%*s%s%*s", (i > 0 ? 2 : 0) + (align[i] == 'r' ? padding : 0), "",
                    cells[i], align[i] == 'l' ? padding : 0, "");
    }
    for (size_t end = strlen(line); end > 0 && line[end - 1] == ' '; end--)
        line[end - 1] = '\0';
    return line;
}

void page_table(const page_t *page, const char *align, const char *const *cells, size_t rows)
{
    size_t columns = strlen(align);
    size_t *widths = heap_zeroed(columns * sizeof(size_t));
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < columns; i++)
            widths[i] = MAX(widths[i], width_of(cells[row * columns + i]));

    fputc('\n', page->out);
    for (size_t row = 0; row < rows; row++) {
        char *line = table_line(align, widths, cells + row * columns);
        if (row == 0)
            page_styled(page, STYLE_HEADING, line);
        fprintf(page->out, "%s\n", row == 0 ? "" : line);
        free(line);
    }
    free(widths);
}

const char *page_count(const page_t *page, uint64_t count)
{
    if (count < 1000)
        return pool_format(page->pool, "%" PRIu64, count);
    return pool_format(page->pool, "%s,%03" PRIu64, page_count(page, count / 1000), count % 1000);
}

const char *page_counted(const page_t *page, uint64_t count, const char *noun)
{
    return pool_format(page->pool, "%s %s%s", page_count(page, count), noun, count == 1 ? "" : "s");
}

/* Three digits, in the largest unit that leaves one before the point. */
static const char *scaled(const page_t *page, double value, const char *const *units)
{
    size_t unit = 0;
    for (; value >= 999.5 && units[unit + 1] != NULL; unit++)
        value /= 1000;
    int decimals = unit == 0 ? 0 : (value < 9.995) + (value < 99.95);
    return pool_format(page->pool, "%.*f %s", decimals, value, units[unit]);
}

const char *page_bytes(const page_t *page, uint64_t bytes)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB", "PB", "EB", NULL};
    return bytes > 0 ? scaled(page, (double)bytes, units) : "-";
}

const char *page_time(const page_t *page, double ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    return scaled(page, ns, units);
}

const char *page_percent(const page_t *page, double part, double whole)
{
    return whole > 0 ? pool_format(page->pool, "%.1f%%", 100 * part / whole) : "-";
}

/* Leaves out leading folders, but never a part of the file's name. */
static const char *narrow_path(const page_t *page, const char *path)
{
    const char *rest = path;
    while (strlen(rest) > NARROW_PATH && strchr(rest, '/') != NULL)
        rest = strchr(rest, '/') + 1;
    return rest == path ? path : pool_format(page->pool, ".../%s", rest);
}

static const char *narrow_function(const page_t *page, const char *name)
{
    /* Template arguments go first, and then outer scopes. */
    char *text = heap_format("%s", name);
    if (strlen(name) > NARROW_FUNCTION && strstr(name, "operator") == NULL) {
        size_t used = 0;
        for (int depth = 0; *name != '\0'; depth += *name++ == '<') {
            depth -= *name == '>';
            if (depth <= 0)
                text[used++] = *name;
        }
        text[used] = '\0';
    }
    const char *rest = text;
    while (strlen(rest) > NARROW_FUNCTION && strstr(rest, "::") != NULL)
        rest = strstr(rest, "::") + 2;
    const char *narrow = pool_text(page->pool, rest);
    free(text);
    return narrow;
}

const char *page_place(const page_t *page, const place_t *place, bool narrow)
{
    if (place == NULL)
        return "unknown";
    char *text =
        place->file != NULL
            ? heap_format("%s:%" PRIu32, narrow ? narrow_path(page, place->file) : place->file,
                          place->line)
            : heap_format("%s+0x%" PRIx64, basename(place->object), place->offset);
    if (place->function != NULL)
        heap_append(&text, " in %s",
                    narrow ? narrow_function(page, place->function) : place->function);
    return pool_take(page->pool, text);
}
