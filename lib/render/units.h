/* Figures for people: three digits and a fitting unit, the same in any locale. */
#ifndef STW_UNITS_H
#define STW_UNITS_H

#include <stdint.h>

#include "base/buffer.h"

/* Returned by value, so that `stw_show_time(ns).text` can stand in an argument list. */
struct stw_figure {
    char text[40];
};

struct stw_figure stw_show_time(double ns);
struct stw_figure stw_show_bytes(double bytes);
/* In full, with commas between the thousands. */
struct stw_figure stw_show_count(uint64_t count);
struct stw_figure stw_show_fixed(double value, unsigned decimals);
/* The three texts in a row, cut short if they are longer than a figure can be. */
struct stw_figure stw_show_between(const char *before, const char *text, const char *after);

/* "1.29 GB/s", "45.0 M rows/s". The unit is the user's text. */
void stw_put_rate(struct stw_buffer *buffer, double per_second, const char *unit);

#endif
