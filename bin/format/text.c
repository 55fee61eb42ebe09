#include "config.h"

#include "format/format.h"
#include "report/text.h"

static void write_text(struct stw_buffer *out, const struct stw_report *report,
                       const struct stw_style *style)
{
    for (size_t i = 0; i < report->result_count; i++) {
        const struct stw_result *result = &report->results[i];

        for (size_t j = 0; j < result->run_count; j++) {
            stw_put(out, i || j ? "\n" : "");
            stw_text_write_run(out, result, &result->runs[j], style);
        }
    }
}

const struct format text_format = {.name = "text", .write = write_text};
