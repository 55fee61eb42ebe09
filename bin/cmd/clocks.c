/* stepwatch clocks */
#include "config.h"

#include "clock/clock.h"
#include "cmd/clocks.h"
#include "cmd/subcommands.h"
#include "render/table.h"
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

/* Inlined with each clock, so that no call of ours is counted in its cost. */
STW_INLINE void add_figures(struct stw_table *table, uint64_t (*read)(void), double ns_per_tick)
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
    stw_put(stw_table_right(table, STW_PLAIN),
            step == UINT64_MAX ? "" : stw_show_time((double)step * ns_per_tick).text);
    stw_put(stw_table_right(table, STW_PLAIN), stw_show_time((double)quickest / READS).text);
    stw_putf(stw_table_right(table, STW_PLAIN), "%s MHz",
             stw_show_fixed(1e3 / ns_per_tick, 2).text);
}

static void add_status(struct stw_table *table, bool is_default, const char *doubt)
{
    struct stw_buffer *cell = stw_table_left(table, is_default ? STW_GREEN : STW_PLAIN);

    if (is_default)
        stw_putf(cell, "default: %s", stw_clock_reason());
    else if (doubt)
        stw_putf(cell, "not trusted: %s", doubt);
    else
        stw_put(cell, "usable");
    stw_table_end_row(table);
}

int clocks_main(int argc, char **argv)
{
    static const char *const headings[] = {"resolution", "cost", "rate"};
    struct stw_style style = stw_style_for(stdout);
    struct stw_table table = {0};
    struct stw_buffer text = {0};

    if (next_option(argc, argv, "h", options, "clocks") != -1)
        print_and_exit(help);
    if (optind < argc)
        fail("clocks takes no arguments, but got '%s'", argv[optind]);
    stw_clock_start();
    stw_clock_calibration();

    stw_put(stw_table_left(&table, STW_DIM), "clock");
    for (size_t i = 0; i < STW_COUNT(headings); i++)
        stw_put(stw_table_right(&table, STW_DIM), headings[i]);
    stw_put(stw_table_left(&table, STW_DIM), "status");
    stw_table_end_row(&table);
    if (*STW_COUNTER_NAME) {
        stw_put(stw_table_left(&table, STW_BOLD), STW_COUNTER_NAME);
        add_figures(&table, stw_counter_read, stw_counter_calibrate().ns_per_tick);
        add_status(&table, stw_clock_is_counter, stw_counter_doubt());
    }
    stw_put(stw_table_left(&table, STW_BOLD), stw_system_clock_name);
    add_figures(&table, stw_system_clock_ns, 1);
    add_status(&table, !stw_clock_is_counter, NULL);
    add_cuda_rows(&table);
    add_opencl_rows(&table);
    stw_table_write(&table, &text, &style);
    need(!text.failed);
    print_and_exit(text.data);
}
