#include "config.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "render/units.h"

struct stw_figure stw_show_between(const char *before, const char *text, const char *after)
{
    const char *parts[] = {before, text, after};
    struct stw_figure figure;
    size_t size = 0;

    for (size_t i = 0; i < STW_COUNT(parts); i++)
        for (const char *at = parts[i]; *at && size + 1 < sizeof figure.text; at++)
            figure.text[size++] = *at;
    figure.text[size] = '\0';
    return figure;
}

/* A large table has a million figures, and printf() would take most of its time. */
static struct stw_figure with_unit(double value, unsigned decimals, const char *space,
                                   const char *unit)
{
    char number[32];
    char *at = number + sizeof number;
    double scale = 1;

    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;

    double scaled = (value < 0 ? -value : value) * scale;

    if (!(scaled < 1e19)) {
        snprintf(number, sizeof number, "%.0e", value);
        return stw_show_between(number, space, unit);
    }
    *--at = '\0';
    for (uint64_t rest = (uint64_t)(scaled + 0.5), i = 0; rest || i <= decimals; rest /= 10, i++) {
        if (i && i == decimals)
            *--at = '.';
        *--at = (char)('0' + rest % 10);
    }
    if (value < 0 && scaled >= 0.5)
        *--at = '-';
    return stw_show_between(at, space, unit);
}

static unsigned decimals_for(double value)
{
    double size = value < 0 ? -value : value;

    return size < 9.995 ? 2 : size < 99.95 ? 1 : 0;
}

/* Divides by `base` until three digits are enough. Returns how often. */
static size_t scale_down(double *value, double base, size_t most)
{
    size_t steps = 0;

    for (; steps < most && (*value >= 999.5 || *value <= -999.5); steps++)
        *value /= base;
    return steps;
}

struct stw_figure stw_show_fixed(double value, unsigned decimals)
{
    return with_unit(value, decimals, "", "");
}

struct stw_figure stw_show_time(double ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    size_t unit = scale_down(&ns, 1000, STW_COUNT(units) - 1);

    if (ns >= 999.5 && ns < 1e15) {
        struct stw_figure figure;
        uint64_t seconds = (uint64_t)(ns + 0.5);
        uint64_t shown = seconds < 3600 ? seconds : (seconds + 30) / 60;

        snprintf(figure.text, sizeof figure.text, "%" PRIu64 " %s %02u %s", shown / 60,
                 seconds < 3600 ? "min" : "h", (unsigned)(shown % 60),
                 seconds < 3600 ? "s" : "min");
        return figure;
    }

    bool whole = unit == 0 && !isnan(ns) && ns == (double)(int)ns;

    return with_unit(ns, whole ? 0 : decimals_for(ns), " ", units[unit]);
}

struct stw_figure stw_show_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = scale_down(&bytes, 1024, STW_COUNT(units) - 1);

    return with_unit(bytes, unit ? decimals_for(bytes) : 0, " ", units[unit]);
}

struct stw_figure stw_show_count(uint64_t count)
{
    char digits[32];
    char *at = digits + sizeof digits;

    *--at = '\0';
    for (unsigned i = 0; count || !i; count /= 10, i++) {
        if (i && i % 3 == 0)
            *--at = ',';
        *--at = (char)('0' + count % 10);
    }
    return stw_show_between("", at, "");
}

/* As in "Mpx" or "megapixels", where a second prefix would only confuse. */
static bool may_have_prefix(const char *unit)
{
    static const char *const starts[] = {"kB", "kilo", "mega", "giga", "K", "M", "G", "T"};

    for (size_t i = 0; i < STW_COUNT(starts); i++)
        if (strncmp(unit, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

void stw_put_rate(struct stw_buffer *buffer, double per_second, const char *unit)
{
    static const char *const prefixes[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const symbols[] = {"", "B", "b", "bit", "FLOP", "flop"};
    size_t prefix =
        scale_down(&per_second, 1000, may_have_prefix(unit) ? 0 : STW_COUNT(prefixes) - 1);
    unsigned decimals = decimals_for(per_second);
    bool apart = prefix > 0;
    double shifted = per_second;

    for (; shifted > 0 && shifted < 1 && decimals < 12; decimals++)
        shifted *= 10;
    for (size_t i = 0; i < STW_COUNT(symbols); i++)
        apart = apart && strcmp(unit, symbols[i]) != 0;
    stw_put(buffer, with_unit(per_second, decimals, " ", prefixes[prefix]).text);
    stw_put(buffer, apart ? " " : "");
    stw_put_visible(buffer, unit);
    stw_put(buffer, "/s");
}
