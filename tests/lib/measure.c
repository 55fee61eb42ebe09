#include "config.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "stepwatch.h"
#include "suite.h"

static void count(void *calls)
{
    ++*(uint64_t *)calls;
    stepwatch_do_not_optimize(calls);
}

static void millisecond(void *calls)
{
    count(calls);
    spin(1000000);
}

START_TEST(a_fixed_number_of_calls_is_exact)
{
    static const uint64_t counts[] = {1, 2, 3, 1000, 4095, 4096, 20000003};
    stepwatch_measure_options options = {.calls = counts[_i], .warmup_seconds = -1};
    stepwatch_measurement result;
    uint64_t calls = 0;

    ck_assert_int_eq(stepwatch_measure("count", count, &calls, &options, &result), 0);
    ck_assert_uint_eq(calls, counts[_i]);
    ck_assert_uint_eq(result.calls, calls);
    ck_assert_double_nan(result.throughput);
}
END_TEST

START_TEST(the_time_is_bracketed_and_gives_the_throughput)
{
    stepwatch_measure_options options = {.calls = 30, .work = 2, .unit = "megapixels"};
    stepwatch_measurement result;
    uint64_t calls = 0, start = stepwatch_now_ns();

    ck_assert_int_eq(stepwatch_measure("blur", millisecond, &calls, &options, &result), 0);
    ck_assert_double_le(result.mean * 30, (double)(stepwatch_now_ns() - start) / 1e9);
    ck_assert_uint_gt(calls, 30);
    ck_assert_uint_eq(result.calls, 30);
    ck_assert_double_ge(result.mean, 0.001);
    ck_assert_double_ge(result.seconds, 0.001);
    ck_assert(!(result.low > result.seconds) && !(result.high < result.seconds));
    ck_assert_double_eq_tol(result.throughput * result.seconds, 2, 1e-9);
}
END_TEST

START_TEST(a_short_function_is_timed_in_batches)
{
    stepwatch_measurement result;
    uint64_t calls = 0;

    ck_assert_int_eq(stepwatch_measure(NULL, count, &calls, NULL, &result), 0);
    ck_assert_uint_gt(calls, result.calls);
    ck_assert_uint_gt(result.calls, 10 * result.samples);
    ck_assert_uint_ge(result.samples, 11);
    ck_assert_double_gt(result.low, 0);
    ck_assert_double_le(result.low, result.seconds);
    ck_assert_double_ge(result.high, result.seconds);
}
END_TEST

START_TEST(the_time_limit_holds_and_leaves_no_interval)
{
    stepwatch_measure_options options = {.max_seconds = 0.005};
    stepwatch_measurement result;
    uint64_t calls = 0;

    ck_assert_int_eq(stepwatch_measure("slow", millisecond, &calls, &options, &result), 0);
    ck_assert_uint_le(calls, 5);
    ck_assert_double_ge(result.seconds, 0.001);
    ck_assert_double_nan(result.low);
}
END_TEST

START_TEST(warm_up_lasts_as_long_as_asked)
{
    stepwatch_measure_options options = {.calls = 1, .warmup_seconds = 0.05};
    uint64_t calls = 0, start = stepwatch_now_ns();

    ck_assert_int_eq(stepwatch_measure("count", count, &calls, &options, NULL), 0);
    ck_assert_uint_ge(stepwatch_now_ns() - start, 50000000);
}
END_TEST

START_TEST(nonsense_is_refused)
{
    const stepwatch_measure_options bad[] = {
        {.max_seconds = -1}, {.max_seconds = NAN}, {.warmup_seconds = INFINITY}, {.work = -1}};
    uint64_t calls = 0;

    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        errno = 0;
        ck_assert_int_eq(stepwatch_measure("bad", count, &calls, &bad[i], NULL), -1);
        ck_assert_int_eq(errno, EINVAL);
    }
    ck_assert_int_eq(stepwatch_measure("none", NULL, NULL, NULL, NULL), -1);
    ck_assert_uint_eq(calls, 0);
}
END_TEST

START_TEST(it_prints_one_line)
{
    stepwatch_measurement result = {"blur", "pixels", 1200, 20, 2e-3, 1.9e-3, 2.1e-3, 2e-3, 5e8};
    FILE *stream = tmpfile();
    char line[200];

    ck_assert_int_eq(stepwatch_measurement_print(&result, stream), 0);
    ck_assert_int_eq(fseek(stream, 0, SEEK_SET), 0);
    ck_assert_str_eq(
        fgets(line, sizeof line, stream),
        "blur: 2.00 ms a call (1.90 ms to 2.10 ms, 99%), 500 M pixels/s, 1,200 calls\n");
    fclose(stream);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_fixed_number_of_calls_is_exact, 0, 7);
    tcase_add_test(tests, the_time_is_bracketed_and_gives_the_throughput);
    tcase_add_test(tests, a_short_function_is_timed_in_batches);
    tcase_add_test(tests, the_time_limit_holds_and_leaves_no_interval);
    tcase_add_test(tests, warm_up_lasts_as_long_as_asked);
    tcase_add_test(tests, nonsense_is_refused);
    tcase_add_test(tests, it_prints_one_line);
}
