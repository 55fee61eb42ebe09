/* hyperfine's --export-* formats, in the schema of its version 1 or 2. They hold only the runs that
 * count. */
#ifndef STW_HYPERFINE_H
#define STW_HYPERFINE_H

#include "format/format.h"
#include "format/hyperfine2.h"

enum export_kind {
    EXPORT_JSON,
    EXPORT_CSV,
    EXPORT_MARKDOWN,
    EXPORT_ASCIIDOC,
    EXPORT_ORGMODE,
    EXPORTS
};

extern const struct format export_formats[EXPORTS];

/* A result's command as hyperfine knows it. */
struct export_command {
    const char *name; /* without the parameters that the result's name may add */
    const char *line;
    bool named;
    const struct stw_pairs *environment;
};

/* What a report does not hold. These formats take it as the style's options. */
struct export_options {
    struct export_command *commands;      /* of each result */
    const struct chosen_metrics *metrics; /* for version 2; NULL asks for version 1 */
    enum time_unit unit;
    bool by_time; /* tables begin with the fastest command */
};

#endif
