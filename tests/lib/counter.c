/* The real counter of this build, whether or not it would be trusted. */
#include "config.h"

#include <stdlib.h>

#include "clock/clock.h"
#include "suite.h"

/* Reads for two seconds, in which a counter of over 2.2 GHz carries into its high word. A misread
 * word would show as a leap of 2^32 that the system clock does not share. */
START_TEST(it_rises_evenly_across_a_rollover_of_the_low_word)
{
    double ns_per_tick = stw_counter_calibrate().ns_per_tick;
    uint64_t start_ns = stw_system_clock_ns();
    uint64_t earlier_ns = start_ns;
    uint64_t first = stw_counter_read();
    uint64_t last = first;

    for (uint64_t ns = start_ns; ns - start_ns < 2000000000;) {
        uint64_t before_ns = stw_system_clock_ns();
        uint64_t now = stw_counter_read();

        ns = stw_system_clock_ns();

        double step_ns = (double)(int64_t)(now - last) * ns_per_tick;

        if (step_ns < -1e6 || step_ns > 1.1 * (double)(ns - earlier_ns) + 1e6)
            ck_abort_msg("the counter leapt by %.0f ns", step_ns);
        earlier_ns = before_ns;
        last = now;
    }
    ck_assert(ns_per_tick > 1 / 2.2 || last >> 32 != first >> 32);
}
END_TEST

START_TEST(its_refined_rate_agrees_with_the_system_clock)
{
    struct stw_calibration calibration = stw_counter_calibrate();
    uint64_t outer = stw_system_clock_ns();
    uint64_t ticks = stw_counter_read();
    uint64_t inner = stw_system_clock_ns();

    spin(300000000);
    inner = stw_system_clock_ns() - inner;
    ticks = stw_counter_read() - ticks;
    outer = stw_system_clock_ns() - outer;
    stw_calibration_refine(&calibration, STW_COUNTER_NAME);
    ck_assert_double_ge((double)ticks * calibration.ns_per_tick, (double)inner * 0.9999);
    ck_assert_double_le((double)ticks * calibration.ns_per_tick, (double)outer * 1.0001);
}
END_TEST

START_TEST(without_one_the_system_clock_is_used)
{
    stw_clock_start();
    ck_assert_str_eq(stw_clock_name(), stw_system_clock_name);
}
END_TEST

void add_tests(TCase *tests)
{
    if (*STW_COUNTER_NAME) {
        tcase_add_test(tests, it_rises_evenly_across_a_rollover_of_the_low_word);
        tcase_add_test(tests, its_refined_rate_agrees_with_the_system_clock);
    } else {
        tcase_add_test(tests, without_one_the_system_clock_is_used);
    }
}
