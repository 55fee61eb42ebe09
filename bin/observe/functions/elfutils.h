/* The functions of libdw and libelf, which are loaded only for --functions. None of them is from
 * libdwfl, the part that can ask debuginfod servers for files. */
#ifndef STW_ELFUTILS_H
#define STW_ELFUTILS_H

#include <elfutils/libdwelf.h>
#include <gelf.h>

#define ELFUTILS_FUNCTIONS(X)                                                                      \
    X(dwarf_cfi_addrframe)                                                                         \
    X(dwarf_cfi_end)                                                                               \
    X(dwarf_frame_cfa)                                                                             \
    X(dwarf_frame_info)                                                                            \
    X(dwarf_frame_register)                                                                        \
    X(dwarf_getcfi_elf)                                                                            \
    X(dwelf_elf_gnu_build_id)                                                                      \
    X(dwelf_elf_gnu_debuglink)                                                                     \
    X(elf_begin)                                                                                   \
    X(elf_cntl)                                                                                    \
    X(elf_end)                                                                                     \
    X(elf_getdata)                                                                                 \
    X(elf_memory)                                                                                  \
    X(elf_nextscn)                                                                                 \
    X(elf_strptr)                                                                                  \
    X(elf_version)                                                                                 \
    X(gelf_getphdr)                                                                                \
    X(gelf_getshdr)                                                                                \
    X(gelf_getsym)

#define ELFUTILS_MEMBER(name) __typeof__(name) *(name);

extern struct elfutils {
    ELFUTILS_FUNCTIONS(ELFUTILS_MEMBER)
} elfutils;

/* Fills in that table. Returns NULL, or why it cannot. */
const char *elfutils_load(void);

#endif
