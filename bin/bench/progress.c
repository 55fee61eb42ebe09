#include "config.h"

#include <math.h>

#include "bench/progress.h"
#include "clock/clock.h"
#include "os/os.h"
#include "render/width.h"

enum {
    CELLS = 16,
    PAUSE_NS = 100000000,
};

static void draw(struct progress *progress, struct stw_buffer *line)
{
    struct stw_buffer out = {0};

    stw_buffer_truncate(line, stw_text_fit(stw_buffer_text(line), progress->width - 1));
    stw_putf(&out, "\r%s\033[K", stw_buffer_text(line));
    stw_os_write_quietly(stderr, out.data, out.size);
    progress->drawn = line->size > 0;
    stw_buffer_clear(&out);
    stw_buffer_clear(line);
}

static void put_estimate(struct stw_buffer *line, const struct series *series, enum time_unit unit)
{
    const struct metric *metric = &series->compare->metric;
    size_t shown = series->only;

    if (series->compare->paired) {
        struct stw_comparison comparison;

        series_is_settled(series, &comparison);
        shown = comparison.candidate;
        stw_putf(line, "  %s", show_change(comparison.ratio).text);
        if (!isnan(comparison.low))
            stw_putf(line, " (%s to %s)", show_change(comparison.low).text,
                     show_change(comparison.high).text);
    } else if (series->rounds) {
        stw_putf(line, "  median %s",
                 show_value_in(metric, series_median(series).value, unit).text);
    }
    stw_put(line, "  ");
    stw_put_visible(line, series->report->results[shown].name);
}

void progress_show(struct progress *progress, const struct series *series)
{
    uint64_t start = progress->width ? stw_system_clock_ns() : 0;
    struct stw_buffer line = {0};

    if (!progress->width || (series->rounds > 1 && start < progress->next_ns))
        return;
    for (int i = 0; i < CELLS; i++)
        stw_put(&line, i < (int)(series_progress(series) * CELLS) ? "█" : "░");
    stw_putf(&line, " %s %s", series->compare->paired ? "round" : "run",
             stw_show_count((uint64_t)series->rounds + 1).text);
    put_estimate(&line, series, progress->unit);
    draw(progress, &line);
    /* An estimate of many runs takes a while, and must stay a small part of the time. */
    progress->next_ns = start + PAUSE_NS + 50 * (stw_system_clock_ns() - start);
}

void progress_say(struct progress *progress, const char *doing, const char *name)
{
    struct stw_buffer line = {0};

    if (!progress->width)
        return;
    stw_putf(&line, "%s ", doing);
    stw_put_visible(&line, name);
    draw(progress, &line);
}

void progress_erase(struct progress *progress)
{
    if (progress->drawn)
        draw(progress, &(struct stw_buffer){0});
}
