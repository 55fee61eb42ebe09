/* A program can ask whether MPI is there with a weak reference: `if (MPI_Init) ...`. The loader
 * binds that to this module. Where no library has the function, this sets it back to null. */
#include "config.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "base/internal.h"

/* What is needed of one loaded object. */
struct object {
    uintptr_t base;
    const Elf64_Sym *symbols;
    const char *names;
    const Elf64_Rela *relocations;
    size_t relocation_count;
    size_t relative_count;                    /* the first so many name no symbol */
    uintptr_t protected_start, protected_end; /* the pages that the loader made read-only */
};

static void *pointer_to(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static uintptr_t page_of(uintptr_t address)
{
    return address & -getauxval(AT_PAGESZ);
}

static void read_dynamic_section(struct object *object, const Elf64_Dyn *entry)
{
    for (; entry->d_tag != DT_NULL; entry++) {
        uintptr_t value = entry->d_un.d_ptr;
        /* The loader has added the base already, unless the section is read-only. */
        const void *table = pointer_to(value < object->base ? object->base + value : value);

        if (entry->d_tag == DT_SYMTAB)
            object->symbols = table;
        else if (entry->d_tag == DT_STRTAB)
            object->names = table;
        else if (entry->d_tag == DT_RELA)
            object->relocations = table;
        else if (entry->d_tag == DT_RELASZ)
            object->relocation_count = value / sizeof *object->relocations;
        else if (entry->d_tag == DT_RELACOUNT)
            object->relative_count = value;
    }
}

static bool is_only_ours(const char *name, void *const *slot)
{
    if (strncmp(name + (*name == 'P'), "MPI_", 4) != 0)
        return false;

    bool is_only =
        *slot && *slot == dlvsym(RTLD_DEFAULT, name, "STEPWATCH_MPI") && !dlsym(RTLD_NEXT, name);

    dlerror();
    return is_only;
}

static void clear_slot(const struct object *object, void **slot)
{
    uintptr_t page = page_of((uintptr_t)slot);
    bool is_protected = page >= object->protected_start && page < object->protected_end;

    if (is_protected && mprotect(pointer_to(page), 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *slot = NULL;
    if (is_protected)
        mprotect(pointer_to(page), 1, PROT_READ);
}

static int unbind_in_object(struct dl_phdr_info *info, size_t size, void *unused)
{
    struct object object = {.base = info->dlpi_addr};

    (void)size, (void)unused;
    for (size_t i = 0; i < info->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &info->dlpi_phdr[i];
        uintptr_t start = object.base + segment->p_vaddr;

        if (segment->p_type == PT_DYNAMIC) {
            read_dynamic_section(&object, pointer_to(start));
        } else if (segment->p_type == PT_GNU_RELRO) {
            object.protected_start = page_of(start);
            object.protected_end = page_of(start + segment->p_memsz);
        }
    }
    if (!object.relocations || !object.symbols || !object.names)
        return 0;
    for (size_t i = object.relative_count; i < object.relocation_count; i++) {
        const Elf64_Sym *symbol = &object.symbols[ELF64_R_SYM(object.relocations[i].r_info)];
        void **slot = pointer_to(object.base + object.relocations[i].r_offset);

        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            is_only_ours(object.names + symbol->st_name, slot))
            clear_slot(&object, slot);
    }
    return 0;
}

/* The module is linked with -z initfirst, so this comes before any other constructor. */
__attribute__((constructor)) static void unbind_weak_references(void)
{
    dl_iterate_phdr(unbind_in_object, NULL);
}
