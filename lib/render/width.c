#include "config.h"

#include "base/buffer.h"
#include "os/os.h"
#include "render/width.h"

static size_t measure(const char *text, size_t limit, size_t *columns)
{
    const char *at = text;

    for (*columns = 0; *at;) {
        uint32_t c;
        size_t length = stw_utf8_decode(at, &c);
        /* Our own signs are known to be narrow, which spares most reports loading a locale. */
        bool narrow =
            length < 2 || c == 0xb5 || c == 0xd7 || c == 0x2026 || (c >= 0x2500 && c < 0x25a0);
        size_t width = narrow ? 1 : stw_os_char_width(c);

        if (width > limit - *columns)
            break;
        *columns += width;
        at += length ? length : 1;
    }
    return (size_t)(at - text);
}

size_t stw_text_width(const char *text)
{
    size_t columns;

    measure(text, SIZE_MAX, &columns);
    return columns;
}

size_t stw_text_fit(const char *text, size_t columns)
{
    size_t used;

    return measure(text, columns, &used);
}
