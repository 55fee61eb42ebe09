/* GNU time's format strings, with %{FIGURE} and %{FIGURE:REGION} added. */
#ifndef STW_GNU_TIME_H
#define STW_GNU_TIME_H

#include "format/format.h"

extern const char gnu_default_text[];
extern const char gnu_portable_text[];
extern const char gnu_verbose_text[];

struct gnu_options {
    const char *text;
    bool quiet;        /* no line about a failure */
    bool with_regions; /* their table follows, if there are any */
};

/* It takes those as the style's options. */
extern const struct format gnu_format;

/* Fails if the text names an unknown figure. */
void gnu_check(const struct gnu_options *options);

#endif
