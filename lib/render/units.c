#include "config.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "render/units.h"

static struct stw_figure with_unit(double value, unsigned decimals, const char *space,
                                   const char *unit)
{
    struct stw_figure figure;
    double size = value < 0 ? -value : value;
    uint64_t scale = 1;

    for (unsigned i = 0; i < decimals; i++)
        scale *= 10;
    if (!(size * (double)scale < 1e19)) {
        snprintf(figure.text, sizeof figure.text, "%.0e%s%s", value, space, unit);
        return figure;
    }

    uint64_t digits = (uint64_t)(size * (double)scale + 0.5);

    /* With no decimals, the precision of 0 prints nothing for the fraction. */
    snprintf(figure.text, sizeof figure.text, "%s%" PRIu64 "%s%.*" PRIu64 "%s%s",
             value < 0 && digits ? "-" : "", digits / scale, decimals ? "." : "", (int)decimals,
             digits % scale, space, unit);
    return figure;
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
    struct stw_figure figure;
    char digits[24];
    int length = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *out = figure.text;

    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    *out = '\0';
    return figure;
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
