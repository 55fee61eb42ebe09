/* Finds the note that bridge.c leaves. The program itself comes first, then its libraries. */
#include "config.h"

#include <link.h>
#include <string.h>

#include "connect/module.h"

static const struct stw_bridge *search_notes(const char *notes, size_t size, size_t alignment)
{
    size_t mask = alignment == 8 ? 7 : 3;

    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t body = (at + sizeof *note + note->n_namesz + mask) & ~mask;
        int32_t distance;

        if (note->n_namesz == sizeof STW_BRIDGE_NOTE && note->n_descsz == sizeof distance &&
            body + sizeof distance <= size &&
            memcmp(note + 1, STW_BRIDGE_NOTE, sizeof STW_BRIDGE_NOTE) == 0) {
            memcpy(&distance, notes + body, sizeof distance);
            return (const void *)(notes + body + distance);
        }
        at = (body + note->n_descsz + mask) & ~mask;
    }
    return NULL;
}

static int search_object(struct dl_phdr_info *object, size_t size, void *result)
{
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        const char *start = (const char *)(object->dlpi_addr + segment->p_vaddr);
        const struct stw_bridge *bridge =
            segment->p_type == PT_NOTE ? search_notes(start, segment->p_memsz, segment->p_align)
                                       : NULL;

        if (bridge && bridge->version == STW_BRIDGE_VERSION) {
            *(const struct stw_bridge **)result = bridge;
            return 1;
        }
    }
    return 0;
}

const struct stw_bridge *stw_linked_bridge(void)
{
    const struct stw_bridge *bridge = NULL;

    dl_iterate_phdr(search_object, &bridge);
    if (bridge)
        stw_keep_loaded(bridge);
    return bridge;
}
