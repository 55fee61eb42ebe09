/* The names of a binary's functions, from its own tables or from an installed debug file. */
#ifndef STW_SYMBOLS_H
#define STW_SYMBOLS_H

#include "observe/functions/elfutils.h"

struct symbols {
    struct symbol *list; /* by address */
    size_t count;
    Elf *debug_file; /* may be NULL */
};

/* Maps a regular ELF file, and keeps no descriptor. NULL if it cannot. */
Elf *open_elf(const char *path);

/* `path` is the binary's name below `root`. The names last as long as `elf` does. */
struct symbols symbols_read(Elf *elf, const char *root, const char *path);

/* The function whose bounds hold the address, or NULL. */
const char *symbols_find(const struct symbols *symbols, uint64_t address);

void symbols_clear(struct symbols *symbols);

#endif
