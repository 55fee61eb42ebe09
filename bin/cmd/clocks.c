/* stepwatch clocks */
#include "config.h"

#include "clock/clock.h"
#include "cmd/clocks.h"
#include "cmd/subcommands.h"
#include "render/text.h"
#include "render/units.h"
#include "util/cli.h"

static const char help[] =
    "Usage: stepwatch clocks\n"
    "Shows the clocks and GPU back ends: which are usable, and which is the default.\n"
    "\n"
    "  stepwatch clocks\n"
    "  STEPWATCH_CLOCK=posix stepwatch clocks     as with the system clock forced\n"
    "\n"
    "  -h, --help\n";

static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {NULL, 0, NULL, 0}};

struct stw_buffer *clock_table_add(struct clock_table *table, struct clock_row row)
{
    need(STW_APPEND(table->rows, table->count));
    table->rows[table->count - 1] = row;
    return &table->rows[table->count - 1].status;
}

/* Inlined with each clock, so that no call of ours is counted in its cost. */
STW_INLINE struct clock_row time_clock(const char *name, bool is_default, uint64_t (*read)(void),
                                       double ns_per_tick)
{
    enum {
        ROUNDS = 20,
        READS = 1000
    };
    uint64_t step = UINT64_MAX;
    uint64_t quickest = UINT64_MAX;

    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = stw_system_clock_ns();
        uint64_t last = read();

        for (int i = 0; i < READS; i++) {
            uint64_t now = read();

            step = now - last > 1 && now - last < step ? now - last : step;
            last = now;
        }

        uint64_t took = stw_system_clock_ns() - start;

        quickest = took < quickest ? took : quickest;
    }
    return (struct clock_row){name, step == UINT64_MAX ? 0 : (double)step * ns_per_tick,
                              (double)quickest / READS, 1e3 / ns_per_tick,
                              .is_default = is_default};
}

static void add_clock(struct clock_table *table, struct clock_row row, const char *doubt)
{
    struct stw_buffer *status = clock_table_add(table, row);

    if (row.is_default)
        stw_putf(status, "default: %s", stw_clock_reason());
    else
        stw_putf(status, doubt ? "not trusted: %s" : "usable", doubt);
}

static void add_cells(struct stw_document *document, const struct clock_row *row)
{
    STW_ADD_CELLS(
        document, {"clock", NULL, STW_NAME, .words = row->name, .ink = STW_BOLD},
        {"resolution", NULL, STW_TIME, .value = row->resolution_ns > 0 ? row->resolution_ns : -1},
        {"cost", NULL, STW_TIME, .value = row->cost_ns > 0 ? row->cost_ns : -1},
        {"rate", NULL, STW_NUMBER,
         .words = row->mhz > 0 ? stw_show_between("", stw_show_fixed(row->mhz, 2).text, " MHz").text
                               : ""},
        {"status", NULL, STW_WORDS, .words = stw_buffer_text(&row->status),
         .ink = row->is_default ? STW_GREEN : STW_PLAIN});
    stw_end_row(document);
}

int clocks_main(int argc, char **argv)
{
    struct stw_style style = stw_style_for(stdout);
    struct clock_table table = {0};
    struct stw_buffer text = {0};
    struct stw_document document = {&stw_text_layout, &text, .style = &style};

    if (next_option(argc, argv, "h", options, "clocks") != -1)
        print_and_exit(help);
    if (optind < argc)
        fail("clocks takes no arguments, but got '%s'", argv[optind]);
    stw_clock_start();
    stw_clock_calibration();

    if (*STW_COUNTER_NAME)
        add_clock(&table,
                  time_clock(STW_COUNTER_NAME, stw_clock_is_counter, stw_counter_read,
                             stw_counter_calibrate().ns_per_tick),
                  stw_counter_doubt());
    add_clock(&table,
              time_clock(stw_system_clock_name, !stw_clock_is_counter, stw_system_clock_ns, 1),
              NULL);
    add_cuda_rows(&table);
    add_opencl_rows(&table);
    while (stw_table_pass(&document, STW_PLAIN_TABLE))
        for (size_t i = 0; i < table.count; i++)
            add_cells(&document, &table.rows[i]);
    need(!text.failed);
    /* Nothing stands above the table, so it needs no blank line before it. */
    print_and_exit(text.data + 1);
}
