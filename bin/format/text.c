#include "config.h"

#include "analysis/merge.h"
#include "format/format.h"
#include "format/views.h"
#include "format/words.h"
#include "render/text.h"

static void write_result(struct stw_buffer *out, const struct stw_report *report,
                         const struct stw_result *result, const struct stw_style *style)
{
    enum report_kind kind = result_kind(result);

    if (kind == KIND_RANKS) {
        write_ranks(out, report, result, style);
    } else if (is_benchmark(result) ||
               (kind == KIND_REPEATS && median_run(METRIC(METRIC_WALL), result))) {
        write_summary(out, result, &(struct view){0}, style);
    } else {
        struct stw_run missing = lone_rank_note(result);

        for (size_t i = 0; i < result->run_count; i++) {
            stw_put(out, i ? "\n" : "");
            stw_text_write_run(out, result, &result->runs[i], style);
        }
        stw_text_write_regions(out, &missing, style);
    }
}

static bool is_all_benchmark(const struct stw_report *report)
{
    for (size_t i = 0; i < report->result_count; i++)
        if (!is_benchmark(&report->results[i]) || result_kind(&report->results[i]) == KIND_RANKS)
            return false;
    return true;
}

static void write_text(struct stw_buffer *out, const struct stw_report *report,
                       const struct stw_style *style)
{
    if (report_kind(report) == KIND_COMPARISON) {
        write_changes(out, report, style);
    } else if (is_all_benchmark(report)) {
        write_benchmark(out, report, &(struct view){0}, style);
    } else {
        for (size_t i = 0; i < report->result_count; i++) {
            stw_put(out, i ? "\n" : "");
            write_result(out, report, &report->results[i], style);
        }
        if (report->comparison_count) {
            stw_put_char(out, '\n');
            write_verdicts(out, report, &(struct view){0}, style);
        }
    }
}

const struct format text_format = {.name = "text", .merged_only = true, .write = write_text};
