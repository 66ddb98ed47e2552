/* The part of elf_file.h that deals with object files, which have sections and no segments. */
#ifndef PATCHER_ELF_OBJECT_H
#define PATCHER_ELF_OBJECT_H

#include "patcher/elf_file.h"

/* Fills in the sections and symbols of a file whose header is sound. False if it is damaged. */
bool elf_object_read(elf_file_t *file);

uint64_t elf_object_pointer(const elf_file_t *file, uint64_t address);

#endif
