#include "config.h"

#include <string.h>

#include "os/os.h"
#include "render/style.h"

struct stw_style stw_style_for(FILE *stream)
{
    const char *no_colour = stw_os_getenv("NO_COLOR");
    const char *terminal = stw_os_getenv("TERM");
    struct stw_style style = {.width = stw_os_terminal_width(stream)};

    style.colour =
        style.width && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return style;
}

void stw_put_inked(struct stw_buffer *out, const struct stw_style *style, enum stw_ink ink,
                   const char *text)
{
    static const int codes[] = {[STW_BOLD] = 1,   [STW_DIM] = 2,     [STW_RED] = 31,
                                [STW_GREEN] = 32, [STW_YELLOW] = 33, [STW_ACCENT] = 32};

    if (style->colour && ink != STW_PLAIN && *text)
        stw_putf(out, "\033[%dm%s\033[0m", codes[ink], text);
    else
        stw_put(out, text);
}
