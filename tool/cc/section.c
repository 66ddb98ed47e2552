/* The section, a longer table of names and a longer table of headers go after the file's end.
 * Nothing moves and no index changes, and the file is whole until its header is written, last. */
#include "tool/cc/section.h"

#include "tool/report/base/heap.h"

#include <elf.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool lies_in(uint64_t offset, uint64_t size, uint64_t file_size)
{
    return offset <= file_size && size <= file_size - offset;
}

static bool read_tables(int fd, uint64_t end, Elf64_Ehdr *header, Elf64_Shdr *names)
{
    const int order = BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB;
    if (pread(fd, header, sizeof(*header), 0) != sizeof(*header) ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 || header->e_ident[EI_CLASS] != ELFCLASS64 ||
        header->e_ident[EI_DATA] != order || header->e_shentsize != sizeof(*names) ||
        header->e_shstrndx >= header->e_shnum || header->e_shnum >= SHN_LORESERVE - 1 ||
        !lies_in(header->e_shoff, header->e_shnum * sizeof(*names), end))
        return false;
    off_t place = (off_t)(header->e_shoff + header->e_shstrndx * sizeof(*names));
    return pread(fd, names, sizeof(*names), place) == sizeof(*names) &&
           lies_in(names->sh_offset, names->sh_size, end);
}

static const char *append(int fd, size_t end, const char *name, const void *bytes, size_t size)
{
    Elf64_Ehdr header;
    Elf64_Shdr names;
    if (!read_tables(fd, end, &header, &names))
        return "it is not a 64-bit ELF file of this machine's byte order";
    size_t names_at = size, names_size = names.sh_size + strlen(name) + 1;
    size_t headers_at = (end + names_at + names_size + 7) / 8 * 8 - end;
    size_t old_headers = header.e_shnum * sizeof(names);
    size_t total = headers_at + old_headers + sizeof(names);
    char *tail = heap_zeroed(total);
    bool done =
        pread(fd, tail + names_at, names.sh_size, (off_t)names.sh_offset) ==
            (ssize_t)names.sh_size &&
        pread(fd, tail + headers_at, old_headers, (off_t)header.e_shoff) == (ssize_t)old_headers;

    const Elf64_Shdr added = {.sh_name = (Elf64_Word)names.sh_size,
                              .sh_type = SHT_PROGBITS,
                              .sh_offset = end,
                              .sh_size = size,
                              .sh_addralign = 1};
    memcpy(tail, bytes, size);
    memcpy(tail + names_at + names.sh_size, name, strlen(name) + 1);
    names.sh_offset = end + names_at;
    names.sh_size = names_size;
    memcpy(tail + headers_at + header.e_shstrndx * sizeof(names), &names, sizeof(names));
    memcpy(tail + headers_at + old_headers, &added, sizeof(added));
    header.e_shoff = end + headers_at;
    header.e_shnum++;

    done = done && pwrite(fd, tail, total, (off_t)end) == (ssize_t)total &&
           pwrite(fd, &header, sizeof(header), 0) == sizeof(header);
    free(tail);
    if (done)
        return NULL;
    return ftruncate(fd, (off_t)end) == 0 ? "it cannot be written" : strerror(errno);
}

const char *section_append(const char *path, const char *name, const void *bytes, size_t size)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    /* A compiler cache may have linked its own copy there. */
    if (!S_ISREG(status.st_mode) || status.st_nlink > 1)
        return "it is not a plain file with one name";
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return strerror(errno);
    const char *problem = append(fd, (size_t)status.st_size, name, bytes, size);
    close(fd);
    return problem;
}
