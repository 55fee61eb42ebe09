/* hyperfine's --export-* formats, in its schema. They hold only the runs that count. */
#ifndef STW_HYPERFINE_H
#define STW_HYPERFINE_H

#include "format/format.h"
#include "format/words.h"

enum export_kind {
    EXPORT_JSON,
    EXPORT_CSV,
    EXPORT_MARKDOWN,
    EXPORT_ASCIIDOC,
    EXPORT_ORGMODE,
    EXPORTS
};

extern const struct format export_formats[EXPORTS];

/* What a report does not hold. These formats take it as the style's options. */
struct export_options {
    const char **names; /* of each result, without its parameters */
    enum time_unit unit;
    bool by_time; /* tables begin with the fastest command */
};

#endif
