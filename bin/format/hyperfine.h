/* hyperfine's --export-* formats, in its schema. They hold only the runs that count. */
#ifndef STW_BENCH_EXPORT_H
#define STW_BENCH_EXPORT_H

#include "bench/plan.h"

enum export_kind {
    EXPORT_JSON,
    EXPORT_CSV,
    EXPORT_MARKDOWN,
    EXPORT_ASCIIDOC,
    EXPORT_ORGMODE,
    EXPORTS
};

extern const struct format export_formats[EXPORTS];

/* Gives them what a report does not hold. Both must last until they are written. */
void export_use(const struct settings *settings, const struct plan *plan);

#endif
