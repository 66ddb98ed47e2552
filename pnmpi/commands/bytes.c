/* Reads, extends and writes the file that is being patched. */
#include "pnmpi/commands/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void bytes_fail(const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "pnmpi-patch: error: %s: ", name);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void *bytes_at(const bytes_t *bytes, uint64_t offset, uint64_t size)
{
    if (offset > bytes->size || size > bytes->size - offset)
        bytes_fail(bytes->name, "is damaged or cut short");
    return bytes->data + offset;
}

size_t bytes_append(bytes_t *bytes, const void *data, size_t size, size_t alignment)
{
    size_t offset = (bytes->size + alignment - 1) / alignment * alignment;
    unsigned char *grown = realloc(bytes->data, offset + size + 1);
    if (grown == NULL)
        bytes_fail(bytes->name, "%s", strerror(ENOMEM));
    memset(grown + bytes->size, 0, offset + size + 1 - bytes->size);
    if (data != NULL)
        memcpy(grown + offset, data, size);
    bytes->data = grown;
    bytes->size = offset + size;
    return offset;
}

bytes_t bytes_read(const char *path)
{
    bytes_t bytes = {.name = path};
    struct stat status;
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0 || fstat(file, &status) != 0)
        bytes_fail(path, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        bytes_fail(path, "is not a regular file");
    bytes_append(&bytes, NULL, (size_t)status.st_size, 1);
    for (size_t done = 0; done < bytes.size;) {
        ssize_t count = read(file, bytes.data + done, bytes.size - done);
        if (count <= 0)
            bytes_fail(path, "%s", count < 0 ? strerror(errno) : "shrank while it was read");
        done += (size_t)count;
    }
    close(file);
    return bytes;
}

static bool write_and_close(const bytes_t *bytes, int file)
{
    FILE *stream = file >= 0 ? fdopen(file, "w") : NULL;
    if (stream == NULL)
        return false;
    bool written = fwrite(bytes->data, 1, bytes->size, stream) == bytes->size;
    return fclose(stream) == 0 && written;
}

void bytes_write(const bytes_t *bytes, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
        if (!write_and_close(bytes, open(path, O_WRONLY)))
            bytes_fail(path, "%s", strerror(errno));
        return;
    }

    char *linked = realpath(path, NULL); /* a symbolic link stays one */
    const char *target = linked != NULL ? linked : path;
    char *temporary;
    if (asprintf(&temporary, "%s.XXXXXX", target) < 0)
        bytes_fail(path, "%s", strerror(ENOMEM));
    int file = mkstemp(temporary);
    if (!write_and_close(bytes, file) || chmod(temporary, 0755) != 0 ||
        rename(temporary, target) != 0) {
        int error = errno;
        if (file >= 0)
            unlink(temporary);
        bytes_fail(path, "%s", strerror(error));
    }
    free(temporary);
    free(linked);
}
