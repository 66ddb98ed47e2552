/* Reads a text file in whichever encoding an editor saved it. */
#include "config/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

enum {
    BYTE_ORDER_MARK = 0xFEFF,
    REPLACEMENT = 0xFFFD,
    DOS_END_OF_FILE = 0x1A
};

typedef struct decoder {
    const char *next;
    const char *end; /* a zero byte lies here */
    size_t width;    /* of a code unit: 1, 2 or 4 bytes */
    bool big_endian;
} decoder_t;

/* Where Windows-1252 differs from Latin-1. */
static const uint16_t windows_1252[32] = {
    0x20AC, 0x0081, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008D, 0x017D, 0x008F, 0x0090, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0x009D, 0x017E, 0x0178};

uint32_t config_text_next(const char **text)
{
    const unsigned char *bytes = (const unsigned char *)*text;
    uint32_t first = bytes[0];
    size_t length = first < 0xC2 || first > 0xF4 ? 1 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
    uint32_t code = first & (0x7FU >> length);
    size_t used = 1;
    while (used < length && (bytes[used] & 0xC0) == 0x80)
        code = code << 6 | (bytes[used++] & 0x3FU);
    if (length > 1 && used == length && code >= 0x80) {
        *text += length;
        return code;
    }
    *text += 1;
    return first >= 0x80 && first < 0xA0 ? windows_1252[first - 0x80] : first;
}

static size_t encode(uint32_t code, char *out)
{
    if (code < 0x80) {
        *out = (char)code;
        return 1;
    }
    size_t length = code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(0xFF00U >> length | code);
    return length;
}

static uint32_t next_unit(decoder_t *decoder)
{
    if ((size_t)(decoder->end - decoder->next) < decoder->width) {
        /* `echo >>` leaves a one-byte newline after wide text. */
        return decoder->next == decoder->end ? 0 : (unsigned char)*decoder->next++;
    }
    uint32_t unit = 0;
    for (size_t i = 0; i < decoder->width; i++)
        unit = unit << 8 |
               (unsigned char)decoder->next[decoder->big_endian ? i : decoder->width - 1 - i];
    decoder->next += decoder->width;
    return unit;
}

static uint32_t next_character(decoder_t *decoder)
{
    if (decoder->width == 1)
        return config_text_next(&decoder->next);
    uint32_t code = next_unit(decoder);
    if (code >= 0xD800 && code < 0xDC00) {
        decoder_t ahead = *decoder;
        uint32_t low = next_unit(&ahead);
        if (low < 0xDC00 || low > 0xDFFF)
            return REPLACEMENT;
        *decoder = ahead;
        return 0x10000 + ((code - 0xD800) << 10 | (low - 0xDC00));
    }
    return code > 0x10FFFF ? REPLACEMENT : code;
}

/* Text with zero bytes is UTF-16 or UTF-32. The right reading finds the most ASCII in it. */
static decoder_t choose_decoder(const char *bytes, size_t size)
{
    decoder_t best = {bytes, bytes + size, 1, false};
    if (memchr(bytes, '\0', size) == NULL)
        return best;

    size_t most = 0;
    for (size_t form = 0; form < 4; form++) {
        decoder_t decoder = {bytes, bytes + size, form < 2 ? 2 : 4, form % 2 == 1};
        decoder_t probe = decoder;
        size_t score = next_unit(&probe) == BYTE_ORDER_MARK ? size : 0;
        for (probe = decoder; probe.next < probe.end;) {
            uint32_t code = next_unit(&probe);
            score += code > 0 && code < 0x80 ? decoder.width : 0;
            if (code == 0) {
                score = 0;
                break;
            }
        }
        if (score > most && score > size / 4) {
            most = score;
            best = decoder;
        }
    }
    return best;
}

static bool ends_line(uint32_t code)
{
    return code == '\n' || code == '\r' || code == 0x85 || code == 0x2028 || code == 0x2029;
}

static bool split_lines(config_arena_t *arena, const char *path, decoder_t decoder,
                        config_names_t *lines, config_error_t *error)
{
    char *line = config_allocate(arena, 3 * (size_t)(decoder.end - decoder.next) + 1);
    size_t length = 0;
    uint32_t previous = 0;
    *lines = (config_names_t){0};
    while (decoder.next < decoder.end) {
        config_origin_t origin = {path, (int)lines->count + 1};
        uint32_t code = next_character(&decoder);
        if (code == DOS_END_OF_FILE && decoder.next == decoder.end)
            break;
        if (code == 0) {
            config_fail(error, origin, "this is not a text file: it holds a zero byte");
            return config_hint(error, "a configuration has lines such as 'module profile'; "
                                      "name a tool's binary with --with");
        }
        if (!ends_line(code)) {
            length += encode(code, line + length);
        } else if (code != '\n' || previous != '\r') {
            config_names_add(arena, lines, line);
            line += length + 1;
            length = 0;
        }
        if (length > CONFIG_LINE_LIMIT) {
            config_fail(error, origin, "the line is longer than the limit of %d bytes",
                        CONFIG_LINE_LIMIT);
            return config_hint(error, "write one command per line");
        }
        previous = code;
    }
    config_names_add(arena, lines, line);
    return true;
}

static bool fail_to_read(const char *path, int number, config_error_t *error)
{
    config_fail(error, (config_origin_t){path, 0}, "cannot read the configuration: %s",
                strerror(number));
    return config_hint(error, "check the name given with --config or in PNMPI_CONF; "
                              "every rank must be able to read the file");
}

/* Returns 0 or an errno value. */
static int read_bytes(const char *path, char *bytes, size_t room, size_t *size)
{
    /* Opening a pipe that nobody writes to would wait for ever. */
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return errno;
    fcntl(fd, F_SETFL, 0);

    int number = 0;
    while (*size < room && number == 0) {
        ssize_t got = read(fd, bytes + *size, room - *size);
        if (got == 0)
            break;
        if (got > 0)
            *size += (size_t)got;
        else if (errno != EINTR)
            number = errno;
    }
    close(fd);
    return number;
}

bool config_text_read(config_arena_t *arena, const char *path, config_names_t *lines,
                      config_error_t *error)
{
    config_origin_t origin = {path, 0};
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_to_read(path, errno, error);
    bool is_null = S_ISCHR(status.st_mode) && status.st_rdev == makedev(1, 3);
    if (!S_ISREG(status.st_mode) && !S_ISFIFO(status.st_mode) && !is_null) {
        config_fail(error, origin, "this is a %s, not a configuration file",
                    S_ISDIR(status.st_mode) ? "directory" : "device or socket");
        return config_hint(error, "name a text file with lines such as 'module profile'");
    }

    size_t size = 0;
    char *bytes = config_allocate(arena, CONFIG_FILE_LIMIT + 1);
    int number = read_bytes(path, bytes, CONFIG_FILE_LIMIT + 1, &size);
    if (number != 0)
        return fail_to_read(path, number, error);
    if (size > CONFIG_FILE_LIMIT) {
        config_fail(error, origin, "the file is larger than the limit of %d MiB",
                    CONFIG_FILE_LIMIT >> 20);
        return config_hint(error, "check that this is the configuration that you meant");
    }
    if (size == 0 && S_ISFIFO(status.st_mode)) {
        config_fail(error, origin, "nothing was written to this pipe");
        return config_hint(error, "a pipe can be read only once; save its text in a file");
    }
    return split_lines(arena, path, choose_decoder(bytes, size), lines, error);
}
