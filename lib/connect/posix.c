/* The module's POSIX side. */
#include "config.h"

#include <dlfcn.h>
#include <string.h>

#include "connect/module.h"
#include "os/loader.h"

static const struct stw_bridge *load_bridge(void)
{
    /* From the module's directory: as installed, and in the build tree. */
    static const char *const places[] = {"../", ""};
    const struct stw_bridge *(*bridge)(void) = NULL;
    Dl_info module;
    const char *slash = dladdr(places, &module) ? strrchr(module.dli_fname, '/') : NULL;
    void *library = dlopen(STW_OWN_LIBRARY, RTLD_LAZY | RTLD_NOLOAD);

    for (size_t i = 0; slash && !library && i < STW_COUNT(places); i++) {
        struct stw_buffer path = {0};

        stw_put_bytes(&path, module.dli_fname, (size_t)(slash + 1 - module.dli_fname));
        stw_putf(&path, "%s%s", places[i], STW_OWN_LIBRARY);
        library = path.failed ? NULL : dlopen(path.data, RTLD_LAZY);
        stw_buffer_clear(&path);
    }
    dlerror();
    return library && stw_library_find(library, "stepwatch_bridge_", &bridge) ? bridge() : NULL;
}

const struct stw_bridge *stw_find_bridge(void)
{
    const struct stw_bridge *bridge = stw_linked_bridge();

    if (!bridge)
        bridge = load_bridge();
    return bridge && bridge->version == STW_BRIDGE_VERSION ? bridge : NULL;
}

void stw_keep_loaded(const void *address)
{
    Dl_info object;

    if (dladdr(address, &object) && !dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}

/* wcrtomb() would open a locale's files, which the program's sandbox may forbid. */
void stw_put_wide(struct stw_buffer *out, const wchar_t *text)
{
    static const unsigned char first_bits[] = {0, 0xc0, 0xe0, 0xf0};

    for (; *text; text++) {
        uint32_t c = (uint32_t)*text;
        int further = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

        if (c > 0x10ffff || (c >= 0xd800 && c <= 0xdfff)) {
            stw_putf(out, "\\u{%X}", (unsigned)c);
            continue;
        }
        stw_put_char(out, (char)(first_bits[further] | c >> 6 * further));
        while (further--)
            stw_put_char(out, (char)(0x80 | (c >> 6 * further & 0x3f)));
    }
}
