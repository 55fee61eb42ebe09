/* Any bytes as a ledger. Whatever is made of them must be a report that opens. */
#include "config.h"

#include "fuzz.h"
#include "model/ledger_read.h"
#include "util/cli.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    void *aligned = malloc(size ? size : 1);
    struct stw_report report;

    need(aligned && stw_report_init(&report));
    memcpy(aligned, data, size);

    const struct stw_ledger_header *header = stw_ledger_header(aligned, size);
    struct stw_result *result = stw_report_add_result(&report, "", (const char *[]){NULL});
    struct stw_run *run = result ? stw_result_add_run(result) : NULL;
    struct stw_observed observed = {
        .origin_ns = header ? header->started_ns : 0,
        .until_ns = header ? header->started_ns + 1000000000 : 0,
        .exact = size % 2,
        .most_events = size % 3 * 20,
    };

    need(run && stw_ledger_read(aligned, size, &observed, run, NULL));
    free(aligned);
    run->wall_ns = 1000000000;
    stw_run_finish(run);
    write_and_read_back(&report);
    stw_report_clear(&report);
    return 0;
}
