/* Writes copies of shared objects into a scratch folder. */
#include "core/preloaded/copy.h"

#include "core/run/safe_write.h"
#include "patcher/elf_machine.h"
#include "record/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    PLACES = 5
};

static char folders[PLACES][PATH_MAX];
static pid_t owner;

/* The process's folder in one of the places where code may be run from, or NULL. */
static const char *folder_in(size_t place)
{
    const char *const places[PLACES] = {scratch_folder(), "/tmp", "/dev/shm",
                                        getenv("XDG_RUNTIME_DIR"), getenv("HOME")};
    struct statvfs volume;
    char *folder = folders[place];
    if (folder[0] != '\0')
        return folder;
    if (places[place] == NULL || statvfs(places[place], &volume) != 0 ||
        (volume.f_flag & ST_NOEXEC) != 0)
        return NULL;
    scratch_sweep(places[place]);
    owner = getpid();
    if (scratch_name(places[place], owner, "XXXXXX", folder) && mkdtemp(folder) != NULL)
        return folder;
    folder[0] = '\0';
    return NULL;
}

static bool write_file(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    if (fd < 0)
        return false;
    int error = 0;
    for (size_t done = 0; error == 0 && done < size;) {
        ssize_t written = safe_write(fd, (const char *)bytes + done, size - done, -1);
        if (written < 0)
            error = errno;
        else
            done += (size_t)written;
    }
    if (close(fd) != 0 && error == 0)
        error = errno;
    if (error != 0)
        unlink(path);
    errno = error;
    return error == 0;
}

const char *copy_write(const char *name, const void *bytes, size_t size)
{
    static unsigned copies;
    const char *slash = strrchr(name, '/');
    int error = EACCES;
    for (size_t place = 0; place < PLACES; place++) {
        const char *folder = folder_in(place);
        char *path;
        if (folder == NULL ||
            asprintf(&path, "%s/%u-%.200s", folder, ++copies, slash != NULL ? slash + 1 : name) < 0)
            continue;
        if (write_file(path, bytes, size))
            return path;
        error = errno;
        free(path);
    }
    errno = error;
    return NULL;
}

const char *copy_instance(const char *name, elf_file_t *file)
{
    for (size_t i = 1; i < file->symbol_count; i++) {
        ElfW(Sym) *symbol = &file->symbols[i];
        /* The loader keeps one definition of a unique symbol in the whole process. */
        if (ELF_SYMBOL_BINDING(symbol) == STB_GNU_UNIQUE)
            symbol->st_info = ELF_SYMBOL_INFO(STB_WEAK, ELF_SYMBOL_TYPE(symbol));
        /* References to thread-local variables cannot be rebound later. */
        if (ELF_SYMBOL_TYPE(symbol) == STT_TLS && symbol->st_shndx != SHN_UNDEF)
            symbol->st_other = (unsigned char)((symbol->st_other & ~3U) | STV_PROTECTED);
    }
    return copy_write(name, file->bytes, file->size);
}

void copy_remove_all(void)
{
    for (size_t place = 0; place < PLACES; place++)
        if (folders[place][0] != '\0' && owner == getpid())
            scratch_remove(folders[place]);
}
