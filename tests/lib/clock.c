/* The clock and the timers on a simulated machine, whose counter can jump and whose years pass at
 * once. This proves their logic; tests/lib/timer.c runs them on the real clock. */
#include "config.h"

#include <stdlib.h>

#include "clock/ordering.h"
#include "suite.h"

static uint64_t machine_ns = 1000000000;
static uint64_t counter_offset;
static uint64_t counter_khz = 2600000;
static uint64_t counter_step_ns = 1;
static uint64_t system_step_ns = 1;
static const char *doubt;

static uint64_t simulated_ns(void)
{
    machine_ns += 20;
    return machine_ns / system_step_ns * system_step_ns;
}

static uint64_t simulated_counter(void)
{
    machine_ns += 10;

    uint64_t ns = machine_ns / counter_step_ns * counter_step_ns;

    return ns / 1000000 * counter_khz + ns % 1000000 * counter_khz / 1000000 + counter_offset;
}

#undef STW_COUNTER_NAME
#define STW_COUNTER_NAME "simulated"
#define stw_counter_doubt() doubt
#define stw_counter_read simulated_counter
#define stw_ordering_read(ordering) stw_clock_ticks()
#define stw_ordered_read_ticks() (void)0
#define stw_system_clock_ns simulated_ns
#define stw_clock_ticks() (stw_clock_is_counter ? simulated_counter() : simulated_ns())

#include "clock/clock.c"  /* NOLINT(bugprone-suspicious-include) */
#include "record/timer.c" /* NOLINT(bugprone-suspicious-include) */

static const uint64_t second = 1000000000;

static void use(const char *choice)
{
    setenv("STEPWATCH_CLOCK", choice, 1);
    stw_clock_start();
    stw_clock_calibration();
}

START_TEST(calibration_is_brief_and_right)
{
    uint64_t before = machine_ns;

    use("auto");
    ck_assert_uint_lt(machine_ns - before, 200000);
    ck_assert_str_eq(stw_clock_name(), "simulated");
    ck_assert_double_eq_tol(stw_clock_calibration()->ns_per_tick * 2.6, 1, 1e-4);
}
END_TEST

START_TEST(a_system_clock_of_whole_microseconds_calibrates_soundly)
{
    system_step_ns = 1000;
    counter_khz = _i % 2 ? 24000 : 2600000;
    machine_ns += (uint64_t)_i * 47;
    use("auto");

    const struct stw_calibration *calibration = stw_clock_calibration();
    double error = calibration->ns_per_tick * (double)counter_khz / 1e6 - 1;

    ck_assert_double_eq_tol(error, 0, 1e-3);
    ck_assert_double_eq_tol(error, 0, calibration->error);
}
END_TEST

START_TEST(a_doubted_counter_is_used_only_when_asked_for)
{
    doubt = "it drifts";
    use(_i ? "simulated" : "auto");
    ck_assert_str_eq(stw_clock_name(), _i ? "simulated" : stw_system_clock_name);
    ck_assert_str_eq(stw_clock_reason(), _i ? "STEPWATCH_CLOCK asks for it" : doubt);
}
END_TEST

START_TEST(a_counter_that_stands_still_is_never_used)
{
    counter_khz = 0;
    use("simulated");
    ck_assert_str_eq(stw_clock_name(), stw_system_clock_name);
    ck_assert_double_eq(stw_clock_calibration()->ns_per_tick, 1);
}
END_TEST

START_TEST(a_coarse_counter_is_refined_over_the_run)
{
    counter_khz = 24000;
    counter_step_ns = _i ? 1000 : 1;
    machine_ns += (uint64_t)_i * 337;
    use("auto");
    ck_assert_double_eq_tol(stw_clock_calibration()->ns_per_tick * 0.024, 1, 2e-4);

    struct stw_calibration calibration = *stw_clock_calibration();

    machine_ns += second;
    stw_calibration_refine(&calibration, "simulated");
    ck_assert_double_eq_tol(calibration.ns_per_tick * 0.024, 1, 1e-6);
}
END_TEST

START_TEST(a_jump_does_not_spoil_the_rate)
{
    use("auto");

    struct stw_calibration calibration = *stw_clock_calibration();

    machine_ns += second;
    counter_offset += _i ? second / 10 : 0 - second / 10;
    stw_calibration_refine(&calibration, "simulated");
    ck_assert_double_eq(calibration.ns_per_tick, stw_clock_calibration()->ns_per_tick);
}
END_TEST

START_TEST(a_timer_runs_for_years)
{
    const uint64_t year = 365 * 86400 * second;

    use("auto");

    stepwatch_timer *timer = stepwatch_timer_new(NULL);

    machine_ns += year;
    stepwatch_timer_start(timer);
    machine_ns += 3 * year;
    stepwatch_timer_pause(timer);
    ck_assert_double_eq_tol(stepwatch_timer_elapsed(timer), 3.0 * 365 * 86400, 1e-5);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(a_timer_is_right_across_a_jump)
{
    static const uint64_t jumps[] = {UINT64_C(1) << 62, 1000000000, 0 - UINT64_C(1000000000),
                                     UINT64_C(1) << 63};

    use("auto");

    stepwatch_timer *timer = stepwatch_timer_new(NULL);

    stepwatch_timer_start(timer);
    machine_ns += 300000;
    counter_offset += jumps[_i];
    ck_assert_double_eq_tol(stepwatch_timer_elapsed(timer), 300e-6, 1e-6);
    ck_assert_double_eq_tol(stepwatch_timer_lap(timer), 300e-6, 1e-6);
    counter_offset += jumps[_i];
    machine_ns += 200000;
    stepwatch_timer_pause(timer);
    counter_offset += jumps[_i];
    stepwatch_timer_resume(timer);
    machine_ns += 5000000;
    ck_assert_double_eq_tol(stepwatch_timer_elapsed(timer), 5500e-6, 2e-6);
    stepwatch_timer_free(timer);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, calibration_is_brief_and_right);
    tcase_add_loop_test(tests, a_system_clock_of_whole_microseconds_calibrates_soundly, 0, 22);
    tcase_add_loop_test(tests, a_doubted_counter_is_used_only_when_asked_for, 0, 2);
    tcase_add_test(tests, a_counter_that_stands_still_is_never_used);
    tcase_add_loop_test(tests, a_coarse_counter_is_refined_over_the_run, 0, 3);
    tcase_add_loop_test(tests, a_jump_does_not_spoil_the_rate, 0, 2);
    tcase_add_test(tests, a_timer_runs_for_years);
    tcase_add_loop_test(tests, a_timer_is_right_across_a_jump, 0, 4);
}
