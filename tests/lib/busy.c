#include "config.h"

#include <stdlib.h>

#include "base/hash.h"
#include "connect/gpu/busy.h"
#include "suite.h"

START_TEST(intervals_in_any_order_count_each_moment_once)
{
    enum {
        LENGTH = 20000
    };
    struct stw_busy *busy = calloc(1, sizeof *busy);
    static char covered[LENGTH + 16];
    uint64_t total = 0;

    for (uint64_t i = 1; i <= 3000; i++) {
        uint64_t start = stw_mix(i) % LENGTH;
        uint64_t end = start + stw_mix(~i) % 16;

        stw_busy_add(busy, start, end);
        for (; start < end; covered[start++] = 1)
            total += !covered[start];
        if (i % 7 == 0)
            ck_assert_uint_eq(stw_busy_total(busy), total);
    }
    free(busy);
}
END_TEST

START_TEST(a_late_interval_is_right_to_the_stated_resolution)
{
    const uint64_t count = 1000000;
    struct stw_busy *busy = calloc(1, sizeof *busy);

    for (uint64_t i = 0; i < count; i++)
        stw_busy_add(busy, 10 * i, 10 * i + 3);
    ck_assert_uint_eq(stw_busy_total(busy), 3 * count);
    stw_busy_add(busy, 1234560, 6234560);
    ck_assert_double_eq_tol((double)stw_busy_total(busy), 3e6 + 0.7 * 5e6, 2 * 1e7 / 4096);
    stw_busy_add(busy, 0, 10 * count);
    ck_assert_uint_eq(stw_busy_total(busy), 10 * count);
    free(busy);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, intervals_in_any_order_count_each_moment_once);
    tcase_add_test(tests, a_late_interval_is_right_to_the_stated_resolution);
}
