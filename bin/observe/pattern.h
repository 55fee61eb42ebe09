/* Finding the lines of output that begin steps. */
#ifndef STW_PATTERN_H
#define STW_PATTERN_H

#include "base/buffer.h"

struct pattern;

/* From an extended regular expression, or a failure that says what is wrong with it. */
struct pattern *pattern_new(const char *text);
void pattern_free(struct pattern *pattern);

/* One stream of output. Set the pattern and zero the rest. */
struct matcher {
    const struct pattern *pattern;
    struct stw_buffer line;  /* a line whose end has not come yet */
    uint64_t line_ns;        /* when its first byte came */
    struct stw_buffer calls; /* in the journal's form, for the caller to take */
};

/* Adds a step to `calls` for each matching line that ends in these bytes. */
void matcher_feed(struct matcher *matcher, const char *bytes, size_t size, uint64_t now_ns);

#endif
