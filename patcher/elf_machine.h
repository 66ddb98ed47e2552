/* What differs between processors in the ELF structures that Strata reads and rewrites. */
#ifndef PATCHER_ELF_MACHINE_H
#define PATCHER_ELF_MACHINE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

/* The header of the binary that holds this code, which the linker provides. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

#if __ELF_NATIVE_CLASS == 64
#define ELF_RELOCATION_SYMBOL ELF64_R_SYM
#define ELF_RELOCATION_TYPE ELF64_R_TYPE
#else
#define ELF_RELOCATION_SYMBOL ELF32_R_SYM
#define ELF_RELOCATION_TYPE ELF32_R_TYPE
#endif

/* The two classes agree on these. */
#define ELF_SYMBOL_BINDING(symbol) ELF64_ST_BIND((symbol)->st_info)
#define ELF_SYMBOL_TYPE(symbol) ELF64_ST_TYPE((symbol)->st_info)
#define ELF_SYMBOL_INFO(binding, type) ((unsigned char)ELF64_ST_INFO(binding, type))

/* The relocations that store a whole address: for a call, in the GOT, in data, and within the same
 * binary. All of these machines use relocations with addends. */
enum {
#if defined(__x86_64__)
    ELF_CALL_SLOT = R_X86_64_JUMP_SLOT,
    ELF_GOT_SLOT = R_X86_64_GLOB_DAT,
    ELF_DATA_SLOT = R_X86_64_64,
    ELF_RELATIVE_SLOT = R_X86_64_RELATIVE,
#elif defined(__aarch64__)
    ELF_CALL_SLOT = R_AARCH64_JUMP_SLOT,
    ELF_GOT_SLOT = R_AARCH64_GLOB_DAT,
    ELF_DATA_SLOT = R_AARCH64_ABS64,
    ELF_RELATIVE_SLOT = R_AARCH64_RELATIVE,
#elif defined(__powerpc64__)
    ELF_CALL_SLOT = R_PPC64_JMP_SLOT,
    ELF_GOT_SLOT = R_PPC64_GLOB_DAT,
    ELF_DATA_SLOT = R_PPC64_ADDR64,
    ELF_RELATIVE_SLOT = R_PPC64_RELATIVE,
#elif defined(__s390x__)
    ELF_CALL_SLOT = R_390_JMP_SLOT,
    ELF_GOT_SLOT = R_390_GLOB_DAT,
    ELF_DATA_SLOT = R_390_64,
    ELF_RELATIVE_SLOT = R_390_RELATIVE,
#elif defined(__riscv) && __riscv_xlen == 64
    ELF_CALL_SLOT = R_RISCV_JUMP_SLOT,
    ELF_GOT_SLOT = R_RISCV_64,
    ELF_DATA_SLOT = R_RISCV_64,
    ELF_RELATIVE_SLOT = R_RISCV_RELATIVE,
#else
#error "add this processor's four relocation types"
#endif
};

static inline bool elf_relocation_is_slot(const ElfW(Rela) * relocation)
{
    uint64_t type = ELF_RELOCATION_TYPE(relocation->r_info);
    return ELF_RELOCATION_SYMBOL(relocation->r_info) != 0 &&
           (type == ELF_CALL_SLOT || type == ELF_GOT_SLOT || type == ELF_DATA_SLOT);
}

#endif
