/* How much room text takes on a terminal. */
#ifndef STW_WIDTH_H
#define STW_WIDTH_H

#include <stddef.h>

/* The columns that valid UTF-8 takes on a terminal. */
size_t stw_text_width(const char *text);
/* The length in bytes of the longest start of the text that fits in `columns`. */
size_t stw_text_fit(const char *text, size_t columns);

#endif
