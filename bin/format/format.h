/* The formats of a report: one file each, behind this interface. */
#ifndef STW_FORMAT_H
#define STW_FORMAT_H

#include "report/model.h"
#include "report/table.h"

struct format {
    const char *name;   /* for --as */
    const char *ending; /* of a file that gets it unasked, or NULL */
    bool needs_events;
    void (*write)(struct stw_buffer *out, const struct stw_report *report,
                  const struct stw_style *style);
};

extern const struct format text_format;
extern const struct format json_format;

/* The format of this name, or a failure that lists them. */
const struct format *format_named(const char *name);

/* The format that a file's ending asks for; text if it asks for none. */
const struct format *format_for_file(const char *path);

#endif
