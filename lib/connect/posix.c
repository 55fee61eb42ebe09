/* The module's POSIX side. */
#include "config.h"

#include <dlfcn.h>
#include <limits.h>
#include <locale.h>
#include <string.h>

#include "connect/module.h"
#include "os/loader.h"
#include "os/os.h"

static locale_t utf8;

const struct stw_bridge *stw_load_bridge(void)
{
    /* From the module's directory: as installed, and in the build tree. */
    static const char *const places[] = {"../", ""};
    const struct stw_bridge *(*bridge)(void) = NULL;
    Dl_info module;
    const char *slash = dladdr(&utf8, &module) ? strrchr(module.dli_fname, '/') : NULL;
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

void stw_keep_loaded(const void *address)
{
    Dl_info object;

    if (dladdr(address, &object) && !dlopen(object.dli_fname, RTLD_LAZY | RTLD_NOLOAD))
        dlerror();
}

static void load_utf8(void)
{
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

void stw_put_wide(struct stw_buffer *out, const wchar_t *text)
{
    static stw_os_once_flag once = STW_OS_ONCE_INIT;

    stw_os_once(&once, load_utf8);

    locale_t before = uselocale(utf8);

    for (; *text; text++) {
        char bytes[MB_LEN_MAX];
        size_t size = wcrtomb(bytes, *text, &(mbstate_t){0});

        if (size == (size_t)-1)
            stw_putf(out, "\\u{%X}", (unsigned)*text);
        else
            stw_put_bytes(out, bytes, size);
    }
    uselocale(before);
}
