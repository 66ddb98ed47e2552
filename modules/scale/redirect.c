/* An empty function may be one byte long, with no room for a jump. So it is the calls that are
 * changed, in the process's own copy of the code. */
#include "redirect.h"

#include "blocks.h"
#include "linked/note.h"

#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct file {
    const char *bytes;
    size_t size;
} file_t;

static const void *part_of(file_t file, uint64_t offset, uint64_t size)
{
    return offset <= file.size && size <= file.size - offset ? file.bytes + offset : NULL;
}

static uintptr_t search_table(file_t file, const ElfW(Shdr) * table, const ElfW(Shdr) * strings)
{
    const ElfW(Sym) *symbols = part_of(file, table->sh_offset, table->sh_size);
    const char *names = part_of(file, strings->sh_offset, strings->sh_size);
    if (symbols == NULL || names == NULL)
        return 0;
    for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++) {
        const ElfW(Sym) *symbol = &symbols[i];
        if (ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF &&
            symbol->st_name + sizeof(BRANCHES_FUNCTION) <= strings->sh_size &&
            memcmp(names + symbol->st_name, BRANCHES_FUNCTION, sizeof(BRANCHES_FUNCTION)) == 0)
            return symbol->st_value;
    }
    return 0;
}

/* Under `ld.so PROGRAM` the file is the loader's, which the program headers show. */
static uintptr_t search_file(file_t file, const struct dl_phdr_info *program)
{
    const ElfW(Ehdr) *header = part_of(file, 0, sizeof(*header));
    if (header == NULL)
        return 0;
    size_t size = program->dlpi_phnum * sizeof(ElfW(Phdr));
    const void *segments = part_of(file, header->e_phoff, size);
    const ElfW(Shdr) *sections =
        part_of(file, header->e_shoff, header->e_shnum * sizeof(*sections));
    if (segments == NULL || sections == NULL || memcmp(segments, program->dlpi_phdr, size) != 0)
        return 0;
    uintptr_t found = 0;
    for (size_t i = 0; i < header->e_shnum && found == 0; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            found = search_table(file, &sections[i], &sections[sections[i].sh_link]);
    return found;
}

uintptr_t redirect_find(const struct dl_phdr_info *program)
{
    int fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return 0;
    uintptr_t value = search_file((file_t){bytes, size}, program);
    munmap(bytes, size);
    return value != 0 ? program->dlpi_addr + value : 0;
}

#ifdef __x86_64__

enum {
    CALL = 0xe8,
    JUMP = 0xe9,
    CALL_SIZE = 5,
};

/* It lies just below the program, within reach of a call and out of the heap's way. */
static uintptr_t make_trampoline(const struct dl_phdr_info *program, uintptr_t function,
                                 size_t page)
{
    unsigned char code[] = {
        0x48, 0xbf, 0, 0, 0, 0, 0, 0, 0, 0, /* mov $function, %rdi */
        0x48, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, /* mov $blocks_count_then, %rax */
        0xff, 0xe0,                         /* jmp *%rax */
    };
    uintptr_t counter = (uintptr_t)blocks_count_then;
    memcpy(code + 2, &function, sizeof(function));
    memcpy(code + 12, &counter, sizeof(counter));
    uintptr_t below = ((uintptr_t)program->dlpi_phdr & -page) - 16 * page;
    void *memory =
        mmap((void *)below, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 0;
    memcpy(memory, code, sizeof(code));
    if ((uintptr_t)memory == below && mprotect(memory, page, PROT_READ | PROT_EXEC) == 0)
        return below;
    munmap(memory, page);
    return 0;
}

/* Other bytes pass for such a call once in 2^39 places. */
static bool redirect_segment(uintptr_t start, size_t size, uintptr_t function, uintptr_t trampoline,
                             size_t page)
{
    void *pages = (void *)(start & -page);
    size_t length = start % page + size;
    if (start + size - trampoline > INT32_MAX ||
        mprotect(pages, length, PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
        return false;
    for (uintptr_t next = start + CALL_SIZE; next <= start + size; next++) {
        unsigned char *call = (unsigned char *)(next - CALL_SIZE);
        int32_t distance;
        memcpy(&distance, call + 1, sizeof(distance));
        if ((*call != CALL && *call != JUMP) || next + (uintptr_t)(intptr_t)distance != function)
            continue;
        distance = (int32_t)(trampoline - next);
        memcpy(call + 1, &distance, sizeof(distance));
        next += CALL_SIZE - 1;
    }
    mprotect(pages, length, PROT_READ | PROT_EXEC);
    return true;
}

bool redirect_calls(const struct dl_phdr_info *program, uintptr_t function)
{
    size_t page = getauxval(AT_PAGESZ);
    uintptr_t trampoline = make_trampoline(program, function, page);
    bool done = trampoline != 0;
    for (size_t i = 0; done && i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_X))
            done = redirect_segment(program->dlpi_addr + segment->p_vaddr, segment->p_filesz,
                                    function, trampoline, page);
    }
    return done;
}

#else

bool redirect_calls(const struct dl_phdr_info *program, uintptr_t function)
{
    (void)program;
    (void)function;
    return false;
}

#endif
