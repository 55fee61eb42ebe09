#include "config.h"

#include "format/format.h"
#include "render/json.h"

static void write_json(struct stw_buffer *out, const struct stw_report *report,
                       const struct stw_style *style)
{
    (void)style;
    stw_json_write(out, report);
}

const struct format json_format = {.name = "json", .ending = ".json", .write = write_json};
