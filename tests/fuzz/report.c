/* Any text as a saved report: read, merged, filtered, compared and written. */
#include "config.h"

#include "analysis/changes.h"
#include "analysis/gather.h"
#include "analysis/read.h"
#include "fuzz.h"

static bool read_all(const uint8_t *data, size_t size, struct gathering *gathering)
{
    struct stw_buffer fault = {0};
    bool read = reports_parse((const char *)data, size, &(struct receiver){gather, gathering},
                              &fault) == READ_WHOLE;

    stw_buffer_clear(&fault);
    if (gathering->taken)
        gather_finish(gathering);
    return read;
}

static void compare(struct stw_report *before, struct stw_report *after)
{
    struct stw_report both = {0};
    struct gate gate = {0};

    gate_add_limits(&gate, "5,region:*=5");

    struct metric metric = gate_settle(&gate);

    if (before->result_count && after->result_count) {
        changes_add(&both, before, "old");
        changes_add(&both, after, "new");
        if (changes_find(&both, &metric, &gate))
            write_and_read_back(&both);
    }
    stw_report_clear(&both);
    gate_clear(&gate);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const sorts[] = {NULL,  "total",     "self",    "calls", "mean",
                                        "p99", "imbalance", "slowest", "name"};
    struct wanted_path path = {.text = "fft"};
    struct filter filter = {
        .paths = &path,
        .path_count = size % 2,
        .depth = size % 3,
        .least_percent = (double)(size % 5),
        .flat = size % 7 < 2,
        .sort = sorts[size % 11 % STW_COUNT(sorts)],
    };
    struct gathering whole = {0}, filtered = {.filter = &filter};

    if (read_all(data, size, &whole) && read_all(data, size, &filtered)) {
        write_and_read_back(&filtered.report);
        compare(&whole.report, &filtered.report);
    }
    stw_report_clear(&whole.report);
    stw_report_clear(&filtered.report);
    return 0;
}
