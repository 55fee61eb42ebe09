#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "os/os.h"
#include "stepwatch.h"
#include "suite.h"

static double now(void)
{
    return (double)stepwatch_now_ns() / 1e9;
}

START_TEST(a_new_timer_is_paused_at_zero)
{
    stepwatch_timer *timer = stepwatch_timer_new(NULL);

    spin(100000);
    stepwatch_timer_pause(timer);
    ck_assert_double_eq(stepwatch_timer_elapsed(timer), 0);
    ck_assert_double_eq(stepwatch_timer_lap(timer), 0);
    ck_assert_uint_eq(stepwatch_timer_count(timer), 0);
    stepwatch_timer_free(timer);
    stepwatch_timer_free(NULL);
}
END_TEST

/* The timer's interval lies between two that the system clock measured, whatever the load. */
START_TEST(it_agrees_with_the_monotonic_clock)
{
    static const uint64_t lengths[] = {20000, 900000, 1100000, 200000000};
    stepwatch_timer *timer = stepwatch_timer_new(NULL);
    double outer = now();

    stepwatch_timer_start(timer);

    double inner = now();

    spin(lengths[_i]);
    inner = now() - inner;
    stepwatch_timer_pause(timer);
    outer = now() - outer;
    ck_assert_double_ge(stepwatch_timer_elapsed(timer), inner * 0.9999 - 1e-7);
    ck_assert_double_le(stepwatch_timer_elapsed(timer), outer * 1.0001 + 1e-7);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(a_paused_value_stays_fixed)
{
    stepwatch_timer *timer = stepwatch_timer_new(NULL);

    stepwatch_timer_start(timer);
    spin(_i ? 3000000 : 30000);
    stepwatch_timer_pause(timer);

    double value = stepwatch_timer_elapsed(timer);

    spin(5000000);
    stepwatch_timer_pause(timer);
    ck_assert_double_eq(stepwatch_timer_elapsed(timer), value);
    ck_assert_uint_eq(stepwatch_timer_count(timer), 1);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(resume_adds_and_does_nothing_while_running)
{
    stepwatch_timer *timer = stepwatch_timer_new(NULL);
    double start = now();

    for (int i = 0; i < 3; i++) {
        stepwatch_timer_resume(timer);
        spin(2000000);
        stepwatch_timer_resume(timer);
        stepwatch_timer_pause(timer);
        spin(5000000);
    }
    ck_assert_double_ge(stepwatch_timer_elapsed(timer), 0.00599);
    ck_assert_double_le(stepwatch_timer_elapsed(timer), now() - start - 0.01499);
    ck_assert_uint_eq(stepwatch_timer_count(timer), 3);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(restart_keeps_the_total_and_start_does_not)
{
    stepwatch_timer *timer = stepwatch_timer_new(NULL);

    stepwatch_timer_start(timer);
    spin(2000000);

    double total = stepwatch_timer_lap(timer);

    spin(5000000);

    double since = now();

    stepwatch_timer_restart(timer);

    double value = stepwatch_timer_elapsed(timer);

    ck_assert_double_ge(value, total);
    ck_assert_double_le(value, total + now() - since + 1e-7);
    ck_assert_uint_eq(stepwatch_timer_count(timer), 1);

    since = now();
    stepwatch_timer_start(timer);
    value = stepwatch_timer_elapsed(timer);
    ck_assert_double_le(value, now() - since + 1e-7);
    ck_assert_uint_eq(stepwatch_timer_count(timer), 0);

    stepwatch_timer_reset(timer);
    spin(100000);
    ck_assert_double_eq(stepwatch_timer_elapsed(timer), 0);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(laps_leave_no_gaps)
{
    stepwatch_timer *timer = stepwatch_timer_new(NULL);
    double sum = 0;

    stepwatch_timer_start(timer);

    double inner = now();
    double last = inner;

    for (uint64_t i = 0; i < 40; i++) {
        spin(i * 40000);
        last = now();
        sum += stepwatch_timer_lap(timer);
    }
    ck_assert_double_ge(sum, (last - inner) * 0.9999);
    ck_assert_double_le(sum, stepwatch_timer_elapsed(timer));
    ck_assert_uint_eq(stepwatch_timer_count(timer), 40);
    stepwatch_timer_free(timer);
}
END_TEST

START_TEST(it_prints_when_asked_and_when_freed)
{
    char name[] = "de\033code";
    char line[100];
    FILE *stream = stw_os_scratch_file();
    stepwatch_timer *timer = stepwatch_timer_new(name);

    name[0] = 'X';
    ck_assert_int_eq(stepwatch_timer_print(timer, stream), 0);
    for (int i = 0; i < 1200; i++) {
        stepwatch_timer_resume(timer);
        stepwatch_timer_pause(timer);
    }
    stepwatch_timer_print_on_free(timer, stream);
    stepwatch_timer_free(timer);
    rewind(stream);
    ck_assert_pstr_eq(fgets(line, sizeof line, stream),
                      "de\\x1Bcode: average -, total 0 ns, count 0\n");
    ck_assert_ptr_nonnull(fgets(line, sizeof line, stream));
    ck_assert_ptr_nonnull(strstr(line, "s, count 1,200\n"));
    fclose(stream);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_new_timer_is_paused_at_zero);
    tcase_add_loop_test(tests, it_agrees_with_the_monotonic_clock, 0, 4);
    tcase_add_loop_test(tests, a_paused_value_stays_fixed, 0, 2);
    tcase_add_test(tests, resume_adds_and_does_nothing_while_running);
    tcase_add_test(tests, restart_keeps_the_total_and_start_does_not);
    tcase_add_test(tests, laps_leave_no_gaps);
    tcase_add_test(tests, it_prints_when_asked_and_when_freed);
}
